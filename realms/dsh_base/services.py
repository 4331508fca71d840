"""What a host offers to hooks. A harness that implements these protocols runs the same hooks as DSH."""

from collections.abc import Mapping
from typing import Any, ClassVar, Protocol

from msgspec import Struct
from msgspec.structs import replace

from dsh_base.events import Model, Session, SessionEvent
from dsh_base.i18n import Language

__all__ = [
    "HOST_SERVICES",
    "Compacted",
    "Compaction",
    "Languages",
    "Limit",
    "Limits",
    "Models",
    "Pressure",
    "Sessions",
    "Snapshot",
]


class Snapshot(Struct, frozen=True):
    """Enough of a log to know what the model sees, for a listener that joins late."""

    seq: int
    events: tuple[SessionEvent, ...] = ()
    """The latest `request/header`, the messages in view in their order, then each `compaction/summary`."""


class Sessions(Protocol):
    """The host's live sessions."""

    service_name: ClassVar[str] = "sessions"

    async def get(self, session_id: str) -> Session | None:
        """Return a session, or None if this host does not have it open."""

    async def flush(self, session_id: str) -> None:
        """Bring the transcript file up to date."""

    async def snapshot(self, session_id: str) -> Snapshot:
        """Return what the model now sees of a session. A host that cannot tell raises `HostError`."""


class Compacted(Struct, frozen=True):
    """The span that a compaction shadowed, and its size by the host's meter."""

    first: int
    last: int
    tokens: int


class Compaction(Protocol):
    """A realm's engine. Call it during a pre-step, before `next`. It raises `HostError`, or `NotSmaller`."""

    service_name: ClassVar[str] = "compaction"

    async def compact_if_needed(self, session_id: str) -> Compacted | None:
        """Compact as after an overflow, whatever the threshold. None if no span is safe to take."""

    async def compact_region(self, session_id: str, first: int, last: int, summary: str | None = None) -> Compacted:
        """Replace a span that splits no call from its result. Given a `summary`, no summariser is called."""


class Pressure(Protocol):
    """The host's own answer to a window that is nearly full. Call it during a pre-step, before `next`."""

    service_name: ClassVar[str] = "pressure"

    async def relieve(self, session_id: str) -> bool:
        """Let the host prune long results, as it does first at its threshold. Return whether it would still compact."""

    async def prune(self, session_id: str) -> None:
        """Let the host prune long results, however full the window is."""


class Limit(Struct, frozen=True, rename="camel"):
    """Ceilings for one session's requests. The first two are ignored while the model's own window is no larger."""

    window: int
    max_tokens: int
    chosen: bool = True
    """Whether somebody chose it for this session, as opposed to a configured default. The host only hands this back."""
    always_caps: bool = False
    """Whether `max_tokens` also holds on a model whose window is no larger."""
    host_compacts: bool = True
    """False stops the host from compacting at its own threshold, whatever the model. A hook must then do it."""
    summary_tokens: int | None = None
    """A ceiling for the summariser's reply, whatever the model."""

    def narrow(self, model: Model) -> Model:
        """Return the model as a request sees it under this limit. The cap on a reply is only ever lowered."""
        if model.window is None or (model.window <= self.window and not self.always_caps):
            return model
        return replace(model, window=min(model.window, self.window), max_tokens=min(model.max_tokens, self.max_tokens))


class Limits(Protocol):
    """Ceilings that the host holds and applies itself, so that they outlive the hooks' process."""

    service_name: ClassVar[str] = "limits"

    @property
    def held(self) -> Mapping[str, Limit]:
        """The limits in force, by session id. After a restart of the hooks, those that none sets again are dropped."""

    def set(self, session_id: str, limit: Limit | None) -> None:
        """Set or lift a session's limit. It holds from the end of the running pre-step, or else of the next one."""

    async def patches(self) -> Mapping[str, int]:
        """Return counts of what the host has changed in itself to apply them, for a health check."""


class Models(Protocol):
    """The host's model catalogue."""

    service_name: ClassVar[str] = "models"

    async def describe(self, provider: str | None = None, name: str | None = None) -> Model | None:
        """Return a model, by default the one that a new session would get. None if the host does not know it."""


class Languages(Protocol):
    """What each session's user types in. A hook provides this, and `ctx.language` asks it."""

    service_name: ClassVar[str] = "languages"

    def of(self, session_id: str) -> Language | None:
        """Return a session's language, or None if it has not been learnt."""

    async def learn(self, session: Session) -> None:
        """Read a session's language from its log. One that is open needs no such call."""


HOST_SERVICES: tuple[type[Any], ...] = (Sessions, Compaction, Pressure, Limits, Models)
"""Every service that comes from the host, and not from a hook."""
