import pytest

from dsh_hooks.archive import open_session
from dsh_hooks.notebook import MAX_PINNED_CHARS, MAX_PINS, Note, Notebook, Pins
from dsh_hooks.notes.pages import show_notes
from dsh_realms import Refusal
from tests.support.commands import run_command


def by(source, text="", **fields):
    return Note(**{"ts": 1, "source": source, "text": text} | fields)


@pytest.fixture
def notebook(tmp_path):
    return Notebook(tmp_path / "context-budget" / "notes")


@pytest.fixture
def pins(log, notebook):
    return Pins.of(open_session(log.path), notebook)


def pinned(notebook, session="s1"):
    return [note.text for _, note in notebook.read(session).pins]


@pytest.mark.parametrize("typed", [2, "2", "#2", " # 2 ", "＃2", "port", "Use port 6000."])
def test_a_pin_is_removed_by_its_number_tag_or_text(pins, notebook, typed):
    pins.add(by("model", "Keep the API."))
    assert pins.add(by("model", "Use port 6000.", tag="port")) == 2
    assert pins.remove(typed, by("model")) == 2
    assert pinned(notebook) == ["Keep the API."]


def test_a_wrong_number_is_answered_with_the_right_ones(pins):
    pins.add(by("user", "Keep the API."))
    with pytest.raises(Refusal, match='#1 "Keep the API'):
        pins.remove(7, by("user"))


def test_only_the_user_removes_a_pin_of_the_users(pins, notebook):
    pins.add(by("user", "Never push."))
    pins.add(by("model", "Tests are slow."))
    for source in ("model", "hook"):
        with pytest.raises(Refusal, match="only the user"):
            pins.remove(1, by(source))
    pins.remove(2, by("user"))
    assert pinned(notebook) == ["Never push."]


def test_the_same_text_is_pinned_once_however_its_lines_end(pins, notebook):
    assert pins.add(by("user", "one\ntwo")) == pins.add(by("user", "one\r\ntwo\r\n")) == 1
    assert pinned(notebook) == ["one\ntwo"]


def test_a_pin_past_a_limit_is_refused_and_the_model_cannot_use_up_the_users_room(pins, notebook):
    for number in range(MAX_PINS):
        pins.add(by("model", f"fact {number}"))
    with pytest.raises(Refusal, match=f"limit of {MAX_PINS} pins"):
        pins.add(by("model", "one more"))
    pins.add(by("user", "x" * MAX_PINNED_CHARS))
    with pytest.raises(Refusal, match="8,001 characters"):
        pins.add(by("user", "y"))
    assert len(pinned(notebook)) == MAX_PINS + 1


def test_a_fork_has_the_pins_made_before_it_and_removes_them_for_itself_alone(log, notebook, pins):
    log.user("work")
    pins.add(by("user", "before", ts=log.time - 1))
    fork = open_session(log.fork("fork").path)
    pins.add(by("user", "after", ts=log.time + 1))
    assert [note.text for _, note in notebook.read_with_inherited(fork).pins] == ["before"]
    Pins.of(fork, notebook).remove(1, by("user"))
    assert not notebook.read_with_inherited(fork).pins
    assert pinned(notebook) == ["before", "after"]


def test_a_successor_does_not_take_over_again_a_pin_that_was_removed_in_it(pins, notebook):
    handed = [by("user", "Never push.", pin="a1")]
    pins.take_over(handed)
    assert pinned(notebook) == ["Never push."]
    pins.remove(1, by("user"))
    pins.take_over(handed)
    assert not pinned(notebook)


def test_the_command_line_pins_lists_and_unpins(log, tmp_path, capsys):
    assert "Pinned as #1" in run_command(capsys, tmp_path, "pin", "s1", "Never", "\x1b[31mpush").out
    assert "Never \\x1b[31mpush" in run_command(capsys, tmp_path, "pin", "s1").out
    assert "user  pinned" in run_command(capsys, tmp_path, "notes", "s1").out
    assert run_command(capsys, tmp_path, "unpin", "s1", "#1").status == 0
    assert "has no pins" in run_command(capsys, tmp_path, "pin", "s1").out
    assert run_command(capsys, tmp_path, "unpin", "s1", "1").status == 2


def test_the_model_reads_an_old_pin_however_many_notes_follow_it(pins, notebook):
    pins.add(by("user", "Never push."))
    for letter in "abc":
        notebook.append("s1", by("model", letter * 10_000))
    reply = show_notes(notebook.read("s1"), "", language="en", tool="notes", session_id=None, path=notebook.path("s1"))
    assert "Never push." in reply and "c" * 10_000 in reply and "bb" not in reply and '"tag": "#3"' in reply
