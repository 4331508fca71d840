"""`dsh-hooks usage`: total the tokens and the cost of sessions, and say what other windows would have cost."""

import argparse
import re
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import msgspec

from dsh_base import Refusal, parse_size
from dsh_hooks.archive import list_transcripts
from dsh_hooks.caches import sweep_caches
from dsh_hooks.cli import stored
from dsh_hooks.cli.output import progress_bar, say, say_json, warn
from dsh_hooks.cli.pricing import prices_in
from dsh_hooks.cli.usage_table import show, show_comparison
from dsh_hooks.config import RolloverConfig
from dsh_hooks.costs import GROUPINGS, Comparison, Prices, Selection, Tally, TallyStore, WindowSize, draw_up, selected
from dsh_hooks.measure import RequestLog
from dsh_hooks.notebook import Notebook, chain_of, verify
from dsh_hooks.transcripts import Follower
from dsh_hooks.window import WindowConfig, means_full

_MOST_WINDOWS = 32
_WINDOW_SIZES = range(16_384, 20_000_001)


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("session", metavar="SID", nargs="?", help="only this session, with its subagents")
    parser.add_argument("--by", type=str.lower, choices=GROUPINGS, default="session", help="what a row is (session)")
    days = "2026-03-01, today, yesterday, or 7d for the last seven days"
    parser.add_argument("--since", metavar="DATE", type=_day, default=date.min, help=f"the first day: {days}")
    parser.add_argument("--until", metavar="DATE", type=_day, default=date.max, help="the last day")
    stored.add_folder(parser)
    about = "estimate the same work under other windows, such as 128K,300K,full"
    parser.add_argument("--what-if", metavar="SIZES", type=_windows, help=about)
    parser.add_argument("--breakdown", action="store_true", help="split each row by model")
    parser.add_argument("--compact", action="store_true", help="shorten ids and figures, as on a narrow terminal")
    parser.add_argument("--json", action="store_true", help="print JSON")
    stored.add_root(parser)


def run(args: argparse.Namespace) -> int:
    """Print the totals."""
    if args.since > args.until:
        raise Refusal(f"--since {args.since} is after --until {args.until}.")
    warnings: list[str] = []
    tallies = _tallies(args, warnings)
    prices = prices_in(args.home, warnings)
    selection = Selection(args.since, args.until, partial(stored.is_in_folder, args))
    chain = partial(_chain, stored.notebook_in(args.home, warnings), warnings)
    statement = draw_up(tallies.values(), prices, args.by, selection, chain, breakdown=args.breakdown)
    comparison = args.what_if and _compare(args, tallies, prices, selection, warnings)
    if args.json:
        what_if = {"what_if": comparison.rows} if comparison else {}
        say_json(
            msgspec.to_builtins(msgspec.structs.asdict(statement) | what_if | {"warnings": warnings}, enc_hook=str)
        )
        return 0
    if not statement.rows:
        say(f"No requests under {stored.root_in(args)}{' match' * any(each.slots for each in tallies.values())}.")
    elif comparison:
        show_comparison(statement, comparison, stored.hook_config_in(args.home, "window", WindowConfig, warnings))
    else:
        show(statement, compact=args.compact)
    warn(warnings)
    return 0


def _tallies(args: argparse.Namespace, warnings: list[str]) -> dict[Path, Tally]:
    sweep_caches(args.home, "usage")
    store = TallyStore(args.home, warnings)
    if args.session is not None:
        return store.family_of(stored.one_session(args, args.session))
    transcripts = list(list_transcripts(stored.root_in(args), warnings))
    with progress_bar(len(transcripts)) as progress:
        return store.tallies_of(transcripts, progress)


def _compare(
    args: argparse.Namespace, tallies: dict[Path, Tally], prices: Prices, selection: Selection, warnings: list[str]
) -> Comparison:
    """Replay the selected sessions. Each is read whole, and let go before the next."""
    mode = stored.hook_config_in(args.home, "rollover", RolloverConfig, warnings).mode
    comparison = Comparison(args.what_if, prices, selection, summarises=mode != "notes")
    counted = {id(line[-1]) for line in selected(tallies.values(), selection)}
    with progress_bar(len(tallies)) as progress:
        for done, (transcript, tally) in enumerate(tallies.items(), 1):
            try:
                if id(tally) in counted:
                    comparison.add(Follower(transcript, RequestLog).read(), tally.header)
            except (Refusal, OSError) as error:
                warnings.append(f"Session {tally.header.id} was not replayed: {error}")
            progress(done)
    return comparison


def _windows(text: str) -> list[WindowSize]:
    """Parse a list of sizes. A comma or a space before exactly three digits, as in 307,200, belongs to its number."""
    joined = re.sub(r"(?<=\d)(?:[, ](?=\d{3}(?![\w.]))| (?=[km万]))", "", text, flags=re.IGNORECASE)
    typed = filter(None, re.split(r"[,;，；、\s]+", joined))
    try:
        windows = [*dict.fromkeys("full" if means_full(each) else parse_size(each, [1_000_000]) for each in typed)]
    except Refusal as error:
        raise argparse.ArgumentTypeError(f"{error} The model's own window is `full`.") from None
    if not 0 < len(windows) <= _MOST_WINDOWS:
        raise argparse.ArgumentTypeError(f"expected 1 to {_MOST_WINDOWS} sizes, such as 128K,300K,full")
    if odd := [each for each in windows if isinstance(each, int) and each not in _WINDOW_SIZES]:
        span = f"{_WINDOW_SIZES[0]:,} to {_WINDOW_SIZES[-1]:,}"
        raise argparse.ArgumentTypeError(f"{odd[0]:,} is no window of {span} tokens. Write sizes as in 128K,300K")
    return [each if isinstance(each, int) else "full" for each in windows]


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


def _chain(notebook: Notebook, warnings: list[str], tally: Tally) -> list[str]:
    try:
        chain = chain_of(verify(tally.mentions, notebook).values())
    except (Refusal, OSError) as error:
        warnings.append(f"The handoffs to session {tally.header.id} could not be checked: {error}")
        return []
    return [each for each in chain if each != tally.header.id]
