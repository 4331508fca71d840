"""`dsh-hooks status`: show how full a session is, what filled it, and which requests wait for it."""

import argparse
from collections.abc import Iterable, Iterator

import msgspec

from dsh_hooks.cli import stored, surveys
from dsh_hooks.cli.output import HEADING, one_line, paint, say, say_json, warn
from dsh_hooks.costs import Statement
from dsh_hooks.formatting import counted, excerpt, local_time, percent, printable, short, table
from dsh_hooks.report import FileTotal, LargeItem, Status, Waiting, reason_of

_BAR = 30
_FILES = 5
_MISSES = 3


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    stored.add_session(parser)
    stored.add_unmasked(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    """Print the session's figures."""
    survey = surveys.survey(args)
    status = survey.status()
    if args.json:
        say_json(msgspec.to_builtins(status))
        return 0
    print(paint(one_line(f"{status.session_id}  {status.title}").rstrip(), HEADING))
    for label, text in _rows(status, survey.bill):
        say(f"{label:<11}{one_line(text)}")
    warn(status.warnings)
    return 0


def _rows(status: Status, bill: Statement) -> Iterator[tuple[str, str]]:
    yield "Updated", ", ".join(filter(None, [local_time(status.updated_at), status.model, status.cwd]))
    used = f"{status.used:,} tokens{' (estimated)' * status.estimated}"
    if status.threshold:
        share = status.used / status.threshold
        yield "Context", f"{used} in a window of {status.window:,}" if status.window else used
        bar = ("#" * min(round(share * _BAR), _BAR)).ljust(_BAR, ".")
        basis = " (inferred)" * status.threshold_inferred
        yield "", f"[{bar}] {share:.0%} of the threshold, {status.threshold:,}{basis}"
    else:
        yield "Context", f"{used}; the transcript names no window"
    if status.in_view:
        kinds = sorted(status.in_view.items(), key=lambda pair: -pair[1])
        yield "In view", ", ".join(f"{kind} {short(tokens)}" for kind, tokens in kinds)
    yield "Windows", f"{status.compactions + 1:,}, of which {status.rollovers:,} opened by a rollover"
    if (window := status.windows[-1]).number > 1:
        sizes = f", from {window.tokens_before:,} to {window.tokens_after:,} tokens"
        yield "", f"the latest: {reason_of(window)}{sizes if window.tokens_before and window.tokens_after else ''}"
    cache = "" if status.cache_hit_rate is None else f", {percent(status.cache_hit_rate)} from the cache"
    totals = f"{short(status.input_tokens)} tokens in{cache}; {short(status.output_tokens)} out"
    inherited = f" ({status.inherited_requests:,} inherited from its parent)" if status.inherited_requests else ""
    yield "Requests", f"{status.requests:,}{inherited}: {totals}"
    if bill.rows:
        yield from _labelled("Cost", [bill.money() + ", subagents included" * bill.has_subagents, *bill.caveats])
    misses = status.cache_misses[:_MISSES]
    yield from _labelled("Uncached", _aligned([short(each.tokens), f"seq {each.seq}", each.about] for each in misses))
    yield from _labelled("Largest", _largest(status))
    yield from _labelled("Files", _files(status.files))
    yield from _labelled("Repeated", _read_again(status.files))
    yield from _labelled("Pins", [excerpt(pin, 100) for pin in status.pins])
    latest = f"; the latest checkpoint: {excerpt(status.checkpoint, 100)}" if status.checkpoint else ""
    yield "Notes", f"{status.notes:,}{latest}"
    yield from _labelled("Waiting", [_request(each) for each in status.waiting] or ["nothing"])


def _labelled(label: str, lines: list[str]) -> list[tuple[str, str]]:
    return [("" if number else label, line) for number, line in enumerate(lines)]


def _largest(status: Status) -> list[str]:
    return _aligned([short(item.tokens), f"seq {item.seq}", item.source, _about(item)] for item in status.largest)


def _about(item: LargeItem) -> str:
    return excerpt(item.command, 100) if item.command else item.file or excerpt(item.about, 60)


def _files(files: list[FileTotal]) -> list[str]:
    rows = []
    for file in files[:_FILES]:
        uses = [counted(count, use) for count, use in ((file.reads, "read"), (file.changes, "change")) if count]
        rows.append([short(file.tokens), file.path, ", ".join(uses)])
    if rest := files[_FILES:]:
        rows.append([short(sum(file.tokens for file in rest)), counted(len(rest), "more file"), ""])
    return _aligned(rows)


def _read_again(files: list[FileTotal]) -> list[str]:
    repeated = sorted((file for file in files if file.unchanged_reads), key=lambda file: -file.unchanged_tokens)
    return _aligned(
        [short(file.unchanged_tokens), file.path, f"read again unchanged {counted(file.unchanged_reads, 'time')}"]
        for file in repeated[:_FILES]
    )


def _aligned(rows: Iterable[list[str]]) -> list[str]:
    """Lay out rows that begin with a number of tokens."""
    return table([[tokens.rjust(5), *(printable(one_line(cell)) for cell in rest)] for tokens, *rest in rows])


def _request(request: Waiting) -> str:
    what = "a rollover" if request.kind == "rollover" else f"window {request.window or 'change'}"
    if request.state == "unreadable":
        return f"a {request.kind} request that cannot be read: {request.path}"
    asked = f"asked for{f' by the {request.source}' if request.source else ''} at {local_time(request.since)}"
    return f"{what}, {asked}; {'being carried out' if request.state == 'claimed' else 'due at the next step'}"
