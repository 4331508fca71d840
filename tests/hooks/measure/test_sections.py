"""The figures in the names of our sections, and the logs of the first release, which has them only in words."""

import pytest

from dsh_hooks.transcripts import UserMessage, own_sections, recorded_threshold, section_name


def message(name, text):
    return UserMessage(0, 0, True, None, text, "dsh-hooks", {"sections": [{"name": name, "text": text}]})


def test_a_name_carries_its_figures_whatever_the_text_says():
    logged = message(section_name("budget", threshold=307_200, band=0, unknown=None), "before compaction at 5")
    assert own_sections(logged) == [("budget", logged.text, {"threshold": 307_200, "band": 0})]
    assert recorded_threshold(logged) == 307_200


@pytest.mark.parametrize(
    ("name", "text", "threshold"),
    [
        ("budget", "[context] 9,000 tokens used, 669,464 left before compaction at 678,464 (98% left).", 678_464),
        ("reminder", "⚠ [context] 9,000 tokens used, 0 left before the window is full at 8,000 (0% left).", 8_000),
        ("budget", "[上下文] 已用 9,000 token，（按所选窗口）距 307,200 处的压缩还剩 298,200（剩余 97%）。", 307_200),
        ("reminder", "⚠ [上下文] 已用 9,000 token，距窗口在 12,000 处用满还剩 3,000（剩余 25%）。", 12_000),
        ("budget", "[context] 9,000 tokens used; the window's size is unknown.", None),
        ("brief", "[context brief] The user asked why we get compaction at 5,000.", None),
    ],
)
def test_sections_of_the_first_release_are_ours(name, text, threshold):
    assert [section.kind for section in own_sections(message(name, text))] == [name]
    assert recorded_threshold(message(name, text)) == threshold


def test_a_users_section_is_not_ours_whatever_its_name():
    assert own_sections(message("reminder", "Stop before compaction at 5,000.")) == []
