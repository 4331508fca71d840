"""The doctor's trial, and a real DSH from which a seam has been taken."""

import json
import select
import shlex
import socket
import subprocess
import sys

import pytest

from dsh_hooks import __version__
from dsh_hooks.setup import install
from dsh_hooks.setup.installing import PLUGIN
from dsh_realms.testing import Dsh, ScriptedModel, WebDsh, call, say
from dsh_realms.testing.launch import bundled_command
from tests.support.logs import Log
from tests.support.rig import Chat, brief_in, installed, launch, ours

ORIGINAL = "const original = (service) => service[Symbol.for('cordis.original')] ?? service\n"
NO_LOCATE = "ctx.inject(['sessionPersistence'], (ctx) => { original(ctx.sessionPersistence).locate = undefined })"
PRIVATE_FIELDS = """ctx.inject(['compaction'], (ctx) => {
  const engine = original(ctx.compaction)
  Object.setPrototypeOf(engine, class extends engine.constructor { #own; own() { return this.#own } }.prototype)
})"""


def row_that_runs(folder, code):
    (folder / "saboteur.mjs").write_text(f"{ORIGINAL}export function apply(ctx) {{ {code} }}")
    return {"insert": [{"id": "saboteur", "name": str(folder / "saboteur.mjs")}]}


def program(folder, *argv):
    """A `dsh` that puts these words before its arguments."""
    if sys.platform == "win32":
        path, text = folder / "dsh.cmd", f"@{subprocess.list2cmdline(argv)} %*"
    else:
        path, text = folder / "dsh", f'#!/bin/sh\nexec {shlex.join(map(str, argv))} "$@"'
    path.write_text(text)
    path.chmod(0o755)
    return path


def contents(home):
    return {path: path.is_file() and path.read_bytes() for path in home.rglob("*")}


def test_a_sound_set_up_passes_and_is_left_exactly_as_it_was(home, run, monkeypatch):
    install(home)
    Log(home / "sessions").user("hello")
    with socket.create_server(("127.0.0.1", 0)) as provider:
        monkeypatch.setenv("DEEPSEEK_BASE_URL", f"http://127.0.0.1:{provider.getsockname()[1]}")
        monkeypatch.setenv("DSH_HOME", str(home))
        before, ran = contents(home), run("doctor", "--json")
        assert select.select([provider], [], [], 0)[0] == []
    checks = ["row", "python", "config", "predecessors", "folders", "transcript", "flags", "dsh", "seams"]
    assert [(each["check"], each["status"]) for each in ran.json["checks"]] == [(name, "ok") for name in checks]
    assert ran.status == 0 and contents(home) == before


@pytest.mark.parametrize(
    ("config", "off"),
    [
        (
            "hooks.window.enabled = false\nhooks.notes.enabled = false",
            "notes, a new window, the brief, a narrowed window",
        ),
        ("hooks.budget.injectBudgetLine = false\nhooks.brief.enabled = false", "the budget line, the brief"),
    ],
)
def test_the_trial_does_not_claim_what_the_users_config_leaves_off(home, run, config, off):
    installed(home, config)
    ran = run("doctor", "--json")
    worked, _, left_off = ran.json["checks"][-1]["detail"].partition(" Your config leaves these off: ")
    assert ran.status == 0 and left_off == f"{off}."
    assert "history search" in worked and not any(feature in worked for feature in off.split(", "))


def test_the_trial_runs_on_the_users_settings_and_writes_nothing_where_they_point(home, tmp_path, run):
    config = f"""
        toolPrefix = "my_"
        language = "zh"
        trace = '{tmp_path / "trace"}'
        hooks.rollover.mode = "summary"
        hooks.window = {{ minimumWindow = "500K", presets = ["600K"], completionRatio = 0.6 }}
    """
    installed(home, config, notesDir=tmp_path / "notes")
    before = contents(tmp_path)
    seams = run("doctor", "--json").json["checks"][-1]
    assert seams["status"] == "ok" and seams["detail"].endswith("the brief, a narrowed window."), seams
    assert contents(tmp_path) == before


def test_a_config_that_does_not_load_is_not_tried_on_the_defaults(home, run):
    installed(home, "toolPrefix =")
    ran = run("doctor", "--json")
    assert ran.status == 1 and ran.json["checks"][-1]["detail"].startswith("Not tried")


def test_the_doctor_names_the_features_that_a_dsh_without_an_engine_loses(home, tmp_path, run):
    install(home)
    (tmp_path / "less.yml").write_text(
        '[{"id": "compaction-basic", "disabled": true}, {"id": "command-compact", "disabled": true}]'
    )
    ran = run("doctor", "--json", "--dsh", program(tmp_path, *bundled_command(), "--patch", tmp_path / "less.yml"))
    [failure] = [each for each in ran.json["checks"] if each["status"] != "ok"]
    assert ran.status == 1 and failure["detail"].endswith("did not work: a new window, the brief.")


