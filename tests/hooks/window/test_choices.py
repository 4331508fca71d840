"""The arithmetic of a choice, and the command that asks for one."""

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from dsh_base.errors import Refusal
from dsh_base.storage.paths import state_dir
from dsh_hooks.cli import main
from dsh_hooks.setup import install
from dsh_hooks.window.choices import FULL, Choices, WindowConfig, limit_for, window_flags

MILLION = Choices(WindowConfig(), 1_000_000)


@pytest.mark.parametrize("typed", ["300K", "300k", " 300 K ", "307200", "307,200", 307_200, "３００Ｋ"])
def test_a_size_is_taken_as_people_type_it(typed):
    assert MILLION.choose(typed) == 307_200


@pytest.mark.parametrize("typed", [None, "default", " Default ", "默认", "1M", "1m", "1,000,000"])
def test_choosing_the_default_by_name_or_by_its_label_clears(typed):
    assert MILLION.choose(typed) is None


@pytest.mark.parametrize("typed", [131_071, "1048576", "2M", "300"])
def test_a_size_outside_the_range_is_refused_with_the_range(typed):
    with pytest.raises(Refusal, match=r"128K \(131,072\) to 1M \(1,000,000\)"):
        MILLION.choose(typed)


@pytest.mark.parametrize(("base", "cause"), [(None, "does not know"), (128_000, "cannot be narrowed: minimumWindow")])
def test_a_model_that_cannot_be_narrowed_offers_nothing_and_can_still_be_cleared(base, cause):
    choices = Choices(WindowConfig(), base, override=307_200)
    assert choices.presets == []
    assert choices.choose("default") is None
    with pytest.raises(Refusal, match=cause):
        choices.choose("300K")


def test_presets_lie_between_the_minimum_and_the_default():
    config = WindowConfig(presets=(307_200, 65_536, 131_072, 307_200, 1_000_000, 2_000_000))
    assert Choices(config, 1_000_000).presets == [131_072, 307_200]


@pytest.mark.parametrize(
    ("typed", "override"),
    [("default", None), ("300K", None), (" Full ", FULL), ("完整", FULL), ("1M", FULL), ("500K", 512_000)],
)
def test_a_configured_default_is_told_from_the_full_window(typed, override):
    assert Choices(WindowConfig(default=307_200), 1_000_000).choose(typed) == override


def test_full_is_the_default_where_nothing_narrows_the_model():
    assert MILLION.choose("full") is None
    assert Choices(WindowConfig(default=307_200), 200_000).choose("full") is None


def test_a_default_below_the_minimum_is_refused():
    with pytest.raises(ValueError, match="below minimumWindow"):
        WindowConfig(default=300)


def test_two_sizes_never_share_a_label():
    choices = Choices(WindowConfig(), 1_000_000, override=300_000)
    assert [choices.label(size) for size in choices.shown] == ["1M", "300K", "300,000"]


@seed(4)
@given(st.integers(1024, 10**7), st.floats(0.01, 1), st.integers(0, 10**7))
def test_a_reply_keeps_to_its_share_and_leaves_the_headroom_free(window, ratio, headroom):
    cap = limit_for(window, WindowConfig(completion_ratio=ratio, headroom_tokens=headroom)).max_tokens

    def fits(tokens):
        return tokens <= window * ratio and window - tokens >= min(headroom, window // 2)

    assert fits(cap) and not fits(cap + 1)


def ask(home, *arguments):
    return main(["--home", str(home), "window", *arguments])


def store(home, session_id):
    folder = home / "sessions" / "--work--" / session_id
    folder.mkdir(parents=True)
    header = f'{{"type": "session", "version": 4, "id": "{session_id}", "createdAt": 1}}\n'
    (folder / "session.v4.jsonl").write_text(header)


def test_the_command_keeps_the_size_as_typed_for_the_model_to_give_it_meaning(tmp_path):
    assert ask(tmp_path, "a/b", "1M") == 0
    assert window_flags(tmp_path).peek("a/b")["window"] == "1M"


def test_the_command_never_mistakes_a_new_id_for_the_start_of_a_stored_one(tmp_path):
    generated = "session-0a1b2c3d-1111-2222-3333-444455556666"
    store(tmp_path, "nightly-10")
    store(tmp_path, generated)
    for given_id in "nightly-1", "0a", "0A1B2C":
        ask(tmp_path, given_id, "300K")
    assert window_flags(tmp_path).waiting() == ["0a", "nightly-1", generated]


def test_the_command_warns_when_a_new_id_is_the_start_of_a_stored_one(tmp_path, capsys):
    store(tmp_path, "fix-headers")
    assert ask(tmp_path, "fix", "300K") == 0
    assert "If you meant 'fix-headers'" in capsys.readouterr().err
    assert window_flags(tmp_path).waiting() == ["fix"]
    for given_id in "fix-headers", "other":
        ask(tmp_path, given_id, "full")
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(("size", "cause"), [("lots", "is not a size"), ("150K", "allowed range: 200K (204,800) to")])
def test_the_command_refuses_what_it_can_judge_by_the_rows_settings(tmp_path, capsys, size, cause):
    install(tmp_path, config={"minimumWindow": "200K"})
    assert ask(tmp_path, "main", size) == 2
    assert cause in capsys.readouterr().err
    assert window_flags(tmp_path).waiting() == []


@pytest.mark.parametrize("config", ["enabled = false", "[hooks.window]\nenabled = false"])
def test_the_command_refuses_while_nothing_would_take_its_flag(tmp_path, capsys, config):
    state_dir(tmp_path).mkdir()
    (state_dir(tmp_path) / "config.toml").write_text(config)
    assert ask(tmp_path, "main", "300K") == 2
    assert "turned off" in capsys.readouterr().err
