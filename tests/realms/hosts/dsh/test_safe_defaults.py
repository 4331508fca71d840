"""On the real DSH, with a config that names each hook and nothing else: guards hold, and masks do not leak."""

import json
import sys
import tempfile
from pathlib import Path

import pytest

from dsh_realms.testing import Call, Reply, WebDsh, call
from tests.docs.pages import ROOT
from tests.support.hooks import write_config
from tests.support.rig import Chat, cli, launch, ours, shell

HOOK = r"""
import anyio
from msgspec import Struct
from dsh_realms import AfterTool, BeforeTool, TurnStopping

class Command(Struct):
    command: str
    description: str

def apply(ctx, config):
    @ctx.tool("pwsh", "Stands in for the shell of Windows.")
    def pwsh(args: Command, session):
        return "It ran."

    @ctx.on(BeforeTool, tools=("bash",))
    async def guard(event, next):
        if event.session_id == "careless":
            event.arguments["cmd"]
        if event.session_id == "slow":
            await anyio.sleep_forever()
        return await next()

    @ctx.on(AfterTool, tools=("bash", "job_output"))
    async def mask(event, next):
        result = await next()
        if event.session_id == "clumsy":
            int(result.text)
        if event.session_id == "by-hand":
            return result.with_text(result.text.replace("tok-123456", "[hidden]"))
        return result.mask(r"tok-\d{6}")

    @ctx.on(TurnStopping)
    def drive(event):
        return "The tests fail." if event.session_id.startswith("driven") and not event.continued else None
"""
DISMISS = """export function apply(ctx) {
  ctx.on('user-questions/request', () => {
    throw { name: 'UserQuestionError', code: 'ASK_CANCELLED', message: 'dismissed' }
  }, { prepend: true })
}"""
CONFIG = f"""
[hooks.protect]
path = {json.dumps(str(ROOT / "examples" / "protect.py"))}
paths = ["*/config/prod.toml"]
[hooks.mine]
path = "../../mine.py"
"""
TOKEN = "tok-123456"
PRINT = "echo tok-$((123455 + 1))"


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guarded")
    (folder / "mine.py").write_text(HOOK)
    (folder / "dismiss.mjs").write_text(DISMISS)
    rows = [{"insert": [{"id": "dismiss", "name": folder / "dismiss.mjs"}]}]
    with (
        tempfile.TemporaryDirectory() as spills,
        launch(folder, CONFIG, host=WebDsh, rows=rows, env={"TMPDIR": spills}) as running,
    ):
        running.spills = Path(spills)
        yield running


def chat_on(web, name=None):
    return Chat(web, web.create_session(session=name))


def results(chat, *replies):
    return [result for request in chat.turn("Go.", *replies) for result in request.results]


def assert_nowhere(chat, secret):
    web = chat.dsh
    assert secret not in chat.requests[-1].text + json.dumps(web.events(chat.id)) + web.log
    ours = [path for path in (web.home / "context-budget").rglob("*") if path.is_file()]
    assert [path for path in ours if secret.encode() in path.read_bytes()] == []


@pytest.mark.parametrize(("session", "cause"), [("careless", "KeyError: 'cmd'"), ("slow", "longer than its 3 s")])
def test_a_guard_that_breaks_stops_the_call_and_says_why_and_how_to_go_on(web, session, cause):
    chat = chat_on(web, session)
    (result,) = results(chat, shell(f"touch {session}"))
    assert result.is_error and not (web.workspace / session).exists()
    assert cause in result.text and "required = false under [hooks.mine]" in result.text
    web.wait_for_log(cause)
    assert "required = false under [hooks.mine]" in web.log


def test_a_mask_that_breaks_withholds_the_result_even_from_its_own_error(web):
    chat = chat_on(web, "clumsy")
    (web.workspace / "login").write_text("user=ada\nhunter2\n")
    (result,) = results(chat, shell("cat login"))
    assert result.is_error and "ValueError: invalid literal" in result.text
    assert_nowhere(chat, "hunter2")


