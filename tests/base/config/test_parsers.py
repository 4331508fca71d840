import re
from typing import Annotated, Literal

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_base.config.sizes import parse_size, show_size
from dsh_base.config.values import read_fields, read_struct
from dsh_base.storage.paths import escape_id, unescape_id
from dsh_realms import HookConfig, Refusal, Size, Suite, load_plan, translate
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
PADDING = st.sampled_from(["", " ", "\t", "\r\n"])
CONFIGS = st.builds(
    Config,
    enabled=st.booleans(),
    count=st.integers(0, 10**9),
    left_pct=st.integers(0, 400).map(lambda quarters: quarters / 4),
    name=st.text("abc 中", max_size=5),
    mode=st.sampled_from("ab"),
    sizes=st.lists(st.integers(0, 10**7), max_size=3).map(tuple),
    inner=st.none() | st.builds(Inner, depth=st.integers(-5, 5)),
)
WRONG = [
    ("enabled", "perhaps"),
    ("count", -1),
    ("count", 1.5),
    ("leftPct", "half"),
    ("name", ["a"]),
    ("mode", "c"),
    ("sizes", ["1M", "lots"]),
    ("inner", {"depth": "deep"}),
    ("inner", 3),
    ("colour", "red"),
]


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
@given(st.integers(0, 10**11), st.sampled_from(["", ",", "_", " "]), PADDING, PADDING)
def test_a_number_means_itself_however_it_is_grouped(number, separator, before, after):
    assert parse_size(before + f"{number:,}".replace(",", separator) + after) == number


@seeded
@given(st.integers(0, 10**6), st.sampled_from(["k", "K", " k", "m", "M", " M"]), PADDING)
def test_a_unit_multiplies_by_a_power_of_1024(number, unit, padding):
    assert parse_size(f"{number}{unit}{padding}") == number * 1024 ** (1 if "k" in unit.lower() else 2)


@seeded
@given(st.sampled_from(["307200", "307,200", "300K", "1.5M"]), st.integers(0, 7), st.sampled_from("-+xeB/%$"))
def test_a_size_with_a_stray_character_is_refused_and_quoted(size, place, stray):
    typed = size[:place] + stray + size[place:]
    with pytest.raises(Refusal, match=re.escape(f"{typed!r} is not a size")):
        parse_size(typed)


@seeded
@given(st.text("./\\~0A", min_size=1, max_size=20) | st.text(min_size=1, max_size=20))
def test_any_id_becomes_one_harmless_path_segment_and_comes_back(session_id):
    name = escape_id(session_id)
    assert re.fullmatch(r"[A-Za-z0-9._~-]+", name) and name not in (".", "..")
    assert unescape_id(name) == session_id


@seeded
@given(CONFIGS, st.sampled_from([str, str.upper, lambda key: re.sub("([A-Z])", r"_\1", key)]), st.booleans())
def test_valid_settings_come_back_whole_in_any_spelling(config, spell, quoted):
    table = msgspec.json.decode(msgspec.json.encode(config))
    typed = {
        spell(key): str(value) if quoted and isinstance(value, int | float) else value for key, value in table.items()
    }
    assert read_struct(Config, typed) == config


@seeded
@given(CONFIGS, st.sampled_from(WRONG), st.sampled_from(["en", "zh"]))
def test_one_wrong_value_among_valid_ones_is_named_in_either_language(config, wrong, language):
    key, value = wrong
    with pytest.raises(Refusal) as caught:
        read_struct(Config, msgspec.json.decode(msgspec.json.encode(config)) | {key: value}, "hooks.one.")
    message = translate(caught.value, language)
    assert f"hooks.one.{key}" in message
    assert message.isascii() == (language == "en")


@seeded
@given(VALUES, st.sampled_from(["hooks.one", "realms.a.hooks.one"]))
def test_any_value_as_a_hooks_table_is_read_or_blamed_and_spares_the_other_hooks(tmp_path_factory, value, place):
    config = value
    for key in reversed(place.split(".")):
        config = {key: config}
    hook = module(lambda ctx, config: None, Config=Config)
    specs = load_plan(tmp_path_factory.getbasetemp(), Suite({"one": hook, "other": hook}), config=config).specs
    assert (specs["other"].problems, specs["other"].configs) == ({}, {"": Config()})
    realm = "a" if place.startswith("realms") else ""
    if problems := specs["one"].problems:
        assert list(problems) == [realm] and place in problems[realm]
    else:
        assert specs["one"].configs[realm] == read_struct(Config, value)


@pytest.mark.parametrize(
    ("typed", "size"), [("30万", 300_000), ("12.8 萬", 128_000), (".5m", 524_288), ("０.５Ｍ", 524_288)]
)
def test_a_size_may_have_a_fraction_or_count_in_ten_thousands(typed, size):
    assert parse_size(typed) == size


def test_no_label_stands_for_two_sizes():
    sizes = {count * unit for count in range(1, 3000) for unit in (1000, 1024, 10**6, 2**20)}
    assert len({*map(show_size, sizes)}) == len(sizes)
