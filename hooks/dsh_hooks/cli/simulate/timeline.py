"""What happened in a play, read back from the sessions' logs, their notes and the host's log."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from dsh_hooks.cli.simulate.play import START, Play
from dsh_hooks.setup.configured import notebook_of
from dsh_realms import ORIGIN

_LONGEST = 110
_INJECTED = {
    "rollover": "a person asks for a new window",
    "flag": "another program raises the flag",
    "cancel": "the user presses Stop",
    "close": "the session is closed, if it is idle",
    "kill-hooks": "the hooks are killed, for {:g} s",
    "fail-engine": "the engine fails, for {:g} s",
    "slow-engine": "a summary takes {:g} s",
    "fail-disk": "the hooks' disk fails, for {:g} s",
}


class Entry(NamedTuple):
    seconds: float
    realm: str
    session: str
    kind: str
    text: str


def timeline(play: Play) -> list[Entry]:
    sim, entries = play.sim, []
    notebook = notebook_of(sim.runtime.plan)
    realms = {session: agent.realm or "root" for session, agent in sim.agents.items()}

    def add(seconds: float, session: str, kind: str, text: str, realm: str = "") -> None:
        line = text.replace(str(sim.home), "<home>").strip().partition("\n")[0]
        line = line if len(line) <= _LONGEST else f"{line[: _LONGEST - 1]}…"
        entries.append(Entry(round(seconds, 2), realms.get(session, realm), session, kind, line))

    for event in play.events:
        if text := _INJECTED.get(event.do):
            session, realm = ("" if "-" in event.do else event.session), event.realm * event.do.endswith("-engine")
            add(event.at, session, "injected", text.format(event.seconds), realm)
    for session in realms:
        found = [(row["time"], kind, text) for row in sim.events(session) for kind, text in _read(row)]
        found += [(n.ts, "outcome", f"{n.outcome}: {n.text}") for n in notebook.read(session).notes if n.outcome]
        for millis, kind, text in sorted(found, key=lambda each: (each[0], each[1] == "told")):
            add(millis / 1000 - START, session, kind, text)
    for moment, text in sorted(sim.log_lines):
        add(moment - START, "", "log", text)
    return sorted(entries, key=lambda entry: entry.seconds)


def _read(row: dict[str, Any]) -> Iterator[tuple[str, str]]:
    data = row["data"]
    match row["type"]:
        case "turn/start":
            yield "turn", "begins"
        case "turn/end":
            yield "turn", data["reason"]["kind"]
        case "tool/call":
            yield "tool", data["name"]
        case "tool/result" if data["message"]["isError"]:
            yield "tool", data["message"]["content"][0]["text"]
        case "compaction/summary":
            how = "the brief" if data["provider"] == ORIGIN else "a summary"
            yield "compaction", "seqs {start} to {end} are replaced by ".format(**data["shadowedRange"]) + how
        case "compaction/end" if "error" in data:
            yield "compaction", f"failed: {data['error']}"
        case "user/message" if data["source"]["kind"] == ORIGIN:
            yield from (("told", section["text"]) for section in data["source"]["sections"])
