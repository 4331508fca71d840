"""All that a model can read is there in both languages."""

import ast
import importlib
import pkgutil
import re
from pathlib import Path
from string import Formatter

import pytest

import dsh_base
import dsh_hooks
import dsh_realms
from dsh_realms import Text
from tests.support.rig import Chat, launch, ours

FOR_PEOPLE = ("cli", "setup", "report")
"""The folders that only the command line uses, which speaks English."""
CHINESE = re.compile("[\u4e00-\u9fff]")


def all_texts():
    for package in (dsh_base, dsh_hooks, dsh_realms):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if module.name.endswith("texts"):
                for value in vars(importlib.import_module(module.name)).values():
                    held = value.values() if isinstance(value, dict) else [value]
                    yield from (each for each in held if isinstance(each, Text))


def test_each_text_has_the_same_blanks_in_both_languages():
    texts = list(all_texts())
    assert len(texts) > 100
    for text in texts:
        english, chinese = ({name for _, name, _, _ in Formatter().parse(each) if name} for each in text)
        assert english == chinese, text
        assert CHINESE.search(text.zh) or not re.search(r"[a-z]{4} [a-z]{2}", text.zh), text


def test_no_feature_refuses_in_a_sentence_that_has_only_one_language():
    root = Path(dsh_hooks.__file__).parent
    found = [
        f"{path.relative_to(root)}:{node.lineno}"
        for path in root.rglob("*.py")
        if path.relative_to(root).parts[0] not in FOR_PEOPLE
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call)
        and ast.unparse(node.func) == "Refusal"
        and isinstance(node.args[0], ast.Constant | ast.JoinedStr)
    ]
    assert found == []


@pytest.fixture(scope="module")
def chinese(tmp_path_factory):
    with launch(tmp_path_factory.mktemp("zh"), 'language = "zh"') as dsh:
        yield Chat(dsh)


@pytest.mark.parametrize(
    "mistake",
    [
        ours("history_search", query=""),
        ours("history_search", query="x", types=["nonsense"]),
        ours("history_search", query="x", cursor="nonsense"),
        ours("history_search", query="x", session_id="x" * 300),
        ours("history_read", from_seq=9, to_seq=2),
        ours("notes", action="write", text="x" * 40_001),
        ours("notes", action="unpin", tag="#9"),
        ours("notes", action="sing"),
        ours("handoff", task=" "),
    ],
    ids=lambda reply: f"{reply.calls[0].name}-{'-'.join(reply.calls[0].arguments)}",
)
def test_a_mistake_is_answered_in_chinese_on_the_real_dsh(chinese, mistake):
    (result,) = chinese.turn("继续", mistake)[-1].results
    assert result.is_error and CHINESE.search(result.text)
    assert not re.search(r"[A-Za-z]+ [a-z]+ [a-z]+", result.text)
