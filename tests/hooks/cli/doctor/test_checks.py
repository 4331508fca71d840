"""Each fault of a home is found and comes with a fix. The checks that start DSH are in test_host.py."""

import json
import os
import re
import subprocess
import sys
import time

import pytest

from dsh_hooks.cli.doctor import home as local
from dsh_hooks.cli.doctor import host, row
from dsh_hooks.flags import rollover_flags
from dsh_hooks.setup import install
from dsh_hooks.setup.installing import PLUGIN
from dsh_hooks.window.choices import window_flags
from tests.support.logs import Log


def troubles(findings):
    found = [finding for finding in findings if finding.status != "ok"]
    assert all(finding.fix for finding in found)
    return [f"{finding.status} {finding.check}: {finding.detail} {finding.fix}" for finding in found]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def mount(home, **changes):
    ours = {"id": "dsh-hooks", "name": str(PLUGIN), "config": {"python": sys.executable}}
    write(home / "cordis.patch.yml", json.dumps([{"insert": [ours | changes]}]))


def minutes_ago(minutes):
    return int((time.time() - 60 * minutes) * 1000)


@pytest.fixture
def no_dsh(monkeypatch):
    monkeypatch.setattr(host, "_find", lambda given: None)


def test_a_home_that_is_not_there_fails_with_the_command_to_run_and_is_not_made(home, run, no_dsh):
    ran = run("doctor")
    assert ran.status == 1 and f'dsh-hooks install --home "{home}"' in ran.out
    assert not home.exists()


def test_a_warning_is_no_failure(home, run, no_dsh):
    install(home)
    ran = run("doctor", "--json")
    assert (ran.status, ran.json["ok"]) == (0, True)
    assert [each["check"] for each in ran.json["checks"] if each["fix"]] == ["dsh"]


def test_a_patch_file_that_cannot_be_read_does_not_stop_the_other_checks(home, run, no_dsh):
    write(home / "cordis.patch.yml", "- insert: [\n")
    checks = {each["check"]: each for each in run("doctor", "--json").json["checks"]}
    assert checks["row"]["status"] == "failed" and "cordis.patch.yml" in checks["row"]["detail"]
    assert checks["folders"]["status"] == checks["flags"]["status"] == "ok"


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"name": "/gone/dsh_realms/hosts/dsh/plugin/index.mjs"}, "which is not there"),
        ({"config": {"python": "/gone/python"}}, "cannot be started"),
        ({"name": __file__}, "different copies"),
    ],
)
def test_a_broken_row_fails_and_its_fix_mends_it(home, changes, cause):
    mount(home, **changes)
    [found] = troubles(row.check_rows(home, None, []))
    assert cause in found and "dsh-hooks install" in found
    install(home)
    assert troubles(row.check_rows(home, None, [])) == []


