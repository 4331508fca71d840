"""The panel's routes and commands, on the real `dsh web`."""

import re

import pytest

from dsh_base.storage.paths import state_dir
from dsh_hooks.flags import rollover_flags
from dsh_hooks.notebook.notebook import MAX_FILE_BYTES
from dsh_hooks.setup import install
from dsh_realms.testing import DshError
from dsh_realms.testing.model import ScriptedModel, call
from dsh_realms.testing.web import WebDsh
from tests.support.commands import run_command

API = "/dsh-hooks/api"
CONFIG = """
[realms.minimal.hooks.rollover_consumer]
enabled = false
[realms.minimal.hooks.budget]
injectBudgetLine = false
[realms.minimal.hooks.window]
enabled = false
"""


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    folder = tmp_path_factory.mktemp("panel")
    install(folder / "home")
    (state_dir(folder / "home") / "config.toml").write_text(CONFIG)
    with WebDsh(folder / "home", folder / "work", ScriptedModel()) as running:
        yield running


@pytest.fixture
def session(web):
    created = web.create_session()
    count = call("bash", description="count", command="seq 1 8000")
    web.model.queue(count, call("context_notes", action="write", text="the secret plan"), session=created)
    web.run("please " * 1000, created)
    return created


def view(web, session, query=""):
    return web.http("GET", f"{API}/context?sessionId={session}{query}").json()


def test_the_parts_add_up_to_what_the_provider_counted(web, session):
    seen = view(web, session)
    assert 0 <= seen["used"] - web.model.steps(session)[-1].prompt_tokens < 10
    parts = {part["kind"]: part["tokens"] for part in seen["parts"]}
    assert sum(parts.values()) == seen["used"]
    assert parts["tool"] == pytest.approx(len(web.model.steps(session)[1].results[0].text) / 4, rel=0.02)
    ticks = {mark["kind"]: mark["tokens"] for mark in seen["marks"]}
    assert ticks == {"reminder": 474_925, "point": 678_464, "window": 1_000_000}
    assert [(item["label"], item["preview"][:13]) for item in seen["largest"]] == [
        ("bash", "seq 1 8000"),
        ("", "please please"),
    ]
    assert [note["text"] for note in seen["notes"]["latest"]] == ["the secret plan"]


def test_text_is_given_only_behind_the_login(web, session):
    assert web.http("GET", f"{API}/context?sessionId={session}", login=False).status == 403
    assert web.http("POST", f"{API}/new-window", {"sessionId": session}, login=False).status == 403
    assert (
        web.http("POST", f"{API}/new-window", {"sessionId": session}, headers={"Origin": "http://example.test"}).status
        == 403
    )
    assert not rollover_flags(web.home).is_raised(session)
    for path in "marks?", "notes?", "opening?", "search?query=secret&", "read?note=1&":
        assert web.http("GET", f"{API}/{path}sessionId={session}").status == 200
        assert web.http("GET", f"{API}/{path}sessionId={session}", login=False).status == 403
    for name, body in ("pin", {"text": "planted"}), ("unpin", {"number": 1}):
        assert web.http("POST", f"{API}/{name}", {"sessionId": session, **body}, login=False).status == 403
    for path in f"/dsh-window/api/state?sessionId={session}", "/dsh-window/api/health":
        answer = web.http("GET", path, login=False)
        assert answer.status == 200 and "secret" not in answer.text and "please" not in answer.text


def test_the_command_gives_the_same_figures_as_the_route(web, session):
    seen, text = view(web, session), web.command("/context", session)
    assert text.startswith(f"{seen['used']:,} of 678,464 tokens used; {seen['room']:,} until compaction.\n")
    assert all(f"{each['tokens']:,}" in text for each in (*seen["parts"], *seen["marks"], *seen["largest"]))
    assert "#1 model: the secret plan" in text


@pytest.mark.parametrize("checkpoint", ["", "done: counting\nnext: the parser"])
def test_new_window_opens_one_at_the_next_step(web, session, checkpoint):
    assert "at the next step" in web.command(f"/new-window {checkpoint}", session)
    assert view(web, session)["newWindow"] == {"waiting": True}
    before = view(web, session)["used"]
    web.run("go on", session)
    request, after = web.model.steps(session)[-1].text, view(web, session)
    assert "3998\n3999" not in request
    assert (checkpoint or "the secret plan") in request
    assert (after["compactions"], after["newWindow"]) == (1, {"waiting": False})
    assert after["used"] < before - 8000
    assert "bash" not in [item["label"] for item in after["largest"]]