def test_a_guard_on_bash_hears_pwsh(web):
    calls = [call("pwsh", command=command, description="Run") for command in ("Git Push", "dir")]
    pushed, listed = results(chat_on(web), *calls)
    assert "Only the user may run `git push`" in pushed.text and "Only the user" not in listed.text
    assert listed.text == "It ran." or sys.platform == "win32"  # there it is DSH's own tool


def test_a_path_is_judged_from_the_present_folder_and_in_any_letter_case(web):
    (web.workspace / "config").mkdir()
    writes = [Call("write", {"file_path": name, "content": "x"}) for name in ("prod.toml", "PROD.toml", "dev.toml")]
    _, *written = results(chat_on(web), Reply(calls=[Call("working_directory", {"cd": "config"}), *writes]))
    assert ["is protected" in each.text for each in written] == [True, True, False]
    assert [path.name for path in (web.workspace / "config").iterdir()] == ["dev.toml"]


def test_search_does_not_reach_what_a_running_job_has_saved(web):
    chat = chat_on(web)
    command = f"{PRINT}; seq 400000; touch printed; until test -e released; do sleep 0.1; done"

    def read_job(request):
        job = chat.requests[1].results[0].text.split()[-1]
        return call("job_output", job_id=job, wait=True, timeout_ms=500)

    *_, output, exact, ranked = results(
        chat,
        call("bash", command=command, description="Work", run_in_background=True),
        shell("until test -e printed; do sleep 0.1; done"),
        read_job,
        ours("history_search", query="tok-"),
        ours("history_search", query="tok 123456", match="ranked"),
    )
    try:
        assert "full output: " in output.text and "status: running" in output.text
        assert any(TOKEN in path.read_text() for path in web.spills.glob("dsh-subprocess-*/*"))
        assert "echo tok-" in exact.text and not ranked.is_error
        printed = cli(web.home, "search", "tok-", "--session", chat.id).stdout
        assert "echo tok-" in printed and TOKEN not in printed
        assert_nowhere(chat, TOKEN)
    finally:
        (web.workspace / "released").touch()


@pytest.mark.parametrize(("session", "is_searched"), [("by-hand", False), ("by-pattern", True)])
def test_the_start_of_a_long_output_is_searched_only_if_hooks_could_check_it(web, session, is_searched):
    chat = chat_on(web, session)
    searches = [ours("history_search", query=query, match="exact") for query in ("ibis", "tok-")]
    output, start, _ = results(chat, shell(f"{PRINT} ib''is; seq 30000"), *searches)
    assert ("[masked] ibis" in start.text, "Hooks have not checked" in output.text) == (is_searched, not is_searched)
    assert_nowhere(chat, TOKEN)


def test_a_hook_drives_on_an_answer_but_not_a_dismissed_plan_or_a_reply_that_was_cut_off(web):
    def steps(name, reply, command=None):
        session = web.create_session(session=f"driven-{name}")
        if command:
            web.command(command, session)
        web.model.queue(reply, session=session)
        web.run("Go.", session)
        return len(web.model.steps(session))

    assert steps("answer", "Finished.") == 2
    assert steps("plan", call("exit_plan_mode", plan="# Paint it"), "/plan") == 1
    assert steps("cut", Reply("First I wi", cut_off=True)) == 1


def test_a_hook_that_never_loaded_fails_calls_until_the_user_takes_the_way_out(web):
    chat = chat_on(web)
    broken = f"{CONFIG}[hooks.typo]\npath = 'gone.py'\n"
    write_config(web.home, broken)
    (refused,) = results(chat, shell("true"))
    (fault,) = web.http("GET", "/dsh-hooks/api/faults").json()["faults"]
    assert "gone.py" in refused.text and "gone.py" in fault["text"]
    shown = (refused.text, fault["fix"], web.log, cli(web.home, "hooks").stdout)
    assert ["required = false under [hooks.typo]" in text for text in shown] == [True] * 4
    write_config(web.home, f"{broken}required = false")
    assert not results(chat, shell("true"))[0].is_error
    write_config(web.home, CONFIG)
