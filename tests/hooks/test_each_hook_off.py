"""On the real DSH: with any one hook off, the rest go on working and no text names a tool that the session lacks."""

import re

import pytest

from dsh_hooks.suite import SUITE
from dsh_realms.testing import Reply, WebDsh, call
from tests.support.hooks import write_config
from tests.support.rig import Chat, launch, line_in, ours

NO_REMINDER_WITHOUT = {"meter", "budget"}
NO_BRIEF_WITHOUT = {"meter", "archive", "brief"}
NO_NEW_WINDOW_WITHOUT = {"meter", "archive", "notes", "rollover", "rollover_consumer"}
WORKING_ARGUMENTS = {
    "new_window": {},
    "handoff": {"task": "Go on."},
    "notes": {"action": "read"},
    "history_search": {"query": "push"},
    "history_read": {},
}


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    with launch(tmp_path_factory.mktemp("off"), host=WebDsh) as running:
        yield running


def reply_at(tokens):
    return Reply("x" * 200_000, call("todo_write", todos=[]).calls, prompt_tokens=tokens)


def through_a_compaction(web, preset):
    """Climb past the reminder and past DSH's threshold, and return the chat."""
    chat = Chat(web, web.create_session(preset))
    chat.turn("Never push to main.", reply_at(450_000), reply_at(500_000), reply_at(700_000), reply_at(1_000))
    assert chat.summaries
    return chat


@pytest.mark.parametrize("hook", SUITE.hooks)
@pytest.mark.parametrize("table", ["hooks", "realms.standard.hooks"])
def test_what_the_model_is_told_fits_the_hooks_that_are_on(web, table, hook):
    write_config(web.home, f"[{table}.{hook}]\nenabled = false")
    chat = through_a_compaction(web, "standard")
    told = "\n".join(request.text for request in chat.requests)
    assert ("This window is filling up" in told) == (hook not in NO_REMINDER_WITHOUT)
    assert ("[context brief]" in told) == (hook not in NO_BRIEF_WITHOUT)
    assert ("context_new_window" in told) == (hook not in NO_NEW_WINDOW_WITHOUT | NO_REMINDER_WITHOUT)
    for tool in set(re.findall(r"context_(\w+)", told)):
        result = chat.use(tool, **WORKING_ARGUMENTS[tool])
        assert not result.is_error, (tool, result.text)


def test_a_service_that_is_off_in_one_realm_says_so_and_works_in_the_others(web):
    write_config(web.home, "[realms.standard.hooks.meter]\nenabled = false")
    without = Chat(web, web.create_session("standard"))
    beside = Chat(web, web.create_session("minimal"))
    assert line_in(without.turn("Go.")[0].text) is None
    assert not beside.turn("Go.", ours("remaining"))[-1].results[0].is_error
    assert line_in(beside.requests[0].text)
    assert re.search(r"meter in the realm \S*standard\S* is off, and so are those that need it.*budget", web.log)
