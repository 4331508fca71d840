"""What 1,000 stored sessions add to a new session's steps, on the real DSH: `python -m tests.benchmarks.memory`.

Two DSH processes take turns. Both homes have the same sessions, all in the project of the new ones, which is the worst
case. One has the `memory` hook on, with ten entries, and the other has it off.
"""

import tempfile
import time
from pathlib import Path

from dsh_hooks.archive import project_of
from dsh_hooks.memory import Memory
from tests.benchmarks.cost import STEPS_A_TURN, Side, compare, in_turns, warm
from tests.benchmarks.usage import make_bodies
from tests.support.hooks import write_config
from tests.support.logs import Log

SESSIONS = 1_000
ROUNDS = 40


def furnish(side, bodies, *, memory):
    dsh = side.dsh
    write_config(dsh.home, f"[hooks.memory]\nenabled = {str(memory).lower()}")
    for number in range(SESSIONS):
        Log(dsh.home / "sessions", f"old{number}", cwd=str(dsh.workspace)).write_raw(bodies[number % len(bodies)])
    for number in range(10):
        Memory(dsh.home, project_of(dsh.workspace)).add(f"Rule {number} of this project holds.", "user", 1)


def first_step(side, number):
    began = time.perf_counter()
    side.steps(0, f"new{number}")
    return [side.arrivals[0] - began]


def main():
    with tempfile.TemporaryDirectory() as name:
        bodies = make_bodies(Path(name, "bodies"), 400)
        sides = Side(Path(name, "off"), plugin=True), Side(Path(name, "on"), plugin=True)
        for side, memory in zip(sides, (False, True), strict=True):
            furnish(side, bodies, memory=memory)
        print("| | Memory off | On | Added | Ratio | Pairs |\n|---|--:|--:|--:|--:|--:|")
        with warm(sides):
            compare("From a first prompt to its request", *in_turns(sides, ROUNDS, first_step))
            compare("A later step", *in_turns(sides, ROUNDS, lambda side, n: side.steps(STEPS_A_TURN, f"new{n}")))


if __name__ == "__main__":
    main()
