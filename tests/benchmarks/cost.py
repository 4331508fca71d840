"""What the plugin costs, beside stock DSH in the same run: `python -m tests.benchmarks.cost [PART ...]`.

The sides take turns, so that other load on the machine falls on both. The model answers at once.
"""

import itertools
import json
import math
import operator
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from dsh_hooks.setup import install
from dsh_realms.testing import Dsh, ScriptedModel, call
from tests.benchmarks.search import use_bytecode
from tests.support.hooks import write_config
from tests.support.windows import children

BOOTS = 16
LAUNCHES = 8
ROUNDS = 20
STEPS_A_TURN = 10
LATE = 1000
MB = 1e6
LISTENER = """
from dsh_realms import {event}

def apply(ctx, config):
    heard = set()

    @ctx.on({event})
    async def listen(event, next):
        if event.session_id not in heard:
            heard.add(event.session_id)
            (ctx.home / f"heard-{{event.session_id}}").touch()
        return await next()
"""


class Side:
    """One DSH, whose model reads a line of a file at each step and notes when each request arrives."""

    def __init__(self, folder, *, plugin):
        self.arrivals, self._left, self._lines = [], 0, itertools.cycle(range(1, 2001))
        if plugin:
            install(folder / "home")
        (folder / "work").mkdir(parents=True)
        (folder / "work" / "data.txt").write_text("".join(f"line {n} of the data\n" for n in range(2000)))
        self.dsh = Dsh(folder / "home", folder / "work", ScriptedModel(self._reply, keep=False), timeout=600)
        self._plugin = plugin

    def _reply(self, request):
        self.arrivals.append(time.perf_counter())
        assert ("context_notes" in request.tools) == self._plugin
        self._left -= 1
        return call("read", file_path="data.txt", offset=next(self._lines), limit=5) if self._left >= 0 else "Done."

    def steps(self, count, session):
        """The time of each, from one request to the next."""
        self.arrivals, self._left = [], count
        assert self.dsh.run("Read on.", session).reason == "completed"
        return [later - earlier for earlier, later in itertools.pairwise(self.arrivals)]


def both(folder):
    return Side(folder / "stock", plugin=False), Side(folder / "ours", plugin=True)


def in_turns(sides, rounds, measure):
    """For each side, the median of what it measured in each round. The order of the sides changes every round."""
    medians = {side: [] for side in sides}
    for number, order in zip(range(rounds), itertools.cycle(itertools.permutations(sides))):
        for side in order:
            medians[side].append(statistics.median(measure(side, number)))
    return list(medians.values())


def compare(what, base, ours):
    """Print a row. The ratio and the difference are medians over the pairs, the ratio with its 95% interval."""
    ratios = sorted(map(operator.truediv, ours, base))
    outside = max(0, int(len(ratios) / 2 - 0.98 * math.sqrt(len(ratios))) - 1)
    added = statistics.median(map(operator.sub, ours, base))
    times = " | ".join(f"{statistics.median(each) * 1000:.2f} ms" for each in (base, ours))
    ratio = f"{statistics.median(ratios):.3f}× ({ratios[outside]:.3f} to {ratios[-1 - outside]:.3f})"
    print(f"| {what} | {times} | {added * 1000:+.2f} ms | {ratio} | {len(ratios)} |", flush=True)


def boot(folder):
    sides = both(folder)
    first = {side: [] for side in sides}

    def once(side, number):
        began = time.perf_counter()
        with side.dsh:
            ready = time.perf_counter()
            side.steps(0, f"s{number}")
        first[side].append(side.arrivals[0] - began)
        return [ready - began]

    for side in sides:
        once(side, "warm-up")
    compare("Boot, until DSH answers `initialize`", *in_turns(sides, BOOTS, once))
    compare("Boot, until the first model request", *(first[side][1:] for side in sides))


@contextmanager
def warm(sides):
    with ExitStack() as stack:
        for side in sides:
            stack.enter_context(side.dsh)
            side.steps(50, "warm-up")
        yield
        assert not any("dsh-hooks:" in side.dsh.log for side in sides), [side.dsh.log for side in sides]


def steps(folder):
    """One DSH process can be a few percent faster than the next for as long as it lives, so both are started often."""
    stock, ours = [], []
    for launch in range(LAUNCHES):
        sides = both(folder / str(launch))
        with warm(sides):
            measured = in_turns(sides, 12, lambda side, number: side.steps(STEPS_A_TURN, f"early{number // 4}"))
            (child,) = children(sides[1].dsh)
            memory = child.memory_info().rss / MB
        stock += measured[0]
        ours += measured[1]
    compare("Step, in a session's first 40", stock, ours)
    print(f"| The idle child under DSH, after those | | {memory:.1f} MB | | | |", flush=True)


