"""Realms, which decide who can reach a service and who hears a session, and the hooks that live in them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, cast

from dsh_base.config.plan import Spec
from dsh_base.config.settings import HookConfig, Settings
from dsh_base.i18n import Language, Phrase
from dsh_base.services import Languages

Undo = Callable[[], object]
State = Literal["active", "off", "waiting", "failed", "set aside"]


@dataclass(eq=False)
class Realm:
    """The root, or an isolate realm under it. What is provided here cannot be resolved from root or a sibling."""

    name: str
    parent: "Realm | None" = None
    services: dict[str, object] = field(default_factory=dict)
    hooks: dict[str, "Hook"] = field(default_factory=dict)
    withheld: set[str] = field(default_factory=set)
    """The root's services that this realm may not use, because the hook that provides each is off here."""

    @property
    def label(self) -> str:
        """The name to show to a person."""
        return self.name or "root"

    def resolve(self, service: str) -> object | None:
        """Return the realm's own service of that name, else the root's."""
        if service in self.services or service in self.withheld or self.parent is None:
            return self.services.get(service)
        return self.parent.resolve(service)

    def hook(self, name: str) -> "Hook | None":
        """Return the one instance of a hook that is responsible for this realm's sessions: its own, else the root's."""
        if name in self.hooks or self.parent is None:
            return self.hooks.get(name)
        return self.parent.hook(name)


@dataclass(eq=False)
class Hook:
    """One instance of a hook module in one realm."""

    spec: Spec
    realm: Realm
    config: HookConfig
    rank: int
    """Its place in the config, which orders handlers of equal `order`."""
    state: State = "waiting"
    reason: str = ""
    injected: dict[str, object] = field(default_factory=dict)
    consulted: set[str] = field(default_factory=set)
    """The other hooks whose settings it has read. It is loaded again when one of those changes."""
    warning: tuple[Phrase, Phrase] | None = None
    """What it last told the person is wrong, and the fix."""
    undos: list[Undo] = field(default_factory=list)

    @property
    def name(self) -> str:
        """The name of its table in the config."""
        return self.spec.name

    @property
    def label(self) -> str:
        """How a line of the log refers to it."""
        return f"hook {self.name}" + (f" in realm {self.realm.name}" if self.realm.name else "")

    @property
    def loaded(self) -> bool:
        """Whether its `apply` has run, and what it registered is still in place."""
        return self.state in ("active", "set aside")

    def serves(self, realm: Realm) -> bool:
        """Return whether its handlers run for the sessions of that realm."""
        return self.state == "active" and realm.hook(self.name) is self


def language_of(settings: Settings, realm: Realm, session_id: str) -> Language:
    """Return the configured language or, for "auto", the one that the session's user types in."""
    if settings.language != "auto":
        return settings.shared_language
    languages = cast(Languages | None, realm.resolve(Languages.service_name))
    return (languages and languages.of(session_id)) or settings.shared_language
