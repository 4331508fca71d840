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
from itertools import chain, count, pairwise
from pathlib import Path
from statistics import median

import psutil

from dsh_hooks.caches import cache_root
from dsh_hooks.setup import install
from dsh_realms.testing.dsh import Dsh
from dsh_realms.testing.model import ScriptedModel, call
from tests.benchmarks.long_session import FACT, generate

QUERY = "tamarind gateway"
RANKED = {
    "a question": "how many retries does the gateway allow",
    "words that half the passages hold": "tamarind gateway error in a test file",
}
LIVE_RUNS = 5
"""Each logs two more exact hits, the peer's call and its result, and the fact must stay on the first page."""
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


def command(home, query=QUERY, match="exact"):
    return [sys.executable, "-m", "dsh_hooks", "--home", home, "search", query, "--match", match, "--json"]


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


def time_and_peak(argv):
    """Milliseconds, and megabytes of memory."""
    peak, start = 0, time.perf_counter()
    with psutil.Popen(argv, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
    assert process.returncode == 0
    return 1000 * (time.perf_counter() - start), peak / 1e6


def peak_megabytes(argv):
    return time_and_peak(argv)[1]


def speedup(label, ours, peer):
    return f"| {label} | {ours:,.0f} ms | {peer:,.0f} ms | {peer / ours:.1f}× faster |"


def slowdown(label, ours, peer):
    return f"| {label} | {ours:,.0f} ms | {peer:,.0f} ms | {ours / peer:.1f}× the time |"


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
    peak = max(peak_megabytes(command(home)) for _ in range(2))
    yield slowdown(f"Exact, {events:,} events, no cache, against the pipeline", cold, pipeline)
    yield speedup("The same with its cache", cached, pipeline)
    yield speedup("The same for `the`, which most events hold", common, common_pipeline)
    yield slowdown("Exact, no cache, against a tenth of the events", cold, tenth)
    yield f"| Exact, peak memory | {peak:.0f} MB | | |"


def ranked_command_line(small, large):
    """The large index is built once, between four builds of the small one."""

    def build(log):
        drop_cache(log.root.parent)
        return time_and_peak(command(log.root.parent, RANKED["words that half the passages hold"], "ranked"))

    before = [build(small)[0] for _ in range(2)]
    whole, peak = build(large)
    tenth = median([*before, *(build(small)[0] for _ in range(2))])
    size = sum(path.stat().st_size for path in cache_root(large.root.parent).glob("*/*"))
    yield slowdown("Ranked, no cache, against a tenth of the events", whole, tenth)
    yield f"| Ranked, peak memory; the cache on disk | {peak:.0f} MB; {size / 1e6:.0f} MB | | |"


def tool_time(dsh, session, tool, query=QUERY, **arguments):
    dsh.model.queue(call(tool, query=query, **arguments), session=session)
    times = {event["type"]: event["time"] for event in dsh.run("Look it up.", session).events}
    result = dsh.model.steps(session)[-1].results[-1].text
    assert "4417" in result, result
    return times["tool/result"] - times["tool/call"]


def start_dsh(home, workspace):
    install(home)
    return Dsh(home, workspace, ScriptedModel(), rows=[{"insert": [DSH_SEARCH]}], timeout=600)


def first_search(log, events, runs):
    """Each run has a new DSH, and each of our searches starts with no cache and no index in memory."""
    home, times = log.root.parent, []
    for number in range(runs):
        drop_cache(home)
        with start_dsh(home, log.cwd) as dsh:
            exact = tool_time(dsh, f"exact-{number}", OURS, session_id=log.id, match="exact")
        drop_cache(home)
        with start_dsh(home, log.cwd) as dsh:
            ranked = tool_time(dsh, f"ranked-{number}", OURS, session_id=log.id, match="ranked")
            times.append([exact, ranked, tool_time(dsh, f"peer-{number}", THEIRS, session_id=log.id)])
    exact, ranked, peer = map(median, zip(*times, strict=True))
    yield speedup(f"First exact search, stored session of {events:,} events", exact, peer)
    yield speedup("First ranked search of it", ranked, peer)


def live_search(log, events, ranked):
    """Every call is a turn of its own, so the transcript has grown since the call before."""
    cases = {"Exact search": {"match": "exact"}}
    cases |= {f"Ranked search, {name}": {"query": query, "match": "ranked"} for name, query in ranked.items()}
    with start_dsh(log.root.parent, log.cwd) as dsh:
        dsh.resume(log.id)
        times = [
            [*(tool_time(dsh, log.id, OURS, **case) for case in cases.values()), tool_time(dsh, log.id, THEIRS)]
            for _ in range(1 + LIVE_RUNS)
        ]
    *ours, peer = map(median, zip(*times[1:], strict=True))
    for name, taken in zip(cases, ours, strict=True):
        yield speedup(f"{name}, live session of {events:,} events", taken, peer)


def neighbour(log, events):
    """The steps of one session, alone and then while another has both indexes of the large session built."""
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
        yield slowdown(label, pick(beside), pick(alone))


def use_bytecode(work):
    """An installed copy is compiled once, by pip. A checkout may be set to compile each module at each start."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(work / "bytecode")
    subprocess.run(
        [sys.executable, "-c", "import dsh_hooks.cli.search, dsh_hooks.history.ranked, dsh_hooks.history.replies"],
        check=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=25_000, help="of the small session; others have 2 and 10 times")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    events = args.events
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder).resolve()
        use_bytecode(work)
        small, double, large = (
            generate(work / str(size) / "sessions", size, cwd=str(work / "project"))
            for size in (events, 2 * events, 10 * events)
        )
        for log in (small, double, large):
            packed = log.path.stat().st_size
            print(f"- {log.seq:,} events: {packed / 1e6:.0f} MB packed, {log.unpacked / 1e6:.0f} MB raw")
        print("\n| Case | Ours | Peer | Ratio |\n|---|--:|--:|--:|")
        for line in chain(
            command_line(small, large, 10 * events, args.runs),
            ranked_command_line(small, large),
            first_search(small, events, args.runs),
            live_search(small, events, RANKED),
            live_search(double, 2 * events, {}),
            neighbour(large, 10 * events),
        ):
            print(line, flush=True)


if __name__ == "__main__":
    main()
