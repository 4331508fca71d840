"""Lists what happened in a play, from the sessions' logs, their notes and the host's log."""

from collections.abc import Iterator
from typing import NamedTuple

from dsh_hooks import transcripts as log
from dsh_hooks.cli.simulate.play import START, Play
from dsh_hooks.formatting import clip
from dsh_hooks.setup.configured import notebook_of
from dsh_realms import ORIGIN

_LONGEST = 110
_INJECTED = {
    "wake": "a subagent reports",
    "rollover": "a person asks for a new window",
    "flag": "another program raises the flag",
    "cancel": "the user presses Stop",
    "close": "the session is closed, if it is idle",
    "kill-hooks": "the hooks are killed, for {:g} s",
    "fail-engine": "the engine fails, for {:g} s",
    "slow-engine": "a summary takes {:g} s",
    "fail-disk": "the hooks' disk fails, for {:g} s",
    "edit-config": "a setting is changed, for {:g} s",
    "break-config": "the config has a syntax error, for {:g} s",
}


class TimelineRow(NamedTuple):
    """One line of a timeline."""

    seconds: float
    realm: str
    session: str
    kind: str
    text: str


def timeline(play: Play) -> list[TimelineRow]:
    """Return the entries of a finished play, in order of time."""
    sim = play.sim
    entries = []
    notebook = notebook_of(sim.runtime.plan)
    realms = {session: agent.realm or "root" for session, agent in sim.agents.items()}

    def add(seconds: float, session: str, kind: str, text: str, realm: str = "") -> None:
        line = text.replace(str(sim.home), "<home>").strip().partition("\n")[0]
        entries.append(TimelineRow(round(seconds, 2), realms.get(session, realm), session, kind, clip(line, _LONGEST)))

    for event in play.events:
        if text := _INJECTED.get(event.do):
            realm = event.realm if event.do.endswith("-engine") else ""
            add(event.at, "" if event.is_fault else event.session, "injected", text.format(event.seconds), realm)
    for session, agent in sim.agents.items():
        items = log.LogReader(agent.log.path).read_items()
        found = [(item.time, kind, text) for item in items for kind, text in _describe(item)]
        found += [(n.ts, "outcome", f"{n.outcome}: {n.text}") for n in notebook.read(session).notes if n.outcome]
        for millis, kind, text in sorted(found, key=lambda each: (each[0], each[1] == "told")):
            add(millis / 1000 - START, session, kind, text)
    for moment, text in sorted(sim.log_lines):
        add(moment - START, "", "log", text)
    return sorted(entries, key=lambda entry: entry.seconds)


def _describe(item: log.Item) -> Iterator[tuple[str, str]]:
    """Yield the kind and the text of each entry that a logged item makes."""
    match item:
        case log.TurnBegan():
            yield "turn", "begins"
        case log.TurnEnded():
            yield "turn", item.reason
        case log.ToolCall():
            yield "tool", item.name
        case log.ToolResult() if item.replaces:
            yield "compaction", f"the result at seq {item.replaces[0]} is pruned"
        case log.ToolResult(failed=True):
            yield "tool", item.output
        case log.Summary(replaced=span):
            how = "the brief" if item.is_brief else "a summary"
            yield "compaction", f"seqs {span.first} to {span.last} are replaced by {how}"
        case log.CompactionEnded() if item.error:
            yield "compaction", f"failed: {item.error}"
        case log.UserMessage() if item.source == ORIGIN:
            yield from (("told", section.text) for section in item.sections)
