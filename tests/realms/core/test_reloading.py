import sys

import anyio
import pytest

from dsh_realms import HookConfig, Loader, PreStep, Step, Suite, config_path, open_runtime
from dsh_realms.testing import FakeClock
from tests.support.hooks import SESSION, module, running, states, write_config

HOOK = """
from dsh_realms import HookConfig, PreStep
class Config(HookConfig):
    word: str = "hello"
def apply(ctx, config):
    steps = []
    @ctx.on(PreStep)
    async def add(event, next):
        steps.append(event)
        return (await next()).add("greet", f"{config.word} A {len(steps)}")
"""
CONFIG = '[hooks.greet]\npath = "greet.py"\n'


def write_hook(home, text):
    config_path(home).with_name("greet.py").write_text(text)


@pytest.fixture
def home(tmp_path):
    write_config(tmp_path, CONFIG)
    write_hook(tmp_path, HOOK)
    return tmp_path


async def step(runtime):
    async def rest():
        return Step()

    opened = await runtime.open_step(PreStep(session_id=SESSION.id, session=SESSION), rest)
    return " | ".join(section.text for section in opened.sections)


async def test_edits_of_the_config_and_of_the_file_hold_from_the_next_step(home):
    async with running(home) as runtime:
        assert await step(runtime) == "hello A 1"
        write_config(home, CONFIG + 'word = "hi"')
        assert await step(runtime) == "hi A 1"
        write_hook(home, HOOK.replace(" A ", " B "))
        assert await step(runtime) == "hi B 1"
        write_config(home, '[hooks.first]\npath = "greet.py"\n' + CONFIG + 'word = "hi"')
        assert await step(runtime) == "hi B 2 | hello B 1", "a hook that was not edited keeps its state"
        write_config(home, "enabled = false\n" + CONFIG)
        assert await step(runtime) == ""
        write_config(home, CONFIG)
        assert await step(runtime) == "hello B 1"
    assert runtime.lines == []


async def test_a_hook_named_by_its_module_is_reloaded_too(home, monkeypatch):
    write_config(home, '[hooks.greet]\nmodule = "greet"')
    monkeypatch.syspath_prepend(config_path(home).parent)
    async with running(home) as runtime:
        write_hook(home, HOOK.replace(" A ", " B "))
        said = await step(runtime)
    del sys.modules["greet"]
    assert said == "hello B 1"


@pytest.mark.parametrize(
    ("write", "text", "cause"),
    [
        (write_config, CONFIG + "word = hi", "not valid TOML"),
        (write_config, CONFIG + "wrod = 'hi'", "hooks.greet.wrod is not known"),
        (write_config, CONFIG + "[realms.a.hooks.greet]\nwrod = 'hi'", "realms.a.hooks.greet.wrod is not known"),
        (write_config, CONFIG.replace("greet.py", "gone.py"), "FileNotFoundError"),
        (write_hook, HOOK + "def", "SyntaxError"),
        (write_hook, HOOK.replace("def apply", "    def __post_init__(self): {}['key']\ndef apply"), "KeyError"),
        (write_hook, HOOK + "inject = ('note',)", "needs the service note"),
        (write_hook, "", "def apply(ctx, config)"),
        (write_hook, HOOK.replace("steps = []", "steps = 1 / 0"), "ZeroDivisionError"),
    ],
)
async def test_a_broken_edit_keeps_the_last_good_state_and_says_so_until_it_is_mended(home, write, text, cause):
    async with running(home) as runtime:
        write(home, text)
        assert [await step(runtime), await step(runtime)] == ["hello A 1", "hello A 2"]
        (fault,) = runtime.faults()
        assert cause in fault.text and "上一个正常的版本" in fault.to_json()["text"]["zh"]
        assert [line for line in runtime.lines if "last good version" in line] == [f"{fault.text} {fault.fix}"]

        write_config(home, CONFIG + "word = 'hi'")
        write_hook(home, HOOK)
        assert await step(runtime) == "hi A 1"
        assert runtime.faults() == []


async def test_a_config_that_is_broken_from_the_start_is_a_fault_until_it_is_mended(home):
    write_config(home, "language = 'fr'\n" + CONFIG)
    lines = []
    async with open_runtime(Loader(home, Suite()).load_or_fault(), clock=FakeClock(), log=lines.append) as runtime:
        runtime.tasks.start_soon(runtime.watch)
        (fault,) = runtime.faults()
        assert "language: expected one of" in lines[0] and "language：应为" in fault.text.zh
        write_config(home, CONFIG)
        await runtime.clock.advance(1.5)
        assert (runtime.faults(), states(runtime)) == ([], {("root", "greet"): "active"})


async def test_a_hook_is_loaded_again_when_settings_that_it_read_have_changed(tmp_path):
    class Config(HookConfig):
        size: int = 1

    loads = []
    hooks = {
        "owner": module(lambda ctx, config: None, Config=Config),
        "reader": module(lambda ctx, config: loads.append(ctx.config_of("owner").size)),
        "other": module(lambda ctx, config: loads.append(ctx.language())),
    }
    async with running(tmp_path, **hooks) as runtime:
        write_config(tmp_path, "[hooks.owner]\nsize = 2")
        await step(runtime)
        write_config(tmp_path, "language = 'zh'\n[hooks.owner]\nsize = 2")
        await step(runtime)
    assert loads == [1, "en", 2, 2, "zh"]


async def test_an_edit_that_replaces_a_service_waits_for_an_open_step_and_no_other_edit_does(home):
    class Tea:
        service_name = "tea"

    languages = []
    compacted = anyio.Event()

    def brew(ctx, config):
        languages.append(ctx.language())
        ctx.provide(Tea, Tea())

    async def slow():
        await compacted.wait()
        return Step()

    async with running(home, tea=module(brew, provides=("tea",))) as runtime:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(runtime.open_step, PreStep(session_id="other", session=SESSION), slow)
            await anyio.wait_all_tasks_blocked()
            write_config(home, CONFIG + "word = 'hi'")
            said = [await step(runtime)]
            write_config(home, "language = 'zh'\n" + CONFIG + "word = 'ni hao'")
            said.append(await step(runtime))
            meanwhile = list(languages)
            compacted.set()
        said.append(await step(runtime))
    assert said == ["hi A 1", "hi A 2", "ni hao A 1"]
    assert (meanwhile, languages) == (["en"], ["en", "zh"])


async def test_a_service_can_be_switched_off_and_on_for_a_realm_and_its_dependents_are_named(tmp_path):
    class Tea:
        service_name = "tea"

    hooks = {
        "tea": module(lambda ctx, config: ctx.provide(Tea, Tea()), provides=("tea",)),
        "drinker": module(lambda ctx, config: None, inject=("tea",)),
        "typo": module(lambda ctx, config: None, inject=("tee",)),
    }
    async with running(tmp_path, **hooks) as runtime:
        assert runtime.stalled() == ["The hook typo cannot start: it needs the service tee, which no hook provides."]
        write_config(tmp_path, "hooks.typo.enabled = false\n[realms.a.hooks.tea]\nenabled = false")
        await step(runtime)
        (line,) = runtime.lines
        assert line.startswith("The hook tea in the realm a is off, and so are those that need it: drinker.")
        assert runtime.stalled() == []
        write_config(tmp_path, "hooks.typo.enabled = false")
        await step(runtime)
        assert runtime.faults() == [] and runtime.realm("a").hook("drinker").serves(runtime.realm("a"))
