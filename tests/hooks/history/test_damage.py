"""Damage is reported with what could still be read, and what is unsafe is refused."""

import random
import tracemalloc

import pytest
import zstandard
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dsh_base.errors import Refusal
from dsh_hooks.archive.homes import open_session
from dsh_hooks.history.entries import TEXT_TYPES
from dsh_hooks.history.reading import read
from dsh_hooks.transcripts import frames
from dsh_hooks.transcripts.frames import MIB
from dsh_hooks.transcripts.log import LogReader
from tests.support.logs import Log, encode_line

QUICK = settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))


def rewrite(path, change):
    path.write_bytes(change(path.read_bytes()))


def noise(size):
    return random.Random(size).randbytes(size // 2).hex()


def test_a_long_log_that_ends_in_half_a_frame_gives_every_whole_event(log, find):
    for number in range(3001):
        log.user(f"message {number}")
    rewrite(log.path, lambda data: data[:-70])
    found = find(log, "message")
    assert found.total == 3000
    assert "torn tail" in found.warnings[0]


def test_an_empty_result_does_not_hide_the_unread_part(any_log, find):
    any_log.user("the lost words")
    rewrite(any_log.path, lambda data: data[:-10])
    found = find(any_log, "lost words")
    assert (found.hits, len(found.warnings)) == ([], 1)


def test_a_tail_that_was_being_written_is_read_once_it_is_whole(any_log, find):
    any_log.user("slow words")
    whole = any_log.path.read_bytes()
    any_log.path.write_bytes(whole[:-10])
    assert find(any_log, "slow words").warnings
    any_log.write_raw(whole[-10:])
    found = find(any_log, "slow words")
    assert (found.total, found.warnings) == (1, [])


@pytest.mark.parametrize("byte", [0, 4, 7, 8, 40, -1], ids=["magic", "flags", "size", "huge size", "body", "checksum"])
def test_reading_goes_on_after_a_bad_frame(log, find, seqs, byte):
    before = log.user("word one")
    start = log.path.stat().st_size
    log.user("word two")
    data = bytearray(log.path.read_bytes())
    data[start + byte if byte >= 0 else byte] ^= 0x55
    log.path.write_bytes(data)
    after = log.user("word three")
    assert seqs(log, "word") == [before, after]
    assert f"Bytes {start} to {len(data)} are a damaged frame" in find(log, "word").warnings[0]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"type":"user/message","seq":7,"da', "seq 7 could not be read"),
        (b"\x00\x00\x00", "A line could not be read"),
        (b"[1]", "A line could not be read"),
        (b'{"type":"user/message","data":{}}', "without a valid seq"),
        (b'{"type":"a","seq":7,"data":{"a":' + b"[" * 200_000 + b"]" * 200_000 + b"}}", "nested too deeply"),
    ],
    ids=["cut", "zeros", "no object", "no seq", "deep"],
)
def test_a_bad_line_is_named_and_its_neighbours_are_read(any_log, find, line, cause):
    any_log.user("word one")
    any_log.write(line + b"\n")
    any_log.user("word two")
    found = find(any_log, "word")
    assert found.total == 2
    assert cause in found.warnings[0]


def test_a_lone_surrogate_costs_one_character(any_log, find):
    any_log.user("cut \ud83d here, \\ud83d spelled, 🦊 whole")
    found = find(any_log, "here")
    assert found.hits[0].entry.text == "cut \ufffd here, \\ud83d spelled, 🦊 whole"
    assert "lone surrogate" in found.warnings[0]


def test_bad_utf8_costs_one_character(root):
    log = Log(root, compressed=False)
    log.user("caf? au lait")
    rewrite(log.path, lambda data: data.replace(b"?", b"\xe9"))
    reader = LogReader(log.path)
    assert [item.text for item in reader.read_items({"user/message"})] == ["caf\ufffd au lait"]
    assert "bad UTF-8" in reader.warnings[0]


def test_states_survive_the_loss_of_the_end_of_a_compacted_span(root, find):
    log = Log(root, compressed=False)
    for text in ("word lost", "word old", "word kept"):
        log.user(text)
    log.compact("gist", keep=1)
    rewrite(log.path, lambda data: data.replace(b'word lost"', b"word lost"))
    assert [(hit.entry.text, hit.entry.state) for hit in find(log, "word").hits] == [
        ("word kept", "current"),
        ("word old", "shadowed"),
    ]


