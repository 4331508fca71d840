"""The outline of the work: a line for each recent tool call or run of older ones, and the names that they used."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import PurePath

from dsh_hooks.brief.briefing import Briefing
from dsh_hooks.brief.parts import Deed, Part, WordList
from dsh_hooks.brief.ranking import Rank
from dsh_hooks.brief.work import texts
from dsh_hooks.formatting import excerpt, quote
from dsh_hooks.transcripts import SHELLS, AnsweredCall, subject_of

RECENT_CALLS = 40
"""So many have a line each."""
CALL_CHARS = 200
_OPTION_CHARS = 80
_NO_OPTIONS = (
    "description",
    "checkpoint",
    "text",
    "todos",
    "content",
    "old_string",
    "new_string",
    "old_str",
    "new_str",
)
"""Arguments that are prose, to-dos, or the text of a file."""
PRINTED_CHARS = 100
_CALLS_IN_A_RUN = 25
_SUBJECTS_IN_A_RUN = 4
_SUBJECT_CHARS = 40
_HIDES_A_STATUS = re.compile(r"[|;\n]")
"""A pipe or a list of commands exits as its last part does, so `pytest | tail` gives 0 whatever it found."""
_WORD = re.compile(r"\b\w[\w.]{4,78}\w\b", re.ASCII)
_SIGN_OF_A_NAME = re.compile(r"[\d._]|.[A-Z]")
_NAME_CHARS = 1_500
_MAX_NAMES = 600
_CHARS_WITH_NAMES = 6_000
_HALF_WEIGHT_AGE = 10
"""A use that lies so many calls back counts half as much as the latest."""


def outline(briefing: Briefing) -> Iterator[Deed]:
    """Yield the lines for the calls that the model no longer sees, the oldest first. A run ends with its turn."""
    activity = briefing.digest.activity
    calls = [each for each in activity.outline.calls if each.result_seq not in briefing.in_view]
    older, recent = calls[:-RECENT_CALLS], calls[-RECENT_CALLS:]
    for _, group in groupby(older, lambda each: each.after):
        turn = list(group)
        for start in range(0, len(turn), _CALLS_IN_A_RUN):
            run = turn[start : start + _CALLS_IN_A_RUN]
            text = _folded(briefing, run) if len(run) > 1 else _line(briefing, run[0])
            yield Deed(run[0].call.seq, text, Rank.OLDER_CALLS)
    for each in recent:
        yield Deed(each.call.seq, _line(briefing, each), Rank.RECENT_CALL)


def names_used(briefing: Briefing) -> Iterator[Part]:
    """List the identifiers, file names and hashes in the model's own calls, by how often and how lately it used them.

    Work goes on with names long after the text that held them has stopped being worth its room.
    """
    weights: defaultdict[str, float] = defaultdict(float)
    for age, each in enumerate(reversed(briefing.digest.activity.outline.calls)):
        is_left_out = each.result_seq in briefing.in_view or briefing.digest.conversation.is_withdrawn(each.result_seq)
        if not (is_left_out or each.call.name.startswith((briefing.tool_prefix, "todo_write"))):
            values = "\n".join(str(value) for value in each.call.arguments.values() if isinstance(value, str | int))
            for word in dict.fromkeys(_WORD.findall(values, 0, _CHARS_WITH_NAMES)):
                weights[word] += 1 / (_HALF_WEIGHT_AGE + age)
    names = sorted(filter(_SIGN_OF_A_NAME.search, weights), key=weights.__getitem__, reverse=True)
    yield WordList("names", briefing.say(texts.NAMES_USED), names[:_MAX_NAMES], Rank.NAME, _NAME_CHARS)


def has_failed(answered: AnsweredCall) -> bool:
    """Tell whether the log shows that a call went wrong."""
    return answered.ending.state in ("failed", "timed out", "killed")


def spell_ending(briefing: Briefing, answered: AnsweredCall) -> str:
    """Say how a call ended. A command is not called "ok" if the status 0 is only that of its last part."""
    call, ending = answered.call, answered.ending
    if ending.state == "ok" and call.name in SHELLS and _HIDES_A_STATUS.search(subject_of(call).strip()):
        return briefing.say(texts.LAST_OF_SEVERAL)
    return briefing.say(texts.STATES[ending.state], detail=excerpt(ending.detail, 60), job=excerpt(ending.job, 60))


def _spell(briefing: Briefing, answered: AnsweredCall) -> str:
    """Spell a call on one line: its tool, what it was about, and those of its other arguments that are short."""
    call = answered.call
    subject = _subject(briefing, answered)
    options = [
        f"{key}={quote(value)}"
        for key, value in call.arguments.items()
        if value and key not in _NO_OPTIONS and len(str(value)) <= _OPTION_CHARS and str(value) not in subject
    ]
    if not briefing.for_successor:
        subject = subject.removeprefix(f"{briefing.folder}{os.sep}")
    return excerpt(f"{call.name} {excerpt(subject, CALL_CHARS)} {' '.join(options)}", 2 * CALL_CHARS)


def _line(briefing: Briefing, answered: AnsweredCall) -> str:
    """Spell one call. A command keeps the last line that it printed, and any other call that of its error."""
    state = spell_ending(briefing, answered)
    line = briefing.say(texts.CALL, seq=answered.call.seq, state=state, call=_spell(briefing, answered))
    printed = answered.ending.output or (answered.start if has_failed(answered) else "")
    last = excerpt(printed.rstrip().rpartition("\n")[2], PRINTED_CHARS)
    return f"{line} → {last}" if last else line


def _folded(briefing: Briefing, run: Sequence[AnsweredCall]) -> str:
    """Spell a run by its tools, each with its latest subjects and the number of its failures."""
    by_tool: dict[str, list[AnsweredCall]] = {}
    for each in run:
        by_tool.setdefault(each.call.name, []).append(each)
    spelled = []
    for tool, calls in by_tool.items():
        subjects = [*dict.fromkeys(_short_subject(briefing, each) for each in calls)]
        shown = ["…"] * (len(subjects) > _SUBJECTS_IN_A_RUN) + subjects[-_SUBJECTS_IN_A_RUN:]
        failures = briefing.say(texts.FAILURES, count=failed) if (failed := sum(map(has_failed, calls))) else ""
        spelled.append(f"{excerpt(tool, _SUBJECT_CHARS)}{failures} {', '.join(shown)}")
    first, last = run[0].call.seq, run[-1].result_seq
    return briefing.say(texts.CALLS, first=first, last=last, count=len(run), calls="; ".join(spelled))


def _subject(briefing: Briefing, answered: AnsweredCall) -> str:
    """Return what a call was about, except where that would bring back an old checkpoint or old to-dos."""
    call = answered.call
    if call.name.startswith((briefing.tool_prefix, "todo_write")):
        return str(call.arguments.get("query", ""))
    return subject_of(call)


def _short_subject(briefing: Briefing, answered: AnsweredCall) -> str:
    subject = _subject(briefing, answered)
    return excerpt(PurePath(subject).name if "file_path" in answered.call.arguments else subject, _SUBJECT_CHARS)
