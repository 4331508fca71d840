"""Ask the hooks whether a turn may end, and keep them from prolonging it for ever."""

from dsh_base.events import Section, Session, TurnStopping, well_formed
from dsh_realms.core.bus import Bus
from dsh_realms.core.supervisor import Supervisor

MAX_CONTINUATIONS = 8
"""How many times hooks may keep one turn going."""


class TurnEnds:
    """Dispatches `TurnStopping`, and counts how often each session's present turn has been continued."""

    def __init__(self, bus: Bus, supervisor: Supervisor) -> None:
        self._bus = bus
        self._supervisor = supervisor
        self._counts: dict[str, tuple[int, int]] = {}

    async def stop(self, session: Session, turn: int) -> tuple[Section, ...]:
        """Return a section for each hook that wants the turn to go on. With none, the turn ends."""
        counted_turn, continued = self._counts.get(session.id, (turn, 0))
        if counted_turn != turn:
            continued = 0
        event = TurnStopping(session_id=session.id, session=session, turn=turn, continued=continued)
        answers = [(hook, text) for hook, text in await self._bus.collect(event, _check) if text and text.strip()]
        if answers and continued >= MAX_CONTINUATIONS:
            self._supervisor.log(
                f"turn {turn} of session {session.id} ends against the wish of "
                f"{', '.join(hook.label for hook, _ in answers)}: hooks have continued it {continued} times"
            )
            return ()
        if answers:
            self._counts[session.id] = (turn, continued + 1)
        return tuple(Section(hook.name, well_formed(text)) for hook, text in answers)

    def forget(self, session_id: str) -> None:
        """Drop the count of a session that has closed."""
        self._counts.pop(session_id, None)


def _check(value: object) -> str:
    return "" if value is None or isinstance(value, str) else f"it returned {type(value).__name__}, not text or None"
