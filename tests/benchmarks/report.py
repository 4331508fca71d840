"""A report of a very long session, against one of a tenth its length: `python -m tests.benchmarks.report`."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.benchmarks.long_session import generate

CHECKOUT = Path(__file__).parents[2]
PEAK = """import sys, dsh_hooks.cli
assert dsh_hooks.cli.main(sys.argv[1:]) == 0
print(next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1], file=sys.stderr)"""
LABELS = ("The whole process, s", "Peak memory, MB", "The page, MB", "Opening and painting it in Chromium, ms")


def run_once(checkout, home, browser):
    """The four figures of one report, written by the code of that checkout."""
    out = home / "report.html"
    source = os.pathsep.join(str(checkout / package) for package in ("hooks", "realms"))
    env = os.environ | {"PYTHONPATH": source, "PYTHONPYCACHEPREFIX": str(home.parent / "bytecode")}
    command = [sys.executable, "-c", PEAK, "--home", home, "report", "long", "--out", out]
    start = time.perf_counter()
    done = subprocess.run(command, env=env, capture_output=True, check=True)
    seconds = time.perf_counter() - start
    with browser.new_page() as page:
        start = time.perf_counter()
        page.goto(out.as_uri())
        page.screenshot()
        shown = 1000 * (time.perf_counter() - start)
    return seconds, int(done.stderr) / 1000, out.stat().st_size / 1e6, shown


def measure(checkouts, home, events, repeats, browser):
    """The median figures of each checkout. They take turns, so that a slow minute falls on all alike."""
    generate(home / "sessions", events)
    rounds = [[run_once(checkout, home, browser) for checkout in checkouts] for _ in range(repeats)]
    return [list(map(statistics.median, zip(*runs, strict=True))) for runs in zip(*rounds, strict=True)]


def show(headings, first, second):
    print(f"\n| | {' | '.join(headings)} | Ratio |\n|---|--:|--:|--:|")
    for label, one, other in zip(LABELS, first, second, strict=True):
        print(f"| {label} | {one:,.1f} | {other:,.1f} | {other / one:.2f}× |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=25_000, help="of the smaller session; the larger has ten times")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--against", metavar="DIR", type=Path, help="another checkout, to run in turns with this one")
    args = parser.parse_args()
    counts = (args.events, 10 * args.events)
    checkouts = [CHECKOUT, args.against.resolve()] if args.against else [CHECKOUT]
    if args.against and not (args.against / "hooks" / "dsh_hooks").is_dir():
        parser.error(f"{args.against} is not a checkout of dsh-hooks")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        small, large = (measure(checkouts, Path(folder, str(count)), count, args.repeats, browser) for count in counts)
    show([f"{count:,} events" for count in counts], small[0], large[0])
    if args.against:
        show([f"The other checkout, {counts[1]:,} events", "This one"], large[1], large[0])


if __name__ == "__main__":
    main()
