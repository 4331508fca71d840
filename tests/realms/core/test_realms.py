import pytest

from dsh_realms import Event, HookConfig, Session
from tests.support.hooks import listening, module, running, states


class Ping(Event, frozen=True):
    name = "test/ping"


class Kettle:
    service_name = "kettle"


class Tea:
    service_name = "tea"


class Config(HookConfig):
    word: str = "default"


def reporter(heard, **attributes):
    def apply(ctx, config):
        ctx.on(Ping)(lambda event: heard.append((ctx.realm, event.session_id, config.word)))

    return module(apply, Config=Config, **attributes)


async def ping(runtime, *realms):
    for realm in realms:
        runtime.enter(Session(f"in-{realm}", realm))
        await runtime.bus.parallel(Ping(session_id=f"in-{realm}"))


async def test_root_hears_every_session_and_a_realm_only_its_own(tmp_path):
    root, each = [], []
    async with running(tmp_path, root=reporter(root), each=reporter(each, each_realm=True)) as runtime:
        await ping(runtime, "a", "b", "")
    assert [entry[:2] for entry in root] == [("", "in-a"), ("", "in-b"), ("", "in-")]
    assert [entry[:2] for entry in each] == [("a", "in-a"), ("b", "in-b"), ("", "in-")]


async def test_a_service_of_one_realm_is_out_of_reach_of_root_and_siblings(tmp_path):
    user = module(lambda ctx, config: ctx.service(Kettle), inject=("kettle",), each_realm=True)
    async with running(tmp_path, user=user) as runtime:
        runtime.realm("b")
        runtime.provide(Kettle, Kettle(), realm="a")
        assert states(runtime) == {("root", "user"): "waiting", ("a", "user"): "active", ("b", "user"): "waiting"}
        assert runtime.describe()[0]["hooks"][0]["reason"] == "needs the service kettle"


async def test_a_realm_gets_the_roots_service_until_it_has_its_own(tmp_path):
    got, common, own = [], Kettle(), Kettle()
    user = module(lambda ctx, config: got.append((ctx.realm, ctx.service(Kettle))), inject=("kettle",), each_realm=True)
    async with running(tmp_path, user=user) as runtime:
        runtime.provide(Kettle, common)
        runtime.provide(Kettle, own, realm="a")
    assert got == [("", common), ("a", common), ("a", own)]


async def test_a_realm_can_override_a_hooks_settings_or_turn_it_off(tmp_path):
    heard = []
    realms = {"A": {"hooks": {"one": {"word": "special"}}}, "b": {"hooks": {"one": {"enabled": False}}}}
    config = {"hooks": {"one": {"word": "common"}}, "realms": realms}
    async with running(tmp_path, config, one=reporter(heard)) as runtime:
        await ping(runtime, "a", "b", "c")
    assert heard == [("a", "in-a", "special"), ("", "in-c", "common")]


async def test_a_hook_that_is_off_can_be_on_in_one_realm(tmp_path):
    heard = []
    config = {"hooks": {"one": {"enabled": False}}, "realms": {"a": {"hooks": {"one": {"enabled": True}}}}}
    async with running(tmp_path, config, one=reporter(heard)) as runtime:
        await ping(runtime, "a", "b", "")
    assert heard == [("a", "in-a", "default")]


async def test_withdrawing_a_service_unloads_what_stood_on_it_until_it_is_back(tmp_path):
    heard = []
    brewer = module(lambda ctx, config: ctx.provide(Tea, Tea()), inject=("kettle",), provides=("tea",))
    async with running(tmp_path, drinker=listening(Ping, heard.append, inject=("tea",)), brewer=brewer) as runtime:
        for _ in range(2):
            withdraw = runtime.provide(Kettle, Kettle())
            await ping(runtime, "")
            withdraw()
            await ping(runtime, "")
            assert set(states(runtime).values()) == {"waiting"}
    assert len(heard) == 2


async def test_registrations_are_undone_in_reverse_even_past_one_that_raises(tmp_path):
    undone = []

    def hook(name):
        def apply(ctx, config):
            ctx.on_unload(lambda: undone.append(f"{name}1"))
            ctx.on_unload(lambda: 1 / 0)
            ctx.on_unload(lambda: undone.append(f"{name}2"))

        return module(apply)

    async with running(tmp_path, a=hook("a"), b=hook("b")) as runtime:
        pass
    assert undone == ["b2", "b1", "a2", "a1"]
    assert [line.partition(":")[0] for line in runtime.lines] == ["hook b failed in unload", "hook a failed in unload"]


async def test_a_hook_that_fails_half_way_through_loading_leaves_nothing_behind(tmp_path):
    def apply(ctx, config):
        ctx.on(Ping)(print)
        ctx.command("half", "Half there.")(lambda text, session: "")
        raise ValueError("no tea")

    async with running(tmp_path, half=module(apply)) as runtime:
        assert states(runtime) == {("root", "half"): "failed"}
        assert not runtime.bus.subscriptions and not runtime.endpoints.listed("command")
    assert runtime.lines[0].startswith("hook half was not loaded: ValueError: no tea (")


async def test_a_service_cannot_be_provided_twice_in_one_realm(tmp_path):
    async with running(tmp_path) as runtime:
        runtime.provide(Kettle, Kettle())
        with pytest.raises(ValueError, match="already provided"):
            runtime.provide(Kettle, Kettle())


async def test_the_embedders_own_error_comes_out_unwrapped(tmp_path):
    with pytest.raises(KeyError):
        async with running(tmp_path):
            raise KeyError("mine")


async def test_a_service_that_is_off_in_a_realm_is_off_for_all_that_depend_on_it(tmp_path):
    heard, found = [], {}

    def brew(ctx, config):
        ctx.provide(Tea, Tea())

    def look(ctx, config):
        ctx.on(Ping)(lambda event: found.update({event.session_id: ctx.find(Tea, ctx.session(event.session_id))}))

    hooks = {
        "drinker": reporter(heard, inject=("tea",)),
        "tea": module(brew, inject=("kettle",), provides=("tea",)),
        "kettle": module(lambda ctx, config: ctx.provide(Kettle, Kettle()), provides=("kettle",)),
        "guest": module(look),
    }
    async with running(tmp_path, {"realms": {"a": {"hooks": {"kettle": {"enabled": False}}}}}, **hooks) as runtime:
        await ping(runtime, "a", "b")
        in_a = {hook: state for (realm, hook), state in states(runtime).items() if realm == "a"}
    assert in_a == {"kettle": "off", "tea": "waiting", "drinker": "waiting"}
    assert [entry[1] for entry in heard] == ["in-b"]
    assert found["in-a"] is None and isinstance(found["in-b"], Tea)