def test_a_huge_frame_is_read_as_far_as_it_goes_and_never_twice(log, find):
    for number in range(40):
        log.user(f"word {number} {noise(50_000 + number)}")
    child = log.fork("child")
    whole = child.path.read_bytes()
    child.path.write_bytes(whole[: len(whole) * 3 // 4])
    reader = LogReader(child.path)
    early = [event.seq for event in reader.read_new()]
    assert 0 < find(child, "word").total < 40
    assert "torn tail" in reader.warnings[0]
    child.path.write_bytes(whole)
    assert early + [event.seq for event in reader.read_new()] == list(range(81))
    assert [hit.entry.text.split()[1] for hit in find(child, "word").hits] == [str(n) for n in reversed(range(40))]


def test_a_file_packed_again_by_the_zstd_command_is_read(log, seqs):
    seq = log.user("word")
    with zstandard.open(log.path) as file:
        log.path.write_bytes(zstandard.compress(file.read()))
    assert seqs(log, "word") == [seq]


def test_an_overlong_line_is_left_out_with_a_warning(any_log, find, monkeypatch):
    monkeypatch.setattr(frames, "MAX_LINE", MIB)
    any_log.user("word before")
    any_log.system("word " + noise(2 * MIB))
    any_log.user("word after")
    found = find(any_log, "word")
    assert [hit.entry.text for hit in found.hits] == ["word after", "word before"]
    assert found.warnings == ["Session s1: A line of more than 1 MiB was left out."]


@pytest.mark.parametrize("shape", ["one frame", "many frames"])
def test_a_zstd_bomb_is_refused_in_bounded_memory(log, find, shape):
    if shape == "one frame":
        block = (128 * 1024 << 3 | 2).to_bytes(3, "little") + b"x"
        log.write_raw(b"\x28\xb5\x2f\xfd\x00\x58" + block * 800_000)  # 100 GB
    else:
        log.write_raw(log.frame(b" " * 100_000) * 100_000)  # 10 GB
    tracemalloc.start()
    try:
        with pytest.raises(Refusal, match="unpacks to more than 200 times its size"):
            find(log, "word")
        assert tracemalloc.get_traced_memory()[1] < 48 * MIB
    finally:
        tracemalloc.stop()


def test_a_frame_that_claims_a_huge_size_is_only_damage(log, find):
    log.write_raw(b"\x28\xb5\x2f\xfd\xc4\x58" + (1 << 50).to_bytes(8, "little") + b"\x09\x00\x00x" + bytes(4))
    log.user("word")
    found = find(log, "word")
    assert (found.total, len(found.warnings)) == (1, 1)


def test_a_file_of_nothing_but_damage_is_refused(log, find):
    log.write(b"x\n" * 5000)
    with pytest.raises(Refusal, match="damaged in more than 1000 places"):
        find(log, "word")


def test_one_unreadable_session_among_several_is_a_warning(root, log, find):
    log.write(b"x\n" * 5000)
    other = Log(root, "other")
    other.user("word")
    found = find([log, other], "word")
    assert found.total == 1
    assert found.warnings[0].startswith("Session s1: It was not searched")


@QUICK
@given(
    compressed=st.booleans(), edits=st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 9), st.binary(max_size=9)))
)
def test_whatever_bytes_change_a_lost_event_is_never_silent(root, compressed, edits):
    log = Log(root, compressed=compressed)
    start = log.path.stat().st_size
    for number in range(6):
        log.user(f"message {number}")
    data = bytearray(log.path.read_bytes())
    for at, cut, inserted in edits:
        at = start + at % (len(data) - start + 1)
        data[at : at + cut] = inserted
    log.path.write_bytes(data)
    reader = LogReader(log.path)
    assert len(list(reader.read_new())) == log.seq or reader.warnings


KEYS = st.sampled_from(["message", "content", "text", "type", "source", "kind", "callId", "name", "arguments", "id"])
VALUES = st.recursive(
    st.sampled_from([None, True, 1, 2.5, 10**30, "word", "tool-call", '{"a": "word"}']),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


@QUICK
@given(
    events=st.lists(
        st.tuples(st.sampled_from([*sorted(TEXT_TYPES), "other"]), st.dictionaries(KEYS, VALUES)), max_size=5
    )
)
def test_data_of_any_shape_is_searched_without_a_fault(root, pool, find, small_segments, events):
    log = Log(root)
    for seq, (type, data) in enumerate(events):
        log.write(encode_line({"type": type, "seq": seq, "time": 1, "data": data}))
    found = find(log, "word")
    page = read(pool, open_session(log.path), from_seq=0, limit=9)
    assert [hit.entry.seq for hit in found.hits][::-1] == [e.entry.seq for e in page.excerpts if "word" in e.entry.text]
    assert found.warnings == []
