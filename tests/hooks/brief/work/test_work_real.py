"""The work in hand on the real DSH, as the first request of a new window holds it. No checkpoint helps."""

import json
import os
import re
import subprocess
import threading

import pytest

from dsh_realms.testing import WebDsh, call
from tests.support import corpus
from tests.support.images import png
from tests.support.rig import Chat, brief_in, launch, ours, shell
from tests.support.windows import until

SKILL = "---\nname: {name}\ndescription: How to release.\n---\n{body}\n"


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    folder = tmp_path_factory.mktemp("web")
    for name, body in (("short", "Sign every tag with the release key."), ("long", corpus.english(45_000, 1))):
        path = folder / "work" / ".agents" / "skills" / name / "SKILL.md"
        path.parent.mkdir(parents=True)
        path.write_text(SKILL.format(name=name, body=body))
    with launch(folder, "[hooks.rollover]\nbriefMaxChars = 12000", host=WebDsh) as running:
        yield running


@pytest.fixture
def chat(web):
    return Chat(web, web.create_session())


def roll_over(chat):
    """Replies that fill the window enough to be worth replacing, and replace it."""
    return [chat.show(corpus.english(30_000)), ours("new_window", checkpoint="Going on.")]


def new_window(chat, prompt, *replies):
    """The first request of the window that opens after `replies`."""
    first = chat.turn(prompt, *replies, *roll_over(chat))[len(replies) + 2]
    assert "Going on." in brief_in(first)
    return first


def line_with(text, words):
    """The entry of one command."""
    (line,) = [line for line in text.split("\n") if line.startswith("seq ") and words in line]
    return line


def test_a_skill_is_there_whole_or_as_the_call_that_loads_it(chat):
    brief = brief_in(new_window(chat, "Release it.", call("skill", name="short"), call("skill", name="long")))
    assert "Sign every tag with the release key." in brief
    assert 'skill {"name": "long"}' in brief and corpus.english(45_000, 1)[:200] not in brief


@pytest.mark.shell
def test_a_job_is_named_for_as_long_as_it_runs(chat, web):
    os.mkfifo(web.workspace / "requests")
    server = call("bash", command="cat requests", description="Serve", run_in_background=True)
    first = new_window(chat, "Start the server.", server, *[shell(f"echo {n}") for n in range(10)])
    job = re.search(r"started background job (\S+)", chat.requests[1].results[0].text)[1]
    assert f"{job}: cat requests" in brief_in(first)
    later = new_window(chat, "Stop it.", call("job_kill", job_id=job), call("job_output", job_id=job, wait=True))
    assert "Background jobs" not in brief_in(later)


def test_a_subagent_is_named_while_it_runs_with_the_file_that_it_changed(chat, web):
    has_written, may_end = threading.Event(), threading.Event()

    def child_waits(_):
        has_written.set()
        may_end.wait(60)
        return "Listed."

    web.model.queue(call("write", file_path="callers.txt", content="main"), child_waits)
    started = call("subagent", description="List the callers", prompt="List them.")
    try:
        first = new_window(chat, "Rename it.", started, lambda _: has_written.wait(60) and shell("true"))
    finally:
        may_end.set()
    child = chat.requests[1].results[0].text.split()[-1]
    assert f"{child}: List the callers" in brief_in(first)
    assert re.search(rf'subagent "{child}" changed.*\n.*callers\.txt', brief_in(first))


def test_an_attached_image_and_the_approved_plan_are_in_every_window_of_their_request(chat, web, tmp_path):
    web.command("/plan", chat.id)
    web.answer("Approve", session=chat.id)
    plan = call("exit_plan_mode", plan="# Plan\nMove the button, then recolour it.")
    web.model.queue(plan, *roll_over(chat), *roll_over(chat), session=chat.id)
    web.run("Make it look like this.", chat.id, attach=[png(tmp_path / "sketch.png")])
    asked, _, _, second, _, third = chat.requests
    assert len(asked.images) == 1
    for request in (second, third):
        assert request.images == asked.images
        assert "Move the button, then recolour it." in brief_in(request)
    assert not new_window(chat, "Something else now.").images


@pytest.mark.shell
def test_only_a_command_that_exited_with_0_is_ok(chat):
    replies = [
        call("bash", command="exit 3", description="Fail", run_in_background=True),
        call("bash", command="cat forever", description="Hang", timeoutMs=200),
        shell("printf '[exit code: 0]'; exit 4"),
    ]
    os.mkfifo(chat.dsh.workspace / "forever")
    brief = brief_in(new_window(chat, "Run them.", *replies))
    assert "failed (exit code: 3)" in line_with(brief, "bash exit 3")
    assert "no exit status yet" in line_with(brief, "cat forever")
    assert "failed (exit code: 4)" in line_with(brief, "exit 4")
    assert ", ok: " in line_with(brief, "cat shown")


