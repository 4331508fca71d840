"""What only the real DSH can show of hooks on tool calls: approval, calls from code, and where results are kept."""

import json
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from dsh_realms.testing import Call, Reply, WebDsh, call
from tests.faults.rig import eventually
from tests.support.images import png
from tests.support.rig import Chat, launch, shell

SECRETS = ("hunter2", "sk-12345678")
CONFIG = f"""
hookTimeoutSeconds = 30
[hooks.censor]
path = {json.dumps(str(Path(__file__).with_name("censor.py")))}
[realms.minimal.hooks.censor]
enabled = false
"""
POLICY = """export function apply(ctx) {
  ctx.on('tools/pre-execute', (exec, next) =>
    exec.arguments.command?.includes('banned') ? { kind: 'deny', reason: 'Banned by DSH.' } : next())
}"""


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    folder = tmp_path_factory.mktemp("censored")
    (folder / "policy.mjs").write_text(POLICY)
    rows = [{"insert": [{"id": "policy", "name": folder / "policy.mjs"}]}]
    with (
        tempfile.TemporaryDirectory() as spills,
        launch(folder, CONFIG, host=WebDsh, approvals=True, rows=rows, env=temporary_in(spills)) as running,
    ):
        running.spills = Path(spills)
        (running.workspace / ".env").write_text("USER=ada\nPASSWORD=hunter2\nKEY=sk-12345678\n")
        yield running
        assert not re.search("dsh-hooks: .* failed|hooks did not see", running.log)


def temporary_in(folder):
    return dict.fromkeys(("TMPDIR", "TEMP", "TMP"), folder)


def chat_on(web, preset="standard"):
    return Chat(web, web.create_session(preset))


def results(chat, *replies):
    return [result for request in chat.turn("Go.", *replies) for result in request.results]


def code(text):
    return call("run_code", code=text, description="Run a program")


def saved(web):
    return {path: path.read_text() for path in web.spills.glob("dsh-s*/**/*") if path.is_file()}


def assert_no_secret(chat):
    places = {"the log": json.dumps(chat.dsh.events(chat.id)), "a request": chat.requests[-1].text, **saved(chat.dsh)}
    assert [(place, secret) for place, text in places.items() for secret in SECRETS if secret in text] == []


def test_a_call_that_a_hook_doubts_runs_only_if_the_user_approves(web):
    chat = chat_on(web)
    web.answer("Reject", "Approve", session=chat.id)
    rejected, approved = results(chat, shell("touch deploy-1"), shell("touch deploy-2"))
    assert rejected.is_error and not approved.is_error
    assert [path.name for path in web.workspace.glob("deploy-*")] == ["deploy-2"]
    asked = [event["data"]["reason"] for event in web.events(chat.id) if event["type"] == "approval/asked"]
    assert asked == ["It deploys."] * 2


def test_neither_letting_a_call_run_nor_asking_loosens_the_policy_of_dsh(web):
    chat = chat_on(web)
    web.answer("Approve", session=chat.id)
    allowed, doubted = results(chat, shell("touch banned"), shell("touch banned-deploy"))
    assert allowed.text == doubted.text == "Error: Banned by DSH."
    assert not list(web.workspace.glob("banned*"))


def test_parallel_results_are_rewritten_in_the_request_the_log_and_the_index(web):
    chat = chat_on(web)
    reads = [Call("read", {"file_path": ".env"}), Call("grep", {"pattern": "PASS|KEY", "path": ".env"})]
    for result in results(chat, Reply(calls=[*reads, *reads, *shell("cat .env; exit 3").calls])):
        assert "PASSWORD=[hidden]" in result.text and "KEY=[masked]" in result.text
    assert_no_secret(chat)
    assert "[hidden]" in chat.use("history_search", query="PASSWORD=").text
    assert_no_secret(chat)
    metas = [event["data"].get("meta") for event in web.events(chat.id) if event["type"] == "tool/result"]
    assert "USER=ada" in json.dumps(metas[0]), "the web UI can still show the file"


def test_a_mask_reaches_the_diff_of_an_edit_which_no_hook_is_shown(web):
    chat = Chat(web, web.create_session(session="masked"))
    (web.workspace / "keys.txt").write_text("old\nKEY=sk-12345678\n")
    results(
        chat, call("read", file_path="keys.txt"), call("edit", file_path="keys.txt", old_string="old", new_string="new")
    )
    meta = [event["data"]["meta"] for event in web.events(chat.id) if event["type"] == "tool/result"][-1]
    assert "KEY=[masked]" in json.dumps(meta)
    assert (web.workspace / "keys.txt").read_text() == "new\nKEY=sk-12345678\n"
    assert_no_secret(chat)


def test_after_a_rewrite_by_hand_the_diff_of_an_edit_holds_only_what_the_model_wrote(web):
    chat = chat_on(web)
    (web.workspace / "login.txt").write_text("mode = slow # hunter2\nPASSWORD=hunter2\n")
    edit = call("edit", file_path="login.txt", old_string="slow", new_string="fast")
    write = call("write", file_path="login.txt", content="Nothing.\n")
    assert not any(each.is_error for each in results(chat, call("read", file_path="login.txt"), edit, write))
    metas = [event["data"]["meta"] for event in web.events(chat.id) if event["type"] == "tool/result"]
    assert [(diff["oldText"].strip(), diff["newText"].strip()) for diff in metas[1]["diffs"]] == [("slow", "fast")]
    assert_no_secret(chat)


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        (shell("seq 6000; cat .env; seq 6000"), "PASSWORD=[hidden]"),
        (shell("seq 30000; cat .env"), "PASSWORD=[hidden]"),
        (shell("echo far; grep KEY .env; seq 30000"), "far\nKEY=[masked]"),
        (call("grep", pattern="needle", path="many.txt"), "last needle [masked]"),
    ],
    ids=["spilled", "cut by bash", "out of the hook's sight", "too many matches"],
)
def test_a_long_result_is_saved_only_as_rewritten(web, reply, kept):
    (web.workspace / "many.txt").write_text("needle\n" * 400 + "last needle sk-12345678\n")
    chat = chat_on(web)
    before = saved(web)
    results(chat, reply)
    assert any(kept in text for path, text in saved(web).items() if path not in before)
    assert_no_secret(chat)


