import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_hooks.budget.lines import budget_line
from dsh_hooks.meter import Reading, threshold_of
from dsh_realms import Engine, Limit, Model
from tests.support.rig import line_in

FLASH = Model("deepseek", "flash", 1_000_000, 256_000)


@pytest.mark.parametrize(
    ("model", "engine", "limit", "point", "cause", "compacts"),
    [
        (FLASH, Engine(), None, 678_464, "host", True),
        (FLASH, Engine(threshold_ratio=0.5), None, 500_000, "host", True),
        (FLASH, Engine(), Limit(307_200, 76_800), 307_200, "window", True),
        (FLASH, Engine(), Limit(900_000, 225_000), 709_464, "host", True),
        (FLASH, Engine(), Limit(2_000_000, 1), 678_464, "host", True),
        (FLASH, Engine(automatic=False), None, 744_000, "model", False),
        (FLASH, Engine(automatic=False), Limit(900_000, 225_000), 775_000, "model", True),
        (FLASH, None, Limit(307_200, 76_800), 307_200, "window", False),
        (Model("p", "small", 64_000, 8_000), Engine(), None, 56_000, "model", True),
        (Model("p", "long replies", 204_800, 131_072), Engine(), None, 73_728, "model", True),
        (Model("p", "nominal cap", 131_072, 128_000), Engine(), None, 131_072, "model", True),
    ],
)
def test_the_threshold_is_whichever_limit_comes_first(model, engine, limit, point, cause, compacts):
    found = threshold_of(model, engine, limit)
    assert (found.tokens, found.cause, found.compacts) == (point, cause, compacts)


def test_two_sessions_of_one_size_get_their_own_figures():
    wide, narrow = (
        Reading(190_000, False, threshold_of(FLASH, Engine(), each)) for each in (None, Limit(307_200, 76_800))
    )
    assert "488,464 left" in budget_line(wide, "en") and "(71% left)" in budget_line(wide, "en")
    assert "117,200 left" in budget_line(narrow, "en") and "(38% left)" in budget_line(narrow, "en")


def test_an_unknown_window_gives_no_percentage_and_no_reminder():
    reading = Reading(190_000, False, threshold_of(Model("p", "m"), Engine()))
    assert not reading.is_past_reminder(99)
    assert all("190,000" in line and "%" not in line for line in (budget_line(reading, each) for each in ("en", "zh")))


def test_the_room_shrinks_where_the_host_counts_more_than_the_provider():
    assert Reading(100_000, False, threshold_of(FLASH, Engine()), host_count=600_000).room == 78_464


def test_dsh_has_nothing_to_compact_until_the_messages_outgrow_the_tail_that_it_retains():
    model = Model("p", "m", 81_920)
    assert [threshold_of(model, Engine(), fixed=fixed).tokens for fixed in (3_000, 7_000)] == [16_384, 21_000]


def test_without_the_guard_a_window_that_dsh_does_not_compact_is_only_full():
    for model, limit in [(FLASH, Limit(307_200, 76_800)), (Model("p", "m", 204_800, 131_072), None)]:
        line = budget_line(Reading(9_000, False, threshold_of(model, Engine(), limit, guarded=False)), "en")
        assert "before the window is full" in line


@settings(derandomize=True)
@given(used=st.integers(0, 678_464), host_count=st.integers(0, 678_464))
def test_used_and_left_add_up_to_the_size_that_the_line_names(used, host_count):
    text = budget_line(Reading(used, False, threshold_of(FLASH, Engine()), host_count=host_count), "en")
    line = line_in(text)
    assert (line.used, line.used + line.room) == (used, line.point)
    assert line.room == pytest.approx(678_464 - max(used, host_count), abs=0.02 * 678_464)
    assert "678,464" in text


def test_past_the_threshold_the_line_says_by_how_much():
    line = budget_line(Reading(680_000, False, threshold_of(FLASH, Engine())), "en")
    assert "680,000 tokens used, 0 left before compaction at 678,464 (1,536 over)" in line
