"""How well `usage --what-if` foretells a real run: `python -m tests.benchmarks.what_if [FOLDER]`.

The same work is played through the real DSH in each window. Each run's log is then used to estimate every run, and the
estimate's input tokens are compared with those that the scripted model counted. The work is generated, by a model that
heeds the reminder and by one that does not, and is also that of the recordings in FOLDER.
"""

import argparse
import json
import tempfile
from pathlib import Path

from dsh_hooks.archive import list_sessions
from dsh_hooks.costs.published import PriceList
from dsh_hooks.costs.what_if import Replay
from dsh_hooks.measure import RequestLog
from dsh_hooks.transcripts import Follower
from dsh_realms.testing import ScriptedModel, call
from tests.benchmarks.recordings import play, read_recordings, replaying
from tests.support import corpus
from tests.support.rig import cli, launch, ours

WINDOWS = {"128K": 131_072, "300K": 307_200, "full": "full"}
_WRITERS = (corpus.english, corpus.code, corpus.json_text)


def config_for(window):
    return "" if window == "full" else f'[hooks.window]\ndefault = "{window}"\nminimumWindow = "16K"'


def read_files(folder, window, steps, *, heeds, chars=12_000):
    """Run one long turn of reading, and return the home and the model's totals."""
    left = list(range(steps))

    def reply(request):
        if heeds and "⚠" in request.tail:
            return ours("new_window", checkpoint="Go on reading.")
        return call("read", file_path=f"{left.pop()}.txt") if left else "Done."

    model = ScriptedModel(reply, count=corpus.true_count, summary=corpus.english(6_000), keep=False)
    with launch(folder, config_for(window), model=model, timeout=1800) as dsh:
        for number in left:
            text = _WRITERS[number % len(_WRITERS)](chars // 2 + number * 7919 % chars, number)
            (dsh.workspace / f"{number}.txt").write_text(text, encoding="utf-8")
        assert dsh.run("Read every file.").reason == "completed"
    return dsh.home, model.totals


def play_recordings(folder, window, recordings):
    with replaying(folder, recordings, config_for(window)) as dsh:
        for name, steps in recordings.items():
            play(dsh, name, steps)
    return dsh.home, dsh.model.totals


def estimates(home, windows):
    """The input tokens of the steps and the summariser, in each window."""
    rows = json.loads(cli(home, "usage", "--json", "--what-if", ",".join(windows)).stdout)["what_if"]
    return [row["input_tokens"] + row["summariser_input_tokens"] for row in rows]


def replayed_blindly(home, window):
    """The same for the window that ran, by the replay alone, where the command would take the log's own figures."""
    logs = (Follower(each.path, RequestLog).read() for each in list_sessions(home / "sessions"))
    replays = (Replay(log, PriceList(home), summarises=True) for log in logs)
    return sum(each.tokens.prompt for replay in replays for each in replay.calls(replay.bounds(window)))


def print_rows(work, runs):
    real = [totals.input_tokens for _, totals in runs.values()]
    for (window, (home, _)), own in zip(runs.items(), real, strict=True):
        errors = [f"{guess / truth - 1:+.1%}" for guess, truth in zip(estimates(home, runs), real, strict=True)]
        blind = replayed_blindly(home, WINDOWS[window]) / own - 1
        print(f"| {work} | {window} | {own:,} | {' | '.join(errors)} | {blind:+.1%} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?", help="a folder of recordings")
    parser.add_argument("--steps", type=int, default=240, help="of the generated work")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for the homes")
    args = parser.parse_args()
    works = {
        "Generated, heeds the reminder": lambda *where: read_files(*where, args.steps, heeds=True),
        "Generated, ignores it": lambda *where: read_files(*where, args.steps, heeds=False),
    }
    if args.folder:
        works["Recorded"] = lambda *where: play_recordings(*where, read_recordings(args.folder))
    print(f"| Work | Ran at | Input tokens | {' | '.join(WINDOWS)} | Replay alone |\n|---|---|{'--:|' * 5}")
    with tempfile.TemporaryDirectory() as scratch:
        top = (args.keep or Path(scratch)).absolute()
        for number, (work, run) in enumerate(works.items()):
            print_rows(work, {window: run(top / f"{number}-{window}", window) for window in WINDOWS})


if __name__ == "__main__":
    main()
