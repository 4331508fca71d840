"""The tree of realms: which hook is loaded where, as services come and go."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from dsh_base.config.plan import Plan, Spec
from dsh_base.config.tables import realm_key
from dsh_base.events import ROOT
from dsh_base.services import HOST_SERVICES
from dsh_realms.core.realm import Hook, Realm, Undo
from dsh_realms.core.supervisor import Handler, Supervisor


class RealmTree:
    """Keeps each hook loaded for exactly as long as the services that it injects are there."""

    def __init__(self, plan: Plan, supervisor: Supervisor, context_for: Callable[[Hook], object]) -> None:
        self.plan = plan
        self.realms: dict[str, Realm] = {}
        self._supervisor = supervisor
        self._context_for = context_for
        self._loaded: list[Hook] = []
        self.is_busy = False
        """Whether hooks are being loaded or unloaded."""

    def hooks(self) -> Iterator[Hook]:
        """Yield every instance of every hook, the root's first."""
        for realm in list(self.realms.values()):
            yield from realm.hooks.values()

    def open_configured(self) -> None:
        """Open the root and the realms that the config names, so that no tool is missing from the first request."""
        for name in (ROOT, *map(realm_key, self.plan.settings.realms)):
            self.realm(name)

    def realm(self, name: str) -> Realm:
        """Return the realm of that name, and open it if it is new."""
        if name not in self.realms:
            self.realms[name] = Realm(name, self.realms.get(ROOT))
            self._populate(self.realms[name], {})
            self._reconcile()
        return self.realms[name]

    def provide(self, name: str, service: object, realm: str) -> Undo:
        """Add a service to a realm, and return the function that withdraws it."""
        services = self.realm(realm).services
        if name in services:
            raise ValueError(f'the service "{name}" is already provided in this realm')
        services[name] = service
        self._reconcile()

        def withdraw() -> None:
            services.pop(name, None)
            self._reconcile()

        return withdraw

    def services_under(self, plan: Plan) -> set[str]:
        """Return the services that a hook could inject under a plan: a host's, its hooks', and those that are there."""
        planned = (spec.provides for spec in plan.specs.values())
        present = (realm.services for realm in self.realms.values())
        return {service.service_name for service in HOST_SERVICES}.union(*planned, *present)

    def outdated_by(self, plan: Plan) -> list[Hook]:
        """Return the hooks that another plan would load again, because something that they read is different in it."""
        old = self.plan
        edited = {name for name in (*old.specs, *plan.specs) if old.specs.get(name) is not plan.specs.get(name)}
        if replace(plan.settings, hooks={}, realms={}) != replace(old.settings, hooks={}, realms={}):
            edited.update(old.specs)
        return [hook for hook in self._loaded if edited.intersection({hook.name, *hook.consulted})]

    def switch(self, plan: Plan) -> None:
        """Put another plan in force. A hook keeps running, with its state, unless what it read has changed."""
        outdated = self.outdated_by(plan)
        self.plan = plan
        self._supervisor.configure(plan)
        self.is_busy = True
        for realm in self.realms.values():
            kept = {name: hook for name, hook in realm.hooks.items() if hook.loaded and hook not in outdated}
            self._populate(realm, kept)
        self.open_configured()
        for hook in self._loaded[::-1]:
            if hook.realm.hooks.get(hook.name) is not hook:
                self._unload(hook)
        self.is_busy = False
        self._reconcile()

    def announce(self) -> None:
        """Tell the host of a listener that was added after `apply`. While hooks load, it is told when they are done."""
        if not self.is_busy:
            self._supervisor.changed()

    def close(self) -> None:
        """Unload every hook, the latest first."""
        self.is_busy = True
        while self._loaded:
            self._unload(self._loaded[-1])

    def _populate(self, realm: Realm, kept: dict[str, Hook]) -> None:
        """Give a realm its own instance of each hook for which the root's will not do: a new one, or one of `kept`."""
        key = realm_key(realm.name)
        specs = list(self.plan.specs.values())
        realm.withheld = set() if key == ROOT else _withheld(specs, key)
        realm.hooks = {}
        for rank, spec in enumerate(specs):
            configured = (key in spec.configs or spec.each_realm) and not spec.provides
            if key == ROOT or configured or _is_off(spec, key) or realm.withheld.intersection(spec.inject):
                hook = kept.get(spec.name) or Hook(spec, realm, spec.configs.get(key, spec.configs[ROOT]), rank)
                hook.rank = rank
                realm.hooks[spec.name] = hook
                if not hook.config.enabled:
                    hook.state = "off"
                    hook.reason = "enabled = false"
                elif problem := spec.problem or spec.problems.get(key):
                    self._fail(hook, problem)

    def _reconcile(self) -> None:
        """Load and unload hooks until none is left to move. Each move can provide or withdraw a service."""
        if self.is_busy:
            return
        self.is_busy = True
        try:
            while any(self._adjust(hook) for hook in self.hooks()):
                pass
        finally:
            self.is_busy = False
        self._supervisor.changed()

    def _adjust(self, hook: Hook) -> bool:
        """Load a hook whose services are all there, or unload one that has lost one. Return whether it moved."""
        found = {name: hook.realm.resolve(name) for name in hook.spec.inject}
        if hook.loaded and any(found[name] is not service for name, service in hook.injected.items()):
            self._unload(hook)
            return True
        if hook.state != "waiting":
            return False
        if absent := [name for name, service in found.items() if service is None]:
            hook.reason = f"needs the service {', '.join(absent)}"
            return False
        assert hook.spec.apply
        hook.injected = found
        hook.state = "active"
        hook.reason = ""
        self._loaded.append(hook)
        result = self._supervisor.run_now(Handler(hook, hook.spec.apply), "load", self._context_for(hook), hook.config)
        if result.outcome != "ok":
            self._unload(hook)
            self._fail(hook, result.cause)
        return True

    def _unload(self, hook: Hook) -> None:
        self._loaded.remove(hook)
        hook.state = "waiting"
        while hook.undos:
            undo = Handler(hook, hook.undos.pop())
            self._supervisor.judge(undo, "unload", self._supervisor.run_now(undo, "unload"))

    def _fail(self, hook: Hook, reason: str) -> None:
        hook.state = "failed"
        hook.reason = reason
        self._supervisor.log(f"{hook.label} was not loaded: {reason}")


def _is_off(spec: Spec, realm: str) -> bool:
    """Return whether a realm's own table switches the hook off, or is wrong."""
    return realm in spec.problems or (realm in spec.configs and not spec.configs[realm].enabled)


def _withheld(specs: list[Spec], realm: str) -> set[str]:
    """Return the services of the hooks that are off in a realm, and of every hook that depends on one of those."""
    withheld: set[str] = set()
    while True:
        lost = [spec for spec in specs if _is_off(spec, realm) or withheld.intersection(spec.inject)]
        services = {name for spec in lost for name in spec.provides}
        if services == withheld:
            return withheld
        withheld = services
