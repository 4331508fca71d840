"""Reads recorded coding sessions, and plays them through the real DSH without running any of their commands.

A recording is a `.jsonl.zst` file. Each line is `{user}`, or a reply `{thinking, text, calls}` whose calls are
`{name, arguments, result, error}`. Any other line is passed over.
"""

import json
from pathlib import Path
from typing import NamedTuple

import zstandard

from dsh_realms.testing import Call, Reply, ScriptedModel
from tests.support import corpus
from tests.support.rig import launch

TOOLS = ("bash", "read", "edit", "write", "grep", "glob", "other")
_REPLACED_ROWS = ("tool-bash", "tool-fs", "tool-fs-search", "repeat-tool-reminder")
_INTERRUPTED = "(interrupted)"


class RecordedStep(NamedTuple):
    """One reply of the model, with what the user typed just before it."""

    prompts: list[str]
    thinking: str
    text: str
    calls: list[dict]


def read_recordings(folder):
    """Return the steps of each recording in a folder, by its name."""
    return {path.name.removesuffix(".jsonl.zst"): _steps_in(path) for path in sorted(Path(folder).glob("*.jsonl.zst"))}


def _steps_in(path):
    steps, prompts = [], []
    with zstandard.open(path, "rt", encoding="utf-8", newline="\n") as lines:
        for row in map(json.loads, lines):
            if "user" in row:
                prompts.append(row["user"])
            elif "calls" in row:
                step = RecordedStep(prompts, row.get("thinking") or "", row.get("text") or "", row["calls"])
                if steps and not prompts and not steps[-1].calls:  # DSH would end the turn here, so the two are joined
                    last = steps.pop()
                    step = step._replace(prompts=last.prompts, text=f"{last.text}\n\n{step.text}".strip())
                steps.append(step)
                prompts = []
    return steps


def replaying(folder, recordings, config, **options):
    """Return a DSH whose tools answer with the results of these recordings. Its model counts as DeepSeek does."""
    results = folder / "results.json"
    folder.mkdir(parents=True, exist_ok=True)
    calls = {name: [call for step in steps for call in step.calls] for name, steps in recordings.items()}
    results.write_text(json.dumps(calls), encoding="utf-8")
    plugin = Path(__file__).with_name("recorded_tools.mjs")
    rows = [
        *({"id": name, "disabled": True} for name in _REPLACED_ROWS),
        {"insert": [{"id": "recorded-tools", "name": plugin, "config": {"results": results, "names": TOOLS}}]},
    ]
    return launch(folder, config, model=ScriptedModel(count=corpus.true_count, keep=False), rows=rows, **options)


def play(dsh, session, steps, on_request=lambda number, request: None):
    """Play one recording. `on_request` is given each step's number, from 0, and the request that it answers."""

    def reply_of(number):
        def answer(request):
            on_request(number, request)
            step = steps[number]
            calls = [Call(call["name"], call["arguments"]) for call in step.calls]
            return Reply(step.text or ("" if calls else _INTERRUPTED), calls, step.thinking)

        return answer

    starts = [number for number, step in enumerate(steps) if step.prompts]
    for start, end in zip(starts, [*starts[1:], len(steps)], strict=True):
        closing = [_INTERRUPTED] if steps[end - 1].calls else []
        dsh.model.queue(*map(reply_of, range(start, end)), *closing, session=session)
        assert dsh.run("\n\n".join(steps[start].prompts), session).reason == "completed", dsh.log
