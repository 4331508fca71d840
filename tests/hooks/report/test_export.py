"""`export`: what the document holds, and that a transcript's text stays in its place in it."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from dsh_hooks.notebook import Note, Notebook
from dsh_hooks.report import markdown
from tests.hooks.report.events import open_window
from tests.support.logs import FORMATS, Log

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MARKUP = (
    "x\n# Heading\nunderlined\n===\n</blockquote><script>1</script><!--\n![i](http://localhost/i.png) [a](b) <http://c>\n"
    "[d]: e\n\n- # listed\n\n| `<b>|` |\n|-|\n\x1b[2J\r## Request 9\n````\n~~~\n```"
)
PIECES = [
    *"`\\<>[]()!#*_-=~|:&;\t\n\n\n\n\r ", "```", "~~~", "    ", "- ", "> ", "1. ", "# ", "<b>", "<!--", "[a](b)",
    "[a]: b", "![a](b)", "word", "http://a", "|-|", "&lt;", "\u2028", "\xa0",
]  # fmt: skip
TEXTS = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


def outline(document):
    """The kinds of block at the top level. It fails on anything of a text's making that reaches beyond its place."""
    references = {}
    tokens = PARSER.parse(document, references)
    kinds = {each.type for token in tokens for each in (token, *(token.children or ()))}
    assert not kinds & {"html_block", "html_inline", "link_open", "image"} and not references
    assert not any(token.type == "heading_open" and token.level for token in tokens)
    return [token.tag for token in tokens if token.level == 0 and token.nesting >= 0]


def shown(document):
    """The words that a reader sees."""
    parts = (each for token in PARSER.parse(document) for each in token.children or [token])
    return "".join("\n" if each.type == "hardbreak" else each.content for each in parts)


@given(TEXTS)
@settings(derandomize=True, max_examples=400, deadline=None)
def test_no_text_leaves_its_place(text):
    placed = [markdown.quote(text), markdown.quote(text, is_markdown=True), markdown.block(text)]
    line = f"- **tool** {markdown.code(text)} {markdown.inline(text)}"
    document = "\n\n# next\n\n".join([*placed, line, "end"])
    assert outline(document) == ["blockquote", "h1", "blockquote", "h1", "code", "h1", "ul", "h1", "p"]


def test_what_a_person_typed_reads_as_typed():
    typed = "fix __init__.py, a*b*c and C:\\new\\*.txt\n# not a heading\nif a<b && c[0](x) &amp; ~~y~~ costs $5"
    assert shown(markdown.quote(typed)) == typed
    assert shown(markdown.inline(typed)) == " ".join(typed.split())


def test_an_answer_keeps_its_formatting():
    answer = (
        "## Done\n\n- **Fixed** `list[int]` and `Vec<T>`\n\n| a | b |\n|-|-|\n| 1 | 2 |\n\n```py\nif a<b:\n  x\n```"
    )
    html = PARSER.render(markdown.quote(answer, is_markdown=True))
    for part in ("<strong>Done</strong>", "<li><strong>Fixed", "<code>Vec&lt;T&gt;</code>", "<td>2</td>"):
        assert part in html
    assert '<code class="language-py">if a&lt;b:\n  x\n</code>' in html


def talk(home, text, name):
    log = Log(home / "sessions", name, cwd=f"/{text[:40]}", parentSession=text)
    log.event("session/title", {"title": text})
    open_window(log, 100_000, 1000, model=text)
    log.user(text)
    log.user(text, kind="goal")
    log.tool(text, {"command": text, "more": 1}, text, error=True)
    log.tool("write", {"file_path": text, "content": text}, text)
    log.compact(text)
    log.assistant(text, reasoning=text)
    log.event("turn/end", {"reason": {"kind": text}})
    notebook = Notebook(home / "context-budget/notes")
    notebook.append(name, Note(ts=1, source="model", tag=text[:80], text=text))
    notebook.append(name, Note(ts=1, source="user", text=text, pin="p"))


@pytest.mark.parametrize("options", [[], ["--full"]])
def test_markup_in_every_field_leaves_the_document_as_plain_words_do(tmp_path, run, options):
    talk(tmp_path, "words", "plain")
    talk(tmp_path, MARKUP, "marked")
    plain, marked = (run("export", name, *options).out for name in ("plain", "marked"))
    assert outline(marked) == outline(plain)
    assert re.findall(r"^## (\w+)", plain, re.MULTILINE) == ["Files", "Request", "Pins", "Notes"]
    assert "<script>1</script>" in shown(marked) and not set(marked) & set("\x1b\r")


@pytest.mark.parametrize(("version", "compressed"), FORMATS)
def test_each_request_has_its_calls_and_its_final_answer_once_in_every_format(tmp_path, run, version, compressed):
    log = Log(tmp_path / "sessions", version=version, compressed=compressed)
    log.user("Find the bug.")
    log.user("Injected context.", kind="agent-instructions")
    log.assistant("Let me look.", reasoning="Perhaps the parser.", calls=[("c", "grep", '{"pattern": "TODO"}')])
    log.prune(log.result("c", "Three matches."), "Three…")
    log.compact("A summary.")
    log.assistant("It is in the parser.")
    log.fork("fork").user("And the tests?")
    brief, full = run("export", "s1").out, run("export", "s1", "--full").out
    kept = ["Find the bug.", "`TODO`", "Window 2 begins", "It is in the parser."]
    added = ["Let me look.", "Perhaps the parser.", "Three matches.", "A summary."]
    assert [brief.count(each) for each in kept + added] == [1] * 4 + [0] * 4
    assert [full.count(each) for each in kept + added] == [1] * 8
    assert "Injected" not in full
    assert re.search("in the parser.*The fork begins here.*And the tests", run("export", "fork").out, re.DOTALL)


def test_a_turn_that_was_cut_off_and_a_reply_to_a_question_are_told(log, run):
    log.user("Migrate it.")
    asked = {"questions": [{"id": "q", "question": "Which database?"}]}
    log.tool("ask_user_question", asked, json.dumps({"answers": [{"id": "q", "selected": ["Postgres"]}]}))
    log.assistant(calls=[("c", "bash", '{"command": "make migrate"}')])
    log.event("turn/end", {"reason": {"kind": "aborted"}})
    assert run("export", "s1").out.endswith(
        "**The user's reply** to: Which database?\n\n> Postgres\n\n"
        "- **bash** `make migrate` → no result\n\n*The turn did not finish (aborted).*\n"
    )


def test_every_changed_file_is_listed_once_and_a_failed_edit_is_not(log, run):
    for number in [*range(250), 0]:
        log.tool("write", {"file_path": f"/project/{number}.py" if number % 2 else f"{number}.py"}, "Written.")
    log.tool("edit", {"file_path": "missing.py"}, "No such file.", error=True)
    assert re.findall(r"^- `(.*)`$", run("export", "s1").out, re.MULTILINE) == [f"{n}.py" for n in range(250)]


def test_the_file_holds_what_would_be_printed_and_its_name_is_heeded(tmp_path, log, run):
    log.user("你好")
    printed = run("export", "s1").out
    for command, name, remark in (("export", "a.md", ""), ("export", "b.html", "report"), ("report", "c.MD", "export")):
        ran = run(command, "s1", "--out", tmp_path / name)
        assert (tmp_path / name).read_text("utf-8") == printed
        assert f"dsh-hooks {remark}`" in ran.err if remark else not ran.err
    assert "is an HTML page" in run("report", "s1", "--out", tmp_path / "d.pdf").err
    assert "never written to" in run("export", "s1", "--out", log.path).err
