"""The test kit against stock DSH on the profile `web`."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from dsh_realms.testing import DshError
from dsh_realms.testing.model import ScriptedModel, call
from dsh_realms.testing.web import WebDsh
from tests.support.images import png


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rig")
    with WebDsh(folder / "home", folder / "work", ScriptedModel(), window=500_000, approvals=True) as running:
        yield running


@pytest.mark.parametrize("preset", ["standard", "minimal", "ptc", "cordis"])
def test_a_preset_runs_a_turn_and_compacts_on_command(web, preset):
    session = web.create_session(preset)
    web.model.queue("long " * 2000, session=session)
    web.run("first", session)
    web.run("second", session)
    assert "Compacted" in web.command("/compact", session)
    assert web.run("third", session).text == "done"
    assert web.model.summary in web.model.steps(session)[-1].text
    windows = {each["data"]["contextWindow"] for each in web.events(session) if each["type"] == "request/context"}
    assert windows == {500_000}


def test_the_user_answers_questions_and_approves_a_plan(web):
    session = web.create_session()
    questions = [{"id": name, "question": name, "options": [{"label": "Blue"}]} for name in ("sky", "grass")]
    web.answer("Blue", "rather green", "Approve", session=session)
    web.command("/plan", session)
    plan = call("exit_plan_mode", plan="# Paint it")
    web.model.queue(call("ask_user_question", questions=questions), plan, session=session)
    web.run("go", session)
    answered, approved = (request.results[0] for request in web.model.steps(session)[1:])
    assert '"selected":["Blue"]' in answered.text
    assert '"custom":"rather green"' in answered.text
    assert "approved" in approved.text
    assert not approved.is_error


def test_attachments_reach_the_model_and_a_fork(web, tmp_path):
    session = web.create_session()
    (tmp_path / "plan.txt").write_text("the plan")
    web.run("look", session, attach=[png(tmp_path / "shot.png"), tmp_path / "plan.txt"])
    fork = web.fork(session)
    web.run("and again", fork)
    for request in (*web.model.steps(session), *web.model.steps(fork)):
        assert len(request.images) == 1
        assert "plan.txt" in request.text


def test_an_unknown_command_is_an_error(web):
    with pytest.raises(DshError, match="no such command"):
        web.command("/nothing", web.create_session())


def test_the_page_is_served_only_after_login(web):
    assert web.http("GET", "/").status == 200
    assert web.http("GET", "/", login=False).status == 401


def test_a_turn_can_be_cancelled(web):
    session, asked, released = web.create_session(), threading.Event(), threading.Event()

    def stall(request):
        asked.set()
        released.wait(60)
        return "too late"

    web.model.queue(stall, session=session)
    with ThreadPoolExecutor(1) as pool:
        turn = pool.submit(web.run, "go", session)
        assert asked.wait(60)
        web.cancel(session)
        assert turn.result().reason == "aborted"
        released.set()


def test_a_session_goes_on_after_a_restart(web):
    session = web.create_session(session="kept")
    web.run("remember the kiwi", session)
    web.restart()
    web.resume("kept")
    web.run("and now?", "kept")
    assert "kiwi" in web.model.steps("kept")[-1].text
