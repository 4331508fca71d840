"""A hook's whole view of the runtime. Whatever it registers here is undone when it is unloaded, in reverse order."""

import inspect
from collections.abc import Awaitable, Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, ParamSpec, TypeVar, cast

import anyio

from dsh_base.config.plan import takes
from dsh_base.config.settings import HookConfig, Settings
from dsh_base.events import Event, Middleware, Opening, Session, SessionEvent, ToolEvent
from dsh_base.i18n import Language, Text
from dsh_realms.core.bus import Bus
from dsh_realms.core.clock import Clock
from dsh_realms.core.deadline import uncharged
from dsh_realms.core.offers import Kind, Offer, argument_type, schema_of
from dsh_realms.core.realm import Hook, Undo, language_of
from dsh_realms.core.supervisor import Handler

if TYPE_CHECKING:
    from dsh_realms.core.runtime import Runtime

T = TypeVar("T")
P = ParamSpec("P")
F = TypeVar("F", bound=Callable[..., Any])

OFFLOAD_SECONDS = 30
"""How much longer than its deadline a hook may wait for a thread."""
_IN_BOTH_LANGUAGES = Text("{text}", "{text}")
_SHELLS = frozenset({"bash", "pwsh"})


class Context:
    """What `apply` gets. Its registering methods are decorators, which check the function's signature at once."""

    def __init__(self, runtime: "Runtime", hook: Hook) -> None:
        self._runtime = runtime
        self._hook = hook
        self.home: Path = runtime.plan.home
        self.settings: Settings = runtime.plan.settings
        self.clock: Clock = runtime.clock
        self.bus: Bus = runtime.bus
        self.realm: str = hook.realm.name

    def on(
        self,
        event: type[Event],
        *,
        order: int = 0,
        types: Iterable[str] | None = None,
        tools: Iterable[str] | None = None,
        idle: Callable[[Session], bool | Awaitable[bool]] | None = None,
    ) -> Callable[[F], F]:
        """Listen to an event and its subclasses. A lower `order` is earlier, and in a waterfall further out.

        Name the `types` of `SessionEvent` that you need, or the `tools` of `BeforeTool` and `AfterTool`, in any letter
        case: the others then never cross the bridge. Either name of the shell, `bash` or `pwsh`, stands for both.

        A handler of steps may give `idle(session)`. It returns True if the handler would do nothing in a step that
        brings no new message, with the log as it is now. The host may skip a step in which every handler is idle.
        """
        if not (isinstance(event, type) and issubclass(event, Event)):
            raise TypeError(f"ctx.on takes an event class, such as PreStep, not {event!r}")
        if types is not None and (event is not SessionEvent or isinstance(types, str)):
            raise TypeError("`types` is a list of logged types, and only for SessionEvent")
        names = None if types is None else frozenset(types)
        if tools is not None:
            if not issubclass(event, ToolEvent):
                raise TypeError("`tools` is only for BeforeTool and AfterTool")
            names = frozenset(tool.strip().lower() for tool in ([tools] if isinstance(tools, str) else tools))
            if names & _SHELLS:
                names |= _SHELLS
        if idle and not (issubclass(event, Opening) and takes(idle, 1)):
            raise TypeError("`idle` is a function of the session, and only for PreStep and Opening")

        def register(function: F) -> F:
            if issubclass(event, Middleware):
                if not (inspect.iscoroutinefunction(function) and takes(function, 2)):
                    raise TypeError(f"a handler of {event.__name__} must be `async def handler(event, next)`")
            elif not takes(function, 1):
                raise TypeError(f"a handler of {event.__name__} must take one argument, the event")
            handler = Handler(self._hook, function, order, idle=Handler(self._hook, idle) if idle else None)
            self.on_unload(self.bus.listen(event, handler, names))
            self._runtime.tree.announce()
            return function

        return register

    def tool(self, name: str, description: str, arguments: Mapping[str, str] | None = None) -> Callable[[F], F]:
        """Offer `function(args, session) -> str` to the model. `args` is annotated with a struct, and arrives checked.

        `arguments` describes the struct's fields. Raise `Refusal` to give the model an error result.
        """

        def register(function: F) -> F:
            cls = argument_type(function)
            listing = {"description": description, "parameters": schema_of(cls, arguments or {})}
            return self._offer("tool", name, function, cls, listing)

        return register

    def command(self, name: str, description: str, hint: str = "", *, private: bool = False) -> Callable[[F], F]:
        """Offer `function(text, session) -> str` to the user as `/name text`.

        A `Phrase` as the description or the hint is shown in the page's language. With `private` the host does not
        log the text.
        """
        listing = {"description": description, "hint": hint, "private": private}
        return lambda function: self._offer("command", name, function, None, listing)

    def route(self, method: Literal["GET", "POST"], path: str, *, local: bool = False) -> Callable[[F], F]:
        """Serve `function(args) -> dict` as JSON on the host's web server; `args` is the query or the body.

        It is behind the host's login. With `local`, a program on this machine is let in without one.
        """
        name = f"{method} {path}"
        return lambda function: self._offer("route", name, function, argument_type(function), {"local": local})

    def _offer(self, kind: Kind, name: str, function: F, cls: Any, listing: Mapping[str, Any]) -> F:
        if not takes(function, 1 if kind == "route" else 2):
            expected = {"tool": "(args, session)", "command": "(text, session)", "route": "(args)"}[kind]
            raise TypeError(f"the {kind} {name} must take {expected}")
        self.on_unload(self._runtime.endpoints.add(Offer(kind, name, Handler(self._hook, function), cls, listing)))
        return function

    def every(self, seconds: float) -> Callable[[F], F]:
        """Call `function()` soon after loading, and then `seconds` after each call has ended."""

        def register(function: F) -> F:
            handler = Handler(self._hook, function)
            scope = anyio.CancelScope()
            supervisor = self._runtime.supervisor

            async def repeat() -> None:
                with scope:
                    while not scope.cancel_called:
                        if self._hook.state == "active":
                            supervisor.judge(handler, "timer", await supervisor.run(handler, "timer"))
                        await self.clock.sleep(seconds)

            self._runtime.tasks.start_soon(repeat)
            self.on_unload(scope.cancel)
            return function

        return register

    def on_unload(self, undo: Undo) -> Undo:
        """Call `undo()` when the hook is unloaded."""
        self._hook.undos.append(undo)
        return undo

    def service(self, kind: Callable[..., T]) -> T:
        """Return a service that the module names in `inject`. The hook is loaded only while it is there."""
        name = service_name(kind)
        if name not in self._hook.injected:
            raise LookupError(f'add "{name}" to the module\'s `inject`, or use ctx.find')
        return cast(T, self._hook.injected[name])

    def find(self, kind: Callable[..., T], session: Session | None = None) -> T | None:
        """Return a service that the hook can do without. None if it is absent, or switched off for `session`."""
        name = service_name(kind)
        if session and name in self._runtime.realm(session.realm).withheld:
            return None
        return cast(T | None, self._hook.realm.resolve(name))

    def provide(self, kind: type, service: T) -> T:
        """Offer a service that the module names in `provides`. Its class has a `service_name`."""
        if service_name(kind) not in self._hook.spec.provides:
            raise LookupError(f'add "{service_name(kind)}" to the module\'s `provides`')
        self.on_unload(self._runtime.provide(kind, service, realm=self.realm))
        return service

    def config_of(self, hook: str, session_id: str = "") -> HookConfig | None:
        """Return another hook's settings as they hold for a session, whether that hook is on or not."""
        self._hook.consulted.add(hook)
        other = self._runtime.realm_of(session_id).hook(hook)
        return other.config if other else None

    def session(self, session_id: str) -> Session | None:
        """Return a session as the host last described it. None if we have not heard of it, or it has closed."""
        return self._runtime.sessions.get(session_id)

    def language(self, session: Session | str = "") -> Language:
        """Return the language in which to address the model of a session, or of a session id. It can change.

        With no session it is the language for descriptions of tools, which stays as it is for the provider's cache.
        """
        session_id = session if isinstance(session, str) else session.id
        return language_of(self.settings, self._runtime.realm_of(session_id), session_id)

    def page_language(self, session: Session | str) -> Language:
        """Return the language in which to answer a person: that of the web page, and without one the session's."""
        return self._runtime.endpoints.page_language or self.language(session)

    def has_tool(self, name: str, session: Session) -> bool:
        """Return whether a call of the tool would work in that session. `name` is its full name, with any prefix."""
        realm = self._runtime.realm(session.realm)
        return any(offer.handler.hook.serves(realm) for offer in self._runtime.endpoints.named("tool", name))

    def serves(self, session: Session) -> bool:
        """Return whether this instance of the hook hears that session."""
        return self._hook.serves(self._runtime.realm(session.realm))

    async def offload(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run blocking work in a thread. Left on the loop it would hold up every session."""
        with uncharged(OFFLOAD_SECONDS):
            return await self.clock.offload(lambda: function(*args, **kwargs))

    def log(self, text: str) -> None:
        """Write a line to the host's log, under this hook's name."""
        self._runtime.log(f"{self._hook.label}: {text}")

    def warn(self, text: str, fix: str) -> None:
        """Tell the person what is wrong, in the host's log and among the web UI's faults. The next replaces it."""
        self._hook.warning = (_IN_BOTH_LANGUAGES.fill(text=text), _IN_BOTH_LANGUAGES.fill(text=fix))
        self._runtime.report_faults()


def service_name(kind: object) -> str:
    """Return the name under which a service class is provided and injected."""
    name = getattr(kind, "service_name", None)
    if not isinstance(name, str):
        raise TypeError(f"{kind!r} is not a service class: it has no `service_name`")
    return name
