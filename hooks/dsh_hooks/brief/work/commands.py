"""The parts of a brief that show the latest commands, and how each ended."""

from collections.abc import Iterator

from dsh_hooks.brief.briefing import Briefing
from dsh_hooks.brief.parts import Part, Priority
from dsh_hooks.brief.work import texts
from dsh_hooks.brief.work.activity import Command
from dsh_hooks.formatting import clip, excerpt, quote

_WITH_OUTPUT = 3
"""So many of the latest commands keep their last lines, because `pytest | tail` exits with 0 whatever it found."""
_LAST_LINES = 3
_LINE_CHARS = 160
_ERROR_CHARS = 900


def latest_commands(briefing: Briefing) -> Iterator[Part]:
    """List the latest commands, and show more of the last one's output if it went wrong."""
    commands = list(reversed(briefing.digest.activity.commands))
    unseen = [each for each in commands[:_WITH_OUTPUT] if each.result_seq not in briefing.in_view]
    if unseen and (last := unseen[0]) is commands[0] and _has_error(last):
        unseen.remove(last)
        label = briefing.say(texts.LAST_ERROR, command=quote(excerpt(last.text)), state=_state(briefing, last))
        error = last.ending.output[-_ERROR_CHARS:]
        source = briefing.read_call(last.result_seq)
        yield briefing.passage(
            "last error", label, error, source=source, priority=Priority.HIGH, rest_priority=Priority.HIGH
        )
    entries = [_entry(briefing, each, with_output=each in unseen) for each in commands]
    yield briefing.listing("commands", briefing.say(texts.COMMANDS), entries, first=_WITH_OUTPUT)


def _has_error(command: Command) -> bool:
    return command.ending.state in ("failed", "timed out", "killed") and bool(command.ending.output.strip())


def _entry(briefing: Briefing, command: Command, *, with_output: bool) -> str:
    spelled = excerpt(command.text, len(command.text))
    head = briefing.say(texts.COMMAND, seq=command.seq, state=_state(briefing, command), command=spelled)
    printed = [line for line in command.ending.output.splitlines() if line.strip()] if with_output else []
    return "\n".join([head, *(f"  | {clip(line, _LINE_CHARS)}" for line in printed[-_LAST_LINES:])])


def _state(briefing: Briefing, command: Command) -> str:
    ending = command.ending
    return briefing.say(texts.STATES[ending.state], detail=excerpt(ending.detail, 60), job=excerpt(ending.job, 60))