def test_a_python_without_the_package_fails_with_its_own_words(home, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    mount(
        home,
        config={"python": str(tmp_path / "bare" / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python"))},
    )
    [found] = troubles(row.check_rows(home, None, []))
    assert "failed python" in found and "No module named 'dsh_hooks'" in found


def test_a_row_that_is_switched_off_and_a_file_that_stops_dsh_both_fail(home):
    mount(home, disabled=True)
    write(home / "profiles/web/cordis.patch.yml", "# nothing\n")
    empty, off = troubles(row.check_rows(home, None, []))
    assert "DSH will not start" in empty and "switched off" in off


def test_a_predecessor_fails(home):
    write(home / "profiles/web/package.json", '{"dsh": {"profile": {"bundles": ["@rayadesu/dsh-window"]}}}')
    [found] = troubles(row.check_rivals(home, None))
    assert "@rayadesu/dsh-window" in found and "dsh-hooks migrate" in found
    assert troubles(row.check_rivals(home, "sdk")) == []


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("[hooks.budget]\nreminderRemainingPct = 130", "failed config: .*reminderRemainingPct"),
        ('[hooks.mine]\npath = "gone.py"', "failed config: The hook mine does not load"),
        ('tokenizer = "gone.json"', "failed config: .*gone.json"),
        ("enabled = false", "warning config: .*turned off"),
        ('[hooks.window]\npresets = ["64K", "300K"]', "warning config: The picker will not offer 64K:"),
        ("[realms.minmal.hooks.budget]\nenabled = false", "warning config: .*minmal.* applies to no session"),
    ],
)
def test_a_config_that_would_not_work_is_named(home, config, cause):
    write(home / "context-budget/config.toml", config)
    [found] = troubles(local.check_config(home, None))
    assert re.match(cause, found)


def test_a_notes_folder_that_cannot_be_written_fails(home):
    write(home / "context-budget/config.toml", '[hooks.notes]\nnotesDir = "a file/notes"')
    write(home / "context-budget/a file", "")
    [found] = troubles(local.check_folders(home, None))
    assert "failed folders" in found and "a file" in found


def test_the_newest_transcript_is_the_one_that_is_judged(home):
    root = home / "sessions"
    older, newer = Log(root, "older"), Log(root, "newer", version=9)
    os.utime(older.path, (1, 1))
    [found] = troubles(local.check_transcript(root))
    assert "failed transcript" in found and "format v9" in found
    older.write_raw(older.frame(b"{}\n")[:-3])
    os.utime(newer.path, (1, 1))
    [found] = troubles(local.check_transcript(root))
    assert "warning transcript" in found and "torn tail" in found


def test_a_request_that_can_still_be_taken_is_not_stuck(home):
    flags = rollover_flags(home)
    flags.post("in a long tool call", {"ts": minutes_ago(5)})
    flags.post("idle", {"ts": minutes_ago(9000), "source": "user"})
    window_flags(home).post("not started yet", {"ts": minutes_ago(9000), "window": "300K"})
    flags.post("compacting", {"ts": minutes_ago(20)})
    with flags.claim("compacting"):
        assert troubles(local.check_flags(home, home / "sessions", None)) == []


def test_a_claim_is_judged_by_its_lock_whatever_pid_it_names(home):
    flags = rollover_flags(home)
    flags.post("s", {"ts": minutes_ago(0)})
    with flags.claim("s") as claim:
        pass  # left unlocked, under the pid of this process, which lives
    [found] = troubles(local.check_flags(home, home / "sessions", None))
    assert "a process that has ended" in found and claim.path.exists()
    foreign = claim.path.rename(claim.path.with_name(claim.path.name.replace(str(os.getpid()), "999999999", 1)))
    with flags.adopt(foreign):  # locked, as by a process in another container
        assert troubles(local.check_flags(home, home / "sessions", None)) == []


def test_each_kind_of_stuck_request_fails_with_its_file(home):
    flags, busy = rollover_flags(home), Log(home / "sessions", "busy", created_at=minutes_ago(4))
    busy.assistant("One step.")
    busy.assistant("Another.")
    flags.post("old", {"ts": minutes_ago(11)})
    flags.post("busy", {"ts": minutes_ago(5), "source": "user"})
    write(window_flags(home).path("garbled"), "300K")
    flags.post("orphan", {"ts": minutes_ago(0)})
    claim = "import sys, pathlib, dsh_realms as f; f.Flags(pathlib.Path(sys.argv[1])).claim('orphan')"
    subprocess.run([sys.executable, "-c", claim, flags.folder], check=True)
    found = "\n".join(troubles(local.check_flags(home, home / "sessions", None)))
    for session, cause in {"old": "expired", "busy": "passed over", "garbled": "be read", "orphan": "ended"}.items():
        assert re.search(rf"failed flags: .* for {session} .*{cause}.* delete .*{session}\.", found)


@pytest.mark.parametrize("version", ["0.2.1-rc.2", "0.2.1-rc.10", "0.2.1", "0.2.2-alpha.1", "0.3.0-0", "1.2.1"])
def test_the_tested_version_and_those_after_it(version):
    assert not host.is_too_old(version)


@pytest.mark.parametrize("version", ["0.1.5-rc.1", "0.2.0", "0.2.1-rc.1", "0.2.1-beta.7"])
def test_the_versions_before_it(version):
    assert host.is_too_old(version)
