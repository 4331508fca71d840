"""History search against its peers, in one run: `python -m tests.benchmarks.search`. Needs zstd and rg on the PATH.

Prints a Markdown table. A time is the median of its runs, which alternate between us and the peer. Inside DSH, a
tool call's time is from its logged `tool/call` to its logged `tool/result`, and only the model is scripted.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from itertools import count, pairwise
from pathlib import Path
from statistics import median

import psutil

from dsh_hooks.history.cache import cache_root
from dsh_hooks.setup import install
from dsh_realms.testing.dsh import Dsh
from dsh_realms.testing.model import ScriptedModel, call
from tests.benchmarks.long_session import FACT, generate

QUERY = "tamarind gateway"
LIVE_RUNS = 7
"""Each logs two more hits, the peer's call and its result, and the fact must stay on the first page."""
OURS, THEIRS = "context_history_search", "session_event_search"
DSH_SEARCH = {
    "id": "peer-search",
    "name": "cordis:group",
    "group": True,
    "isolate": {"sessionQuery": True},
    "config": [
        {
            "id": "peer-index",
            "name": "@deepseek-ai/dsh-session-query-sqlite",
            "config": {"path": ":memory:", "openAt": "first-search"},
        },
        {"id": "peer-tools", "name": "@deepseek-ai/dsh-tool-session-query", "config": {"searchTimeoutMs": 600_000}},
    ],
}


def timed(action, *args):
    start = time.perf_counter()
    action(*args)
    return 1000 * (time.perf_counter() - start)


def command(home, query=QUERY):
    return [sys.executable, "-m", "dsh_hooks", "--home", home, "search", query, "--json"]


def run_ours(home, query=QUERY):
    found = json.loads(subprocess.run(command(home, query), capture_output=True, check=True).stdout)
    assert not found["warnings"]
    assert query != QUERY or [FACT in hit["snippet"] for hit in found["hits"]] == [True]


def run_pipeline(path, query=QUERY):
    """The pipeline only counts its matches, so that printing them costs it nothing."""
    with subprocess.Popen(["zstd", "--no-asyncio", "-dc", path], stdout=subprocess.PIPE) as unpack:
        subprocess.run(["rg", "-ciF", query], stdin=unpack.stdout, capture_output=True, check=True)


def drop_cache(home):
    shutil.rmtree(cache_root(home), ignore_errors=True)


def peak_megabytes(argv):
    peak = 0
    with psutil.Popen(argv, stdout=subprocess.DEVNULL) as process, suppress(psutil.NoSuchProcess):
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.005)
    return peak / 1e6


def ratio(label, ours, peer, *, at_least=None, at_most=None):
    value = ours / peer if at_most else peer / ours
    target = f"≤ {at_most}×" if at_most else f"≥ {at_least}× faster" if at_least else "none"
    met = value <= at_most if at_most else value >= at_least if at_least else None
    return row(label, f"{ours:,.0f} ms", f"{peer:,.0f} ms", f"{value:.1f}×{'' if at_most else ' faster'}", target, met)


def row(*cells):
    *texts, met = cells
    return f"| {' | '.join(texts)} | { {True: 'yes', False: 'NO', None: ''}[met] } |"


def command_line(small, large, events, runs):
    small_home, home = small.root.parent, large.root.parent
    times = []
    for _ in range(runs):
        drop_cache(small_home)
        drop_cache(home)
        rare = [
            timed(run_ours, small_home),
            timed(run_ours, home),
            timed(run_ours, home),
            timed(run_pipeline, large.path),
        ]
        times.append([*rare, timed(run_ours, home, "the"), timed(run_pipeline, large.path, "the")])
    tenth, cold, cached, pipeline, common, common_pipeline = map(median, zip(*times, strict=True))
    drop_cache(home)
    peak = max(peak_megabytes(command(home)), peak_megabytes(command(home)))
    yield ratio(f"`search`, {events:,} events, no cache, against `zstd \\| rg`", cold, pipeline, at_most=3)
    yield ratio("The same with its cache", cached, pipeline, at_least=4)
    yield ratio("The same for `the`, which most events hold", common, common_pipeline)
    yield ratio("Ten times the events, no cache, against one tenth", cold, tenth, at_most=12)
    yield row(f"Peak memory, {events:,} events", f"{peak:.0f} MB", "", "", "≤ 250 MB", peak <= 250)


