"""The history tools on the real DSH."""

import re

import pytest

from tests.support import corpus
from tests.support.logs import Log
from tests.support.rig import Chat, calls_in, launch, ours


def test_text_is_found_in_a_shadowed_turn_and_in_the_running_one(chat):
    chat.turn("work", chat.show(f"{corpus.english(3_000)}\n升级db-proxy之后出现超时告警\n{corpus.english(3_000)}"))
    steps = [ours("new_window", checkpoint="go on"), chat.show("the lantern code is 7731")]
    searches = [ours("history_search", query=query) for query in ("超时", "警", "B-PRO", "LANTERN")]
    requests = chat.turn("more", *steps, *searches)
    assert "db-proxy" not in requests[2].text
    for request in requests[3:6]:
        assert "1 of 1 hits" in request.results[0].text and "window 1 · shadowed" in request.results[0].text
        assert "升级db-proxy之后出现超时告警" in request.results[0].text
    assert re.search(r"window 2 · current\nthe lantern code is 7731", requests[6].results[0].text)


def test_a_match_deep_in_a_huge_event_gives_a_snippet_and_an_offset_to_read_on_from(chat):
    text = corpus.english(700_000) + " heron-4471 opens the vault " + corpus.english(300_000, seed=1)
    chat.turn(text)
    hit = chat.use("history_search", query="HERON-4471").text
    seq, offset = map(int, re.search(r"seq (\d+) .* offset (\d+),", hit).groups())
    assert len(hit) < 800 and "heron-4471 opens the vault" in hit
    page = chat.use("history_read", from_seq=seq, to_seq=seq, offset=offset).text
    assert text[offset : offset + 11_000] in page
    (go_on,) = calls_in(page, "history_read")
    assert text[offset + 12_000 : offset + 20_000] in chat.turn("more", go_on)[-1].results[0].text


@pytest.mark.parametrize("size", [60_000, 300_000], ids=["cut once", "cut twice"])
def test_the_middle_of_a_result_that_dsh_cut_is_found_and_read(chat, size):
    text = f"{corpus.english(size // 2)}\nthe ibis valve is stuck at {size}\n{corpus.english(size // 2, seed=1)}"
    assert "ibis" not in chat.turn("work", chat.show(text))[-1].results[0].text
    assert f"the ibis valve is stuck at {size}" in chat.use("history_search", query="stuck valves").text
    hit = chat.use("history_search", query="ibis valve", match="exact").text
    assert "1 of 1 hits" in hit and "Warning" not in hit
    seq, offset = map(int, re.search(r"seq (\d+) .* offset (\d+),", hit).groups())
    page = chat.use("history_read", from_seq=seq, to_seq=seq, offset=offset).text
    assert text[offset : offset + 11_000] in page


def test_another_folders_session_is_out_of_reach_unless_the_scope_is_all(chat, tmp_path):
    def plant(dsh):
        Log(dsh.home / "sessions", "stranger", cwd="/elsewhere").user("the otter password")

    neighbour = Chat(chat.dsh)
    neighbour.turn("the otter lives next door", ours("notes", action="write", text="a neighbour's note"))
    plant(chat.dsh)
    everywhere = chat.use("history_search", query="the otter", session_id="*").text
    assert "lives next door" in everywhere and "password" not in everywhere
    assert "a neighbour's note" in chat.use("notes", action="read", session_id=neighbour.id).text
    for tool, arguments in [
        ("history_search", {"query": "otter"}),
        ("history_read", {}),
        ("notes", {"action": "read"}),
    ]:
        refused = chat.use(tool, **arguments, session_id="stranger")
        assert refused.is_error and "that you may read" in refused.text
    with launch(tmp_path, '[hooks.history]\nscope = "all"') as dsh:
        plant(dsh)
        assert "the otter password" in Chat(dsh).use("history_read", session_id="stranger").text


@pytest.mark.parametrize(
    ("tool", "arguments", "hint"),
    [
        ("notes", {"action": "append", "text": "x"}, '"write"'),
        ("notes", {"action": "write"}, "needs text"),
        ("notes", {"action": "write", "text": "x" * 40_001}, "40,000"),
        ("notes", {"action": "write", "text": "x", "session_id": "other"}, "own session"),
        ("history_search", {"qurey": "x"}, "nearest valid key is query"),
        ("history_search", {"query": "x", "types": "users"}, "Choose from: user"),
        ("history_read", {"from_seq": "first"}, "from_seq: expected a whole number"),
        ("history_read", {"session_id": "../../etc"}, "no session"),
        ("new_window", {"checkpoint": ["a"]}, "checkpoint: expected text"),
        ("handoff", {}, "task is missing"),
    ],
)
def test_a_wrong_argument_gets_an_error_that_says_what_is_right(chat, tool, arguments, hint):
    result = chat.use(tool, **arguments)
    assert result.is_error and hint in result.text
    assert not chat.notes
