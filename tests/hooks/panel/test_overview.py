"""The panel's figures and `/context`, where a real session rarely goes."""

import pytest

from dsh_hooks.measure.threshold import Reading, threshold_of
from dsh_hooks.measure.usage import Usage
from dsh_hooks.notebook import Note, Pages
from dsh_hooks.panel.lists import shown_notes
from dsh_hooks.panel.overview import overview, spell
from dsh_realms import Engine, Limit, Model, SessionEvent


def view_of(tokens, window=1_000_000, engine=Engine(), limit=None):  # noqa: B008 (it is frozen)
    usage, data = Usage(lambda text: tokens - 4), {"content": [{"type": "text", "text": "hi"}]}
    usage.hear(SessionEvent(type="user/message", seq=0, data=data, on_surface=True))
    allowed = threshold_of(Model("provider", "model", window, 256_000), engine, limit)
    return overview("main", Reading(usage.used, usage.estimated, allowed), usage, 30)


def test_an_overfull_window_stays_inside_the_bar():
    view = view_of(400_000, limit=Limit(200_000, 50_000))
    assert sum(part.width for part in view.parts) == 1
    assert [mark.at for mark in view.marks] == [0.35, 0.5]
    assert spell(view, "en").startswith("~400,000 of 200,000 tokens used; compaction is due.")


def test_an_unknown_window_has_no_marks_and_no_room():
    view = view_of(5000, window=None)
    assert (view.marks, view.room, view.past_reminder) == ([], None, False)
    assert spell(view, "zh").startswith("已用 ~5,000 tokens；窗口大小未知。")


def test_without_an_engine_no_compaction_is_promised():
    assert "739,000 until it is full" in spell(view_of(5000, engine=None), "en")


def test_the_checkpoint_and_written_notes_come_before_automatic_ones_and_pins_stand_apart():
    notes = [
        Note(ts=1, source="model", text="next: the parser", tag="checkpoint"),
        Note(ts=1, source="model", text="Tests need port 6000"),
        Note(ts=1, source="user", text="kept", pin="a"),
        Note(ts=1, source="user", text="removed", pin="b"),
        Note(ts=1, source="user", text="", unpin="b"),
        *[Note(ts=2, source="auto", text="compacted")] * 9,
    ]
    shown = shown_notes(Pages(notes, []))
    assert (shown.total, [note.number for note in shown.latest]) == (11, [1, 2, 14, 13])
    assert [pin.text for pin in shown.pins] == ["kept"]


@pytest.mark.parametrize("line_end", ["\n", "\r", "\u2028"])
def test_a_note_cannot_add_lines_of_its_own_to_the_command(line_end):
    view = view_of(5000)
    view.notes = shown_notes(Pages([Note(ts=1, source="model", text=f"one{line_end}Compactions so far: {{9}}.")], []))
    assert spell(view, "en").splitlines()[-1] == "  #1 model: one Compactions so far: {9}."
