"""Plays a scenario in a temporary home, and prints its timeline."""

import argparse
import asyncio
import tempfile
from collections import Counter
from pathlib import Path

from dsh_hooks.cli.output import say, say_json
from dsh_hooks.cli.simulate.play import Play
from dsh_hooks.cli.simulate.scenario import read_scenario, shipped
from dsh_hooks.cli.simulate.timeline import timeline
from dsh_hooks.formatting import table
from dsh_realms import ConfigError, config_path


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's options."""
    parser.add_argument("scenario", metavar="SCENARIO", help=f"a TOML file, or one of: {', '.join(shipped())}")
    parser.add_argument("--seed", type=int, default=0, help="the same seed gives the same timeline (default: 0)")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    """Play the scenario, and print what happened and how each request for a new window ended."""
    scenario = read_scenario(args.scenario)
    with tempfile.TemporaryDirectory(prefix="dsh-hooks-sim-") as folder:
        try:
            play = Play(scenario, args.seed, Path(folder))
            asyncio.run(play.run())
        except ConfigError as error:
            cause = str(error).replace(f"In {config_path(Path(folder, 'home'))}: ", "")
            raise ConfigError(f"In {args.scenario}, under [config]: {cause}") from None
        entries = timeline(play)
        waiting = play.flags.waiting()
    outcomes = Counter(entry.text.partition(":")[0] for entry in entries if entry.kind == "outcome")
    if args.json:
        listed = [entry._asdict() for entry in entries]
        say_json({"seed": args.seed, "timeline": listed, "outcomes": outcomes, "waiting": waiting})
        return 0
    say(f"{scenario.description}\nSimulated host, scripted model, seed {args.seed}.\n".lstrip())
    rows = [(f"{e.seconds:8.2f} s", f"{e.realm}/{e.session}".strip("/"), f"{e.kind:10}", e.text) for e in entries]
    say("\n".join(table(rows)))
    counts = ", ".join(f"{count} {name}" for name, count in outcomes.most_common())
    say(f"\nOutcomes: {counts or 'none'}. Requests still waiting: {len(waiting)}.")
    return 0
