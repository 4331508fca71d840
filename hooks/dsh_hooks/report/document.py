"""The session as one Markdown document: its main facts, the files it changed, its story and its notes."""

import io
from collections.abc import Callable, Iterator
from itertools import pairwise

from dsh_hooks.formatting import counted, local_time, percent, short
from dsh_hooks.notebook import Note
from dsh_hooks.report.markdown import code, inline, quote
from dsh_hooks.report.story import TYPES, Story
from dsh_hooks.report.survey import Survey
from dsh_hooks.transcripts import LogReader


def compose(survey: Survey, progress: Callable[[int], None], *, full: bool = False) -> bytes:
    """Return the document in UTF-8. The transcript is read a second time, now that the survey knows its windows."""
    reader = LogReader(survey.session.path, redaction=lambda: survey.redaction)
    story = Story(reader.header, survey.timeline.windows, full=full)
    for item in reader.read_items(TYPES):
        story.add(item)
        progress(reader.position)
    blocks = [f"# {inline(survey.timeline.title or survey.session.id)}", *_facts(survey, story)]
    if story.changed:
        files = [f"- {code(path)}" for path in story.changed]
        blocks += ["## Files changed", *files, "A file that only a shell command or a subagent changed is not listed."]
    blocks += story.finish() or ["Nothing has been said in this session yet."]
    pins = survey.pages.pins
    written = enumerate(survey.pages.notes, 1)
    notes = [(n, note) for n, note in written if note.is_checkpoint or (full and note.source == "auto")]
    for heading, numbered in (("## Pins", pins), ("## Notes", notes)):
        blocks += [heading, *(_note(*each) for each in numbered)] if numbered else []
    if survey.warnings:
        blocks += ["## Warnings", *(f"- Warning: {inline(warning)}" for warning in survey.warnings)]
    return _join(blocks)


def _join(blocks: list[str]) -> bytes:
    """Put a blank line between blocks, but not between the items of a list.

    They are encoded one by one, since in one string a single emoji would make every letter take four bytes.
    """
    data = io.BytesIO()
    for block, following in pairwise([*blocks, ""]):
        is_tight = not following or block[:2] == following[:2] == "- "
        data.write(block.encode() + (b"\n" if is_tight else b"\n\n"))
    return data.getvalue()


def _facts(survey: Survey, story: Story) -> Iterator[str]:
    header = survey.session.header
    status = survey.status()
    parent = f", {'forked from' if header.is_seeded else 'started by'} {code(header.parent)}" if header.parent else ""
    yield f"- **Session:** {code(header.id)}{parent}"
    if header.cwd:
        yield f"- **Folder:** {code(header.cwd)}"
    if status.model:
        yield f"- **Model:** {inline(status.model)}"
    yield f"- **Time:** {local_time(header.created_at)} to {local_time(status.updated_at, '%Y-%m-%d %H:%M %Z')}"
    steps = counted(status.requests, "step")
    yield f"- **Length:** {counted(story.requests, 'request')}, {steps}, {counted(status.compactions + 1, 'window')}"
    cached = "" if status.cache_hit_rate is None else f" ({percent(status.cache_hit_rate)} cached)"
    yield f"- **Tokens:** {short(status.input_tokens)} in{cached}, {short(status.output_tokens)} out"


def _note(number: int, note: Note) -> str:
    label = ", ".join(filter(None, [local_time(note.ts), note.source, note.tag]))
    return f"**#{number}** {inline(label)}\n\n{quote(note.text, is_markdown=note.source == 'model')}"
