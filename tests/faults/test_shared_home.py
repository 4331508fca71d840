import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from dsh_realms.testing import Dsh, ScriptedModel, call
from tests.faults.rig import last_request, notes_of, outcomes_of, place


def test_two_dsh_processes_and_the_command_line_lose_no_note(tmp_path):
    home, workspace, model = place(tmp_path, "[hooks.rollover]\nbriefMaxChars = 2000")

    def command(*arguments):
        subprocess.run([sys.executable, "-m", "dsh_hooks", "--home", home, *arguments], check=True, capture_output=True)

    def type_notes(session):
        typed = [f"typed {number} for {session}" for number in range(3)]
        for text in typed:
            command("notes", session, "--add", text)
        command("rollover", session)
        return typed

    def write_until(typing, dsh, session):
        written, last = [], False
        while not last:
            last, text = typing.done(), f"{session} {len(written)} " + "x" * 5000
            request = last_request(dsh, "go", session, call("context_notes", action="write", text=text))
            assert not request.results[0].is_error
            written.append(text)
        return [*written, *typing.result()]

    with (
        Dsh(home, workspace, model) as one,
        Dsh(home, workspace, ScriptedModel()) as two,
        ThreadPoolExecutor(4) as pool,
    ):
        hosts = {"one": one, "two": two}
        for session, dsh in hosts.items():
            last_request(dsh, "go", session, *[call("unruly", do="work")] * 8)  # so that the brief is smaller
        jobs = {name: pool.submit(write_until, pool.submit(type_notes, name), dsh, name) for name, dsh in hosts.items()}
        for session, job in jobs.items():
            expected = sorted(job.result())
            assert sorted(note.text for note in notes_of(home, session) if note.is_checkpoint) == expected
            assert outcomes_of(home, session) == ["done"]
    assert "dsh-hooks:" not in one.log + two.log
