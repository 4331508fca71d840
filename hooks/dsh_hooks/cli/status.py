"""`dsh-hooks status`: show how full a session is, what filled it, and which requests wait for it."""

import argparse
from collections.abc import Iterator

import msgspec

from dsh_hooks.cli import stored
from dsh_hooks.cli.output import HEADING, one_line, paint, say, say_json, warn
from dsh_hooks.cli.progress import progress_bar
from dsh_hooks.formatting import excerpt, local_time, percent, short
from dsh_hooks.report import Status, Waiting, survey_session

_BAR = 30


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("session", metavar="SID", help="an id or the start of one")
    parser.add_argument("--json", action="store_true", help="print JSON")
    stored.add_root(parser)


def run(args: argparse.Namespace) -> int:
    """Print the session's figures."""
    session = stored.one_session(args, args.session)
    with progress_bar(session.size) as progress:
        status = survey_session(args.home, session, progress).status()
    if args.json:
        say_json(msgspec.to_builtins(status))
        return 0
    print(paint(one_line(f"{status.session_id}  {status.title}").rstrip(), HEADING))
    for label, text in _rows(status):
        say(f"{label:<11}{one_line(text)}")
    warn(status.warnings)
    return 0


def _rows(status: Status) -> Iterator[tuple[str, str]]:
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
    cache = "" if status.cache_hit_rate is None else f", {percent(status.cache_hit_rate)} from the cache"
    totals = f"{short(status.input_tokens)} tokens in{cache}; {short(status.output_tokens)} out"
    yield "Requests", f"{status.requests:,}: {totals}"
    for number, item in enumerate(status.largest[:3]):
        yield "" if number else "Largest", f"{short(item.tokens):>5}  seq {item.seq}  {item.source}"
    latest = f"; the latest checkpoint: {excerpt(status.checkpoint, 100)}" if status.checkpoint else ""
    yield "Notes", f"{status.notes:,}{latest}"
    for number, text in enumerate([_request(each) for each in status.waiting] or ["nothing"]):
        yield "" if number else "Waiting", text


def _request(request: Waiting) -> str:
    what = "a rollover" if request.kind == "rollover" else f"window {request.window or 'change'}"
    if request.state == "unreadable":
        return f"a {request.kind} request that cannot be read: {request.path}"
    asked = f"asked for{f' by the {request.source}' if request.source else ''} at {local_time(request.since)}"
    return f"{what}, {asked}; {'being carried out' if request.state == 'claimed' else 'due at the next step'}"
