"""Which notes stand for the next window, and which a fork begins with."""

import pytest

from dsh_hooks.archive import open_session
from dsh_hooks.notebook import Note, Notebook, Pages
from tests.support.logs import Log

FULL = "The parser is done, and the printer is next. " * 12


def note(text, **fields):
    return Note(**{"ts": 1, "source": "model", "text": text} | fields)


def standing(*notes):
    return [number for number, _ in Pages(list(notes), []).standing()]


def test_a_small_note_stands_beside_the_checkpoint():
    assert standing(note(FULL), note("Tests need port 6000"), note("Going on.", tag="checkpoint")) == [1, 2, 3]


def test_a_full_checkpoint_takes_the_place_of_the_same_authors_notes_only():
    earlier = [note(FULL), note("Use tabs.", source="user"), note("Tests need port 6000")]
    assert standing(*earlier, note(FULL, tag="checkpoint")) == [2, 4]


def test_pins_and_automatic_notes_are_no_checkpoints():
    assert standing(note(FULL, pin="a1"), note(FULL, source="auto")) == []


@pytest.mark.parametrize("knows_seq", [True, False], ids=["by seq", "by time, as older notes are"])
def test_a_fork_made_later_from_an_earlier_turn_has_the_notes_up_to_its_cut(log, tmp_path, knows_seq):
    notebook = Notebook(tmp_path)

    def turn(text):
        log.event("turn/start", {})
        position = log.assistant(text)
        notebook.append("s1", note(text, ts=log.time - 1, position=position if knows_seq else None))
        log.event("turn/end", {})

    turn("first")
    kept = list(log.rows)
    turn("second")
    fork = Log(log.root, "fork", created_at=log.time + 1_000, parentSession="s1", isSeeded=True)
    for row in kept:
        fork.add(row["type"], row["data"])
    fork.event("session/end-seed", {"inherited": True})
    assert [each.text for each in notebook.read_with_inherited(open_session(fork.path)).notes] == ["first"]
