from tests.benchmarks.marathon import run, write_work


def test_a_task_survives_several_windows_a_crash_and_a_handoff(tmp_path):
    parts, _, values = write_work(tmp_path / "work", 300_000, 12)
    result = run(tmp_path / "home", tmp_path / "work", parts, len(values), plugin=True)
    assert result.answers == values
    assert result.windows >= 4
    assert (result.requests_without_goal, result.totals.summariser_calls) == (0, 0)
