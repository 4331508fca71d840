"""The session as one Markdown document: its main facts, the files it changed, its story in order, and its notes."""

import io
from collections.abc import Callable, Iterator
from itertools import pairwise

from dsh_hooks import transcripts as log
from dsh_hooks.formatting import counted, excerpt, local_time, percent, short
from dsh_hooks.notebook import Note
from dsh_hooks.report.markdown import block, code, inline, quote
from dsh_hooks.report.spending import relative
from dsh_hooks.report.survey import Survey, reason_of
from dsh_hooks.transcripts import LogReader, Window

TYPES = log.Outline.TYPES | log.types_of(
    log.FolderChanged, log.AssistantMessage, log.TurnEnded, log.Summary, log.CompactionEnded
)


class Story:
    """A fold of a session into blocks of Markdown. With `full` it adds reasoning, remarks, arguments and output."""

    def __init__(self, header: log.Header, windows: list[Window], *, full: bool) -> None:
        self.requests = 0
        self.changed: dict[str, None] = {}
        """The files that were changed, in the order of their first change."""
        self._header = header
        self._window_after = {window.first_seq - 1: window for window in windows[1:]}
        self._full = full
        self._outline = log.Outline()
        self._folder = ""
        self._blocks: list[str] = []
        self._unanswered: dict[str, log.ToolCall] = {}
        self._summary = ""

    def add(self, item: log.Item) -> None:
        """Take in the next item."""
        self._outline.add(item)
        match item:
            case log.Item(replaces=tuple()):
                pass
            case log.UserMessage():
                self._take_message(item)
            case log.AssistantMessage():
                self._take_reply(item)
            case log.ToolResult():
                self._take_result(item)
            case log.TurnEnded():
                self._list_unanswered()
                if item.reason != "completed":
                    self._blocks.append(f"*The turn did not finish ({inline(item.reason) or 'no reason given'}).*")
            case log.FolderChanged():
                self._folder = item.path
            case log.Summary():
                self._summary = item.text
            case log.CompactionEnded() if item.seq in self._window_after:
                self._open_window(self._window_after[item.seq])
            case log.Reopened() if item.inherited or 0 < self._header.seed_length == item.seq:
                self._blocks.append("**The fork begins here.** All of the above is inherited.")

    def finish(self) -> list[str]:
        """Return the blocks of the whole story. Each tool call is a block, which is one item of a list."""
        self._list_unanswered()
        return self._blocks

    def _take_message(self, message: log.UserMessage) -> None:
        if message.answers:
            self._take_answers(message.answers)
        elif message.author in ("user", "parent"):
            self.requests += 1
            sender = " from the parent session" * (message.author == "parent")
            self._blocks += [f"## Request {self.requests}{sender}, {local_time(message.time)}", quote(message.text)]
        elif message.author == "wake-up":
            label = f"**Message from {inline(message.source)}**"
            self._blocks += [label, quote(message.text if self._full else excerpt(message.text, 400))]

    def _take_answers(self, answers: list[log.UserAnswer]) -> None:
        for answer in answers:
            question = f" to: {inline(answer.question)}" if answer.question else ""
            self._blocks += [f"**The user's reply**{question}", quote(answer.text)]

    def _take_reply(self, reply: log.AssistantMessage) -> None:
        self._list_unanswered()
        self._unanswered = {call.id: call for call in reply.calls}
        if self._full and reply.reasoning.strip():
            self._blocks += ["**Reasoning**", quote(reply.reasoning)]
        if reply.answer.strip() and (self._full or not reply.calls):
            self._blocks += ["**Remark**" if reply.calls else "**Answer**", quote(reply.answer, is_markdown=True)]

    def _take_result(self, result: log.ToolResult) -> None:
        if (call := result.call) is None:
            return
        self._unanswered.pop(call.id, None)
        if (file := log.file_of(result, self._folder)) and file.changed:
            self.changed[relative(file.path, self._header.cwd)] = None
        if call.name in log.SHELLS:
            ending = self._outline.calls[-1].ending
            outcome = ending.state if ending.state in ("ok", "background") else f"**{ending.state}**"
            outcome += f" ({inline(ending.detail)})" if ending.detail and ending.state != "ok" else ""
        else:
            outcome = f"**failed** ({inline(excerpt(result.output, 100))})" if result.failed else ""
        self._list_call(call, outcome)
        if self._full and result.output.strip():
            self._blocks.append(block(result.output))
        self._take_answers(result.answers)

    def _list_unanswered(self) -> None:
        for call in self._unanswered.values():
            self._list_call(call, "no result")
        self._unanswered = {}

    def _list_call(self, call: log.ToolCall, outcome: str) -> None:
        arguments = call.arguments
        spelled = call.text.removeprefix(call.name).strip()
        about = log.subject_of(call)
        parts = [f"**{inline(call.name[:80]) or '?'}**", about and code(excerpt(about)), outcome and f"→ {outcome}"]
        self._blocks.append(f"- {' '.join(filter(None, parts))}")
        is_all_shown = excerpt(about) == about and len(arguments.keys() - {"description"}) <= 1
        if self._full and not is_all_shown:
            self._blocks.append(block(spelled))

    def _open_window(self, window: Window) -> None:
        before, after = window.tokens_before, window.tokens_after
        sizes = f" The context went from {before:,} to {after:,} tokens." if before and after else ""
        label = f"**Window {window.number} begins here** at {local_time(window.time)}"
        kind = "rollover" if window.is_rollover else "compaction"
        self._blocks.append(f"{label}, after a {kind}: {reason_of(window)}.{sizes}")
        if self._full:
            self._blocks.append(block(self._summary))


def compose(survey: Survey, progress: Callable[[int], None], *, full: bool = False) -> bytes:
    """Return the document in UTF-8. The transcript is read a second time, now that the survey knows its windows."""
    reader = LogReader(survey.session.path, redaction=lambda: survey.redaction)
    story = Story(reader.header, survey.windows, full=full)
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
    for each, following in pairwise([*blocks, ""]):
        is_tight = not following or each[:2] == following[:2] == "- "
        data.write(each.encode() + (b"\n" if is_tight else b"\n\n"))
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
