import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_hooks.budget.lines import budget_line
from dsh_hooks.measure import Reading, fit_to_model, threshold_of
from dsh_hooks.suite import SUITE
from dsh_realms import Engine, Limit, Model
from dsh_realms.testing import ScriptedModel, Sim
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
        (Model("p", "small", 64_000, 8_000), Engine(), None, 51_200, "model", True),
        (Model("p", "local", 32_768, shrinks_cap=True), Engine(), None, 21_504, "model", True),
        (Model("p", "local", 40_960, shrinks_cap=True), Engine(headroom_tokens=0), None, 27_776, "model", True),
        (Model("p", "long replies", 204_800, 131_072), Engine(), None, 73_728, "model", True),
        (Model("p", "nominal cap", 131_072, 128_000), Engine(), None, 104_857, "model", True),
    ],
)
def test_the_threshold_is_whichever_limit_comes_first(model, engine, limit, point, cause, compacts):
    found = threshold_of(model, engine, limit)
    assert (found.tokens, found.cause, found.compacts) == (point, cause, compacts)


@pytest.mark.parametrize(
    ("window", "cap", "engine", "fixed", "expected"),
    [
        (1_000_000, 393_216, Engine(), 8_000, (393_216, 541_248, "host")),
        (1_048_576, 943_718, Engine(), 8_000, (262_144, 720_896, "host")),
        (131_072, 32_768, Engine(), 8_000, (32_768, 98_304, "model")),
        (200_000, 64_000, Engine(), 8_000, (64_000, 70_464, "host")),
        (200_000, 64_000, Engine(), 40_000, (64_000, 136_000, "model")),
        (131_072, 8_192, Engine(threshold_ratio=0.4), 8_000, (8_192, 52_428, "host")),
        (131_072, 8_192, Engine(headroom_tokens=80_000), 8_000, (8_192, 42_880, "host")),
    ],
)
def test_figures_that_waste_the_window_are_corrected_and_the_users_own_settings_stand(
    window, cap, engine, fixed, expected
):
    model = Model("p", "m", window, cap)
    limit = fit_to_model(Limit(2**40, 2**40), model, engine, lower_cap=window // 4, fixed=fixed)
    found = threshold_of(model, engine, limit, fixed=fixed)
    assert (found.max_tokens, found.tokens, found.cause) == expected


def test_dsh_is_not_held_back_without_a_guard_to_take_its_place():
    model = Model("p", "m", 131_072, 32_768)
    assert fit_to_model(Limit(2**40, 2**40), model, Engine(), lower_cap=32_768, guarded=False).host_compacts


@pytest.mark.parametrize(("config", "compactions"), [({}, 0), ({"hooks": {"window": {"enabled": False}}}, 1)])
async def test_the_simulated_engine_is_held_back_as_dshs_is(tmp_path, config, compactions):
    model = ScriptedModel()
    model.queue("word " * 16_000, "word " * 16_000)
    sizes = {"window": 131_072, "max_tokens": 32_768}
    async with Sim(tmp_path / "home", tmp_path / "work", model, suite=SUITE, config=config, **sizes) as sim:
        for _ in range(3):
            await sim.run("Go on.")
    assert len(model.summaries) == compactions


def test_a_ceiling_counts_only_where_it_comes_first():
    found = [threshold_of(FLASH, Engine(), ceiling=each) for each in (32_000, 700_000)]
    assert [(each.tokens, each.cause, each.limit) for each in found] == [
        (32_000, "refused", 32_000),
        (678_464, "host", 700_000),
    ]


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
