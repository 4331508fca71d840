"""A made-up key that the user types into the real DSH goes no further than that session's own history."""

import json
import re

import pytest

from dsh_realms.testing import call
from tests.support import corpus
from tests.support.rig import Chat, brief_in, cli, launch, ours

KEY = "sk-" + "7c1e94b0a35f48d2" + "96e0b7f3c85a12d4"
MASK = "[masked: deepseek-api-key]"
RULE = "Call the API with {} and never push to main."


@pytest.fixture(scope="module")
def dsh(tmp_path_factory):
    with launch(tmp_path_factory.mktemp("redaction")) as running:
        yield running


def roll(chat, checkpoint="Going on."):
    return chat.turn("go on", chat.show(corpus.english(30_000)), ours("new_window", checkpoint=checkpoint))[-1]


@pytest.fixture(scope="module")
def chat(dsh):
    chat = Chat(dsh)
    chat.turn(RULE.format(KEY), ours("notes", action="pin", text=f"密钥是{KEY}别外传"))
    roll(chat)
    (dsh.workspace / "settings.env").write_text(f"PORT=8123\nAPI_KEY={KEY}\n")
    chat.turn("Look at the settings.", call("read", file_path="settings.env"))
    chat.opening = roll(chat, f"Try {KEY} next.")
    return chat


def test_two_windows_later_the_rule_is_in_the_brief_and_the_export_and_the_key_in_neither(dsh, chat):
    brief, export = brief_in(chat.opening), cli(dsh.home, "export", chat.id, "--full").stdout
    assert RULE.format(MASK) in brief and f"密钥是{MASK}别外传" in brief and f"2: API_KEY={MASK}" in brief
    assert "read its seq with context_history_read" in brief
    assert "never push to main" in export and KEY[:8] not in chat.opening.text + export


def test_its_own_history_gives_the_original(chat):
    assert RULE.format(KEY) in chat.use("history_read", from_seq=0).text
    assert KEY in chat.use("history_search", query="Call the API").text


def test_a_successor_gets_it_neither_from_the_handoff_nor_from_its_predecessor(dsh, chat):
    prompt = chat.use("handoff", task=f"Go on with {KEY}.", checkpoint=f"{KEY} works.").text
    assert RULE.format(MASK) in prompt and "ask the user" in prompt
    assert KEY[:8] not in prompt + json.dumps(chat.notes[-1])

    successor = Chat(dsh)
    successor.turn(re.search(r"\[handoff .*\[end of handoff \w+\]", prompt, re.DOTALL)[0])
    looks = [
        ours("history_read", session_id=chat.id, from_seq=0),
        ours("history_search", session_id=chat.id, query="Call the API"),
        ours("history_search", session_id="*", query="which API must we call", match="ranked"),
        ours("history_search", session_id=chat.id, query="别外传", types="note"),
        ours("notes", action="read", session_id=chat.id),
    ]
    for request in successor.turn("Look back.", *looks)[1:]:
        assert MASK in request.results[0].text and KEY[:8] not in request.text
    assert KEY[:8] not in successor.use("history_search", session_id=chat.id, query=KEY[:6]).text
    assert RULE.format(MASK) in brief_in(roll(successor))
