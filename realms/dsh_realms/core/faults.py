"""What is wrong with the config or the hooks right now, and what the user can do about it."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from dsh_base.config.settings import config_path
from dsh_base.i18n import Phrase
from dsh_realms.core import texts
from dsh_realms.core.guards import Guard
from dsh_realms.core.realm import Hook
from dsh_realms.core.supervisor import REST_SECONDS
from dsh_realms.core.tree import RealmTree


class Fault(NamedTuple):
    """One thing that is wrong, and its fix, each in both languages."""

    kind: Literal["config", "edit", "failed", "set aside", "no provider", "provider off", "warning"]
    text: Phrase
    fix: Phrase

    def to_json(self) -> dict[str, Any]:
        """Return the fault as plain data, with `text` and `fix` by language."""
        text, fix = ({"en": str(phrase), "zh": phrase.zh} for phrase in (self.text, self.fix))
        return {"kind": self.kind, "text": text, "fix": fix}


def faults_in(tree: RealmTree, rejected_edits: list[str], guards: Iterable[Guard]) -> Iterator[Fault]:
    """Yield every fault once. `rejected_edits` says what is wrong with files whose last good version is in force."""
    ways_out = {guard.name: guard.way_out for guard in guards if guard.trouble}

    def with_way_out(fix: Phrase, *hooks: str) -> Phrase:
        for name in filter(ways_out.get, dict.fromkeys(hooks)):
            fix = texts.CALLS_FAIL.fill(fix=fix, hook=name, way_out=ways_out[name])
        return fix

    path = config_path(tree.plan.home)
    correct = texts.CORRECT.fill()
    if tree.plan.problem:
        fix = texts.ALL_CALLS_FAIL.fill(fix=correct) if ways_out else correct
        yield Fault("config", texts.CONFIG_BROKEN.fill(cause=tree.plan.problem), fix)
    for cause in rejected_edits:
        yield Fault("edit", texts.EDIT_REJECTED.fill(cause=cause), correct)

    yield from (Fault("warning", *hook.warning) for hook in tree.hooks() if hook.warning)

    provided = tree.services_under(tree.plan)
    dependents: dict[Hook, list[str]] = {}
    for hook in filter(_is_not_a_repeat, tree.hooks()):
        if hook.state == "failed":
            text = texts.NOT_LOADED.fill(hook=_name(hook), cause=hook.reason)
            yield Fault("failed", text, with_way_out(correct, hook.name))
        elif hook.state == "set aside":
            text = texts.SET_ASIDE.fill(hook=_name(hook), cause=hook.reason)
            yield Fault(
                "set aside", text, with_way_out(texts.CORRECT_OR_WAIT.fill(minutes=REST_SECONDS // 60), hook.name)
            )
        elif provider := _provider_that_is_down(hook, ()):
            dependents.setdefault(provider, []).append(hook.name)
        elif unknown := [service for service in _missing(hook) if service not in provided]:
            text = texts.NO_PROVIDER.fill(hook=_name(hook), services=", ".join(unknown))
            yield Fault("no provider", text, with_way_out(texts.ADD_PROVIDER.fill(path=path), hook.name))
    for provider, names in dependents.items():
        text = texts.PROVIDER_OFF.fill(hook=_name(provider), dependents=", ".join(dict.fromkeys(names)))
        yield Fault(
            "provider off", text, with_way_out(texts.TURN_ON_OR_OFF.fill(hook=provider.name, path=path), *names)
        )


def _is_not_a_repeat(hook: Hook) -> bool:
    """Return False for a realm's instance that is in the same trouble as the root's."""
    twin = hook.realm.parent and hook.realm.parent.hook(hook.name)
    return not (twin and twin.state == hook.state and twin.reason == hook.reason)


def _missing(hook: Hook) -> list[str]:
    return [name for name in hook.spec.inject if hook.state == "waiting" and hook.realm.resolve(name) is None]


def _provider_that_is_down(hook: Hook, seen: tuple[Hook, ...]) -> Hook | None:
    """Return the hook, off or failed, for whose service this one waits, directly or through others."""
    missing = set(_missing(hook))
    names = (hook.realm.parent or hook.realm).hooks
    for other in filter(None, map(hook.realm.hook, names)):
        if other not in seen and missing.intersection(other.spec.provides):
            provider = other if other.state in ("off", "failed") else _provider_that_is_down(other, (*seen, other))
            if provider:
                return provider
    return None


def _name(hook: Hook) -> str:
    return texts.IN_REALM.fill(hook=hook.name, realm=hook.realm.name) if hook.realm.name else hook.name
