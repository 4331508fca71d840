"""Any substring is found, once, at its original."""

import sys

import pytest

from dsh_hooks.history.folding import MAX_QUERY, fold
from dsh_hooks.history.index import IndexPool
from dsh_realms import Refusal, translate
from tests.support.logs import Log, text_blocks


@pytest.mark.parametrize(
    ("text", "query", "match"),
    [
        ("升级db-proxy之后出现超时告警", "超时", "超时"),
        ("升级db-proxy之后出现超时告警", "警", "警"),
        ("升级db-proxy之后出现超时告警", "B-PRO", "b-pro"),
        ("调用ＡＰＩ，然后", "api,", "ＡＰＩ，"),
        ("call the api", "ＡＰＩ", "api"),
        ("ßßß ﬁne Straße end", "STRASSE", "Straße"),
        ("in İzmir", "izmir", "İzmir"),
        ("in İzmir", "İzmir".lower(), "İzmir"),
        ("ırmak", "IRMAK", "ırmak"),
        ("η ΟΔΟΣ", "οδος", "ΟΔΟΣ"),
        ("un cafe\u0301 noir", "CAFÉ", "cafe\u0301"),
        ("un café noir", "cafe\u0301", "café"),
        ("ｶﾞｲﾄﾞ", "ガイド", "ｶﾞｲﾄﾞ"),
        ("one\r\ntwo", "e\nt", "e\r\nt"),
        ("one\ntwo", "e\r\nt", "e\nt"),
        ('say "C:\\a.*"', '"c:\\a.*"', '"C:\\a.*"'),
        ("съешь же ещё этих мягких французских булок, да выпей чаю".upper(), "булок", "БУЛОК"),
    ],
)
def test_a_match_is_shown_in_its_original_letters(log, find, text, query, match):
    log.user(text)
    [hit] = find(log, query).hits
    assert hit.parts()[1] == match
    assert "".join(hit.parts()) == text


@pytest.mark.parametrize(
    ("text", "query"), [("café", "cafe"), ("żona", "zona"), ("한", "하"), ("が", "か"), ("abc", "a.c"), ("a\nb", "\\n")]
)
def test_other_letters_do_not_match(log, seqs, text, query):
    log.user(text)
    assert seqs(log, query) == []


def test_folding_is_settled_after_one_pass_and_blind_to_case():
    characters = "".join(chr(code) for code in range(sys.maxunicode + 1) if not 0xD800 <= code <= 0xDFFF)
    folded = fold(characters)
    assert fold(folded.decode()) == folded
    cased = [
        character for character in characters if len(character.swapcase()) == 1 and character.swapcase() != character
    ]
    assert [character for character in cased if fold(character) != fold(character.swapcase())] == []


def test_neither_the_json_nor_the_gap_between_events_matches(any_log, seqs):
    any_log.user("alpha")
    any_log.user("beta")
    assert [seqs(any_log, query) for query in ("alphabeta", "alpha\nbeta", "surfaceOp", "content")] == [[]] * 4


def test_each_text_is_reported_once_with_its_role_window_and_state(any_log, find):
    asked = any_log.user("word asked")
    call, result = any_log.tool("bash", {"command": "word called"}, "word returned, at length")
    any_log.prune(result, "word returned")
    any_log.fail_compaction()
    summary = any_log.compact("word summarised")
    context = any_log.user("word injected", kind="runtime-context")
    answered = any_log.assistant("word answered", reasoning="word thought")
    entries = [hit.entry for hit in find(any_log, "word").hits]
    assert [(entry.seq, entry.kind.role, entry.kind.tool, entry.window, entry.state) for entry in entries] == [
        (answered, "assistant", "", 2, "current"),
        (context, "context", "", 2, "current"),
        (summary, "summary", "", 1, "log-only"),
        (result, "tool", "bash", 1, "shadowed"),
        (call, "tool", "bash", 1, "log-only"),
        (asked, "user", "", 1, "shadowed"),
    ]


def test_a_call_that_never_ran_is_found_in_the_assistants_message(any_log, seqs):
    asked = any_log.assistant(calls=[("c1", "write", '{"content": "word"}')])
    assert seqs(any_log, "word") == [asked]
    any_log.assistant(calls=[("c1", "write", '{"content": "word"}')])
    called = any_log.event("tool/call", {"callId": "c1", "name": "write", "arguments": '{"content": "word"}'})
    assert seqs(any_log, "word") == [asked, called]


