"""What the pages show is accepted by the code, and their links lead somewhere."""

import json
import re
import tomllib

import pytest

from dsh_hooks.notebook import Notebook
from dsh_hooks.suite import SUITE
from dsh_realms import load_plan
from tests.docs.pages import FENCE, ROOT, blocks

PAGES = [*sorted(ROOT.glob("README*.md")), *sorted(ROOT.glob("docs/*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", FENCE.sub("", page.read_text("utf-8"))):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"


def test_each_config_example_loads(tmp_path):
    examples = [text for page in PAGES if page.name != "writing-hooks.md" for text in blocks(page, "toml")]
    assert len(examples) >= 3
    for text in examples:
        plan = load_plan(tmp_path, SUITE, config=tomllib.loads(text))
        assert not any(spec.problem for spec in plan.specs.values()), text


def test_the_note_in_the_formats_page_is_read_whole(tmp_path):
    line, _ = blocks("docs/formats.md", "json")
    (tmp_path / "s.jsonl").write_text(line, "utf-8")
    (note,) = Notebook(tmp_path).read("s").notes
    assert {key: getattr(note, key) for key in json.loads(line)} == json.loads(line)


@pytest.mark.parametrize("readme", ["README.md", "README.zh.md"])
def test_a_readme_lists_every_page_and_gives_the_test_command_of_ci(readme):
    listed = set(re.findall(r"^\| \[.*?\]\(docs/(.*?\.md)\)", (ROOT / readme).read_text("utf-8"), re.MULTILINE))
    assert listed == {page.name for page in ROOT.glob("docs/*.md")}
    demo, test = (line.partition("#")[0].strip() for line in blocks(readme, "console")[0].splitlines())
    assert demo == "python3 run.py demo" and test in (ROOT / ".ci" / "run").read_text("utf-8").splitlines()
