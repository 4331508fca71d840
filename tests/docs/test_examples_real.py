"""The three examples that guard, mask and check, on the real DSH."""

import json
import shutil
import sys

import pytest

from dsh_realms import config_path
from dsh_realms.testing import call
from tests.docs.pages import ROOT
from tests.support.hooks import write_config
from tests.support.rig import Chat, cli, launch, shell

KEY = "sk-" + "a1B2" * 8


def table(name, **keys):
    keys = {"path": str(ROOT / "examples" / f"{name}.py")} | keys
    return f"[hooks.{name}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())


def results_of(chat, *calls):
    return [request.results[0] for request in chat.turn("work", *calls)[1:]]


@pytest.mark.shell
def test_protect_refuses_commands_and_paths_and_follows_edits_without_a_restart(tmp_path):
    dsh = launch(tmp_path, table("protect", path="protect.py"))
    hook = config_path(dsh.home).with_name("protect.py")
    shutil.copy(ROOT / "examples" / "protect.py", hook)
    with dsh:
        chat = Chat(dsh)
        (dsh.workspace / "kept").mkdir()
        (dsh.workspace / "alias").symlink_to(".env")
        push, remove, secret, linked, plain = results_of(
            chat,
            shell("touch pushed; git  push"),
            shell("rm -r kept"),
            call("write", file_path="kept/../.env", content="A=1"),
            call("write", file_path="alias", content="A=1"),
            call("write", file_path="notes.txt", content="Fine."),
        )
        assert [each.is_error for each in (push, remove, secret, linked, plain)] == [True] * 4 + [False]
        assert "Only the user may run `git push`" in push.text
        assert ".env is protected" in secret.text and ".env is protected" in linked.text
        assert sorted(path.name for path in dsh.workspace.iterdir()) == ["alias", "kept", "notes.txt"]

        write_config(dsh.home, table("protect", path="protect.py", refuse=["whoami"]))
        hook.write_text(hook.read_text("utf-8").replace("Only the user", "Nobody"), "utf-8")
        refused, allowed = results_of(chat, shell("whoami"), shell("echo git push"))
        assert "Nobody may run `whoami`" in refused.text and not allowed.is_error

        hook.write_text("def apply(", "utf-8")
        refused, allowed = results_of(chat, shell("whoami"), shell("true"))
        assert "Nobody may run `whoami`" in refused.text and not allowed.is_error
        shown = cli(dsh.home, "hooks")
    assert shown.returncode == 1
    assert all(
        "the last good version stays in force" in text and "SyntaxError" in text for text in (dsh.log, shown.stdout)
    )


def test_mask_secrets_keeps_a_key_from_the_model_the_transcript_and_the_search(tmp_path):
    with launch(tmp_path, table("mask_secrets")) as dsh:
        (dsh.workspace / "settings.ini").write_text(f"mode = slow\nkey = {KEY}\n")
        chat = Chat(dsh)
        printed, read, _, found = results_of(
            chat,
            shell("cat settings.ini"),
            call("read", file_path="settings.ini"),
            call("edit", file_path="settings.ini", old_string="slow", new_string="fast"),
            call("context_history_search", query="key = "),
        )
        logged = json.dumps(dsh.events(chat.id))
    assert all("key = [masked]" in each.text for each in (printed, read, found))
    assert KEY not in chat.requests[-1].text and KEY not in logged
    assert not [path for path in dsh.home.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]
    assert (dsh.workspace / "settings.ini").read_text() == f"mode = fast\nkey = {KEY}\n"


def test_run_tests_sends_the_model_back_until_they_pass_or_the_tries_are_used(tmp_path):
    check = "import os, sys; open('runs', 'a').write('x'); sys.exit(0 if os.path.exists('fixed') else 'test_a broke')"
    with launch(tmp_path, table("run_tests", command=[sys.executable, "-c", check], tries=2)) as dsh:
        chat = Chat(dsh)
        assert len(chat.turn("Just a question.")) == 1 and not (dsh.workspace / "runs").exists()
        stubborn = chat.turn("Change it.", shell("touch changed"), "Finished.", "Really.")
        mended = chat.turn("Mend it.", shell("true"), "Finished.", shell("touch fixed"))
        sources = [
            event["data"]["source"]["kind"]
            for event in dsh.events(chat.id)
            if "test_a broke" in str(event) and event["type"] == "user/message"
        ]
    assert ["The tests fail" in each.tail for each in stubborn] == [False, False, True, True]
    assert ["test_a broke" in each.tail for each in mended] == [False, False, True, False]
    assert sources == ["dsh-hooks"] * 3
    assert (dsh.workspace / "runs").read_text() == "xxxx"
