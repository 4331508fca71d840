"""What is known of a file, against the file itself."""

import random

import pytest

from dsh_hooks.transcripts import FileText, ToolCall, ToolResult
from tests.support.logs import text_blocks


class Known(FileText):
    def use(self, name, output="", /, **arguments):
        seq = self.seq + 1
        call = ToolCall(seq, seq, False, None, "c", name, arguments)
        self.add(ToolResult(seq, seq, True, None, {"content": text_blocks(output)}, "c", {}, "", call), arguments)

    def read(self, lines, first=1, count=2000):
        shown = list(enumerate(lines, 1))[first - 1 :][:count]
        body = "\n".join(f"{number}: {line}" for number, line in shown)
        footer = f"(Showing lines {first}-{shown[-1][0]} of {len(lines)}. Use offset=9 to continue.)"
        self.use("read", f"<path>a</path>\n<type>file</type>\n<content>\n{body}\n\n{footer}\n</content>", offset=first)

    @property
    def lines(self):
        return {number: line for each in self.stretches for number, line in enumerate(each.lines, each.first)}


def numbered(count):
    return [f"line {number}." for number in range(1, count + 1)]


@pytest.mark.parametrize("seed", range(200))
def test_known_lines_are_the_files_own_unless_they_are_said_to_be_in_doubt(seed):
    draw, known = random.Random(seed), Known()

    def words(count):
        return "".join(draw.choice(["a", "b", "12: ", " ", "\n", "\n", f"<{draw.random():.3}>"]) for _ in range(count))

    text, is_whole = words(120) + "end\n", seed % 2
    for step in range(25):
        lines = text.removesuffix("\n").split("\n")
        if is_whole and step == 0:
            known.read(lines)
        elif draw.random() < 0.3:
            known.read(lines, draw.randint(1, len(lines)), draw.randint(1, 15))
        elif len(text) > 20:
            start = draw.randrange(len(text) - 16)
            old, new = text[start : start + draw.randint(1, 12)], words(draw.randint(0, 5))
            if old in text[-4 - len(old) :]:
                continue
            known.use("edit", old_string=old, new_string=new, replace_all=text.count(old) > 1)
            text = text.replace(old, new)
        true = dict(enumerate(text.removesuffix("\n").split("\n"), 1))
        if is_whole:
            assert known.lines == true and not known.is_in_doubt
        elif not known.is_in_doubt:
            assert known.lines.items() <= true.items()


def test_a_read_that_shows_a_change_drops_what_was_known():
    known = Known()
    known.read(numbered(50), 1, 20)
    known.read(numbered(50), 40, 2)
    assert len(known.lines) == 22
    known.read(["new", *numbered(50)], 30, 1)
    assert known.lines == {30: "line 29."}


def test_an_edit_of_unseen_text_is_kept_without_a_place_until_it_is_read():
    known = Known()
    known.read(numbered(50), 10, 5)
    known.use("edit", old_string="line 2.", new_string="one\ntwo")
    assert known.is_in_doubt and [each.lines for each in known.unplaced] == [["one", "two"]]
    known.read(["line 1.", "one", "two", *numbered(50)[2:]])
    assert not known.is_in_doubt and not known.unplaced


def test_the_torn_lines_beside_a_cut_are_not_taken():
    known = Known()
    known.use("read", "1: one\n2: two\n3: th\n\n[...]\n\n8: ty-eight\n99: ninety-nine\n100: hundred")
    assert known.lines.items() <= {1: "one", 2: "two", 99: "ninety-nine", 100: "hundred"}.items()
    assert known.lines[2] and known.lines[100]


def test_the_other_editor_and_windows_line_ends():
    known = Known()
    known.use("str_replace_editor", command="create", file_text="a\r\nb\r\n")
    known.use("str_replace_editor", command="insert", insert_line=1, new_str="x\ny")
    known.use("str_replace_editor", command="str_replace", old_str="y\r\nb", new_str=None)
    assert known.lines == {1: "a", 2: "x", 3: ""}
    known.use("str_replace_editor", "Here's the content of /a:\n     7    indented\n     8  \n", command="view")
    assert (known.lines[7], known.lines[8]) == ("  indented", "")


def test_a_read_without_numbers_counts_from_its_offset():
    known = Known()
    known.use("read", "\n".join(["404: not found", *numbered(20)]), offset=5)
    assert (known.lines[5], known.lines[25]) == ("404: not found", "line 20.")
