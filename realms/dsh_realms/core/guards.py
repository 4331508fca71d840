"""Which hooks guard tool calls, and which calls and turns a host must therefore send to the hooks."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec import Struct

from dsh_base.config.own_hooks import Heard, read_heard
from dsh_base.config.settings import config_path
from dsh_base.events import AfterTool, BeforeTool, Event, SessionOpened, TurnStopping
from dsh_base.i18n import Phrase
from dsh_realms.core import texts
from dsh_realms.core.bus import Bus, Names, union
from dsh_realms.core.realm import Hook, Realm
from dsh_realms.core.tree import RealmTree

_NOTHING: Names = frozenset()


class Guard(NamedTuple):
    """A required hook: the tools whose calls fail without it, why it does not work if so, and how to go on."""

    name: str
    tools: Names
    trouble: str
    way_out: Phrase


class Guards:
    """Finds the guards of a realm. It remembers what each hook listened to, since one that is not loaded cannot say."""

    def __init__(self, bus: Bus, tree: RealmTree) -> None:
        self._bus = bus
        self._tree = tree
        self.heard = read_heard(tree.plan.home)
        """By the name of each of the user's hooks that has ever been loaded."""

    def of(self, realm: Realm) -> Iterator[Guard]:
        """Yield the guards of a realm. What one that is not loaded would listen to is unknown, so it is every tool."""
        plan = self._tree.plan
        for name in plan.suspected_guards:
            if name not in self.heard or self.heard[name].calls:
                yield Guard(name, None, plan.problem, texts.CORRECT.fill())
        for hook in filter(None, map(realm.hook, plan.specs)):
            if (tools := self._guarded_by(hook)) != _NOTHING:
                trouble = "" if hook.state == "active" else hook.reason or hook.state
                yield Guard(hook.name, tools, trouble, self.way_out(hook.name))

    def way_out(self, hook: str) -> Phrase:
        """Say how to let calls run without a guard."""
        return texts.WAY_OUT.fill(hook=hook, path=config_path(self._tree.plan.home))

    def learn(self) -> None:
        """Note what the hooks that are loaded listen to, and forget those that the config no longer has."""
        tree = self._tree
        if tree.is_busy or tree.plan.problem:  # a hook in the middle of its `apply` has not said all
            return
        loaded = {hook.name for hook in tree.hooks() if hook.loaded}
        self.heard = {name: each for name, each in self.heard.items() if name in tree.plan.specs}
        for name, spec in tree.plan.specs.items():
            if spec.source and name in loaded:
                results = self._hears(name, AfterTool)
                self.heard[name] = Heard(spec.source, results or self._hears(name, BeforeTool), results)

    def _hears(self, name: str, event: type[Event]) -> bool:
        return self._bus.wanted((event,), lambda hook: hook.name == name) != _NOTHING

    def _guarded_by(self, hook: Hook) -> Names:
        if hook.state == "off" or not hook.config.required:
            return _NOTHING
        if hook.loaded:
            return self._bus.wanted((BeforeTool, AfterTool), lambda each: each is hook)
        spec = hook.spec
        heard_no_calls = self.heard.get(hook.name) == Heard(spec.source, calls=False, results=False)
        return None if spec.may_guard and (spec.names_tool_events or not heard_no_calls) else _NOTHING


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
