from typing import Annotated, Literal

import pytest
from msgspec import Meta, Struct

from dsh_realms import NoArguments, Refusal, Session, Text
from tests.support.hooks import SESSION, module, running, states


class Find(Struct):
    query: Annotated[str, Meta(max_length=10)]
    limit: int | None = None
    order: Literal["new", "old"] = "new"


class Finder:
    def find(self, args: Find, session):
        faults = {"refuse": Refusal(Text("Not here.", "不在这里。").fill()), "crash": KeyError("bug")}
        if args.query in faults:
            raise faults[args.query]
        return {"number": 5, "half": "a\ud83d"}.get(args.query, repr(args))


FINDER = module(lambda ctx, config: ctx.tool("find", "Find it.", {"query": "What."})(Finder().find))


async def answer(home, arguments, config=None, session=SESSION):
    async with running(home, config, finder=FINDER) as runtime:
        return await runtime.call_tool("find", arguments, session)


async def test_the_schema_is_short_and_has_no_references(tmp_path):
    async with running(tmp_path, finder=FINDER) as runtime:
        (listed,) = runtime.endpoints.listed("tool")
    assert listed["parameters"] == {
        "type": "object",
        "properties": {
            "query": {"type": "string", "maxLength": 10, "description": "What."},
            "limit": {"type": "integer"},
            "order": {"type": "string", "enum": ["new", "old"], "default": "new"},
        },
        "required": ["query"],
    }


async def test_arguments_arrive_typed_however_the_model_spelled_them(tmp_path):
    assert await answer(tmp_path, {"Query": 42, "limit": "5", "order": "OLD"}) == (repr(Find("42", 5, "old")), False)


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ({}, "query is missing: expected text"),
        ({"qeury": "a"}, "The nearest valid key is query"),
        ({"query": "a" * 1_000_000}, "of length 10 or less"),
        ({"query": "a", "limit": 1.5}, "limit: expected a whole number, got 1.5"),
        ({"query": "a", "limit": "5k"}, "limit: expected a whole number"),
        ("{not json", "arguments: expected a table"),
    ],
)
async def test_a_wrong_argument_gets_a_short_error_that_says_how_to_mend_it(tmp_path, arguments, problem):
    text, failed = await answer(tmp_path, arguments)
    assert failed and problem in text and text.endswith("call find again.") and len(text) < 200


async def test_the_error_is_in_the_configured_language(tmp_path):
    assert "缺少 query" in (await answer(tmp_path, {}, {"language": "zh"})).value


async def test_a_refusal_reaches_the_model_in_the_configured_language(tmp_path):
    assert await answer(tmp_path, {"query": "refuse"}, {"language": "zh"}) == ("不在这里。", True)


async def test_half_a_surrogate_pair_in_a_result_is_replaced(tmp_path):
    assert await answer(tmp_path, {"query": "half"}) == ("a?", False)


async def test_one_models_bad_calls_never_take_the_tool_from_the_others(tmp_path):
    async with running(tmp_path, finder=FINDER) as runtime:
        for _ in range(5):
            assert await runtime.call_tool("find", {"query": "refuse"}, SESSION) == ("Not here.", True)
            assert "find failed: KeyError" in (await runtime.call_tool("find", {"query": "crash"}, SESSION)).value
            assert "returned int, not str" in (await runtime.call_tool("find", {"query": "number"}, SESSION)).value
        assert states(runtime) == {("root", "finder"): "active"} and len(runtime.lines) == 10


async def test_a_tool_that_is_off_in_a_realm_says_so(tmp_path):
    config = {"realms": {"a": {"hooks": {"finder": {"enabled": False}}}}}
    text, failed = await answer(tmp_path, {"query": "a"}, config, Session("s", "a"))
    assert failed and "turned off" in text


async def test_two_hooks_cannot_share_a_tool_name(tmp_path):
    def find(args: NoArguments, session):
        return ""

    async with running(tmp_path, finder=FINDER, twin=module(lambda ctx, config: ctx.tool("find", "")(find))) as runtime:
        assert "hook finder already has the tool find" in runtime.lines[0]
