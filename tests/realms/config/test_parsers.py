import contextlib
import re
from typing import Annotated, Literal

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_realms import ConfigError, HookConfig, Refusal, Size, Suite, load_plan
from dsh_realms.config.sizes import parse_size, show_size
from dsh_realms.config.values import build, read_fields
from dsh_realms.storage.paths import escape_id, unescape_id
from tests.support.hooks import module

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)


class Inner(msgspec.Struct):
    depth: int = 0


class Config(HookConfig):
    count: Annotated[int, msgspec.Meta(ge=0)] = 0
    left_pct: float = 0.0
    name: str = ""
    mode: Literal["a", "b"] = "a"
    sizes: tuple[Size, ...] = ()
    inner: Inner | None = None


KEYS = st.sampled_from([*Config.__struct_encode_fields__, "depth", "hooks", "realms", "one", "language"]) | st.text()
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.sampled_from(["a", "300k", "no", "7"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@pytest.mark.parametrize("typed", ["307200", "307,200", "307_200", "307 200", "300K", " 300k\r\n", "300 K", "３００Ｋ"])
def test_a_size_is_read_as_people_type_it(typed):
    assert parse_size(typed) == 307_200


@pytest.mark.parametrize("typed", ["", "K", "-5", "307.200", "30,72", "1,5M", "1e6", "300KB", "9" * 5000, "٣٠٠"])
def test_an_ambiguous_size_is_refused_with_examples(typed):
    with pytest.raises(Refusal, match="300K, 307200"):
        parse_size(typed)


@pytest.mark.parametrize(("typed", "value"), [("30%", 30), ("12.5 %", 12.5), (30, 30)])
def test_a_percentage_may_have_its_sign(typed, value):
    assert read_fields(Config, {"leftPct": typed}) == {"left_pct": value}


@pytest.mark.parametrize("typed", ["nan", "inf", float("nan"), float("inf"), "0,25"])
def test_a_number_must_be_finite_and_unambiguous(typed):
    with pytest.raises(Refusal, match="leftPct: expected a number"):
        read_fields(Config, {"leftPct": typed})


@seeded
@given(st.integers(0, 10**8), st.sampled_from([1, 1000, 1024]))
def test_a_size_that_is_shown_can_be_typed_back(number, unit):
    assert parse_size(show_size(number * unit), [number * unit]) == number * unit


@seeded
@given(st.text("0123456789kKmM,._ ") | st.text())
def test_any_text_is_a_size_or_is_refused(text):
    with contextlib.suppress(Refusal):
        assert parse_size(text) >= 0


@seeded
@given(st.text("./\\~0A", min_size=1, max_size=20) | st.text(min_size=1, max_size=20))
def test_any_id_becomes_one_harmless_path_segment_and_comes_back(session_id):
    name = escape_id(session_id)
    assert re.fullmatch(r"[A-Za-z0-9._~-]+", name) and name not in (".", "..")
    assert unescape_id(name) == session_id


@seeded
@given(st.dictionaries(KEYS, VALUES, max_size=2))
def test_any_table_becomes_a_valid_struct_or_is_refused(table):
    with contextlib.suppress(Refusal):
        config = build(Config, read_fields(Config, table))
        assert msgspec.convert(msgspec.to_builtins(config), Config) == config


@seeded
@given(VALUES, st.sampled_from(["hooks", "hooks.one", "realms", "realms.a", "realms.a.hooks", "realms.a.hooks.one"]))
def test_any_value_anywhere_in_a_config_loads_or_is_a_config_error(tmp_path_factory, value, place):
    for key in reversed(place.split(".")):
        value = {key: value}
    suite = Suite({"one": module(lambda ctx, config: None, Config=Config)})
    with contextlib.suppress(ConfigError):
        assert isinstance(
            load_plan(tmp_path_factory.getbasetemp(), suite, config=value).specs["one"].configs[""], Config
        )