def test_a_call_made_from_code_is_found(log, seqs):
    seq = log.event(
        "tool/ptc-dispatch", {"name": "read", "arguments": {"path": "a.py"}, "content": text_blocks("word")}
    )
    assert seqs(log, "word") == seqs(log, "path: a.py") == [seq]


@pytest.mark.parametrize("prefix", ["context_", "_dsh_external_dsh_context_budget_", "mine."])
def test_our_own_echoes_are_not_hits(tmp_path, log, seqs, prefix):
    original = log.user("word")
    log.tool(f"{prefix}history_search", {"query": "word"}, "1 hit: word")
    log.tool(f"{prefix}history_read", {"session_id": "word"}, "word")
    log.tool(f"{prefix}notes", {"action": "read"}, "word")
    log.compact("brief: word", provider="dsh-hooks")
    log.user("brief: word", kind="dsh-hooks")
    log.assistant(calls=[("running", f"{prefix}history_search", '{"query": "word"}')])
    assert seqs(log, "word", using=IndexPool(tmp_path, "mine.")) == [original]


@pytest.mark.parametrize("tool", ["notes", "new_window", "handoff"])
def test_a_checkpoint_is_original_text(log, seqs, tool):
    call, _ = log.tool(f"context_{tool}", {"checkpoint": "word"}, "saved: word")
    assert seqs(log, "word") == [call]


def test_somebody_elses_tool_with_a_name_like_ours_is_not_hidden(log, seqs):
    both = log.tool("slack_history_search", {"query": "word"}, "word")
    assert seqs(log, "word") == list(both)


def test_what_a_fork_inherited_is_reported_in_the_parent_if_that_is_searched_too(any_log, find):
    any_log.user("word of the parent")
    child = any_log.fork("child")
    child.user("word of the child")
    assert [hit.session_id for hit in find([child, any_log], "word").hits] == ["child", "s1"]
    assert find(child, "word").total == 2


def test_types_take_roles_and_event_types(log, seqs):
    user = log.user("word")
    call, result = log.tool("bash", {"command": "word"}, "word")
    assert seqs(log, "word", types=" User, tool/result ") == [user, result]
    assert seqs(log, "word", types="tool") == [call, result]
    with pytest.raises(Refusal, match=r"Unknown type users.*user/message"):
        seqs(log, "word", types="users")


def test_an_answer_to_a_question_is_the_users_and_a_parents_prompt_is_not(log, find):
    log.event("subagent/descriptor", {})
    prompt = log.user("word of the parent model")
    asked = {"questions": [{"id": "q", "question": "Which word?"}]}
    _, answer = log.tool("ask_user_question", asked, r'{"answers": [{"id": "q", "custom": "the \"word\" 蓝"}]}')
    [hit] = find(log, "word", types="user").hits
    assert (hit.entry.seq, hit.entry.text) == (answer, 'the "word" 蓝')
    assert [hit.entry.seq for hit in find(log, "word", types="parent").hits] == [prompt]


def test_a_refusal_and_a_warning_carry_their_chinese(log, find):
    log.write_raw(b"\x28\xb5")
    assert translate(find(log, "word").warnings[0], "zh").startswith("会话 s1：会话记录的结尾不完整")
    with pytest.raises(Refusal) as refused:
        find(log, "word", types="users")
    assert translate(refused.value, "zh").startswith("未知的类型 users")


def test_a_cursor_gives_each_hit_once_though_the_sessions_grow(root, find):
    logs = [Log(root, id) for id in ("a@b", "c", "d")]
    expected = [(log.id, seq) for log in logs for seq in reversed([log.user("word") for _ in range(3)])]
    seen, cursor = [], None
    while not seen or cursor:
        found = find(logs, "word", limit=2, cursor=cursor)
        seen += [(hit.session_id, hit.entry.seq) for hit in found.hits]
        assert found.remaining == len(expected) - len(seen)
        cursor = found.hits[-1].cursor if found.remaining else None
        logs[0].user("word")
    assert seen == expected


@pytest.mark.parametrize(
    ("query", "cursor", "cause"),
    [
        ("", None, "empty"),
        ("x" * (MAX_QUERY + 1), None, "limit is 2000"),
        ("a", "2", "cursor"),
        ("a", "r1@z", "cursor"),
    ],
    ids=["empty", "long", "made-up cursor", "foreign cursor"],
)
def test_a_bad_request_is_refused_with_the_cause(log, find, query, cursor, cause):
    with pytest.raises(Refusal, match=cause):
        find(log, query, cursor=cursor)
