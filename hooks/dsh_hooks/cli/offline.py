"""Loads the hooks that make a brief with no DSH running, so that a command gets the same brief as a model would."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import anyio
import msgspec

from dsh_hooks.archive import StoredSession
from dsh_hooks.brief import Briefs, session_of
from dsh_hooks.cli.output import complain
from dsh_hooks.setup.configured import current_plan
from dsh_hooks.suite import SUITE
from dsh_hooks.transcripts import LogReader
from dsh_realms import ROOT, Context, HookConfig, HostError, Plan, Session, Sessions, Snapshot, open_runtime

T = TypeVar("T")

_NEEDED = ("meter", "archive", "language", "brief")
"""These are loaded even where they are off, since a person has asked for the brief."""
_AS_CONFIGURED = ("notes", "history", "memory")


class _StoredSessions:
    """Stands in for a host's sessions. There is nothing to flush, and the transcript is all there is to read."""

    async def get(self, session_id: str) -> None:
        return None

    async def flush(self, session_id: str) -> None:
        return None

    async def snapshot(self, session_id: str) -> Snapshot:
        raise HostError("No DSH is running.")


def with_hooks(
    home: Path, stored: StoredSession, work: Callable[[Context, Session], Awaitable[T]], *, masks: bool = True
) -> T:
    """Run `work` in the place of the `handoff` hook, beside the user's own. None that opens windows is loaded."""
    plan = current_plan(home)
    contexts: list[Context] = []
    specs = {name: replace(spec, configs=_configs(plan, name)) for name, spec in plan.specs.items()}
    specs["handoff"] = replace(
        plan.specs["handoff"], configs={ROOT: HookConfig()}, problems={}, apply=lambda ctx, _: contexts.append(ctx)
    )
    settings = msgspec.structs.replace(plan.settings, enabled=True, trace="")

    async def run() -> T:
        async with open_runtime(Plan(home, settings, specs), log=complain) as runtime:
            runtime.provide(Sessions, _StoredSessions())
            runtime.enter(session := session_of(stored))
            contexts[0].service(Briefs).masks = masks
            return await work(contexts[0], session)

    return anyio.run(run)


def damage_in(stored: StoredSession) -> list[str]:
    """Describe the parts of a transcript that cannot be read, and that a brief therefore lacks."""
    reader = LogReader(stored.path)
    list(reader.read_items(types=()))
    return [str(warning) for warning in reader.warnings]


def _configs(plan: Plan, name: str) -> dict[str, HookConfig]:
    """Return a hook's settings by realm, with the built-in hooks switched on or off for a command."""
    configs = plan.specs[name].configs
    if name in _AS_CONFIGURED or name not in SUITE.hooks:
        return configs
    is_needed = name in _NEEDED
    return {ROOT: msgspec.structs.replace(plan.config_of(name) if is_needed else configs[ROOT], enabled=is_needed)}
