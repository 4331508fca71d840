"""On the real DSH: any text crosses the bridge in both directions, and a message that cannot be read harms no other."""

import json
import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from dsh_realms.testing import WebDsh, call
from tests.support.rig import Chat, brief_in, cli, launch, ours

HOOK = """
import json
import msgspec
from dsh_realms import HostError, Models, NoArguments, PreStep

class Arguments(msgspec.Struct):
    table: dict[str, str]

def apply(ctx, config):
    @ctx.route("GET", "/garbled")
    def garbled(args: NoArguments):
        return {"value": msgspec.Raw(b"{")}

    @ctx.tool("mirror", "Gives back what it got")
    def mirror(args: Arguments, session):
        return json.dumps(args.table) + "".join(f"<{key}={value}>" for key, value in args.table.items())

    @ctx.on(PreStep)
    async def repeat(event, next):
        step = await next()
        if event.session_id == "garbled-call":
            try:
                await ctx.find(Models).describe(msgspec.Raw(b"{"))
            except HostError as error:
                return step.add("repeat", str(error))
        said = [message.text for message in event.messages if message.text.startswith("say ")]
        return step.add("repeat", f"<{said[0]}>") if said else step
"""
BREAKS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
PIECES = st.sampled_from([*BREAKS, "\0", "\ufeff", "\\", '"', "\\ud800", "\ud800", "😀", "中"]) | st.characters()
TEXTS = st.lists(PIECES, max_size=30).map("".join)


@pytest.fixture(scope="module")
def dsh(tmp_path_factory):
    folder = tmp_path_factory.mktemp("any-text")
    (folder / "mirror.py").write_text(HOOK)
    with launch(folder, f"[hooks.mirror]\npath = {json.dumps(str(folder / 'mirror.py'))}", host=WebDsh) as running:
        yield running


def without_halves(text):
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


@settings(derandomize=True, deadline=None, database=None, max_examples=25)
@given(TEXTS)
@example(BREAKS)
@example("\\\ud800 \\\\ud800")
@example("😀中\u2028" * 1_000)
def test_any_text_arrives_in_python_and_comes_back_as_it_was(dsh, text):
    first, second = Chat(dsh, dsh.create_session()).turn(f"say {text}.", call("mirror", table={text: text}))
    clean = without_halves(text)
    assert f"<say {clean}.>" in first.tail
    if len(text) < 100:
        assert second.results[0].text == f"{json.dumps({clean: clean})}<{clean}={clean}>"


def test_a_message_of_many_chunks_keeps_the_characters_at_their_edges(dsh):
    text = "😀中\u2028é" * 30_000
    assert f"<say {text}>" in Chat(dsh, dsh.create_session()).turn(f"say {text}")[0].tail


@pytest.mark.parametrize("separator", "\u2028\u2029")
def test_a_pasted_separator_in_a_prompt_a_pin_and_a_result_reaches_the_next_window(dsh, separator):
    chat = Chat(dsh, dsh.create_session())
    prompt, shown = f"Fix the parser.{separator}Never push.", f"first{separator}second"
    chat.turn(prompt, chat.show(shown + " filler" * 800))
    assert cli(dsh.home, "pin", chat.id, f"Use tabs.{separator}Keep names.").returncode == 0
    *_, fresh, read = chat.turn("go on", ours("new_window", checkpoint="Half done."), ours("history_read", from_seq=0))
    assert prompt in brief_in(fresh) and re.search(r"Use tabs\..{1,6}Keep names\.", brief_in(fresh))
    assert shown in read.results[0].text


def test_a_message_that_cannot_be_read_fails_only_whoever_waits_for_it_and_the_child_lives(dsh):
    assert (
        "the message could not be read" in Chat(dsh, dsh.create_session(session="garbled-call")).turn("hello")[0].tail
    )
    assert "the message could not be read" in dsh.http("GET", "/garbled").json()["error"]
    assert "<say hello>" in Chat(dsh, dsh.create_session()).turn("say hello")[0].tail
    assert "Turns go on without it" not in dsh.log
