"""Our threshold against the real engine, for a grid of windows and reply caps and every model in DSH's catalogue."""

import json
import random
from itertools import product
from pathlib import Path

import msgspec
import pytest

from dsh_hooks.measure import Reading, fit_to_model, threshold_of
from dsh_hooks.window.choices import FULL, WindowConfig, limit_for
from dsh_realms import Engine, Model
from dsh_realms.testing import Dsh, ScriptedModel

RULES = [{}, {"headroomTokens": 4_000}, {"thresholdRatio": 0.55, "retainRatio": 0.3}, {"retainTokens": 40_000}]
WINDOWS = [8_192, 32_768, 65_536, 65_537, 78_019, 78_020, 78_021, 131_072, 204_800, 262_144, 1_000_000, 2_000_000]
REPLY_CAPS = [0, 1, 4_096, 32_768, 65_536, 126_780, 131_072, 256_000]


@pytest.fixture(scope="module")
def probed(tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("probe")
    out = tmp_path / "probed.json"
    config = {"rules": RULES, "grid": list(product(WINDOWS, REPLY_CAPS)), "out": out}
    row = {"insert": [{"id": "probe", "name": Path(__file__).with_name("engine_probe.mjs"), "config": config}]}
    with Dsh(tmp_path / "home", tmp_path / "work", ScriptedModel(), rows=[row]) as dsh:
        dsh.wait_for_log("the engine has been probed")
    return json.loads(out.read_text())


def test_we_name_the_engines_own_threshold_and_none_where_it_has_none(probed):
    assert probed["catalogue"] > 1_000
    assert [{}, 1_000_000, 256_000, 678_464] in probed["found"] and [{}, 204_800, 131_072, None] in probed["found"]
    for rule, window, reply, real in probed["found"]:
        ours = threshold_of(Model("p", "m", window, reply), msgspec.convert(rule, Engine))
        assert ours.host_point == real, (rule, window, reply)
        assert ours.compacts and 0 < ours.tokens <= window


def test_every_model_in_the_catalogue_has_room_to_work_and_to_reply_or_is_called_too_small(probed):
    """Each pair gets a seeded size of system prompt and tools, and in a third of the draws a chosen window."""
    pairs = sorted({(window, reply) for _, window, reply, _ in probed["found"] if window})
    assert len(pairs) > 200
    rng = random.Random(0)
    for (window, cap), shrinks_cap, _ in product(pairs, (False, True), range(6)):
        model = Model("p", "m", window, cap, shrinks_cap)
        fixed = rng.randrange(5_000, 30_000)
        chosen = limit_for(rng.choice([FULL, FULL, rng.randrange(131_072, 1_000_000)]), WindowConfig())
        lower_cap = limit_for(window, WindowConfig()).max_tokens
        limit = fit_to_model(chosen, model, Engine(), lower_cap=lower_cap, fixed=fixed)
        found = threshold_of(model, Engine(), limit, fixed=fixed)
        case = (model, fixed, limit, found)
        assert found.compacts and 0 < found.tokens <= found.limit <= window - found.max_tokens, case
        assert found.max_tokens <= cap and (found.max_tokens > 0) == (cap > 0), case
        if Reading(fixed, False, found, fixed=fixed).is_too_small:
            assert window < 3 * fixed, case
            continue
        assert found.tokens >= found.window / 4, case
        kept = fixed + (0.16 * (window - found.max_tokens) if found.cause == "host" else 0)
        assert kept <= 0.75 * found.tokens, f"a compaction would free too little: {case}"
        assert found.tokens + (limit.summary_tokens or 65_536) <= window, f"the summariser would be refused: {case}"
        if shrinks_cap:
            left_by_adapter = window - 4_096 - found.by_characters * 4 / 3.5
            assert left_by_adapter >= min(window // 8, 16_384, cap or window), case
