"""Finding sessions by id."""

import pytest

from dsh_base.errors import Refusal
from dsh_hooks.archive.homes import find_session, list_sessions, resolve_session, root_of
from tests.support.logs import Log


@pytest.mark.parametrize("id", ["父 a/b~c", "../../etc", "..", "C:\\x", "a*", "🦊"])
def test_an_id_of_any_spelling_is_found_in_its_own_folder(root, id):
    log = Log(root, id)
    assert find_session(root, id).path == resolve_session(root, id).path == log.path
    assert root_of(log.path) == root


def test_an_id_that_looks_like_a_path_reaches_nothing_outside_the_root(tmp_path, root):
    Log(root, "inside")
    outside = Log(tmp_path / "elsewhere", "secret").path.parent
    for id in (str(outside), f"../../{outside.relative_to(tmp_path)}", "*", "."):
        assert find_session(root, id) is None


def test_the_highest_format_is_the_current_one(root):
    paths = [Log(root, version=version).path for version in (4, 0, 3)]
    assert [session.path for session in list_sessions(root)] == paths[:1]


def test_a_unique_prefix_is_enough(root):
    for id in ("session-3fa9", "abc", "abcdef"):
        Log(root, id)
    assert [resolve_session(root, given).id for given in ("3F", "sess", "abc", " abcd ")] == [
        "session-3fa9",
        "session-3fa9",
        "abc",
        "abcdef",
    ]
    assert find_session(root, "abcd") is None


def test_an_ambiguous_prefix_names_the_candidates(root):
    Log(root, "ab1")
    Log(root, "ab2", cwd=None)
    with pytest.raises(Refusal, match="ab1, ab2"):
        resolve_session(root, "ab")


def test_an_unreadable_session_is_reported_and_not_called_absent(root):
    Log(root, "good")
    Log(root, "bad").path.write_bytes(b"junk")
    warnings = []
    assert [session.id for session in list_sessions(root, warnings)] == ["good"]
    assert "Session bad was left out" in warnings[0]
    with pytest.raises(Refusal, match="header"):
        find_session(root, "bad")


def test_a_root_that_does_not_exist_yet_has_no_sessions(root):
    assert (list_sessions(root), find_session(root, "a")) == ([], None)