def test_a_failure_that_a_pipe_hides_is_not_shown_as_ok(chat):
    hidden = shell("(echo 3 fai''led; exit 1) | tail -1")
    brief = brief_in(new_window(chat, "Test it.", hidden, *[shell(f"echo {n}") for n in range(5)]))
    assert re.fullmatch(r"seq \d+, exit 0 of its last part: .* → 3 failed", line_with(brief, "tail -1"))


def test_older_calls_are_folded_and_each_seq_reads_its_call(chat):
    replies = [shell("exit 7"), *[call("glob", pattern=f"*.x{n}") for n in range(45)]]
    brief = brief_in(new_window(chat, "Look round.", *replies))
    assert re.search(r"seq \d+ to \d+, 8 calls: bash \(1 failed\) exit 7; glob …, \*\.x3, .*x6\n", brief)
    seq = int(re.match(r"seq (\d+), ok: glob", line_with(brief, "*.x30"))[1])
    assert "pattern: *.x30" in chat.use("history_read", from_seq=seq, to_seq=seq).text


def test_a_schedule_is_listed_with_its_id_while_it_is_active(chat, web):
    hourly = call("schedule_create", prompt="Check the build", title="Build", every_seconds=3600)
    brief = brief_in(new_window(chat, "Watch the build.", hourly))
    id = json.loads(chat.requests[1].results[0].text)["id"]
    assert f'{id}: {{"kind": "every", "everySeconds": 3600}} Build: Check the build' in brief
    brief = brief_in(new_window(chat, "Change it.", call("schedule_update", id=id, prompt="Check the deploy")))
    assert re.search(rf"{id}: .* Build: Check the deploy", brief)
    assert "Schedules" not in brief_in(new_window(chat, "Stop it.", call("schedule_delete", id=id)))


def test_a_schedule_that_fires_once_is_not_listed_after_it_has(chat, web):
    chat.turn("Remind me.", call("schedule_create", prompt="Stand up", title="Stand", after_seconds=2))
    until(lambda: sum(event["type"] == "turn/end" for event in web.events(chat.id)) == 2, "the reminder")
    assert "Schedules" not in brief_in(new_window(chat, "Go on."))


def test_a_shell_that_was_killed_is_not_ok(web):
    chat = Chat(web, web.create_session("minimal"))
    filler = call("bash", command=f"seq {10**6} {10**6 + 3_000}")
    replies = [call("bash", command="kill -9 $$"), filler, ours("new_window", checkpoint="Going on.")]
    brief = brief_in(chat.turn("Run it.", *replies)[-1])
    assert ", ok" not in line_with(brief, "kill -9") and ", ok: bash seq" in brief


def test_the_error_of_the_last_command_is_kept(chat):
    failing = shell("seq 3000; echo 'KeyError:' retries; exit 1")
    *_, first = chat.turn("Test it.", chat.show(corpus.english(30_000)), failing, roll_over(chat)[1])
    assert "KeyError: retries" in brief_in(first) and "\n1500\n" not in first.text


def test_a_to_do_that_dsh_cleared_is_not_open(chat):
    todos = [{"content": "Drop the table", "status": "pending"}, {"content": "Back up", "status": "completed"}]
    brief = brief_in(new_window(chat, "Tidy up.", call("todo_write", todos=todos)))
    assert "[pending] Drop the table" in brief and "Back up" not in brief
    assert "Drop the table" not in brief_in(new_window(chat, "No, forget that."))


def test_paths_hold_from_the_present_folder_and_a_file_that_is_gone_says_so(chat, web):
    (web.workspace / "docs").mkdir()
    (web.workspace / "docs" / "guide.md").write_text("Read me.")
    chat.turn("Configure.", call("write", file_path="conf.py", content="a"), call("working_directory", cd="docs"))
    replies = [call("write", file_path=name, content="b") for name in ("conf.py", "draft.py")]
    replies += [call("read", file_path="guide.md"), shell("rm draft.py; seq 10000")]
    brief = brief_in(chat.turn("Go on.", *replies, ours("new_window", checkpoint="Going on."))[-1])
    paths = [line.removeprefix("> ") for line in brief.split("\n")]
    assert {"conf.py", str(web.workspace / "conf.py"), "guide.md"} <= set(paths)
    assert "draft.py (gone: it does not exist now)" in paths


@pytest.mark.git
def test_a_file_that_a_script_rewrote_is_listed_and_one_changed_before_the_session_is_not(tmp_path):
    work = tmp_path / "work"
    work.mkdir()
    for name in ("schema.sql", "mine.txt"):
        (work / name).write_text("old")
    for command in (["init", "-q"], ["add", "."]):
        subprocess.run(["git", "-C", work, *command], check=True)
    (work / "mine.txt").write_text("the user's unfinished edit")
    (work / "gen.sh").write_text("echo new > schema.sql")
    with launch(tmp_path) as dsh:
        brief = brief_in(new_window(Chat(dsh), "Regenerate.", shell("sh gen.sh")))
    assert "schema.sql" in brief and "mine.txt" not in brief
