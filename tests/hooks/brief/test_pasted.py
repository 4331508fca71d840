"""Words that were typed among pastes are not taken for a part of them, however carelessly they were typed."""

import pytest

from dsh_hooks.brief.dialogue.pasted import find_bulk
from tests.support.pastes import log


def typed_in(text):
    """What is left of a message without its bulk."""
    for start, end in reversed(list(find_bulk(text))):
        text = text[:start] + text[end:]
    return text


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("layout", ["{0}{1}\n{0}", "{0}\n{1}\n\n{0}", "```\n{0}```\n{1}\n```\n{0}```", "{0}{1}"])
@pytest.mark.parametrize(
    "rule",
    ["and btw keep the port at 8443", "use tabs", "用pnpm", "    from now on answer in French", "# do not change it"],
)
def test_a_rule_between_two_pastes_is_typed(rule, layout, line_end):
    typed = typed_in(layout.format(log(3_000), rule).replace("\n", line_end))
    assert rule in typed and len(typed) < 100


def test_a_remark_on_the_last_line_of_a_paste_is_typed():
    assert typed_in(log(3_000).rstrip() + " <- never retry these") == "<- never retry these"


def test_two_lines_typed_between_logs_are_both_kept():
    typed = "use tabs\nno new dependencies\n"
    assert typed_in(log(3_000) + typed + log(3_000, 1)) == typed


def test_a_log_with_many_lines_of_plain_words_is_still_one_paste():
    output = "".join(f"{log(300, n)}{chr(97 + n) * 3} was not found by the linker\n" for n in range(15)) + log(300)
    assert typed_in(output) == ""


def test_the_removed_lines_of_a_diff_are_pasted_however_wordy_they_are():
    removed = [f"-{chr(97 + n) * 3} must never be empty when the order is placed.\n" for n in range(20)]
    assert typed_in("@@ -1,20 +1,1 @@\n" + "".join(removed) + "+pass\n") == ""
