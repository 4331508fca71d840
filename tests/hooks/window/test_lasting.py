"""`default` and `remember`, as the real DSH sends and logs them."""

from dsh_hooks.cli import main
from dsh_hooks.window.service import SavedChoices
from dsh_realms.testing.dsh import run_headless
from dsh_realms.testing.model import ScriptedModel, call
from dsh_realms.testing.web import WebDsh
from tests.support.rig import installed, launch
from tests.support.windows import TWO_MODELS, children, sent, until

DEFAULT, FULL, SMALLEST = (307_200, 76_800), (1_000_000, 256_000), (131_072, 32_768)


def test_the_default_holds_wherever_nothing_was_chosen_and_choices_outlast_a_restart(tmp_path):
    config = '[hooks.window]\ndefault = "300K"\nremember = true\n'
    with launch(tmp_path, config, host=WebDsh, rows=[TWO_MODELS]) as web:
        names = [web.create_session(session=name) for name in ("plain", "full", "narrow", "back")]

        def round_of_turns():
            for name in names:
                web.run("go", name)
            return [sent(web, name) for name in names]

        assert "the configured default; the model's full window is 1M" in web.command("/window", "plain")
        assert "the model's full window; the configured default is 300K" in web.command("/window full", "full")
        assert "Window: 128K (131,072); the configured default" in web.command("/window 128K", "narrow")
        web.command("/window 1M", "back")
        web.command("/window default", "back")
        assert round_of_turns() == [DEFAULT, FULL, SMALLEST, DEFAULT]
        assert web.http("GET", "/dsh-window/api/health").json()["sessions"] == 2
        small = web.http("GET", "/dsh-window/api/state?sessionId=plain&provider=deepseek-official&model=small").json()
        assert (small["effective"], small["default"], small["override"]) == (200_000, 307_200, None)

        fork = web.fork("full")
        web.model.queue(call("subagent", description="look", prompt="Look around."), session=fork)
        web.run("delegate", fork)
        (child,) = until(lambda: {step.session_id for step in web.model.steps()} - {*names, fork}, "the subagent")
        assert [web.model.steps(each)[0].max_tokens for each in (fork, child)] == [76_800, 76_800]

        (web.home / "context-budget" / "config.toml").write_text(config.replace("300K", "160K"))
        children(web)[0].kill()
        web.wait_for_log("Python is running again")
        lowered = (163_840, 40_960)
        assert round_of_turns() == [lowered, FULL, SMALLEST, lowered]

        SavedChoices(web.home).path("back").write_text("300K")
        web.restart()
        for name in names:
            web.resume(name)
        assert round_of_turns() == [lowered, FULL, SMALLEST, lowered]
        assert "back.json could not be used" in web.command("/window", "back")

        SavedChoices(web.home).path("plain").mkdir()
        assert "it could not be saved" in web.command("/window 128K", "plain")
        assert round_of_turns()[0] == SMALLEST


def test_a_choice_is_remembered_from_one_headless_run_to_the_next(tmp_path):
    home = installed(tmp_path / "home", "[hooks.window]\nremember = true\n")
    model = ScriptedModel()
    run_headless(home, tmp_path / "work", model, "begin")
    session = model.steps()[0].session_id
    main(["--home", str(home), "window", session, "300K"])
    for _ in range(2):
        run_headless(home, tmp_path / "work", model, "go on", session=session)
    assert [step.max_tokens for step in model.steps(session)] == [256_000, 76_800, 76_800]
