"""Reads a scenario file: realms, sessions, and what happens to them when."""

from pathlib import Path
from random import Random
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, Struct

from dsh_realms import ConfigError, Refusal, Size, read_struct, read_toml, unknown_key

Seconds = Annotated[float, Meta(ge=0, le=86_400)]
Move = Literal[
    "work", "flood", "wait", "forbidden", "secret", "note", "new_window", "new_window_bare", "overflow", "error"
]
"""What the scripted model can do in one step."""
Action = Literal["prompt", "wake", "rollover", "flag", "cancel", "close"]
"""What can be done to a session."""
Fault = Literal["kill-hooks", "fail-engine", "slow-engine", "fail-disk", "edit-config", "break-config"]

_SCHEDULE_SECONDS = 8


class Incident(Struct, kw_only=True):
    """One of a scenario's `[[events]]`."""

    at: Seconds = 0
    do: Literal[Action, Fault]
    session: str = ""
    realm: str = "root"
    replies: tuple[Move, ...] = ()
    """What the model does after a prompt, step by step, before it says that it is done."""
    seconds: Seconds = 1
    """How long a fault lasts, or a `wait`."""

    @property
    def is_fault(self) -> bool:
        """Whether it is a fault of the host, which lasts for `seconds` and belongs to no session."""
        return self.do in get_args(Fault)


class Crowd(Struct, kw_only=True):
    """A scenario's `[random]` table: sessions spread over `realms`, and schedules drawn from the seed."""

    realms: Annotated[tuple[str, ...], Meta(min_length=1, max_length=100)]
    sessions: Annotated[int, Meta(ge=1, le=10_000)]
    schedules: Annotated[int, Meta(ge=1, le=10_000)]


class Scenario(Struct, kw_only=True, rename="camel"):
    """A scenario file."""

    description: str = ""
    run_on_seconds: Seconds = 120
    """How long the run goes on after the last event."""
    window: Size = 1_000_000
    max_tokens: Size = 256_000
    headroom_tokens: Size = 65_536
    engines: tuple[str, ...] = ("root",)
    sessions: dict[str, str] = {}
    """The realm of each session, by its id."""
    config: dict[str, Any] = {}
    events: tuple[Incident, ...] = ()
    random: Crowd | None = None

    def __post_init__(self) -> None:
        if not (self.events or self.random):
            raise ValueError("nothing happens in it: it needs [[events]] or [random].")
        for number, event in enumerate(self.events, 1):
            if not event.is_fault and event.session not in self.realms:
                raise unknown_key(repr(event.session), self.realms, f"events[{number}].session ")
            if event.do.endswith("-engine") and event.realm not in self.engines:
                raise unknown_key(repr(event.realm), self.engines, f"events[{number}].realm ")

    @property
    def realms(self) -> dict[str, str]:
        """The realm of each session by its id, those of the crowd included."""
        crowd = self.random
        drawn = {f"s{n:03}": crowd.realms[n % len(crowd.realms)] for n in range(crowd.sessions)} if crowd else {}
        return drawn | self.sessions

    def schedule(self, random: Random) -> list[Incident]:
        """Return the written events and the drawn ones, in order of time."""
        events = list(self.events)
        for number in range(self.random.schedules if self.random else 0):
            events += self._draw(random, number * _SCHEDULE_SECONDS, self.realms)
        return sorted(events, key=lambda event: event.at)

    def _draw(self, random: Random, start: float, realms: dict[str, str]) -> list[Incident]:
        """Draw one schedule: up to three overlapping turns that ask for new windows, and three other events."""
        events = []
        chosen = random.choices(list(realms), k=random.randint(1, 3))
        for session in chosen:
            moves: list[Move] = [random.choice(("work", "flood")), random.choice(("new_window", "new_window_bare"))]
            for extra in random.choices(get_args(Move), k=2):
                moves.insert(random.randint(1, 2), extra)
            at = start + random.uniform(0, 2)
            seconds = random.choice((1.0, 5, 100, 700))
            events.append(Incident(at=at, do="prompt", session=session, replies=tuple(moves), seconds=seconds))
        for session in random.choices(chosen, k=3):
            deed = random.choice(get_args(Literal[Action, Fault]))
            at = start if deed == "close" else start + random.uniform(1, 7)  # only an idle session can be closed
            if not deed.endswith("-engine") or realms[session] in self.engines:
                seconds = random.choice((3, 20, 120) if deed.endswith("-engine") else (0, 0.5, 3))
                events.append(Incident(at=at, do=deed, session=session, realm=realms[session], seconds=seconds))
        return events


def shipped() -> dict[str, Path]:
    """Find the scenarios that come with us, by name. A wheel has them beside this file, a checkout in config/."""
    here = Path(__file__).parent
    folder = here / "scenarios" if (here / "scenarios").is_dir() else here.parents[3] / "config" / "scenarios"
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def read_scenario(name: str) -> Scenario:
    """Read the scenario in a file, or the shipped one of that name."""
    path = Path(name) if Path(name).is_file() else shipped().get(name.lower().removesuffix(".toml"))
    if path is None:
        raise Refusal(f"{name} is neither a file nor one of these scenarios: {', '.join(shipped())}.")
    table = read_toml(path)
    try:
        return read_struct(Scenario, table)
    except Refusal as error:
        raise ConfigError(f"In {path}: {error}") from None