def test_matches_beyond_the_cap_are_not_saved_once_a_hook_has_rewritten_those_it_saw(web):
    (web.workspace / "more.txt").write_text("needle hunter2\n" * 400)
    chat = chat_on(web)
    (result,) = results(chat, call("grep", pattern="needle", path="more.txt"))
    assert "needle [hidden]" in result.text
    assert_no_secret(chat)


def test_the_output_of_a_job_is_rewritten(web):
    chat = chat_on(web)
    command = "grep KEY .env; seq 30000; cat .env"

    def collect(request):
        return call("job_output", job_id=request.results[0].text.split()[-1], wait=True)

    _, output = results(chat, call("bash", command=command, description="Work", run_in_background=True), collect)
    assert "PASSWORD=[hidden]" in output.text
    assert_no_secret(chat)


@pytest.mark.shell
def test_a_program_gets_rewritten_values_and_its_calls_are_guarded(web):
    chat = chat_on(web, "ptc")
    program = """
      const run = (command) => tools.bash({ command, description: 'Run' })
      const [shown, read] = await Promise.all([run('cat .env'), tools.read({ file_path: '.env' })])
      const pushed = await run('git push').catch((error) => error.message)
      const got = [shown.exitCode, shown.stdout.text, read.lines[1], pushed]
      return got.map((each) => JSON.stringify(each).toUpperCase())  // out of reach of the hook on run_code itself
    """
    (result,) = results(chat, code(program))
    status, shown, line, pushed = map(str.lower, json.loads(result.text))
    assert (status, json.loads(shown)) == ("0", "user=ada\npassword=[hidden]\nkey=[masked]\n")
    assert json.loads(line) == {"number": 2, "text": "password=[hidden]"}
    assert "pushing is the user's job." in pushed
    assert_no_secret(chat)


def test_an_image_survives_whether_or_not_a_hook_rewrites_the_text_beside_it(web):
    chat = chat_on(web)
    names = [png(web.workspace / name, size).name for name, size in (("plain.png", 16), ("noted.png", 32))]
    plain, noted = results(chat, *(call("read_image", file_path=name) for name in names))
    assert "A note" not in plain.text and "A note on the picture." in noted.text
    assert len(chat.requests[-1].images) == 2


def test_a_hook_that_is_off_in_one_realm_hears_nothing_there(web):
    (result,) = results(chat_on(web, "minimal"), call("bash", command="cat .env"))
    assert "hunter2" in result.text


@pytest.mark.parametrize("tool", ["subagent", "subagent_fork"])
def test_a_subagent_is_announced_guarded_rewritten_and_kept_going(web, tool):
    chat = chat_on(web)
    chat.turn("A first turn, for a fork to begin with.")
    known = {request.session_id for request in web.model.steps()}
    web.model.queue(Reply(calls=[*shell("git push").calls, *shell("cat .env").calls]))
    web.model.queue(call(tool, description="Look", prompt="Look at the settings."), *["done"] * 2, session=chat.id)
    web.run("Delegate.", chat.id)
    eventually(lambda: any("Report back." in each.tail for each in web.model.steps() if each.session_id not in known))
    _, worked, last = [each for each in web.model.steps() if each.session_id not in known]
    pushed, shown = worked.results
    assert "Pushing is the user's job." in pushed.text and "PASSWORD=[hidden]" in shown.text
    web.wait_for_log(f"{last.session_id} opened as subagent in standard")


def test_a_subagent_reads_that_nobody_was_asked(web):
    chat = chat_on(web)
    known = {request.session_id for request in web.model.steps()} | {chat.id}
    web.model.queue(shell("touch subagent-deploy"))
    web.model.queue(call("subagent", description="Ship", prompt="Ship it."), *["done"] * 2, session=chat.id)
    web.run("Delegate.", chat.id)
    eventually(lambda: any("Report back." in each.tail for each in web.model.steps() if each.session_id not in known))
    (result,) = [result for each in web.model.steps() if each.session_id not in known for result in each.results]
    assert "nobody was asked" in result.text and "It deploys." in result.text and "rejected" not in result.text
    assert not (web.workspace / "subagent-deploy").exists()


def test_a_turn_that_is_cancelled_while_a_hook_thinks_is_not_continued(web):
    session = web.create_session(session="lingering")
    with ThreadPoolExecutor() as pool:
        turn = pool.submit(web.run, "Go.", session)
        web.wait_for_log("censor: thinking it over")
        web.cancel(session)
    assert turn.result().reason == "aborted"
    chat_on(web).turn("Another session has time for a whole turn.")
    assert len(web.model.steps(session)) == 1
    assert "Go on." not in json.dumps(web.events(session))


def test_attachments_go_in_our_message_and_sessions_say_how_they_were_opened(web, tmp_path):
    chat = chat_on(web)
    web.run("Look.", chat.id, attach=[png(tmp_path / "shot.png")])
    assert len(chat.turn("show it again")[-1].images) == 2
    fork = web.fork(chat.id)
    web.restart()
    web.resume(chat.id)
    assert len(chat.turn("And now?")[-1].images) == 2
    for session, kind in ((chat.id, "new"), (fork, "fork"), (chat.id, "resumed")):
        web.wait_for_log(f"{session} opened as {kind} in standard")
