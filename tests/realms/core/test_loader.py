import subprocess
import sys
from typing import Annotated, Literal

import pytest
from msgspec import Meta

from dsh_base.config.settings import MAX_CONFIG_BYTES, config_path
from dsh_hooks import suite
from dsh_realms import ConfigError, HookConfig, Loader, PreStep, SessionEvent, Sessions, Size, Suite, load_plan
from tests.support.hooks import listening, module, running, states, write_config


class Config(HookConfig):
    max_hits: Annotated[int, Meta(ge=1, le=50)] = 20
    mode: Literal["band", "step"] = "band"
    presets: tuple[Size, ...] = ()


def nothing(ctx, config):
    pass


SUITE = Suite(
    {"finder": module(nothing, Config=Config), "store": module(nothing, Config=Config, provides=("store",))},
    {"maxHits": "finder"},
)
GREETER = """
from dsh_realms import HookConfig
print("imported")
class Config(HookConfig):
    word: str = "hello"
def apply(ctx, config):
    ctx.log(config.word)
"""


def finder(home, **options):
    return load_plan(home, SUITE, **options).config_of("finder")


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("[hooks.finder]\npresets = [300K]", ["not valid TOML", "presets = [300K]", "straight quotes"]),
        ("[hooks.finder]\n[hooks.Finder]", ["hooks.finder is given twice"]),
        ("[hook.finder]", ["hook is not known", "nearest valid key is hooks"]),
        ("language = 'fr'", ["language", 'one of "auto", "en", "zh"']),
        ("toolPrefix = 'my tools'", ["toolPrefix", "matching"]),
        ("hookTimeoutSeconds = nan", ["hookTimeoutSeconds", "above 0"]),
        ("[realms.a.finder]", ["realms.a.finder is not known", "under [realms.a.hooks.finder]"]),
        ("[realms.root.hooks.finder]", ["realms.root", "under [hooks]"]),
        ("[realms.a]\n[realms.A]", ["realms.a is given twice"]),
        pytest.param("a = " + "[" * 100_000, ["nested too deeply"], id="nesting"),
        pytest.param("#" * (MAX_CONFIG_BYTES + 1), ["larger than the limit"], id="size"),
    ],
)
def test_a_bad_config_gets_one_message_with_the_file_the_key_and_the_cure(tmp_path, text, parts):
    write_config(tmp_path, text)
    with pytest.raises(ConfigError) as caught:
        load_plan(tmp_path, SUITE)
    assert [part for part in [str(config_path(tmp_path)), *parts] if part not in str(caught.value)] == []
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("[hooks.finder]\nmaxHit = 5", ["hooks.finder.maxHit is not known", "nearest valid key is maxHits"]),
        ("[hooks.finder]\nmaxHits = 99", ["hooks.finder.maxHits", "a whole number, at least 1, at most 50", "99"]),
        ("[hooks.finder]\nmaxHits = true", ["hooks.finder.maxHits", "a whole number"]),
        ("[hooks.finder]\nmode = 'often'", ["hooks.finder.mode", 'one of "band", "step"', "often"]),
        ("[hooks.finder]\npresets = ['lots']", ["hooks.finder.presets", '"300K"']),
        ("[hooks.finder]\nmaxHits = 1\nmax_hits = 2", ["hooks.finder.maxHits is given twice"]),
        ("[hooks.findr]", ["hooks.findr is not known", "nearest valid key is finder", "needs a path or a module"]),
        ("[hooks.findr]\nenabled = false", ["hooks.findr is not known", "nearest valid key is finder"]),
        ("hooks.finder = false", ["hooks.finder: expected a table"]),
        ("[hooks.mine]\npath = 'a.py'\nmodule = 'a'", ["hooks.mine", "either path or module"]),
        ("[realms.a.hooks.finder]\nmode = 1", ["realms.a.hooks.finder.mode"]),
        ("[realms.a.hooks.store]\nmaxHits = 2", ["realms.a.hooks.store", "under [hooks.store]"]),
        ("[realms.a.hooks.findr]", ["realms.a.hooks.findr is not known", "nearest valid key is finder"]),
    ],
)
async def test_a_bad_table_turns_off_its_hook_alone_and_says_so(tmp_path, text, parts):
    write_config(tmp_path, text)
    async with running(tmp_path, **SUITE.hooks, bystander=module(nothing)) as runtime:
        assert states(runtime)["root", "bystander"] == "active"
        failed = {hook for (_, hook), state in states(runtime).items() if state == "failed"}
    assert len(failed) == 1
    assert [
        part for part in [str(config_path(tmp_path)), "was not loaded", *parts] if part not in runtime.lines[0]
    ] == []


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("max_search_hits = 5", "max_search_hits is not known here. It belongs under [hooks.history]"),
        ("[hooks]\nmaxSearchHits = 5", "under [hooks.history]"),
        (
            "[hooks.budget]\npresets = ['300K']",
            "hooks.budget.presets is not known here. It belongs under [hooks.window]",
        ),
        ("[hooks.brief]\nbriefMaxChars = 9000", "under [hooks.rollover]"),
        ("[hooks.budget]\nlanguage = 'zh'", "at the top of config.toml, above the first table"),
        ("[budget]\ninjectBudgetLine = false", "under [hooks.budget]"),
        ("[guard]\npath = 'guard.py'", "guard is not known here. It belongs under [hooks.guard]"),
        ("required = true", "in the table of one hook, [hooks.NAME]"),
        ("[realms.minimal]\nenabled = false", "in the table of one hook, [realms.minimal.hooks.NAME]"),
        ("[realms.minimal.budget]", "under [realms.minimal.hooks.budget]"),
        ("[realms.minimal]\ninjectBudgetLine = false", "under [realms.minimal.hooks.budget]"),
    ],
)
def test_a_key_in_the_wrong_table_is_told_its_right_one(tmp_path, text, place):
    write_config(tmp_path, text)
    plan = Loader(tmp_path, suite.SUITE).load_or_fault()
    (problem,) = filter(None, [plan.problem, *(spec.problem for spec in plan.specs.values())])
    assert place in problem


