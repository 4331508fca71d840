"""On the real DSH: a step in which every handler is idle does without Python, and no other step does."""

import json

import pytest

from dsh_realms.testing import call
from tests.support.rig import Chat, cli, launch

HOOK = """
from dsh_realms import PreStep

def apply(ctx, config):
    def is_idle(session):
        if session.id == "raising":
            raise ValueError("out of sorts")
        return not (ctx.home / session.id).exists()

    @ctx.on(PreStep, idle=is_idle)
    async def announce(event, next):
        (ctx.home / event.session_id).unlink(missing_ok=True)
        return (await next()).add("announcer", f"Ran at step {event.step}.")
"""
LOOK = call("glob", pattern="none-*")


@pytest.fixture(scope="module")
def dsh(tmp_path_factory):
    folder = tmp_path_factory.mktemp("idle")
    (folder / "announcer.py").write_text(HOOK)
    with launch(folder, f"[hooks.announcer]\npath = {json.dumps(str(folder / 'announcer.py'))}") as running:
        yield running


@pytest.fixture
def chat(dsh):
    """A session past its first turn, in which its title comes and it is told of the earlier ones."""
    chat = Chat(dsh)
    chat.turn("Hello.", LOOK)
    return chat


def steps_with_hooks(requests):
    return [number for number, request in enumerate(requests, 1) if f"Ran at step {number}." in request.tail]


def test_the_built_in_hooks_are_idle_between_tool_calls_and_a_handler_runs_as_soon_as_it_is_not(dsh, chat):
    assert steps_with_hooks(
        chat.turn("Go.", LOOK, LOOK, call("write", file_path=str(dsh.home / chat.id), content="x"), LOOK)
    ) == [1, 4]


def test_a_message_that_dsh_adds_to_an_idle_step_brings_in_the_hooks(chat):
    requests = chat.turn("Go.", LOOK, call("write", file_path="AGENTS.md", content="Indent with tabs."), LOOK)
    assert "Indent with tabs." in requests[2].tail
    assert steps_with_hooks(requests) == [1, 3]


@pytest.mark.parametrize(
    ("command", "words", "sign"),
    [("rollover", [], "[new window: "), ("window", ["300K"], "[context]"), ("pin", ["Use tabs."], "Use tabs.")],
)
def test_what_another_process_asks_during_an_idle_run_arrives_at_the_next_step(dsh, command, words, sign):
    chat = Chat(dsh)

    def ask(_):
        assert cli(dsh.home, command, chat.id, *words).returncode == 0
        return LOOK

    _, idle, asked = chat.turn("Go.", LOOK, ask)
    assert sign not in idle.tail and sign in asked.tail


def test_a_handler_whose_idle_raises_is_run_and_named(dsh):
    assert steps_with_hooks(Chat(dsh, "raising").turn("Go.", LOOK)) == [1, 2]
    dsh.wait_for_log("announcer failed in idle: ValueError: out of sorts")
