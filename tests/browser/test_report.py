"""The report's page, opened from disk in Chromium."""

import pytest

from dsh_hooks.cli import main
from dsh_hooks.notebook import Note, Notebook
from dsh_hooks.transcripts import section_name
from tests.hooks.report.events import open_window, our_message, usage
from tests.support.logs import Log

pytestmark = pytest.mark.browser

MARKUP = """"'></title></svg></style><img src=x onerror=document.title=1><script>document.title=1</script>{{7*7}}"""


@pytest.fixture
def show(tmp_path, browser):
    """Opens a session's report, and checks afterwards that it asked for nothing else and logged no error."""
    context, happened, out = browser.new_context(offline=True), [], tmp_path / "report.html"
    page = context.new_page()
    page.on("request", lambda request: request.url == out.as_uri() or happened.append(request.url))
    page.on("console", lambda message: happened.append(message.text))

    def show(log):
        assert main(["--home", str(tmp_path), "report", log.id, "--out", str(out)]) == 0
        page.goto(out.as_uri())
        return page

    yield show
    context.close()
    assert happened == []


def eventful(home, text="words", **header):
    log = Log(home / "sessions", **header)
    log.event("session/title", {"title": text})
    log.user(text)
    open_window(log, 200_000, 8000, model=text)
    _, seq = log.tool(text[:60], {"command": text}, text * 300, usage=usage(20_000))
    log.prune(seq, text)
    our_message(log, **{"dsh-hooks/reminder": text})
    Notebook(home / "context-budget/notes").append(log.id, Note(ts=log.time, source="model", tag=text[:80], text=text))
    log.assistant(text, usage=usage(126_464, cached=20_000))
    log.fail_compaction(text)
    log.compact(text, provider="dsh-hooks")
    log.assistant(text, usage=usage(13_536))
    return log


def test_the_chart_marks_each_event_where_it_happened(tmp_path, show):
    page = show(eventful(tmp_path))
    chart = page.locator(".chart")
    tokens, threshold = (chart.locator(f"path.{name}").bounding_box() for name in ("tokens", "threshold"))
    assert tokens["y"] == pytest.approx(threshold["y"], abs=4)  # the second request is exactly at the threshold
    for kind, place in {"pruning": 1, "reminder": 1, "note": 1, "failure": 2, "rollover": 2}.items():
        box = chart.locator(f"use.{kind}").bounding_box()
        assert (box["x"] + box["width"] / 2 - tokens["x"]) / tokens["width"] == pytest.approx(place / 3, abs=0.01)
    assert "12.5%" in page.locator(".figures").inner_text()
    assert "tool: words" in page.locator("#largest tr").nth(1).inner_text()


def test_the_page_shows_the_pins_that_stand_and_what_each_window_kept(tmp_path, show):
    log = Log(tmp_path / "sessions")
    notebook = Notebook(tmp_path / "context-budget/notes")
    for fields in ({"text": "Removed.", "pin": "a"}, {"text": MARKUP, "pin": "b"}, {"text": "", "unpin": "a"}):
        notebook.append(log.id, Note(ts=1, source="user", **fields))
    for text in ("Old.", "Recent.", "Latest."):
        log.user(text)
    log.compact("By the summariser.", keep=2)
    our_message(log, **{section_name("brief"): "Beside the summary."})
    log.assistant("Working.")
    log.compact(MARKUP, provider="dsh-hooks")
    page = show(log)
    assert page.locator("#pins td.text").all_inner_texts() == [MARKUP]
    assert page.locator("#kept pre:visible").all_inner_texts() == [MARKUP]
    page.locator("#kept summary", has_text="summary and the brief, and 2 earlier messages").press("Enter")
    assert page.locator("#kept pre:visible").all_inner_texts() == ["By the summariser.", "Beside the summary.", MARKUP]


def test_transcript_text_stays_text(tmp_path, show):
    page = show(eventful(tmp_path, MARKUP, id=MARKUP[:30], cwd=f"/{MARKUP}", parentSession=MARKUP[:40]))
    assert page.locator("img, script").count() == 0
    assert page.title() == f"Context report: {MARKUP}"
    for part in ("h1", "#largest", "#notes"):
        assert MARKUP in page.locator(part).inner_text()
    assert MARKUP in page.locator("use.failure title").text_content()


def test_the_page_follows_the_colour_scheme_and_fits_a_phone(tmp_path, show):
    page = show(eventful(tmp_path, "unbroken" * 100))
    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2
    page.set_viewport_size({"width": 380, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_a_long_session_keeps_its_one_peak_and_can_be_opened_in_parts(tmp_path, show):
    log = Log(tmp_path / "sessions")
    for number in range(1, 3001):
        log.assistant("A step.", usage=usage(90_000 if number == 1234 else 1000))
    page = show(log)
    assert "up to 90,000 tokens" in page.locator(".chart").first.text_content()
    assert page.locator(".chart").first.locator("path.tokens").bounding_box()["height"] > 200
    page.get_by_text("Look closer").click()
    page.locator("summary", has_text="up to 90k tokens").click()
    assert page.locator(".chart:visible").count() == 2


def test_a_session_with_no_reply_says_so(tmp_path, show):
    assert "has not answered" in show(Log(tmp_path / "sessions")).inner_text("main")
