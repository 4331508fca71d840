from dsh_realms import Section, Session, SessionOpened, TurnStopping
from dsh_realms.core.turns import MAX_CONTINUATIONS
from tests.support.hooks import SESSION, listening, running


async def test_every_hook_that_objects_is_heard_and_one_that_fails_is_skipped(tmp_path):
    answers = {"tests": "Run the tests.", "content": None, "blank": " ", "wrong": True, "lint": "Lint."}
    hooks = {name: listening(TurnStopping, lambda event, text=text: text) for name, text in answers.items()}
    async with running(tmp_path, **hooks) as runtime:
        assert await runtime.stop_turn(SESSION, 1) == (Section("tests", "Run the tests."), Section("lint", "Lint."))
    assert runtime.lines == ["hook wrong failed in agent/turn-stopping: it returned bool, not text or None"]


async def test_a_turn_is_continued_only_so_often_and_each_turn_and_session_counts_anew(tmp_path):
    async with running(tmp_path, nag=listening(TurnStopping, lambda event: str(event.continued))) as runtime:
        said = [await runtime.stop_turn(SESSION, 1) for _ in range(MAX_CONTINUATIONS + 1)]
        assert said == [(Section("nag", str(count)),) for count in range(MAX_CONTINUATIONS)] + [()]
        assert await runtime.stop_turn(Session("other"), 1) == (Section("nag", "0"),)
        assert await runtime.stop_turn(SESSION, 2) == (Section("nag", "0"),)
    (line,) = runtime.lines
    assert "hook nag" in line and "8 times" in line


async def test_an_opened_session_is_announced_in_its_own_realm(tmp_path):
    heard = []
    hook = listening(SessionOpened, lambda event: heard.append((event.session.id, event.kind)))
    async with running(tmp_path, {"realms": {"a": {"hooks": {"greet": {"enabled": False}}}}}, greet=hook) as runtime:
        await runtime.open_session(Session("one"), "fork")
        await runtime.open_session(Session("two", "a"), "new")
    assert heard == [("one", "fork")]
