import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_hooks.notebook import MAX_NOTE_CHARS, Note, Notebook, Pages
from dsh_hooks.notes.pages import show_notes
from dsh_realms import Refusal
from tests.support.commands import run_command
from tests.support.full_disk import room_for
from tests.support.rig import cli


def note(text, **fields):
    return Note(**{"ts": 1, "source": "model", "text": text} | fields)


def shown(notes, tag=""):
    return show_notes(Pages(notes, []), tag, language="en", tool="notes", session_id=None, path="file")


@settings(max_examples=40, derandomize=True, deadline=None)
@given(texts=st.lists(st.text(), max_size=3), junk=st.binary(max_size=30))
def test_any_text_comes_back_whatever_was_torn_before_it(tmp_path_factory, texts, junk):
    notebook = Notebook(tmp_path_factory.mktemp("notes"))
    notebook.path("s").write_bytes(b'{"ts":1,"source":"model","te' + junk)
    for text in texts:
        notebook.append("s", note(text))
    pages = notebook.read("s")
    assert [each.text for each in pages.notes] == texts and pages.warnings


def test_a_file_as_an_editor_or_another_plugin_saves_it_reads_the_same(tmp_path):
    lines = [
        '{"ts": "2026-01-02T03:04:05Z", "source": "model", "text": "one", "extra": 1}',
        "",
        '{"ts": 5.0, "source": "auto", "tag": null, "text": "cut \\ud83d"}',
    ]
    (tmp_path / "s.jsonl").write_bytes(b"\xef\xbb\xbf" + "\r\n".join(lines).encode())
    pages = Notebook(tmp_path).read("s")
    assert [(each.ts, each.text) for each in pages.notes] == [(1_767_323_045_000, "one"), (5, "cut \ufffd")]
    assert not pages.warnings and pages.latest_checkpoint()[1].text == "one"


def test_a_line_still_being_written_is_read_again_once_it_is_whole(tmp_path):
    notebook, line = Notebook(tmp_path), json.dumps({"ts": 2, "source": "auto", "text": "late"}) + "\n"
    notebook.append("s", note("first"))
    with notebook.path("s").open("a") as file:
        file.write(line[:9])
        file.flush()
        assert [each.text for each in notebook.read("s").notes] == ["first"]
        file.write(line[9:])
    assert [each.text for each in notebook.read("s").notes] == ["first", "late"]


def test_a_note_over_the_limit_is_refused_and_nothing_is_written(tmp_path):
    with pytest.raises(Refusal, match="40,000"):
        Notebook(tmp_path).append("s", note("x" * (MAX_NOTE_CHARS + 1)))
    assert not Notebook(tmp_path).path("s").exists()


def test_every_note_can_be_reached_a_reply_at_a_time():
    notes, seen, tag = [note(f"<{number}>" + "x" * 3_000) for number in range(30)], [], ""
    while tag is not None:
        reply = shown(notes, tag)
        assert len(reply) < 17_000
        seen[:0] = map(int, re.findall(r"<(\d+)>", reply))
        tag = next(iter(re.findall(r'"tag": "(#\d+)"', reply)), None)
    assert seen == list(range(30))


def test_automatic_notes_never_crowd_out_the_checkpoint():
    longest = "p" * MAX_NOTE_CHARS
    assert longest in shown([note(longest), *[note("compacted " * 20, source="auto")] * 500])


def test_a_note_that_does_not_fit_on_the_disk_names_the_file_and_leaves_it_as_it_was(log, tmp_path, capsys):
    notebook = Notebook(tmp_path / "context-budget" / "notes")
    notebook.append("s1", note("first"))
    before = notebook.path("s1").read_bytes()
    with room_for(1_000):
        done = run_command(capsys, tmp_path, "notes", "s1", "--add", "x" * 5_000)
    assert done.status == 2 and f"{notebook.path('s1')} could not be written" in done.err
    assert notebook.path("s1").read_bytes() == before


def test_a_flood_on_standard_input_is_not_given_a_false_length(log, tmp_path):
    refused = cli(tmp_path, "notes", "s1", "--add", "-", input="x" * 1_000_000)
    assert refused.returncode == 2 and "more than 40,000 characters" in refused.stderr