def listeners(folder):
    """One DSH serves as all three sides: its config is edited before each turn."""
    side = Side(folder, plugin=True)
    configs = {"nothing": ""}
    for event in ("BeforeTool", "AfterTool"):
        path = folder / f"{event}.py"
        path.write_text(LISTENER.format(event=event))
        configs[event] = f"[hooks.listener]\npath = {json.dumps(str(path))}"

    def turn(event, number):
        session = f"{event}{number // 4}"
        write_config(side.dsh.home, configs[event])
        times = side.steps(STEPS_A_TURN, session)
        assert (side.dsh.home / f"heard-{session}").exists() == (event != "nothing")
        return times

    with warm([side]):
        nothing, before, after = in_turns(configs, 48, turn)
    compare("Step: no listener, then a `BeforeTool` on every call", nothing, before)
    compare("Step: no listener, then an `AfterTool` on every call", nothing, after)


def late(folder):
    sides = both(folder)
    with warm(sides), ThreadPoolExecutor() as pool:
        list(pool.map(lambda side: side.steps(LATE, "late"), sides))
        compare(f"Step, after {LATE:,}", *in_turns(sides, 2 * ROUNDS, lambda side, _: side.steps(5, "late")))


class Child:
    """The real child with every hook on. This plays the plugin: DSH could not open so many sessions in time."""

    def __init__(self, home):
        pipe = subprocess.PIPE
        self._process = subprocess.Popen([sys.executable, "-m", "dsh_hooks.child"], stdin=pipe, stdout=pipe)
        self._ids, self.seqs = itertools.count(1), {}
        assert self._ask("initialize", {"home": str(home)})["enabled"]

    @property
    def memory(self):
        return psutil.Process(self._process.pid).memory_info().rss / MB

    def step(self, session):
        began = time.perf_counter()
        self._ask("step", {"turn": 1, "step": 2}, self._report(session))
        return time.perf_counter() - began

    def leave(self, session):
        self._ask("closed", {}, self._report(session))
        del self.seqs[session]

    def close(self):
        self._process.communicate()

    def _report(self, session):
        seq = self.seqs[session] = self.seqs.get(session, -1) + 2
        said = {"message": {"content": [{"type": "text", "text": "A few words of text. " * 10}]}}
        reply = said | {"usage": {"inputTokens": 5000 + 60 * seq, "outputTokens": 50}}
        common = {"sessionId": session, "onSurface": True, "price": 60}
        events = [
            common | {"type": "assistant/message", "seq": seq - 1, "data": reply},
            common | {"type": "tool/result", "seq": seq, "data": said},
        ]
        model = {"provider": "p", "name": "m", "window": 1_000_000, "maxTokens": 256_000}
        described = {"id": session, "seq": seq, "model": model, "engine": {}}
        return {"session": described, "engineRealm": "", "events": events}

    def _ask(self, method, params, report=None):
        self._send(id=next(self._ids), method=method, params=params, report=report)
        while "method" in (message := json.loads(self._process.stdout.readline())):
            if "id" in message:
                self._send(id=message["id"], result={"next": {}, "snapshot": {"seq": -1}}[message["method"]])
        return message["result"]

    def _send(self, **members):
        self._process.stdin.write(json.dumps({"jsonrpc": "2.0", **members}).encode() + b"\n")
        self._process.stdin.flush()


def sessions(folder):
    few, many, churned = (Child(folder / name) for name in ("few", "many", "churned"))
    for child, count in ((few, 10), (many, 1000)):
        for number in range(count):
            child.step(f"s{number}")

    def hundred(child, turn):
        return [child.step(f"s{(100 * turn + number) % len(child.seqs)}") for number in range(100)]

    compare("Dispatch of a step: 10 live sessions, then 1,000", *in_turns((few, many), ROUNDS, hundred))

    def come_and_go(numbers):
        for number in numbers:
            churned.step(f"s{number}"), churned.step(f"s{number}"), churned.leave(f"s{number}")
        return churned.memory

    sizes = [f"{come_and_go(range(*span)):.1f}" for span in itertools.pairwise((0, 100, 10_000, 20_000))]
    print(f"| The idle child after 100, 10,000 and 20,000 sessions | | {', '.join(sizes)} MB | | | |")
    for child in (few, many, churned):
        child.close()


def main():
    parts = {part.__name__: part for part in (boot, steps, listeners, late, sessions)}
    print("| | Baseline | With dsh-hooks | Added | Ratio (95% interval) | Pairs |\n|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        use_bytecode(Path(folder))
        subprocess.run([sys.executable, "-m", "dsh_hooks", "--home", folder, "hooks"], check=True, capture_output=True)
        for name in sys.argv[1:] or parts:
            parts[name](Path(folder, name))


if __name__ == "__main__":
    main()
