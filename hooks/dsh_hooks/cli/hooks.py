"""`dsh-hooks hooks`. The exit status is 1 if a hook has failed or been set aside."""

import argparse
from typing import Any

import anyio
import msgspec

from dsh_hooks.cli.output import say, say_json
from dsh_hooks.setup.configured import current_plan
from dsh_realms import Compaction, Limit, Limits, Models, Plan, Sessions, open_runtime, read_status_files

_FROM_CONFIG = "No DSH is running these hooks. This is what the config gives where DSH has its engine at root."
_OFF = "dsh-hooks is turned off (enabled = false), so DSH loads none of these hooks."


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, with each hook's settings")


def run(args: argparse.Namespace) -> int:
    hosts: list[dict[str, Any]] = [{"pid": each.pid, "realms": each.realms} for each in read_status_files(args.home)]
    settings = None
    if not hosts:
        plan = current_plan(args.home)
        settings = {k: v for k, v in msgspec.to_builtins(plan.settings).items() if k not in ("hooks", "realms")}
        hosts = [{"pid": None, "realms": anyio.run(_rehearse, plan)}]
    if args.json:
        say_json({"hosts": hosts, "settings": settings})
    else:
        for host in hosts:
            say(f"Running in process {host['pid']}." if not settings else _FROM_CONFIG if settings["enabled"] else _OFF)
            _show(host["realms"])
    states = {hook["state"] for host in hosts for realm in host["realms"] for hook in realm["hooks"]}
    return int(bool(states & {"failed", "set aside"}))


class _Absent:
    """Stands in for a host's service. No handler runs, so nothing calls it."""

    def __init__(self) -> None:
        self.held: dict[str, Limit] = {}


async def _rehearse(plan: Plan) -> list[dict[str, Any]]:
    """Load the hooks and unload them without once yielding, so that no timer of theirs touches the home."""
    untraced = Plan(plan.home, msgspec.structs.replace(plan.settings, trace=""), plan.specs)
    async with open_runtime(untraced, log=lambda text: None) as runtime:
        for kind in (Sessions, Models, Limits, Compaction):
            runtime.provide(kind, _Absent())
        realms = runtime.describe()
    if not plan.settings.enabled:
        for hook in (hook for realm in realms for hook in realm["hooks"]):
            hook.update(state="off", reason="the whole plugin is off", events=[])
    return realms


def _show(realms: list[dict[str, Any]]) -> None:
    width = max((len(hook["name"]) for realm in realms for hook in realm["hooks"]), default=0)
    for depth, realm in enumerate(realms):
        indent = "  " if depth else ""
        services = f" (services: {', '.join(realm['services'])})" if realm["services"] else ""
        say(f"\n{indent}{'realm ' if depth else ''}{realm['realm']}{services}")
        for hook in realm["hooks"]:
            order = ", ".join(f"{each['event']} {each['order']}" for each in hook["events"])
            say(f"{indent}  {hook['name']:{width}}  {hook['state']:9}  {hook['reason'] or order}".rstrip())
