"""The replay benchmark, on a small recording that is made here."""

import json

import pytest
import zstandard

from tests.benchmarks import replay
from tests.benchmarks.recordings import read_recordings

QUESTION = "Shall I raise the limit in the client?"
OLD = "retry_limit = 3  # per request"


def used(name, result, **arguments):
    return {"thinking": "", "text": "", "calls": [{"name": name, "arguments": arguments, "result": result}]}


@pytest.fixture
def recordings(tmp_path):
    rows = [
        {"user": "Look at the retries."},
        {"thinking": "", "text": QUESTION, "calls": []},
        {"user": "yes"},
        *(used("bash", f"line {n}\n" * 1_000, command=f"touch made-{n}") for n in range(26)),
        {"summary": "This is passed over."},
        used("read", f"1: import net\n2: {OLD}", file_path="/app/client.py"),
        used("grep", "No matches", pattern="pause"),
        used("grep", "No matches", pattern="delay"),
        used("edit", "Edited.", file_path="/app/client.py", old_string=OLD, new_string="retry_limit = fresh_name"),
    ]
    with zstandard.open(tmp_path / "small.jsonl.zst", "wt", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return read_recordings(tmp_path)


def test_only_what_occurred_before_the_cut_and_was_not_shown_since_is_needed(recordings):
    needs = replay.needs_at(recordings["small"], 30)
    assert needs == ({"client.py", "retry_limit"}, [replay.squeezed(OLD)], [replay.squeezed(QUESTION)])
    assert needs.missing_from("Nothing of it.") == needs
    assert replay.needs_at(recordings["small"], 27)[:2] == (set(), [])


def test_a_recording_is_played_with_its_own_results_and_no_command_runs(recordings, tmp_path):
    (cut,) = replay.run(tmp_path / "run", recordings)
    assert cut.step == 30
    assert "client.py" not in cut.missing[0].names
    assert cut.missing[2] == (set(), [], cut.needs.questions)
    assert not list((tmp_path / "run" / "work").iterdir())
