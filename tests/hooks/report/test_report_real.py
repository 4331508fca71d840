"""The figures of a session that the real DSH ran agree with what its provider saw."""

from dsh_hooks.setup import install
from dsh_realms.testing import Dsh, ScriptedModel, call, say


def test_status_agrees_with_the_provider_and_the_budget_line(tmp_path, run, status):
    install(tmp_path)
    model = ScriptedModel()
    model.queue(say("word " * 16_000), call("context_new_window", checkpoint="next: the parser"))
    small = {"window": 40_000, "max_tokens": 2000, "compaction": {"headroomTokens": 8000}}
    with Dsh(tmp_path, tmp_path / "work", model, **small) as dsh:
        dsh.run("Write at length.")
        dsh.run("Go on.")
        assert run("rollover", "main").status == 0
        found, steps = status("main"), model.steps()
    assert "compaction at 30,000" in steps[0].tail
    assert (found["threshold"], found["threshold_inferred"]) == (30_000, False)
    assert (found["requests"], found["peak"]) == (3, max(step.prompt_tokens for step in steps))
    assert found["cached_tokens"] == sum(step.cached_tokens for step in steps) > 0
    assert (found["reminders"], found["rollovers"], found["checkpoint"]) == (1, 1, "next: the parser")
    assert [each["kind"] for each in found["waiting"]] == ["rollover"]
