"""`dsh-hooks read`, which prints the original text of a stored session's events."""

import argparse
from itertools import chain, cycle, pairwise

from dsh_base import Refusal
from dsh_hooks.cli import entries, stored
from dsh_hooks.cli.arguments import whole_number
from dsh_hooks.cli.output import HEADING, paint, progress_bar, say, say_json, warn
from dsh_hooks.history.entries import parse_types
from dsh_hooks.history.reading import EntryPart, Page, read

_WINDOWS_SHOWN = 10


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    seq = whole_number(0)
    stored.add_session(parser)
    parser.add_argument("--from", dest="first", metavar="SEQ", type=seq, help="the first event (default: the latest)")
    parser.add_argument("--to", dest="last", metavar="SEQ", type=seq, help="the last event")
    parser.add_argument("--limit", metavar="N", type=whole_number(1), default=20, help="events to show (20)")
    parser.add_argument("--offset", metavar="N", type=seq, default=0, help="characters to skip in the first event")
    parser.add_argument("--types", help="only these roles or event types, with commas: user,assistant,tool/result")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    """Print a page of events. The status is 1 if the range has no text."""
    warnings: list[str] = []
    if "note" in parse_types(args.types):
        raise Refusal("Notes are not events. `dsh-hooks notes` prints them.")
    pool = entries.open_pool(args.home, warnings)
    session = stored.session_to_read(args)
    with progress_bar(session.size) as progress:
        options = {"from_seq": args.first, "to_seq": args.last, "limit": args.limit, "offset": args.offset}
        page = read(pool, session, types=args.types, progress=progress, **options)
    warnings += page.warnings
    if args.json:
        windows = [{"window": n, "from_seq": a, "to_seq": b} for n, (a, b) in enumerate(page.windows, start=1)]
        events = {"events": [_describe(excerpt) for excerpt in page.excerpts], "next_seq": page.next_seq}
        say_json({"session_id": session.id, **events, "windows": windows, "warnings": warnings})
    else:
        _show(page, outline=args.first is None and args.last is None)
        warn(warnings)
    return 0 if page.excerpts else 1


def _describe(excerpt: EntryPart) -> dict[str, object]:
    entry = excerpt.entry
    text = {"text": entry.text, "offset": excerpt.offset, "spilled_to": entry.spill and entry.spill.named}
    return entries.describe(entry) | text | ({"reasoning": _reasoning(excerpt)} if entry.reasoning else {})


def _reasoning(excerpt: EntryPart) -> list[tuple[int, int]]:
    """List the spans of the excerpt's own text that are reasoning."""
    skipped = excerpt.offset
    return [(max(start - skipped, 0), end - skipped) for start, end in excerpt.entry.reasoning if end > skipped]


def _labelled(excerpt: EntryPart) -> list[tuple[str, str]]:
    """Split an excerpt into reasoning and answer, each with its label. Text without reasoning has no label."""
    text = excerpt.entry.text
    if not excerpt.entry.reasoning:
        return [("", text)]
    edges = [0, *chain(*_reasoning(excerpt)), len(text)]
    parts = zip(cycle(["[answer]", "[reasoning]"]), pairwise(edges))
    return [(label, text[start:end].removeprefix("\n")) for label, (start, end) in parts if text[start:end].strip()]


def _show(page: Page, *, outline: bool) -> None:
    if outline:
        for number, (first, last) in list(enumerate(page.windows, start=1))[-_WINDOWS_SHOWN:]:
            say(f"window {number}: seq {first} to {last}")
        say()
    for excerpt in page.excerpts:
        print(paint(entries.heading(excerpt.entry), HEADING))
        for label, text in _labelled(excerpt):
            if label:
                print(paint(label, HEADING))
            say(text.replace("\r\n", "\n").rstrip("\n"))
        if (spill := excerpt.entry.spill) and (spill.lost or not spill.read):
            say(f"[DSH cut this result before logging it. The rest cannot be read from {spill.named}]")
        say()
    if not page.excerpts:
        say(f"No text there. The session's last seq is {page.last_seq}." if page.last_seq >= 0 else "No events yet.")
    elif page.next_seq is not None:
        say(f"More follows: --from {page.next_seq}")
