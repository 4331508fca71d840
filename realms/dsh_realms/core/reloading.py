"""Apply edits of the config and of hook files to a running tree, and keep the last good state of whatever broke."""

from dataclasses import replace

from dsh_base.config.plan import Spec
from dsh_realms.core import texts
from dsh_realms.core.tree import RealmTree


def reload(tree: RealmTree, *, keep_services: bool) -> list[str] | None:
    """Read the plan again and put it in force. Return what is wrong with each edit that was rejected.

    With `keep_services`, a plan that would unload the provider of a service is left for later, and None is returned.
    """
    old = tree.plan
    assert old.loader
    new = old.loader.load_or_fault()
    if new.problem and not old.problem:
        return [new.problem]
    working = {hook.name for hook in tree.hooks() if hook.loaded}
    provided = tree.services_under(new)
    rejected: list[str] = []

    def keep_old(name: str, problem: str) -> Spec:
        rejected.append(texts.OF_HOOK.fill(hook=name, cause=problem))
        return old.specs[name]

    specs = dict(new.specs)
    for name, spec in new.specs.items():
        if spec == old.specs.get(name):
            specs[name] = old.specs[name]
        elif name in working and (problem := _new_problem(old.specs[name], spec, provided)):
            specs[name] = keep_old(name, problem)
    plan = replace(new, specs=specs)
    if keep_services and any(hook.spec.provides for hook in tree.outdated_by(plan)):
        return None
    tree.switch(plan)

    # An `apply` that raises shows only when it is run.
    crashed = {
        hook.name: hook.reason
        for hook in tree.hooks()
        if hook.state == "failed" and hook.name in working and hook.spec is not old.specs[hook.name]
        if hook.reason not in hook.spec.problems.values()
    }
    if crashed:
        tree.switch(replace(new, specs=specs | {name: keep_old(name, reason) for name, reason in crashed.items()}))
    return rejected


def _new_problem(old: Spec, new: Spec, provided: set[str]) -> str:
    """Return a problem that the new spec has and the old one had not, such as a service that nothing provides."""
    if unknown := [service for service in new.inject if service not in provided]:
        return texts.NO_PROVIDER.fill(hook=new.name, services=", ".join(unknown))
    return next((problem for realm, problem in new.problems.items() if realm not in old.problems), "")
