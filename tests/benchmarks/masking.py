"""What masking adds to a brief and an export, and what it masks in recordings: `python -m tests.benchmarks.masking`."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from dsh_hooks.credentials import mask, may_hold_credentials
from tests.benchmarks.long_session import generate
from tests.benchmarks.recordings import read_recordings

KEY = "ghp_" + "q7Lm2XvB9tRk4ZcW1n" + "Hs8YdF3gJp6UeA5oKi"
"""Made up, and of a kind for which the rules must be loaded."""


def cpu_seconds(home, *arguments):
    before = os.times()
    subprocess.run([sys.executable, "-m", "dsh_hooks", "--home", home, *arguments], capture_output=True, check=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def show_times(events, repeats):
    print("| Session | Command | `--unmasked`, s | Masked, s | Ratio |\n|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as home:
        generate(Path(home) / "sessions", events)
        for label, pin in (("no credential", "Never push."), ("one GitHub token", f"Push with {KEY}.")):
            cpu_seconds(home, "pin", "long", pin)
            for command in ("brief", "export"):
                both = [(command, "long", "--unmasked"), (command, "long")]
                rounds = [[cpu_seconds(home, *each) for each in both] for _ in range(repeats)]
                plain, masked = map(statistics.median, zip(*rounds, strict=True))
                print(f"| {label} | `{command}` | {plain:.2f} | {masked:.2f} | {masked / plain:.2f} |", flush=True)


def show_alarms(folder):
    for name, steps in read_recordings(folder).items():
        texts = [text for step in steps for text in (*step.prompts, step.thinking, step.text)]
        texts += [
            text
            for step in steps
            for each in step.calls
            for text in (json.dumps(each["arguments"]), str(each["result"]))
        ]
        suspect = sum(may_hold_credentials(text.encode(errors="replace")) for text in texts)
        changed = sum(mask(text) != text for text in texts)
        print(f"{name}: {len(texts)} texts, {sum(map(len, texts))} characters, {suspect} scanned, {changed} changed")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", nargs="?", help="a folder of recorded sessions that hold no credential")
    parser.add_argument("--events", type=int, default=250_000)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    if args.recordings:
        show_alarms(args.recordings)
    show_times(args.events, args.repeats)
