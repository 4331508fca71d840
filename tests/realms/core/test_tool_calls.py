import pytest

from dsh_realms import AfterTool, BeforeTool, Loader, Refusal, Session, Suite, Text, ToolOutput, Verdict, open_runtime
from dsh_realms.core.supervisor import REST_SECONDS, STRIKES
from tests.support.hooks import SESSION, listening, module, running, states, write_config

REQUIRED = {"hooks": {"guard": {"required": True}}}
SHELLS = {"bash", "pwsh"}


async def allows(event, next):
    return await next()


async def allows_alone(event, next):
    return Verdict()


async def overrules(event, next):
    await next()
    return Verdict()


async def asks(event, next):
    return Verdict.ask("Sure?")


async def refuses(event, next):
    raise Refusal(Text("No.", "不行。").fill())


async def crashes(event, next):
    raise KeyError("bug")


async def forgets_to_return(event, next):
    await next()


def on_bash(event, handler):
    return module(lambda ctx, config: ctx.on(event, tools=("Bash",))(handler))


@pytest.mark.parametrize(
    ("outer", "inner", "verdict"),
    [
        (allows, allows, Verdict()),
        (allows, asks, Verdict("ask", "Sure?")),
        (refuses, allows, Verdict("deny", "No.")),
        (asks, refuses, Verdict("deny", "No.")),
        (allows_alone, refuses, Verdict("deny", "No.")),
        (overrules, refuses, Verdict("deny", "No.")),
        (overrules, asks, Verdict("ask", "Sure?")),
        (crashes, refuses, Verdict("deny", "No.")),
        (crashes, allows, Verdict()),
    ],
)
async def test_the_strictest_verdict_wins(tmp_path, outer, inner, verdict):
    config = {"hooks": {"outer": {"required": False}}}
    async with running(
        tmp_path, config, outer=listening(BeforeTool, outer), inner=listening(BeforeTool, inner)
    ) as runtime:
        assert await runtime.before_tool(SESSION, "bash", {}) == verdict


async def test_refusing_is_no_fault_and_speaks_the_configured_language(tmp_path):
    async with running(tmp_path, {"language": "zh"}, guard=listening(BeforeTool, refuses)) as runtime:
        for _ in range(STRIKES + 1):
            assert await runtime.before_tool(SESSION, "bash", "{not json") == Verdict("deny", "不行。")
        assert runtime.lines == []


async def test_results_are_rewritten_from_the_inside_out_and_a_refusal_withholds_one(tmp_path):
    def appending(word):
        async def handle(event, next):
            result = await next()
            if event.arguments.get("refuse") == word:
                raise Refusal("Withheld.")
            return result.with_text(f"{result.text} {word}")

        return listening(AfterTool, handle)

    async with running(tmp_path, outer=appending("outer"), inner=appending("inner")) as runtime:
        assert await runtime.after_tool(SESSION, "ls", {}, ToolOutput("a")) == ToolOutput("a inner outer")
        withheld = await runtime.after_tool(SESSION, "ls", {"refuse": "inner"}, ToolOutput("a"))
    assert withheld == ToolOutput("Withheld. outer", error=True)


async def test_a_host_learns_which_tools_have_listeners_in_which_realm(tmp_path):
    config = {"realms": {"a": {"hooks": {"guard": {"enabled": False}}}}, "hooks": {"mask": {"required": False}}}
    async with running(
        tmp_path, config, guard=on_bash(BeforeTool, refuses), mask=listening(AfterTool, allows)
    ) as runtime:
        root, a = runtime.interests().values()
        assert (root.before, root.after, root.required, root.stopping) == (SHELLS, None, {"guard": SHELLS}, False)
        assert (a.wants_before("bash"), a.wants_after("bash"), a.required) == (False, True, {})
        calls = [(SESSION, "bash"), (SESSION, "read"), (Session("other", "a"), "bash")]
        runtime.enter(calls[2][0])
        assert [(await runtime.before_tool(*each, {})).kind for each in calls] == ["deny", "allow", "allow"]


