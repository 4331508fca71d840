"""What holds whether `match` is exact, ranked or auto: types, cursors, notes and the size of a reply."""

import re

import pytest

from dsh_hooks.history.replies import Replies
from dsh_hooks.history.service import ROOM
from dsh_hooks.notebook import Note, Notebook
from dsh_realms import Refusal
from tests.support import corpus
from tests.support.logs import Log

every_mode = pytest.mark.parametrize("match", ["exact", "ranked", "auto"])


@pytest.fixture
def notebook(tmp_path):
    return Notebook(tmp_path / "notes")


def test_auto_gives_exact_hits_first_and_no_event_twice(log, find):
    older, newer, scattered = map(log.user, ["gateway timeout", "a gateway timeout again", "timeout of the gateway"])
    found = find(log, "gateway timeout", match="auto")
    assert [(hit.entry.seq, hit.ranked) for hit in found.hits] == [(newer, False), (older, False), (scattered, True)]


@pytest.mark.parametrize(
    ("query", "limit", "ranked"),
    [("doubled", 9, False), ("doubles", 9, True), ("we doubled", 9, True), ("we doubled", 1, False)],
    ids=["one word that is there", "no exact hit", "several words", "no room"],
)
def test_auto_ranks_only_where_it_can_help(log, find, query, limit, ranked):
    log.user("we doubled it")
    log.user("doubling it")
    assert any(hit.ranked for hit in find(log, query, match="auto", limit=limit).hits) == ranked


def test_exact_hits_that_just_fill_a_page_lead_on_to_the_ranked_ones(log, find):
    *_, scattered = map(log.user, ["gateway timeout", "a gateway timeout again", "timeout of the gateway"])
    first = find(log, "gateway timeout", match="auto", limit=2)
    reply = Replies("en", "context_", has_notes_tool=True).hits(first, [log.id], "auto", name_sessions=False, titles={})
    assert "1 ranked hits come after" in reply and f'1 more: repeat the search with cursor "{first.cursor}"' in reply
    second = find(log, "gateway timeout", match="auto", limit=2, cursor=first.cursor)
    assert ([hit.entry.seq for hit in second.hits], second.cursor) == ([scattered], None)


@every_mode
def test_types_hold(log, seqs, match):
    user = log.user("grey heron")
    log.assistant("grey heron")
    _, result = log.tool("bash", {"command": "heron, grey"}, "grey heron")
    assert seqs(log, "grey heron", match=match, types="user,tool/result") == [user, result]


@pytest.mark.parametrize(
    ("match", "limit"), [("exact", 1), ("exact", 3), ("ranked", 1), ("ranked", 3), ("auto", 3), ("auto", 4)]
)
def test_pages_give_the_hits_of_one_long_page_though_the_sessions_grow(root, find, notebook, match, limit):
    logs = [Log(root, id) for id in ("a", "b")]
    for log in logs:
        for text in ("grey heron", "a heron, grey", "the grey heron flew", "herons"):
            log.user(text)
            notebook.append(log.id, Note(ts=log.time - 250, source="user", text=text))
    options = {"match": match, "notebook": notebook}
    whole = find(logs, "grey heron", **options)
    seen, cursor = [], None
    while not seen or cursor:
        found = find(logs, "grey heron", limit=limit, cursor=cursor, **options)
        seen += [hit for hit in found.hits if hit.ranked or "heron grey" not in hit.entry.text]
        cursor = found.cursor
        if found.hits[-1].ranked or match == "exact":
            logs[0].user("grey heron, heron grey")
    assert [(hit.session_id, hit.entry) for hit in seen] == [(hit.session_id, hit.entry) for hit in whole.hits]


@pytest.mark.parametrize(("first", "second"), [("exact", "ranked"), ("ranked", "exact")])
def test_a_cursor_of_another_mode_is_refused(log, find, first, second):
    log.user("heron one")
    log.user("heron two")
    with pytest.raises(Refusal, match="not from this search"):
        find(log, "heron", match=second, cursor=find(log, "heron", match=first, limit=1).cursor)


@every_mode
def test_a_reply_keeps_to_its_room_and_its_cursor_goes_on_from_the_last_hit_shown(log, find, match):
    for number in range(80):
        log.user(f"{corpus.english(200, number)} heron {corpus.english(300, -number)}")
    found = find(log, "heron", match=match, limit=80)
    reply = Replies("en", "context_", has_notes_tool=True).hits(found, [log.id], match, name_sessions=False, titles={})
    shown = len(re.findall(r"^§ seq", reply, re.MULTILINE))
    assert shown < 80 and len(reply) < ROOM + 600
    cursor = re.search(r'cursor "(.*)"', reply)[1]
    assert find(log, "heron", match=match, cursor=cursor, limit=80).hits == found.hits[shown:]


@every_mode
def test_notes_of_a_person_and_a_hook_are_found_and_our_own_records_are_not(log, find, notebook, match):
    for source in ("user", "auto", "hook"):
        notebook.append(log.id, Note(ts=1, source=source, text="the grey heron"))
    log.user("the grey heron")
    hits = find(log, "grey heron", match=match, notebook=notebook, types="note").hits
    assert sorted(hit.entry.note[:2] for hit in hits) == [(1, "user"), (3, "hook")]
    assert find(log, "grey heron", match=match, notebook=notebook).total == 3


@every_mode
def test_a_note_that_the_model_wrote_is_one_hit(log, find, notebook, match):
    call, _ = log.tool("context_notes", {"action": "write", "text": "the grey heron"}, "Saved.")
    notebook.append(log.id, Note(ts=1, source="model", text="the grey heron", seq=call - 1))
    assert [hit.entry.seq for hit in find(log, "grey heron", match=match, notebook=notebook).hits] == [call]
    assert find(log, "grey heron", match=match, notebook=notebook, types="note").total == 1
