"""Which hooks count as guards while they cannot be loaded."""

import pytest

from dsh_base.config.own_hooks import may_rewrite_results, save_heard
from dsh_hooks.suite import SUITE
from dsh_realms import Loader, config_path, open_runtime
from tests.support.hooks import SESSION, write_config

MINE = "[hooks.mine]\npath = 'mine.py'\n"
WATCHER = "import dsh_realms\ndef apply(ctx, config):\n    ctx.on(dsh_realms.SessionClosed)(lambda event: None)\n"
GUARD = """import dsh_realms
def apply(ctx, config):
    @ctx.on(dsh_realms.BeforeTool, tools=["write"])
    async def guard(event, next):
        return await next()
"""


async def start(home, config, source=None):
    """Start as a host does. Return why a call fails, if it does, and the fixes that the person is shown."""
    write_config(home, config)
    if source is not None:
        config_path(home).with_name("mine.py").write_text(source)
    async with open_runtime(Loader(home, SUITE).load_or_fault(), log=lambda line: None) as runtime:
        save_heard(home, runtime.guards.heard)
        verdict = await runtime.before_tool(SESSION, "read", {})
        return verdict.reason, " ".join(fault.fix for fault in runtime.faults())


@pytest.mark.parametrize(
    ("config", "source", "cause"),
    [
        (MINE, "def apply(:", "SyntaxError"),
        (MINE, None, "FileNotFoundError"),
        (MINE, "def apply(ctx, config):\n    ctx.command('a', 'b')(lambda text, session: '')\n    1 / 0", "Zero"),
        (MINE, f"inject = ('tea',)\n{WATCHER}", "needs the service tea"),
        (f"{MINE}colour = 1", WATCHER, "colour is not known"),
        ("[hooks.mine]\npth = 'mine.py'", WATCHER, "needs a path"),
        ("[hooks.mine]", None, "needs a path"),
    ],
)
async def test_a_hook_that_has_never_loaded_is_a_guard_and_both_read_the_way_out(tmp_path, config, source, cause):
    for _ in range(2):
        reason, fixes = await start(tmp_path, config, source)
        assert cause in reason
        assert all("required = false under [hooks.mine]" in text for text in (reason, fixes))
    assert (await start(tmp_path, f"{config}\nrequired = false"))[0] == ""


@pytest.mark.parametrize(
    ("config", "fails"),
    [
        ("[hooks.budget]\ncolour = 1", False),
        ("[hooks.budgte]\nreminderRemainingPct = 40", False),
        ("[hooks.budgte]\nenabled = false", False),
        ("[hooks]\nreminderRemainingPct = 40", False),
        ("[realms.minimal.hooks.budgte]\nenabled = false", False),
        ("[hooks.notes]\nenabled = false", False),
        ("[hooks.window]\npresets = [300K]", False),
        (f"size = 300K\n{MINE}", True),
        (f"size = 300K\r\n{MINE}# required = false", True),
        ("size = 300K\n[hooks.installed]", True),
        ("size = 300K\n[hooks]\na = { path = 'a.py', required = false }\nb = { path = 'b.py' }", True),
        ("[mine]\npath = 'mine.py'", True),
        (f"size = 300K\n{MINE}Required = false", False),
        (f"size = 300K\n{MINE}enabled = false", False),
    ],
)
async def test_a_wrong_config_fails_calls_only_if_it_names_a_hook_of_the_users(tmp_path, config, fails):
    reason, fixes = await start(tmp_path, config)
    assert fixes and (bool(reason), "every tool call fails" in fixes) == (fails, fails)


@pytest.mark.parametrize(
    ("first", "config", "source", "fails"),
    [
        (WATCHER, MINE, f"{WATCHER}(", False),
        (WATCHER, f"{MINE}colour = 1", WATCHER, False),
        (WATCHER, f"size = 300K\n{MINE}", WATCHER, False),
        (WATCHER, MINE, f"{GUARD}(", True),
        (WATCHER, "[hooks.mine]\npath = 'other.py'", WATCHER, True),
        (GUARD, MINE, "(", True),
        (GUARD, f"size = 300K\n{MINE}", GUARD, True),
    ],
)
async def test_a_hook_that_is_known_to_hear_no_calls_fails_none_after_a_restart(tmp_path, first, config, source, fails):
    assert (await start(tmp_path, MINE, first))[0] == ""
    assert bool((await start(tmp_path, config, source))[0]) == fails


async def test_a_hook_may_rewrite_results_until_it_is_known_not_to(tmp_path):
    assert not may_rewrite_results(tmp_path)
    write_config(tmp_path, MINE)
    assert may_rewrite_results(tmp_path)
    for config, source, may in ((MINE, GUARD, False), (MINE, GUARD.replace("Before", "After"), True), ("", "", False)):
        await start(tmp_path, config, source)
        assert may_rewrite_results(tmp_path) == may
