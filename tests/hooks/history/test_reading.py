"""Reading original text by seq."""

import pytest

from dsh_base.errors import Refusal
from dsh_hooks.archive.homes import open_session
from dsh_hooks.history.reading import read


@pytest.fixture
def page(pool):
    return lambda log, limit=20, **options: read(pool, open_session(log.path), limit=limit, **options)


def texts(page):
    return [excerpt.entry.text for excerpt in page.excerpts]


def test_a_range_gives_originals_and_no_copies(any_log, page):
    any_log.user("asked")
    _, result = any_log.tool("bash", {}, "a long result")
    pruned = any_log.prune(result, "a…t")
    any_log.tool("context_history_read", {}, "asked")
    any_log.compact("gist")
    assert texts(page(any_log, from_seq=0)) == ["asked", "bash", "a long result", "gist"]
    assert texts(page(any_log, from_seq=pruned, to_seq=pruned)) == ["a…t"]


def test_a_full_page_names_the_next_seq(log, page):
    seqs = [log.user(str(number)) for number in range(5)]
    first = page(log, from_seq=0, to_seq=seqs[3], limit=3)
    assert (texts(first), first.next_seq) == (["0", "1", "2"], seqs[3])
    assert page(log, from_seq=seqs[3], to_seq=seqs[3]).next_seq is None


def test_the_offset_of_a_hit_deep_in_a_huge_event_leads_to_the_match(any_log, find, page):
    text = "Ｗide ß 填充，" * 90_000 + "the NEEDLE" + " tail" * 50_000
    seq = any_log.system(text)
    [hit] = find(any_log, "needle").hits
    assert len(hit.entry.text) < 200
    [excerpt] = page(any_log, from_seq=seq, offset=hit.offset, room=500).excerpts
    assert excerpt.entry.text == text[hit.offset : hit.offset + 500]
    assert "the NEEDLE" in excerpt.entry.text


def test_the_latest_events_share_the_room_so_that_the_last_is_always_shown(log, page):
    for text in ("dropped", "a" * 500, "short", "b" * 500, "last"):
        log.user(text)
    assert texts(page(log, limit=4, room=109)) == ["a" * 50, "short", "b" * 50, "last"]


def test_windows_end_at_compactions_that_succeeded(log, page):
    log.user("one")
    log.fail_compaction()
    end = log.compact("gist") + 2
    last = log.user("two")
    assert page(log).windows == [(0, end), (end + 1, last)]


@pytest.mark.parametrize(
    "notice",
    [
        "(Omitted 3083 bytes. Full formatted result stored at: /tmp/a b.d/1.txt. Use read to see it.)",
        "[output truncated; full output: /tmp/a b.d/1.txt]",
    ],
)
def test_a_spilled_result_is_marked_on_every_page_of_it(log, page, notice):
    _, seq = log.tool("bash", {}, "x" * 9000 + "\n\n" + notice)
    assert page(log, from_seq=seq, room=10).excerpts[0].entry.spill.named == "/tmp/a b.d/1.txt"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"from_seq": 5, "to_seq": 1}, "after its end"),
        ({"offset": 2}, "needs the seq"),
        ({"from_seq": 1, "offset": 4}, "has 4 ch"),
    ],
)
def test_a_bad_range_is_refused_with_the_cause(log, page, options, cause):
    log.user("four")
    with pytest.raises(Refusal, match=cause):
        page(log, **options)
