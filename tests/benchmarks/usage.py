"""`dsh-hooks usage` on a home of 1,000 sessions, against one of 100: `python -m tests.benchmarks.usage`.

With `--against DIR`, the checkout there takes turns with this one on the larger home.
"""

import argparse
import io
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path

import psutil

from dsh_hooks import cli
from tests.benchmarks.long_session import generate
from tests.benchmarks.search import use_bytecode
from tests.support.logs import Log

BODIES = 10
CHECKOUT = Path(__file__).parents[2]
PEAK = """import sys, dsh_hooks.cli
dsh_hooks.cli.main()
print(next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1], file=sys.stderr)"""


def make_bodies(folder, events):
    """The frames of a few sessions without their headers. Generating a thousand would take minutes."""
    header = Log(folder, "long").path.stat().st_size
    logs = (generate(folder, events, seed=seed) for seed in range(BODIES))
    return [log.path.read_bytes()[header:] for log in logs]


def make_home(home, sessions, bodies):
    """Every fifth session is a subagent of the one before it."""
    for number in range(sessions):
        helper = {"origin": "subagent", "parentSession": f"s{number - 1}"} if number % 5 == 4 else {}
        log = Log(home / "sessions", f"s{number}", cwd=f"/project-{number // 50}", **helper)
        log.write_raw(bodies[number % BODIES])
    return log


def run(home, *, cold, checkout=CHECKOUT):
    """The seconds and the peak megabytes of a whole process."""
    if cold:
        shutil.rmtree(home / "context-budget", ignore_errors=True)
    env = os.environ | {"PYTHONPATH": os.pathsep.join(str(checkout / each) for each in ("hooks", "realms"))}
    start = time.perf_counter()
    command = [sys.executable, "-c", PEAK, "--home", home, "usage"]
    done = subprocess.run(command, capture_output=True, check=True, env=env)
    return time.perf_counter() - start, int(done.stderr) / 1000


def print_against(home, peer, repeats):
    runs = {(checkout, cold): [] for checkout in (CHECKOUT, peer) for cold in (True, False)}
    for _ in range(repeats):
        for (checkout, cold), measured in runs.items():
            measured += [run(home, cold=cold, checkout=checkout) for _ in range(1 if cold else 5)]
    print("\n| | This checkout | The other | Ratio |\n|---|--:|--:|--:|")
    for label, cold, column in ("The first run, s", True, 0), ("Its peak, MB", True, 1), ("A second run, s", False, 0):
        ours, other = (statistics.median(each[column] for each in runs[side, cold]) for side in (CHECKOUT, peer))
        print(f"| {label} | {ours:.2f} | {other:.2f} | {ours / other:.2f}× |")


def total_and_bytes_read(home):
    before = psutil.Process().io_counters().read_chars
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")) as out:
        cli.main(["--home", str(home), "usage", "--json"])
        read = psutil.Process().io_counters().read_chars - before
        return json.loads(out.buffer.getvalue())["total"]["input_tokens"], read


def measure(home, sessions, bodies, repeats):
    last = make_home(home, sessions, bodies)
    run(home, cold=True)  # to compile the modules
    first, second = ([run(home, cold=cold) for _ in range(repeats)] for cold in (True, False))
    total, _ = total_and_bytes_read(home)
    last.assistant("One more.", usage={"inputTokens": 7})
    grown, read = total_and_bytes_read(home)
    assert grown == total + 7
    return {
        "Transcripts on disk, MB": sum(path.stat().st_size for path in home.rglob("*.zstd")) / 1e6,
        "The first run, s": statistics.median(seconds for seconds, _ in first),
        "Its peak memory, MB": max(peak for _, peak in first),
        "A second run, s": statistics.median(seconds for seconds, _ in second),
        "Read after one more reply, the cache included, MB": read / 1e6,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=100, help="of the smaller home; the larger has ten times")
    parser.add_argument("--events", type=int, default=400, help="in each session")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--against", type=Path, metavar="DIR", help="another checkout")
    args = parser.parse_args()
    counts = (args.sessions, 10 * args.sessions)
    with tempfile.TemporaryDirectory() as folder:
        use_bytecode(Path(folder))
        bodies = make_bodies(Path(folder, "bodies"), args.events)
        small, large = (measure(Path(folder, str(count)), count, bodies, args.repeats) for count in counts)
        print(f"| | {counts[0]:,} sessions | {counts[1]:,} sessions | Ratio |\n|---|--:|--:|--:|")
        for label in small:
            print(f"| {label} | {small[label]:,.2f} | {large[label]:,.2f} | {large[label] / small[label]:.1f}× |")
        if args.against:
            print_against(Path(folder, str(counts[1])), args.against.absolute(), args.repeats)


if __name__ == "__main__":
    main()
