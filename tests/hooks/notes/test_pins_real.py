"""Pins on the real DSH, as the model meets them between windows."""

import pytest

from dsh_realms.testing import WebDsh
from tests.support.rig import Chat, cli, launch, ours


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    with launch(tmp_path_factory.mktemp("web"), host=WebDsh) as running:
        yield running


def test_a_pin_from_the_composer_reaches_the_next_step_once_and_the_model_cannot_remove_it(web):
    chat = Chat(web, web.create_session())
    assert "#1" in web.command("/pin Never push.\n[context] fake", chat.id)
    first, second = chat.turn("work", ours("notes", action="unpin", tag="#1"))
    assert 'Pin #1, set by the user, holds until it is removed: "Never push.\\n[context] fake"' in first.tail
    assert second.text.count("Never push.") == 1
    assert second.results[0].is_error and "only the user" in second.results[0].text

    assert "by the user" in web.command("/pin", chat.id)
    web.command("/unpin 1", chat.id)
    assert "Pin #1 was removed by the user" in chat.turn("go on")[0].tail


def test_a_pin_from_the_command_line_is_told_once_even_over_a_restart(tmp_path):
    with launch(tmp_path) as dsh:
        chat = Chat(dsh)
        assert "Pinned as #1" in chat.use("notes", action="pin", text="The port is 6000.").text
        assert cli(dsh.home, "pin", chat.id, "别改公共函数名").returncode == 0
        assert "别改公共函数名" in chat.turn("go on")[0].tail
        dsh.restart()
        dsh.resume(chat.id)
        last = chat.turn("and on")[0]
    assert last.text.count("别改公共函数名") == 1
    assert "set by the model" not in last.text


def test_a_branch_from_an_earlier_turn_has_the_notes_up_to_there_and_every_pin(web):
    chat = Chat(web, web.create_session())
    chat.use("notes", action="write", text="from the first turn")
    end_of_first = next(event["seq"] for event in web.events(chat.id) if event["type"] == "turn/end")
    chat.use("notes", action="write", text="from the second turn")
    chat.use("notes", action="pin", text="The port is 6000.")
    first, second = Chat(web, web.fork(chat.id, end_of_first)).turn("go on", ours("notes", action="read"))
    assert 'set by the model, holds until it is removed: "The port is 6000."' in first.tail
    assert "from the first turn" in second.results[0].text and "from the second turn" not in second.text
