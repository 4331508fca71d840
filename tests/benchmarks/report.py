"""A report of a very long session, against one of a tenth its length: `python -m tests.benchmarks.report`."""

import argparse
import shutil
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.benchmarks.long_session import generate
from tests.benchmarks.search import peak_megabytes, timed


def measure(work, events, browser):
    home, out = work / str(events), work / f"{events}.html"
    generate(home / "sessions", events)
    start = time.perf_counter()
    peak = peak_megabytes([sys.executable, "-m", "dsh_hooks", "--home", home, "report", "long", "--out", out])
    seconds = time.perf_counter() - start
    page = browser.new_page()
    shown = timed(lambda: (page.goto(out.as_uri()), page.screenshot()))
    return seconds, peak, out.stat().st_size / 1e6, shown


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=25_000, help="of the smaller session; the larger has ten times")
    events = parser.parse_args().events
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        small, large = (measure(Path(folder), count, browser) for count in (events, 10 * events))
    print(f"| | {events:,} events | {10 * events:,} events | Ratio |\n|---|--:|--:|--:|")
    labels = ("`report`, whole process, s", "Peak memory, MB", "The page, MB", "Open and paint it in Chromium, ms")
    for label, first, second in zip(labels, small, large, strict=True):
        print(f"| {label} | {first:,.1f} | {second:,.1f} | {second / first:.1f}× |")


if __name__ == "__main__":
    main()
