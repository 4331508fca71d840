"""How long a brief takes for a long session, against another version. Run: python -m tests.benchmarks.briefing PEER

PEER is a checkout of that version. Each runs on the real DSH, where a hook times `Briefs.compose` on one generated
transcript: first when none of it has been read, and then again, as for each later window.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.long_session import FACT, generate

PROBE = """
import json, time
import msgspec
import dsh_hooks
from dsh_hooks.brief import Briefs


class Arguments(msgspec.Struct):
    transcript: str


def apply(ctx, config):
    @ctx.tool("probe", "Time two briefs", {"transcript": "Its path"})
    async def probe(args: Arguments, session):
        session, seconds = msgspec.structs.replace(session, transcript=args.transcript), []
        for _ in range(2):
            start = time.perf_counter()
            brief = await ctx.find(Briefs).compose(session, set())
            seconds.append(time.perf_counter() - start)
        peak = next(int(line.split()[1]) for line in open("/proc/self/status") if "VmHWM" in line) / 1000
        figures = {"first": seconds[0], "later": seconds[1], "peak": peak, "length": len(brief)}
        return json.dumps(figures | {"has_fact": FACT in brief, "package": dsh_hooks.__file__})
"""
RUN = """
import sys
from pathlib import Path
from dsh_hooks.setup import install
from dsh_realms.testing import Dsh, ScriptedModel, call

home, probe, transcript = map(Path, sys.argv[1:])
install(home)
(home / "context-budget").mkdir(exist_ok=True)
(home / "context-budget/config.toml").write_text(f"[hooks.probe]\\npath = '{probe}'")
model = ScriptedModel()
model.queue(call("probe", transcript=str(transcript)), lambda request: request.results[0].text)
with Dsh(home, home / "work", model) as dsh:
    print(dsh.run("Time it.", "long").text)
"""
FIGURES = {
    "first": "The first brief, which reads the whole log, s",
    "later": "A later brief, s",
    "peak": "The child's peak memory, MB",
    "length": "The brief's characters",
}


def measure(checkout, folder, transcript):
    """The figures of one checkout, in a DSH of its own."""
    packages = os.pathsep.join(str(checkout / each) for each in ("hooks", "realms"))
    command = [sys.executable, "-c", RUN, tempfile.mkdtemp(dir=folder), folder / "probe.py", transcript]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": packages}, cwd=folder, text=True)
    figures = json.loads(printed)
    assert Path(figures["package"]).is_relative_to(checkout), figures
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path, help="a checkout of the version to compare with")
    parser.add_argument("--events", type=int, default=250_000)
    parser.add_argument("--transcript", type=Path, help="one that long_session.py has generated already")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    checkouts = (Path(__file__).parents[2].resolve(), args.peer.resolve())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "probe.py").write_text(f"FACT = {FACT!r}{PROBE}", encoding="utf-8")
        transcript = args.transcript or generate(folder / "sessions", args.events).path
        rounds = [[measure(each, folder, transcript.resolve()) for each in checkouts] for _ in range(args.repeats)]
    print("| | This version | The peer | Ratio |\n|---|--:|--:|--:|")
    for key, label in FIGURES.items():
        ours, peer = (statistics.median(each[key] for each in runs) for runs in zip(*rounds, strict=True))
        print(f"| {label} | {ours:,.3f} | {peer:,.3f} | {ours / peer:.2f}× |")
    print(
        "| Holds a fact that the user gave in the third turn |", *(f"{each['has_fact']} |" for each in rounds[0]), "|"
    )


if __name__ == "__main__":
    main()
