import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from dsh_base.storage.flags import MAX_FLAG_BYTES, Flags
from dsh_realms import Refusal

PATH_LIKE = ["..", ".", "../../escape", "/etc/passwd", "a/b", "C:\\x", "~", "~002F", "a\0b", "claims", "会话", "\ud83d"]


@pytest.fixture
def flags(tmp_path):
    return Flags(tmp_path / "home" / "flags")


def test_a_flag_waits_until_it_is_claimed_and_is_gone_once_finished(flags):
    assert (flags.waiting(), flags.claim("s1")) == ([], None)
    flags.post("s1", {"ts": 5})
    assert (flags.is_raised("s1"), flags.waiting(), flags.peek("s1")) == (True, ["s1"], {"ts": 5})
    with flags.claim("s1", seq=7) as claim:
        assert (claim.flag, claim.seq, flags.is_raised("s1")) == ({"ts": 5}, 7, False)
        claim.finish()
    assert flags.claimed() == []


def test_of_many_claimants_exactly_one_wins(flags):
    start = threading.Barrier(6)

    def claim(_):
        start.wait()
        return Flags(flags.folder).claim("s1")

    with ThreadPoolExecutor(6) as pool:
        for _ in range(10):
            flags.post("s1", {"ts": 1})
            (winner,) = filter(None, pool.map(claim, range(6)))
            with winner:
                winner.finish()


def test_posts_that_race_are_all_merged(flags):
    def post(number):
        flags.post("s1", {"ts": 1, "all": [number]}, lambda old, new: new | {"all": old["all"] + new["all"]})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(post, range(20)))
    assert sorted(flags.peek("s1")["all"]) == list(range(20))


def test_a_claim_can_be_adopted_only_after_its_claimant_has_let_go(flags):
    flags.post("a.1.2", {"ts": 5})
    with flags.claim("a.1.2", seq=9) as first:
        ((session_id, path),) = flags.claimed()
        assert flags.adopt(path) is None
    with flags.adopt(path) as second:
        assert (second.session_id, second.seq, second.id) == (session_id, 9, first.id) and session_id == "a.1.2"
        second.finish()
    assert flags.adopt(path) is None


def test_a_claimant_can_leave_a_flag_that_is_not_for_it(flags):
    flags.post("s1", {"ts": 5})
    assert flags.claim("s1", only_if=lambda flag: flag["ts"] > 5) is None and flags.is_raised("s1")


@pytest.mark.parametrize(
    ("content", "readable"),
    [
        (b"", False),
        (b"[1]", False),
        (b"\xff", False),
        pytest.param(b'{"a":' + b"[" * 60_000, False, id="nesting"),
        pytest.param(b'{"ts": 1, "a": "' + b"x" * MAX_FLAG_BYTES + b'"}', False, id="size"),
        (b'\xef\xbb\xbf{"ts": "soon"}\r\n', True),
        (b"{}", True),
    ],
)
def test_a_flag_written_by_hand_still_counts_and_has_the_files_time(flags, content, readable):
    flags.folder.mkdir(parents=True)
    flags.path("s1").write_bytes(content)
    flag = flags.peek("s1")
    assert (flag["ts"], "unreadable" not in flag) == (int(flags.path("s1").stat().st_mtime * 1000), readable)


def test_ids_that_look_like_paths_stay_in_the_folder_and_apart(flags, tmp_path):
    for number, session_id in enumerate(PATH_LIKE):
        flags.post(session_id, {"ts": number})
    assert sorted(flags.waiting()) == sorted(PATH_LIKE)
    for number, session_id in enumerate(PATH_LIKE):
        with flags.claim(session_id) as claim:
            assert claim.flag == {"ts": number}
    assert sorted(session_id for session_id, _ in flags.claimed()) == sorted(PATH_LIKE)
    assert {path.parent for path in tmp_path.rglob("*") if path.is_file()} == {flags.folder / "claims"}


def test_the_longest_id_can_be_claimed_and_a_longer_one_is_refused(flags):
    flags.post("x" * 200, {"ts": 1})
    with flags.claim("x" * 200, seq=10**9) as claim:
        assert claim.session_id == "x" * 200
    for session_id in ("", "x" * 201, "/" * 41):
        with pytest.raises(Refusal):
            flags.post(session_id, {"ts": 1})