@pytest.mark.parametrize("has_notes", [True, False])
def test_every_view_of_a_window_gives_the_same_figures_and_reason(web, session, capsys, tmp_path, has_notes):
    count = call("bash", description="count", command="seq 1 8000")
    web.model.queue(call("context_new_window", checkpoint="next: the parser"), count, session=session)
    web.run("go on", session)
    web.command("/compact", session)
    web.run("and on", session)
    if not has_notes:
        (state_dir(web.home) / "notes" / f"{session}.jsonl").unlink()
    marks = web.http("GET", f"{API}/marks?sessionId={session}").json()["marks"]
    bars = view(web, session)["windows"]
    windows = run_command(capsys, web.home, "status", session, "--json").json["windows"]
    document = run_command(capsys, web.home, "export", session).out
    run_command(capsys, web.home, "report", session, "--out", tmp_path / "r.html")
    table = (tmp_path / "r.html").read_text("utf-8").partition('id="windows"')[2].partition("</table>")[0]
    rows = [" ".join(re.sub("<[^>]*>", " ", row).split()) for row in table.split("<tr>")[2:]]
    spans = run_command(capsys, web.home, "read", session, "--json").json["windows"]

    steps = web.model.steps(session)
    assert [each["tokens_after"] for each in windows] == [steps[n].prompt_tokens for n in (0, 4, 6)]
    assert [each["first_seq"] for each in windows] == [each["from_seq"] for each in spans]
    assert f"seq {windows[1]['first_seq']}" in steps[6].text
    for window, bar, row in zip(windows, bars, rows, strict=True):
        assert bar["name"].endswith(f"began with {window['tokens_after']:,} tokens, reached {window['peak']:,}")
        assert row.endswith(f"{window['tokens_after']:,} {window['peak']:,}")
    for n, why in (1, "the model asked"), (2, "you ran /compact"):
        before, after = windows[n]["tokens_before"], windows[n]["tokens_after"]
        assert before == windows[n - 1]["peak"] > after
        assert marks[n - 1]["at"] == windows[n]["first_seq"] - 1
        assert marks[n - 1]["facts"][:2] == [why, f"{before:,} → {after:,} tokens"]
        assert why in rows[n] and f"{before:,} {after:,}" in rows[n]
        assert f"{why}. The context went from {before:,} to {after:,} tokens." in document


def test_a_checkpoint_that_cannot_be_saved_requests_nothing(web, session):
    answer = web.http("POST", f"{API}/new-window", {"sessionId": session, "checkpoint": "x" * 40_001})
    assert answer.status == 400 and "40,000" in answer.json()["error"]
    assert not rollover_flags(web.home).is_raised(session)


def test_notes_that_cannot_be_read_leave_the_figures_and_a_warning(web):
    session = web.create_session()
    (folder := state_dir(web.home) / "notes").mkdir(exist_ok=True)
    (folder / f"{session}.jsonl").write_bytes(bytes(MAX_FILE_BYTES + 1))
    seen = view(web, session)
    assert seen["window"] == 1_000_000
    assert "could not be read" in seen["notes"]["warnings"][0]


def test_what_a_realm_turns_off_is_neither_shown_nor_accepted(web):
    session = web.create_session("minimal")
    web.run("hello", session)
    seen = view(web, session)
    assert (seen["newWindow"], [mark["kind"] for mark in seen["marks"]]) == (None, ["point", "window"])
    with pytest.raises(DshError, match="cannot open a new window"):
        web.command("/new-window", session)
    assert not rollover_flags(web.home).is_raised(session)
    assert "turned off" in web.http("POST", "/dsh-window/api/set", {"sessionId": session, "window": 307_200}).text


def test_a_session_that_is_only_stored_shows_what_it_showed_when_open(web, session):
    web.command("/new-window next: the parser", session)
    web.run("again " * 1000, session)
    live = view(web, session)
    web.restart()
    stored = view(web, session)
    assert stored["newWindow"] is None
    for key in "window", "marks", "notes", "compactions":
        assert stored[key] == live[key]
    assert stored["used"] == pytest.approx(live["used"], abs=10)
    assert [item["preview"] for item in stored["largest"]] == [item["preview"] for item in live["largest"]]
    (opening,) = web.http("GET", f"{API}/opening?sessionId={session}&window=2").json()["texts"]
    assert "next: the parser" in opening["text"] and opening["text"] in web.model.steps(session)[-1].text
    assert "没有由压缩开启" in web.http("GET", f"{API}/opening?sessionId={session}&window=3&language=zh").text
    assert web.http("POST", f"{API}/new-window", {"sessionId": session}).status == 400


def test_a_session_that_is_neither_open_nor_stored_is_refused(web):
    assert view(web, "nobody") == {"ok": False, "error": "That session is not open in this DSH."}
