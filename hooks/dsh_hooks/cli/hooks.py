"""`dsh-hooks hooks`: each hook's state, what it listens to, and its settings that differ from the defaults."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

import anyio
import msgspec

from dsh_hooks.cli.output import say, say_json, warn
from dsh_hooks.costs import Prices
from dsh_hooks.formatting import table
from dsh_hooks.setup.advice import ineffective_settings
from dsh_hooks.setup.configured import current_plan
from dsh_hooks.setup.mounts import find_mount
from dsh_hooks.suite import SUITE
from dsh_realms import HOST_SERVICES, Limit, Plan, Refusal, changed_values, open_runtime, read_status_files

Json = dict[str, Any]

_FROM_CONFIG = "No DSH is running these hooks. This is what the config gives where DSH has its engine at root."
_OFF = "dsh-hooks is turned off (enabled = false), so DSH loads none of these hooks."
_NOT_INSTALLED = "dsh-hooks is not installed in {home}, so DSH loads none of these hooks. Run: dsh-hooks install"
_TABLES = ("hooks", "realms")
_SHOWN_AS_A_STATE = ("failed", "set aside")


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's options."""
    parser.add_argument("--json", action="store_true", help="print JSON, with each hook's settings")


def run(args: argparse.Namespace) -> int:
    """Show the hooks of each running DSH, or else what the config would give. Return 1 if one does not work."""
    postings = read_status_files(args.home)
    hosts: list[Json] = [{"pid": each.pid, "realms": each.realms, "faults": each.faults} for each in postings]
    try:
        plan = current_plan(args.home)
    except Refusal:
        if not hosts:
            raise
        plan = None  # a running DSH lists this among its faults
    settings = None
    if plan and not hosts:
        settings = _without_tables(msgspec.to_builtins(plan.settings))
        hosts = [anyio.run(_rehearse, plan)]
    warnings = _warnings(args.home, plan, hosts) if plan else []
    if args.json:
        say_json({"hosts": hosts, "settings": settings, "warnings": warnings})
    else:
        for host in hosts:
            _show(host, plan)
        warn(warnings)
    return int(any(_has_trouble(host) for host in hosts))


class _Absent:
    """Stands in for a host's service. No handler runs, so nothing calls it."""

    def __init__(self) -> None:
        self.held: dict[str, Limit] = {}


async def _rehearse(plan: Plan) -> Json:
    """Load the hooks and unload them without once yielding, so that no timer of theirs touches the home."""
    untraced = replace(plan, settings=msgspec.structs.replace(plan.settings, trace=""))
    async with open_runtime(untraced, log=lambda text: None) as runtime:
        for kind in HOST_SERVICES:
            runtime.provide(kind, _Absent())
        realms = runtime.describe()
        faults = [fault.to_json() for fault in runtime.faults() if plan.settings.enabled]
    if not plan.settings.enabled:
        for hook in (hook for realm in realms for hook in realm["hooks"]):
            hook.update(state="off", reason="the whole plugin is off", events=[])
    return {"pid": None, "realms": realms, "faults": faults}


def _warnings(home: Path, plan: Plan, hosts: list[Json]) -> list[str]:
    warnings = [f"{advice.problem} {advice.fix}" for advice in ineffective_settings(plan)]
    if problem := Prices(plan.settings.prices, home, SUITE.hooks).problem:
        warnings.append(str(problem))
    if not (hosts[0]["pid"] or find_mount(home)):
        warnings.append(_NOT_INSTALLED.format(home=home))
    return warnings


def _has_trouble(host: Json) -> bool:
    states = {hook["state"] for realm in host["realms"] for hook in realm["hooks"]}
    return bool(
        states.intersection(_SHOWN_AS_A_STATE) or {fault["kind"] for fault in host["faults"]} - {"provider off"}
    )


def _show(host: Json, plan: Plan | None) -> None:
    if host["pid"]:
        say(f"Running in process {host['pid']}.")
    else:
        say(_FROM_CONFIG if plan and plan.settings.enabled else _OFF)
    if plan and (changed := _without_tables(changed_values(plan.settings))):
        say(f"Settings: {_spell(changed)}")
    for realm in host["realms"]:
        services = f" (services: {', '.join(realm['services'])})" if realm["services"] else ""
        say(f"\n{'' if realm is host['realms'][0] else 'realm '}{realm['realm']}{services}")
        for line in table([row for hook in realm["hooks"] for row in _rows(hook)]):
            say(f"  {line}")
    for fault in host["faults"]:
        if fault["kind"] not in _SHOWN_AS_A_STATE:
            say(f"\n{fault['text']['en']} {fault['fix']['en']}")
        else:
            say(f"\n{fault['fix']['en']}")


def _rows(hook: Json) -> list[list[str]]:
    """Return a hook's line, and a second one if it has settings of its own."""
    events = dict.fromkeys(map(_spell_event, hook["events"]))
    rows = [[hook["name"], hook["state"], hook["reason"] or ", ".join(events)]]
    if changed := {key: value for key, value in hook.get("changed", {}).items() if key != "enabled"}:
        rows.append(["", "", _spell(changed)])
    return rows


def _spell_event(handler: Json) -> str:
    """Spell a handler as `BeforeTool[bash, write] -10`: its event, its filter, and its order unless that is 0."""
    names = handler.get("only")
    if names and handler["event"] == "SessionEvent" and len(names) > 3:
        names = [f"{len(names)} types"]
    only = "" if names is None else f"[{', '.join(names)}]"
    return f"{handler['event']}{only} {handler['order'] or ''}".rstrip()


def _spell(values: Json) -> str:
    return ", ".join(f"{key} = {msgspec.json.encode(value).decode()}" for key, value in values.items())


def _without_tables(settings: Json) -> Json:
    return {key: value for key, value in settings.items() if key not in _TABLES}
