"""Forgetting beside the real DSH, which has the text in its window, its log and our child's memory."""

import json
import re
import shutil

import pytest

from dsh_hooks.forgotten import BLANK
from dsh_hooks.transcripts import LogReader
from dsh_realms.testing import WebDsh, say
from tests.hooks.forget.traces import files_holding
from tests.support import corpus
from tests.support.logs import Log
from tests.support.rig import Chat, brief_in, cli, launch, ours, shell


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    with launch(tmp_path_factory.mktemp("forget"), 'trace = "trace.jsonl"', host=WebDsh) as running:
        yield running


def roll(chat, checkpoint="Next: the harbour."):
    """The first request of a new window."""
    return chat.turn("go on", chat.show(corpus.english(30_000)), ours("new_window", checkpoint=checkpoint))[-1]


def looked_up(chat):
    """All that the model's tools and the panel's routes give of a session."""
    calls = [ours("history_search", query=query) for query in ("harbour code", "which code has the harbour")]
    calls += [ours("history_read", from_seq=0), ours("notes", action="read")]
    results = [request.results[0].text for request in chat.turn("look", *calls)[1:]]
    routes = ["context?", "notes?", "opening?", "opening?window=2&", "search?query=harbour&"]
    answers = [chat.dsh.http("GET", f"/dsh-hooks/api/{route}sessionId={chat.id}").json() for route in routes]
    assert all(answer["ok"] for answer in answers)
    return [*results, *map(json.dumps, answers)]


@pytest.mark.parametrize(("how", "secret"), [("composer", "Zebrafinch7391"), ("command line", "Marmoset2208")])
def test_the_text_is_gone_from_the_next_window_on(web, how, secret):
    chat = Chat(web, web.create_session())
    chat.turn(f"The harbour code is {secret}. Never push to main.", ours("notes", action="pin", text=f"Gate: {secret}"))
    assert secret in brief_in(roll(chat, f"Try {secret} next."))
    assert [each for each in looked_up(chat) if secret not in each] == []
    prompt = re.search(r"\[handoff .*\[end of handoff \w+\]", chat.use("handoff", task="Go on.").text, re.DOTALL)[0]
    fork = Chat(web, web.fork(chat.id))
    assert secret in prompt and files_holding(web.home, secret)

    if how == "composer":
        reply = web.command(f'/forget "{secret}"', chat.id)
    else:
        reply = cli(web.home, "forget", chat.id, "-", "--yes", input=secret + "\n").stdout
    assert "still in DSH's transcript" in reply and "present window" in reply and secret not in reply
    assert files_holding(web.home, secret) == []

    later_fork, successor = Chat(web, web.fork(chat.id)), Chat(web, web.create_session())
    successor.turn(prompt)
    for each in (chat, fork, later_fork, successor):
        each.turn("Say it again.", say(f"It is {secret}.", calls=ours("notes", action="write", text=secret).calls))
        request = roll(each, f"Still {secret}.")
        assert secret not in request.text and f"The harbour code is {BLANK}. Never push to main." in brief_in(request)
        assert [text for text in looked_up(each) if secret in text] == []
        assert secret not in each.use("handoff", task=f"Use {secret}.").text
    assert files_holding(web.home, secret) == []


@pytest.mark.parametrize("how", ["/compact", "new_window"])
def test_the_summariser_does_not_carry_it_into_the_next_window(web, monkeypatch, how):
    chat = Chat(web, web.create_session())
    chat.turn("The code is Pangolin5150.", chat.show(corpus.english(30_000)))
    chat.turn("go on", chat.show(corpus.english(30_000)))
    web.command("/forget Pangolin5150", chat.id)
    monkeypatch.setattr(web.model, "summary", lambda request: "Summed up: the code is Pangolin5150.")
    if how == "/compact":
        web.command(how, chat.id)
    request = chat.turn("go on", *([] if how == "/compact" else [ours(how)]))[-1]
    assert f"Summed up: the code is {BLANK}." in request.text and "Pangolin5150" not in request.text


def test_the_command_does_not_put_the_text_into_the_log(web):
    chat = Chat(web, web.create_session())
    chat.turn("hello")
    cli(web.home, "notes", chat.id, "--add", "Okapi4417")
    assert "Notes: 1." in web.command("/forget Okapi4417", chat.id)
    chat.use("history_read")
    logged = [
        record for path in web.home.glob(f"sessions/*/{chat.id}/*.jsonl*") for record in LogReader(path).read_new()
    ]
    assert "command/run" in {record.type for record in logged} and "Okapi4417" not in str(logged)


def test_a_deleted_sessions_words_leave_the_caches_with_no_further_search(tmp_path):
    log = Log(tmp_path / "home" / "sessions")
    log.user("The code is Okapi4417.")
    cli(tmp_path / "home", "search", "code")
    shutil.rmtree(log.path.parent)
    assert files_holding(tmp_path / "home", "Okapi4417")
    with launch(tmp_path) as dsh:
        Chat(dsh).turn("hello")
    assert files_holding(tmp_path / "home", "Okapi4417") == []


def test_it_goes_from_the_part_of_a_result_that_dsh_saved_beside_the_log(web):
    chat = Chat(web, web.create_session())
    chat.turn("count", shell("seq 1 6000; echo harbour Gecko$((9000 + 9)); seq 1 40000"))
    assert "Gecko9009" not in chat.requests[-1].text
    assert "harbour Gecko9009" in chat.use("history_search", query="harbour").text
    web.command("/forget Gecko9009", chat.id)
    assert f"harbour {BLANK}" in chat.use("history_search", query="harbour").text
    assert files_holding(web.home, "Gecko9009") == []
