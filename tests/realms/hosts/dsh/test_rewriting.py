"""A rewrite of a result's text, carried into its structured value and its files."""

import pytest

from dsh_realms import ToolOutput
from dsh_realms.hosts.dsh.rewriting import Rewrite

SHOWN = "1: name = ada\n2: BEGIN KEY\n3: abcdef\n4: END KEY\n5: colour = foreground"
VALUE = {"kind": "foreground", "exit": 0, "lines": [line[3:] for line in SHOWN.split("\n")], "unseen": "pin 1234"}


def rewrite(change):
    return Rewrite(SHOWN, change(ToolOutput(SHOWN)))


def test_a_note_added_to_the_text_changes_neither_value_nor_file(tmp_path):
    noted = rewrite(lambda result: result.with_text(f"{result.text}\nLooks fine."))
    (tmp_path / "out").write_bytes(b"whole \xff\r\n")
    noted.apply_to_file(tmp_path / "out")
    assert noted.of_value(VALUE) == VALUE
    assert noted.of_value(SHOWN).endswith("Looks fine."), "a value that is the text itself follows it"
    assert (tmp_path / "out").read_bytes() == b"whole \xff\r\n"


def test_a_changed_line_is_found_under_its_number():
    changed = rewrite(lambda result: result.with_text(result.text.replace("ada", "someone")))
    assert changed.of_value(VALUE) == VALUE | {"lines": ["name = someone", *VALUE["lines"][1:]], "unseen": ""}


def test_a_rewrite_by_hand_drops_unseen_output_and_keeps_places_and_words_of_the_schema():
    value = {"path": "/etc/app.ini", "operation": "update", "before": "ada again\nold", "after": "ada again\nnew"}
    withheld = Rewrite("Updated.", ToolOutput("Withheld."), {"old_string": "old", "new_string": "new"})
    assert withheld.of_value(value) == value | {"before": "\nold", "after": "\nnew"}


@pytest.mark.parametrize(
    ("change", "files_are_rewritten", "warns"),
    [
        (lambda result: result.mask("pin"), True, False),
        (lambda result: result.mask("pin"), False, True),
        (lambda result: result.with_text(result.text.replace("pin", "")), True, True),
        (lambda result: result.with_text(result.text.replace("end", "")), True, False),
        (lambda result: result.with_text(result.text.replace("end", "")), False, True),
        (lambda result: result.with_text(f"{result.text}\nA note."), False, False),
    ],
)
def test_a_result_warns_of_a_file_that_may_hold_what_hooks_would_remove(change, files_are_rewritten, warns):
    old = "the end\n[output truncated; full output: /saved.log]"
    text = Rewrite(old, change(ToolOutput(old))).text("Beware.", files_are_rewritten=files_are_rewritten)
    assert ("Beware.\n[output truncated" in text) == warns


@pytest.mark.parametrize(
    "change", [lambda result: result.mask(r"(?s)BEGIN KEY.*END KEY"), lambda result: result.with_text("Withheld.")]
)
def test_lines_that_a_hook_removed_leave_the_value_which_keeps_its_shape(change):
    value = rewrite(change).of_value(VALUE)
    assert "KEY" not in str(value) and "abcdef" not in str(value)
    assert (value["kind"], value["exit"], len(value["lines"])) == ("foreground", 0, 5)


def test_a_mask_reaches_what_the_text_does_not_show(tmp_path):
    masked = rewrite(lambda result: result.mask(r"(pin) \d+", r"\1 ****"))
    (tmp_path / "out").write_bytes(b"\xff pin 1234\r\n")
    masked.apply_to_file(tmp_path / "out")
    masked.apply_to_file(tmp_path / "gone")
    assert masked.of_value(VALUE) == VALUE | {"unseen": "pin ****"}
    assert (tmp_path / "out").read_bytes() == b"\xff pin ****\r\n"


def test_a_file_keeps_only_the_new_text_when_a_hook_removed_something_by_hand(tmp_path):
    (tmp_path / "out").write_text(f"ada again, out of the hook's sight\n{SHOWN}")
    rewrite(lambda result: result.with_text(result.text.replace("ada", "x"))).apply_to_file(tmp_path / "out")
    assert (tmp_path / "out").read_text() == SHOWN.replace("ada", "x")


def test_only_a_word_of_the_schema_is_spared_under_a_key_such_as_status():
    masked = rewrite(lambda result: result.mask(r"\d{4}|foreground", "*"))
    value = {"kind": "foreground", "status": {"message": "pin 1234"}, "type": "pin 1234"}
    assert masked.of_value(value) == {"kind": "foreground", "status": {"message": "pin *"}, "type": "pin *"}