async def test_a_bad_table_in_a_realm_leaves_the_hook_on_elsewhere(tmp_path):
    write_config(tmp_path, "[realms.a.hooks.finder]\nmode = 1")
    async with running(tmp_path, finder=SUITE.hooks["finder"]) as runtime:
        assert states(runtime) == {("root", "finder"): "active", ("a", "finder"): "failed"}


def test_the_config_is_read_without_the_bus_or_any_hook(tmp_path):
    write_config(tmp_path, "tool_prefix = 'my_'\n[hooks.history]\nmax_search_hits = '7'")
    code = f"""
import pathlib, sys
from dsh_hooks.config import HistoryConfig
from dsh_hooks.suite import SUITE
from dsh_base import ConfigFile
file = ConfigFile(pathlib.Path({str(tmp_path)!r}), SUITE)
print(file.settings.tool_prefix, file.config_of("history", HistoryConfig).max_search_hits, "anyio" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "my_ 7 False\n"


@pytest.mark.parametrize(
    "text",
    [
        '[hooks.finder]\nmaxHits = 5\nmode = "step"\npresets = [307200]\n',
        '\ufeff\r\n[hooks.finder]\r\n\r\nmaxHits = 5\r\nmode = "step"\r\npresets = ["300k"]',
        '[Hooks.FINDER]\nmax_hits = "5"\nMode = " STEP "\npresets = "307,200"\nenabled = "Yes"',
    ],
)
def test_spellings_that_can_mean_one_thing_give_the_same_settings(tmp_path, text):
    write_config(tmp_path, text)
    assert finder(tmp_path) == Config(max_hits=5, mode="step", presets=(307_200,))


def test_the_rows_keys_win_over_the_file(tmp_path):
    write_config(tmp_path, "[hooks.finder]\nmaxHits = 5\nmode = 'step'")
    assert finder(tmp_path, row={"maxHits": 7}) == Config(max_hits=7, mode="step")
    assert load_plan(tmp_path, SUITE, row={"enabled": "no"}).specs == {}


@pytest.mark.parametrize("row", [{"maxHits": 0}, {"maxHitz": 1}, {"enabled": "perhaps"}])
def test_a_bad_key_of_the_row_is_blamed_on_the_row(tmp_path, row):
    with pytest.raises(ConfigError, match=f"row of cordis.patch.yml: {next(iter(row))}"):
        finder(tmp_path, row=row)


@pytest.mark.parametrize("source", ['path = "lib/greeter.py"', 'module = "greeter"', ""])
async def test_a_hook_comes_from_a_path_a_module_or_an_entry_point(tmp_path, monkeypatch, capsys, source):
    write_config(tmp_path, f'[hooks.greet]\n{source}\nword = "hi"')
    library = config_path(tmp_path).with_name("lib")
    (library / "greeter-1.dist-info").mkdir(parents=True)
    (library / "greeter-1.dist-info" / "METADATA").write_text("Name: greeter\nVersion: 1\n")
    (library / "greeter-1.dist-info" / "entry_points.txt").write_text("[dsh_hooks]\ngreet = greeter\n")
    (library / "greeter.py").write_text(GREETER)
    monkeypatch.syspath_prepend(library)
    assert load_plan(tmp_path, Suite(), config={}).specs == {}, "being installed is not being enabled"
    async with running(tmp_path) as runtime:
        sys.modules.pop("greeter", None)
        assert runtime.lines == ["hook greet: hi"]
    assert capsys.readouterr() == ("", "imported\n")


def test_a_hook_that_is_off_is_not_even_imported(tmp_path, capsys):
    write_config(tmp_path, '[hooks.greet]\npath = "greeter.py"\nenabled = false')
    config_path(tmp_path).with_name("greeter.py").write_text(GREETER)
    load_plan(tmp_path, Suite())
    assert capsys.readouterr() == ("", "")


def test_a_relative_path_never_starts_at_the_working_folder(tmp_path, monkeypatch):
    write_config(tmp_path, '[hooks.greet]\npath = "greeter.py"')
    (tmp_path / "greeter.py").write_text(GREETER)
    monkeypatch.chdir(tmp_path)
    assert "FileNotFoundError" in load_plan(tmp_path, Suite()).specs["greet"].problem


async def two_arguments(event, next):
    pass


@pytest.mark.parametrize(
    ("broken", "reason"),
    [
        ("no_such_module_anywhere", "ModuleNotFoundError"),
        (module(None), "def apply(ctx, config)"),
        (module(lambda ctx: None), "def apply(ctx, config)"),
        (module(two_arguments), "plain `def apply"),
        (module(nothing, Config=dict), "subclass of HookConfig"),
        (module(nothing, inject="notes"), "tuple of service names"),
        (module(lambda ctx, config: sys.exit(3)), "SystemExit"),
        (module(lambda ctx, config: ctx.service(Sessions)), 'add "sessions" to the module\'s `inject`'),
        (module(lambda ctx, config: ctx.provide(Sessions, 1)), "`provides`"),
        (listening("agent/pre-step", two_arguments), "takes an event class"),
        (listening(PreStep, lambda event, next: None), "async def handler(event, next)"),
        (listening(SessionEvent, two_arguments), "one argument"),
        (module(lambda ctx, config: ctx.tool("t", "")(lambda args, session: "")), "annotated with a msgspec.Struct"),
        (module(lambda ctx, config: ctx.command("Two Words", "")(two_arguments)), "must match"),
        (module(lambda ctx, config: ctx.command("one", "")(lambda text: "")), "(text, session)"),
    ],
)
async def test_a_wrong_signature_is_named_at_load_and_stops_no_other_hook(tmp_path, broken, reason):
    async with running(tmp_path, broken=broken, sound=module(nothing)) as runtime:
        assert states(runtime) == {("root", "broken"): "failed", ("root", "sound"): "active"}
    (line,) = runtime.lines
    assert line.startswith("hook broken was not loaded") and reason in line
