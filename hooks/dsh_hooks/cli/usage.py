"""`dsh-hooks usage`: total the tokens of a home's sessions, and their cost where the config has prices."""

import argparse
import re
from datetime import date, timedelta
from functools import partial

import msgspec

from dsh_base import Refusal, config_path
from dsh_hooks.archive import list_transcripts
from dsh_hooks.cli import stored
from dsh_hooks.cli.output import progress_bar, say, say_json, warn
from dsh_hooks.cli.usage_table import show
from dsh_hooks.notebook import Notebook, chain_of, verify
from dsh_hooks.report.costs import GROUPINGS, Prices, Selection, Tally, TallyStore, draw_up


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("--by", type=str.lower, choices=GROUPINGS, default="session", help="what a row is (session)")
    days = "2026-03-01, today, yesterday, or 7d for the last seven days"
    parser.add_argument("--since", metavar="DATE", type=_day, default=date.min, help=f"the first day: {days}")
    parser.add_argument("--until", metavar="DATE", type=_day, default=date.max, help="the last day")
    stored.add_folder(parser)
    parser.add_argument("--breakdown", action="store_true", help="split each row by model")
    parser.add_argument("--compact", action="store_true", help="shorten ids and figures, as on a narrow terminal")
    parser.add_argument("--json", action="store_true", help="print JSON")
    stored.add_root(parser)


def run(args: argparse.Namespace) -> int:
    """Print the totals."""
    if args.since > args.until:
        raise Refusal(f"--since {args.since} is after --until {args.until}.")
    warnings: list[str] = []
    root = stored.root_in(args)
    transcripts = list(list_transcripts(root, warnings))
    store = TallyStore(args.home, warnings)
    tallies = []
    with progress_bar(len(transcripts)) as progress:
        for done, transcript in enumerate(transcripts, 1):
            if tally := store.tally_of(transcript):
                tallies.append(tally)
            progress(done)
    selection = Selection(args.since, args.until, partial(stored.is_in_folder, args))
    chain = partial(_chain, stored.notebook_in(args.home, warnings), warnings)
    statement = draw_up(tallies, args.by, selection, _prices(args, warnings), chain, breakdown=args.breakdown)
    if args.json:
        say_json(msgspec.to_builtins(statement) | {"warnings": warnings})
        return 0
    if statement.rows:
        show(statement, compact=args.compact)
    else:
        say(f"No requests under {root}{' match' * any(each.slots for each in tallies)}.")
    warn(warnings)
    return 0


def _day(text: str) -> date:
    """Parse a day as people type it. `7d` is the first of the last seven days, today included."""
    word = text.strip().lower()
    word = {"today": "1d", "yesterday": "2d"}.get(word, word)
    if last := re.fullmatch(r"([1-9]\d{0,3}) ?(d|days?|w|weeks?)", word):
        return date.today() - timedelta(int(last[1]) * (7 if last[2][0] == "w" else 1) - 1)
    try:
        parts = re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", word)
        return date(*map(int, parts.groups())) if parts else date.fromisoformat(word.upper())
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected a day such as 2026-03-01, today or 7d, not {text!r}") from None


def _prices(args: argparse.Namespace, warnings: list[str]) -> Prices:
    try:
        return Prices(stored.settings_in(args.home, warnings).prices)
    except Refusal as error:
        warnings.append(f"No cost is shown, because the prices in {config_path(args.home)} cannot be read. {error}")
        return Prices({})


def _chain(notebook: Notebook, warnings: list[str], tally: Tally) -> list[str]:
    try:
        chain = chain_of(verify(tally.mentions, notebook).values())
    except (Refusal, OSError) as error:
        warnings.append(f"The handoffs to session {tally.header.id} could not be checked: {error}")
        return []
    return [each for each in chain if each != tally.header.id]
