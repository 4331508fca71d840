"""On the real DSH: what the plugin registers follows the user's edits, and the web UI can learn of faults."""

import pytest

from dsh_realms.testing import DshError, WebDsh, call
from tests.support.hooks import write_config
from tests.support.rig import Chat, launch, shell
from tests.support.windows import sent

HOOK = """
from dsh_realms import BeforeTool, NoArguments, Refusal

def apply(ctx, config):
    @ctx.tool("greet", "{words}")
    def greet(args: NoArguments, session):
        return "{words}"

    ctx.command("greet", "Greet.")(lambda text, session: "{words}")

    @ctx.route("GET", "/crash")
    def crash(args: NoArguments):
        return 1 / 0

    @ctx.on(BeforeTool, tools=("glob",))
    async def guard(event, next):
        raise Refusal("{words}")
"""
GUARD = """
from dsh_realms import BeforeTool

def apply(ctx, config):
    @ctx.on(BeforeTool, tools=("bash",))
    async def guard(event, next):
        assert "trip" not in event.arguments["command"], "tripped"
        return await next()
"""
TABLE = '[hooks.greeter]\npath = "{}"\n'
FAULTS = "/dsh-hooks/api/faults"


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    with launch(tmp_path_factory.mktemp("edited"), host=WebDsh) as running:
        yield running


def test_tools_commands_routes_and_listeners_follow_an_edit_at_the_next_step(web):
    chat = Chat(web, web.create_session())
    path = web.home / "greeter.py"
    for words in ("Hello.", "Good morning."):

        def edit(_, words=words):
            path.write_text(HOOK.format(words=words))
            write_config(web.home, TABLE.format(path.as_posix()))
            return call("todo_write", todos=[])

        _, edited, greeted, guarded = chat.turn("Go.", edit, call("greet"), call("glob", pattern="*"))
        assert {tool["name"]: tool["description"] for tool in edited.body["tools"]}["greet"] == words
        assert (greeted.results[0].text, guarded.results[0].text) == (words, f"Error: {words}")
        assert web.command("/greet", chat.id) == words
    crashed = web.http("GET", "/crash")
    assert crashed.status == 500 and "ZeroDivisionError" in crashed.json()["error"]

    write_config(web.home, "")
    _, greeted, globbed = chat.turn("Go.", call("greet"), call("glob", pattern="*"))
    assert "unknown tool" in greeted.results[0].text and not globbed.results[0].is_error
    with pytest.raises(DshError, match="no such command"):
        web.command("/greet", chat.id)


def test_a_hook_that_is_on_in_one_realm_guards_that_realm_alone(web):
    path = web.home / "local.py"
    path.write_text(HOOK.format(words="Not here.").replace("glob", "bash"))
    write_config(
        web.home, TABLE.format(path.as_posix()) + "enabled = false\n[realms.minimal.hooks.greeter]\nenabled = true"
    )
    standard, minimal = (Chat(web, web.create_session(preset)) for preset in ("standard", "minimal"))
    assert not standard.turn("Go.", shell("true"))[-1].results[0].is_error
    assert minimal.turn("Go.", call("bash", command="true"))[-1].results[0].text == "Error: Not here."


@pytest.mark.parametrize(
    ("name", "source", "keys", "cause"),
    [
        ("broken", "def apply(:", "", "SyntaxError"),
        ("misconfigured", GUARD, "colour = 1", "colour"),
        ("aside", GUARD, "", "tripped"),
    ],
    ids=["broken", "misconfigured", "set aside"],
)
def test_a_required_hook_that_does_not_work_fails_its_calls_with_the_cause(web, name, source, keys, cause):
    path = web.home / f"{name}.py"
    path.write_text(source)
    write_config(web.home, f'[hooks.{name}]\npath = "{path.as_posix()}"\nrequired = true\n{keys}')
    requests = Chat(web, web.create_session()).turn("Go.", *[shell(f"touch {name}-trip")] * 3, shell(f"touch {name}"))
    for (result,) in (request.results for request in requests[1:]):
        assert result.is_error and "a required hook is not working" in result.text and cause in result.text
    assert not list(web.workspace.glob(f"{name}*"))


def test_a_chosen_window_outlasts_an_edit_and_holds_while_its_hook_is_on(web):
    chat = Chat(web, web.create_session())
    web.command("/window 300K", chat.id)
    windows = []
    for config in ('language = "zh"', "[hooks.window]\nenabled = false", ""):
        write_config(web.home, config)
        chat.turn("Go.")
        windows.append(sent(web, chat.id)[0])
    assert windows == [307_200, 1_000_000, 307_200]


def test_faults_are_listed_behind_the_login_in_either_language(web):
    chat = Chat(web, web.create_session())
    write_config(web.home, "langauge = 'zh'")
    chat.turn("Go.")
    (english,), (chinese,) = (web.http("GET", f"{FAULTS}?language={each}").json()["faults"] for each in ("en", "zh"))
    assert "langauge" in english["text"] and "langauge" in chinese["text"] and english["fix"] != chinese["fix"]
    assert web.http("GET", FAULTS, login=False).status == 403
    write_config(web.home, "")
    chat.turn("Go.")
    assert web.http("GET", FAULTS).json().items() >= {"ok": True, "down": None, "faults": []}.items()


def test_the_plugin_itself_says_why_python_is_down(tmp_path):
    with launch(tmp_path, host=WebDsh, row={"python": str(tmp_path / "gone")}) as web:
        assert f"could not be started from {tmp_path / 'gone'}" in web.http("GET", FAULTS).json()["down"]
        stranger = web.http("GET", FAULTS, login=False)
        assert stranger.status == 503 and "gone" not in stranger.text