@pytest.mark.parametrize("version", ["0.2.1", "0.4.0-beta.1"])
def test_a_newer_dsh_is_called_untested_and_its_seams_are_checked(home, tmp_path, run, version):
    install(home)
    (tmp_path / "newer.py").write_text(
        "import subprocess, sys\n"
        f"if '--version' in sys.argv: sys.stdout.buffer.write(b'{version}\\r\\n')\n"
        f"else: sys.exit(subprocess.call([*{bundled_command()!r}, *sys.argv[1:]]))\n"
    )
    ran = run("doctor", "--json", "--dsh", program(tmp_path, sys.executable, tmp_path / "newer.py"))
    dsh, seams = ran.json["checks"][-2:]
    assert (ran.status, dsh["status"], seams["check"], seams["status"]) == (0, "warning", "seams", "ok")
    assert f"is DSH {version}, with which dsh-hooks has not been tested" in dsh["detail"]


def test_a_dsh_that_is_too_old_is_never_booted(home, tmp_path, run):
    install(home)
    record = f"import sys; print('0.2.1-rc.1'); print(*sys.argv[1:], file=open({str(tmp_path / 'calls')!r}, 'a'))"
    ran = run("doctor", "--dsh", program(tmp_path, sys.executable, "-c", record))
    assert ran.status == 1 and "is DSH 0.2.1-rc.1, which is not supported" in ran.out
    assert (tmp_path / "calls").read_text().split() == ["--version"]


def use_every_feature(home, rows):
    install(home)
    model = ScriptedModel()
    model.queue(
        say("Words to fill a window. " * 500),
        call("context_history_search", query="harbour"),
        call("context_notes", action="write", text="a note"),
        call("context_new_window", checkpoint="next: the parser"),
    )
    with Dsh(home, home / "work", model, rows=rows) as dsh:
        assert [dsh.run(prompt).reason for prompt in ("The harbour code is 7391.", "Go on.")] == ["completed"] * 2
        dsh.run("Hello.", "another")
    first, _, searched, noted, renewed = model.steps("main")
    assert "[context]" in first.tail and not noted.results[0].is_error
    assert "next: the parser" in renewed.text and not renewed.extends(noted)
    return [line for line in dsh.log.splitlines() if "this DSH" in line], searched.results[0], model


def test_without_a_way_to_find_the_transcript_only_what_reads_it_is_off(home, tmp_path):
    [message], searched, _ = use_every_feature(home, [row_that_runs(tmp_path, NO_LOCATE)])
    assert "no sessionPersistence.locate" in message
    assert searched.is_error and "transcript" in searched.text


@pytest.mark.parametrize("content", [None, '{"type": "session", "version": 9, "id": "main"}'])
def test_a_log_that_cannot_be_read_is_named_to_the_person_and_no_brief_replaces_the_window(tmp_path, content):
    log = tmp_path / "session.v9.jsonl"
    if content:
        log.write_text(content + "\n")
    moved = NO_LOCATE.replace("undefined", f"() => ({{ path: {json.dumps(str(log))} }})")
    with launch(tmp_path, host=WebDsh, rows=[row_that_runs(tmp_path, moved)]) as dsh:
        chat = Chat(dsh, dsh.create_session(session="main"))
        chat.turn("The harbour code is 7391.", chat.show("Words to fill a window. " * 300))
        chat.turn("Go on.")
        dsh.wait_for_log("""DSH's log of session "main" cannot be read""")
        (fault,) = dsh.http("GET", "/dsh-hooks/api/faults?language=zh").json()["faults"]
        opened = chat.turn("Go on.", ours("new_window", checkpoint="Next: the parser."))[-1]
    assert "无法读取" in fault["text"] and "dsh-hooks doctor" in fault["fix"]
    assert "Earlier work, summarised." in opened.text
    assert "Next: the parser." in brief_in(opened) and "could not be read" in brief_in(opened)


def test_an_engine_that_takes_no_summary_still_opens_a_new_window(home, tmp_path):
    [message], searched, model = use_every_feature(home, [row_that_runs(tmp_path, PRIVATE_FIELDS)])
    assert "calls the summariser" in message and len(model.summaries) == 1
    assert "7391" in searched.text


def test_the_plugin_states_its_version():
    """DSH 0.1.5 fails every request while a plugin without one is mounted."""
    assert json.loads(PLUGIN.with_name("package.json").read_bytes())["version"] == __version__
