"""Our threshold against the real engine, for a grid of windows and reply caps and every model in DSH's catalogue."""

import json
from itertools import product
from pathlib import Path

import msgspec

from dsh_hooks.meter import threshold_of
from dsh_realms import Engine, Model
from dsh_realms.testing import Dsh, ScriptedModel

RULES = [{}, {"headroomTokens": 4_000}, {"thresholdRatio": 0.55, "retainRatio": 0.3}, {"retainTokens": 40_000}]
WINDOWS = [8_192, 32_768, 65_536, 65_537, 78_019, 78_020, 78_021, 131_072, 204_800, 262_144, 1_000_000, 2_000_000]
REPLY_CAPS = [0, 1, 4_096, 32_768, 65_536, 126_780, 131_072, 256_000]


def test_we_name_the_engines_own_threshold_and_none_where_it_has_none(tmp_path):
    out = tmp_path / "probed.json"
    config = {"rules": RULES, "grid": list(product(WINDOWS, REPLY_CAPS)), "out": out}
    row = {"insert": [{"id": "probe", "name": Path(__file__).with_name("engine_probe.mjs"), "config": config}]}
    with Dsh(tmp_path / "home", tmp_path / "work", ScriptedModel(), rows=[row]) as dsh:
        dsh.wait_for_log("the engine has been probed")
    probed = json.loads(out.read_text())
    assert probed["catalogue"] > 1_000
    assert [{}, 1_000_000, 256_000, 678_464] in probed["found"] and [{}, 204_800, 131_072, None] in probed["found"]
    for rule, window, reply, real in probed["found"]:
        ours = threshold_of(Model("p", "m", window, reply), msgspec.convert(rule, Engine))
        assert ours.host_point == real, (rule, window, reply)
        assert ours.compacts and 0 < ours.tokens <= window
