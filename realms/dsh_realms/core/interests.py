"""Which tool calls and turns the hooks want to hear of, so that a host can spare itself the rest."""

from collections.abc import Iterable

from msgspec import Struct

from dsh_base.events import AfterTool, BeforeTool, Event, SessionOpened, TurnStopping
from dsh_realms.core.bus import Bus, Names, union
from dsh_realms.core.guards import Guard
from dsh_realms.core.realm import Realm


class Interest(Struct, frozen=True):
    """What the hooks of one realm listen to. Tools are named in lower case, and None stands for every tool."""

    before: Names
    after: Names
    stopping: bool
    opened: bool
    required: dict[str, Names]
    """By hook, the tools whose calls the host must fail while it cannot reach the hooks."""

    def wants_before(self, tool: str) -> bool:
        """Return whether a call of the tool must go to `Runtime.before_tool`."""
        return self.before is None or tool.lower() in self.before

    def wants_after(self, tool: str) -> bool:
        """Return whether a result of the tool must go to `Runtime.after_tool`."""
        return self.after is None or tool.lower() in self.after


def interest_of(realm: Realm, bus: Bus, guards: Iterable[Guard]) -> Interest:
    """Sum up the handlers that serve a realm. A required hook that does not work needs to refuse its calls."""

    def wanted(event: type[Event]) -> Names:
        return bus.wanted((event,), lambda hook: hook.serves(realm))

    guards = list(guards)
    return Interest(
        before=union([wanted(BeforeTool), *(guard.tools for guard in guards if guard.trouble)]),
        after=wanted(AfterTool),
        stopping=wanted(TurnStopping) is None,
        opened=wanted(SessionOpened) is None,
        required={guard.name: guard.tools for guard in guards},
    )
