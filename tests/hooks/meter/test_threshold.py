import pytest

from dsh_hooks.budget.lines import budget_line
from dsh_hooks.meter.threshold import Reading, threshold_of
from dsh_realms import Engine, Limit, Model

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
        (Model("p", "small", 64_000, 8_000), Engine(), None, 56_000, "model", False),
    ],
)
def test_the_point_is_whichever_limit_comes_first(model, engine, limit, point, cause, compacts):
    found = threshold_of(model, engine, limit)
    assert (found.point, found.cause, found.compacts) == (point, cause, compacts)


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