@pytest.mark.parametrize(("handler", "cause"), [(crashes, "KeyError: 'bug'"), (forgets_to_return, "NoneType")])
@pytest.mark.parametrize("event", [BeforeTool, AfterTool])
async def test_a_required_hook_fails_its_calls_while_it_is_broken_or_set_aside(tmp_path, event, handler, cause):
    async with running(tmp_path, guard=on_bash(event, handler)) as runtime:
        for _ in range(STRIKES):
            if event is BeforeTool:
                verdict = await runtime.before_tool(SESSION, "bash", {})
                assert verdict.kind == "deny" and cause in verdict.reason
            else:
                result = await runtime.after_tool(SESSION, "bash", {}, ToolOutput("secret"))
                assert result.error and cause in result.text and "secret" not in result.text

        assert states(runtime) == {("root", "guard"): "set aside"}
        assert runtime.interest("").before == SHELLS, "a call whose result cannot be checked must not even run"
        assert cause in (await runtime.before_tool(SESSION, "bash", {})).reason
        assert (await runtime.before_tool(SESSION, "read", {})).kind == "allow"
        assert [fault.kind for fault in runtime.faults()] == ["set aside"]
        await runtime.clock.advance(REST_SECONDS + 1)
        assert runtime.faults() == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[hooks.guard]\nrequired = true\ncolour = 1", "hooks.guard.colour is not known"),
        ("[hooks.guard]\nrequierd = true", "hooks.guard.requierd is not known"),
        ("[hooks.guard]\nrequired = 'very'", "hooks.guard.required: expected true or false"),
        ("[hooks.mine]\nrequired = true\npath = 'gone.py'", "FileNotFoundError"),
        ("[hooks.starved]\nrequired = true", "needs the service tea"),
        ("[hooks.guard]\r\nRequired = true\r\nsize = 300K", "not valid TOML"),
        ("colour = 1\nhooks.guard = { required = true }", "colour is not known"),
        ("colour = 1\n[hooks.guard]\n'required' = 1", "colour is not known"),
        ("[hooks.guard]\nrequired = tru", "not valid TOML"),
        ("[hooks.guard]\n# required = true\nsize = 300K", None),
        ("[hooks.guard]\nrequired = true\nenabled = false\ncolour = 1", None),
        ("[hooks.guard]\ncolour = 1", None),
    ],
)
async def test_a_required_hook_that_never_loaded_fails_every_call(tmp_path, text, cause):
    write_config(tmp_path, text)
    suite = Suite({"guard": on_bash(BeforeTool, allows), "starved": module(lambda ctx, config: 0, inject=("tea",))})
    async with open_runtime(Loader(tmp_path, suite).load_or_fault(), log=lambda line: None) as runtime:
        verdict = await runtime.before_tool(SESSION, "read", {})
        assert runtime.interest("").wants_before("read") == bool(cause)
    assert verdict.kind == ("deny" if cause else "allow") and (cause or "") in verdict.reason


async def test_a_required_hook_that_refuses_to_load_without_a_reason_fails_every_call(tmp_path):
    def apply(ctx, config):
        raise Refusal("")

    async with running(tmp_path, REQUIRED, guard=module(apply)) as runtime:
        assert (await runtime.before_tool(SESSION, "bash", {})).kind == "deny"


@pytest.mark.parametrize("calls_next", [True, False])
async def test_a_hook_that_builds_a_new_result_keeps_the_masks_of_the_others(tmp_path, calls_next):
    async def masks(event, next):
        return (await next()).mask("secret")

    async def rebuilds(event, next):
        return ToolOutput((await next()).text if calls_next else "Done.")

    async with running(tmp_path, outer=listening(AfterTool, rebuilds), inner=listening(AfterTool, masks)) as runtime:
        result = await runtime.after_tool(SESSION, "edit", {}, ToolOutput("Done."))
    assert result == ToolOutput("Done.").mask("secret")


async def test_the_host_is_told_of_a_listener_that_is_added_after_loading(tmp_path):
    contexts, told = [], []
    async with running(tmp_path, guard=module(lambda ctx, config: contexts.append(ctx))) as runtime:
        runtime.on_change = lambda: told.append(runtime.interest("").before)
        contexts[0].on(BeforeTool, tools=["bash"])(refuses)
    assert told == [SHELLS]
