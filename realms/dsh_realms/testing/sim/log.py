"""A session's log, the part of it that the model sees, and its transcript in DSH's format v4."""

import re
from pathlib import Path

from dsh_base.events import SessionEvent
from dsh_base.services import Snapshot
from dsh_base.storage.paths import escape_id
from dsh_realms.core.clock import Clock
from dsh_realms.testing.sim.messages import Json, price, quarter, spell


class SessionLog:
    """The events of one session. As on `sdk-minimal`, its file is uncompressed and lags behind until `flush`."""

    def __init__(self, home: Path, clock: Clock, session_id: str, cwd: str, preset: str) -> None:
        self.id = session_id
        self._clock = clock
        project = f"--{re.sub(r'[^A-Za-z0-9._]+', '-', cwd).strip('-')[-200:]}--"
        self.path = home / "sessions" / project / escape_id(session_id) / "session.v4.jsonl"
        self.events: list[Json] = []
        self.surface: list[int] = []
        """The seqs of the messages that the model sees, in order."""
        self.header: Json | None = None
        """The header of the latest request."""
        self._prices: dict[int, int] = {}
        self._correction = 0
        self._written = 0
        first = {"type": "session", "version": 4, "id": session_id, "createdAt": clock.millis(), "cwd": cwd}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("xb") as file:
            file.write(
                _line(first | {"isSeeded": False, "delegationDepth": 0} | ({"agentPreset": preset} if preset else {}))
            )

    def append(self, kind: str, data: Json, **placement: object) -> int:
        """Log an event, and return its seq."""
        seq = len(self.events)
        self.events.append({"type": kind, "seq": seq, "time": self._clock.millis(), "data": data, **placement})
        if kind == "request/header":
            self.header = data["header"]
        return seq

    def show(self, message: Json, replaces: list[int] | None = None, **data: object) -> int:
        """Log a message and put it in view: at the end, or in the place of a span."""
        seq = len(self.events)
        role = message["role"]
        message = message | {"id": f"m{seq}"}
        self._prices[seq] = price(message)
        operation: object = "append"
        if replaces:
            operation = {"op": "replace", "startSeq": replaces[0], "endSeq": replaces[-1]}
            self.surface[self.surface.index(replaces[0]) : self.surface.index(replaces[-1]) + 1] = [seq]
        else:
            self.surface.append(seq)
        kind = "tool/result" if role == "tool" else f"{role}/message"
        return self.append(kind, message if role == "user" else {**data, "message": message}, surfaceOp=operation)

    def message(self, seq: int) -> Json:
        """Return the message that was logged at this seq."""
        data: Json = self.events[seq]["data"]
        message: Json = data.get("message", data)
        return message

    def tokens(self, seqs: list[int]) -> int:
        """Return the price of these messages."""
        return sum(self._prices[seq] for seq in seqs)

    @property
    def used(self) -> int:
        """The provider's last count, plus or minus the price of what has changed since."""
        return self.tokens(self.surface) + self._correction

    def calibrate(self, counted: int) -> None:
        """Make `used` agree with the provider's count, or add the tools' price if it gave none."""
        tools = quarter(spell(self.header["tools"])) if self.header and not counted else 0
        self._correction = counted - self.tokens(self.surface) if counted else tools

    def can_cut_before(self, position: int) -> bool:
        """Whether a cut at this position of the surface leaves each tool result with its call."""
        return position >= len(self.surface) or self.message(self.surface[position])["role"] != "tool"

    def flush(self) -> None:
        """Write the new events to the file."""
        if self._written < len(self.events):
            with self.path.open("ab") as file:
                file.write(b"".join(map(_line, self.events[self._written :])))
            self._written = len(self.events)

    def live(self, seq: int) -> SessionEvent:
        """Return a logged event as hooks hear it."""
        event = self.events[seq]
        operation = event.get("surfaceOp")
        return SessionEvent(
            session_id=self.id,
            type=event["type"],
            seq=seq,
            time=event["time"],
            data=event["data"],
            on_surface=operation is not None,
            replaces=(operation["startSeq"], operation["endSeq"]) if isinstance(operation, dict) else None,
            price=self._prices.get(seq),
        )

    def snapshot(self) -> Snapshot:
        """Return what a hook needs to catch up: the latest header, the surface and the summaries."""

        def seqs(kind: str) -> list[int]:
            return [event["seq"] for event in self.events if event["type"] == kind]

        chosen = [*seqs("request/header")[-1:], *self.surface, *seqs("compaction/summary")]
        return Snapshot(len(self.events) - 1, tuple(map(self.live, chosen)))


def _line(row: Json) -> bytes:
    return spell(row).encode(errors="backslashreplace") + b"\n"