def tool_time(dsh, session, tool, **arguments):
    dsh.model.queue(call(tool, query=QUERY, **arguments), session=session)
    times = {event["type"]: event["time"] for event in dsh.run("Look it up.", session).events}
    result = dsh.model.steps(session)[-1].results[-1].text
    assert "4417" in result, result
    return times["tool/result"] - times["tool/call"]


def start_dsh(home, workspace):
    install(home)
    return Dsh(home, workspace, ScriptedModel(), rows=[{"insert": [DSH_SEARCH]}], timeout=600)


def inside_dsh(log, events, runs):
    home, stored = log.root.parent, []
    for number in range(runs):
        drop_cache(home)
        with start_dsh(home, log.cwd) as dsh:
            stored.append([tool_time(dsh, f"asker-{number}", tool, session_id=log.id) for tool in (OURS, THEIRS)])
    with start_dsh(home, log.cwd) as dsh:
        dsh.resume(log.id)
        live = [[tool_time(dsh, log.id, tool) for tool in (OURS, THEIRS)] for _ in range(1 + LIVE_RUNS)][1:]
    label = f"Tool call after an append, live session of {events:,} events, against `{THEIRS}`"
    yield ratio(label, *map(median, zip(*live, strict=True)), at_least=100)
    yield ratio("First search of that session when stored", *map(median, zip(*stored, strict=True)), at_least=8)


def neighbour(log, events):
    """The steps of one session, alone and then while another has the large session indexed."""
    home, names = log.root.parent, (f"neighbour-{number}" for number in count())
    drop_cache(home)

    def step_times(dsh, going_on):
        times = []
        while going_on(times):
            session = next(names)
            dsh.model.queue(*[call("context_remaining")] * 10, session=session)
            starts = [event["time"] for event in dsh.run("Go.", session).events if event["type"] == "step/start"]
            times += [later - earlier for earlier, later in pairwise(starts[1:])]
        return times

    with start_dsh(home, log.cwd) as dsh:
        alone = step_times(dsh, lambda times: len(times) < 150)[50:]
        asker = threading.Thread(target=tool_time, args=(dsh, "asker", OURS), kwargs={"session_id": log.id})
        asker.start()
        beside = step_times(dsh, lambda _: asker.is_alive())
    for name, pick in (("Median", median), ("Slowest", max)):
        label = f"{name} step of another session while {events:,} events are indexed, against alone"
        yield row(
            label,
            f"{pick(beside):.0f} ms",
            f"{pick(alone):.0f} ms",
            f"{pick(beside) / pick(alone):.1f}×",
            "no stall",
            None,
        )


def use_bytecode(work):
    """An installed copy is compiled once, by pip. A checkout may be set to compile each module at each start."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(work / "bytecode")
    subprocess.run([sys.executable, "-c", "import dsh_hooks.cli.search, dsh_hooks.history.replies"], check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=25_000, help="of the smaller session; the larger has ten times")
    parser.add_argument("--runs", type=int, default=7)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder).resolve()
        use_bytecode(work)
        small, large = (
            generate(work / str(events) / "sessions", events, cwd=str(work / "project"))
            for events in (args.events, 10 * args.events)
        )
        for log in (small, large):
            print(
                f"- {log.seq:,} events: {log.path.stat().st_size / 1e6:.0f} MB packed, {log.unpacked / 1e6:.0f} MB raw"
            )
        print("\n| Case | Ours | Peer | Ratio | Target | Met |\n|---|--:|--:|--:|---|---|")
        for rows in (
            command_line(small, large, 10 * args.events, args.runs),
            inside_dsh(small, args.events, args.runs),
            neighbour(large, 10 * args.events),
        ):
            for line in rows:
                print(line, flush=True)


if __name__ == "__main__":
    main()
