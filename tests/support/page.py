"""DSH's web UI in a browser page."""

import contextlib

from playwright.sync_api import expect

PATIENCE_MS = 30_000
HOSTILE = '<img src=x onerror="window.ran=1"><script>window.ran=1</script> {tokens} [a](javascript:1) \u202eflip'


class Ui:
    def __init__(self, page, web):
        self.page, self.web = page, web
        self.picker = page.locator(".dsh-hooks-picker")
        self.menu = page.get_by_role("menu")
        self.panel_button = page.locator(".dsh-hooks-panel-button")
        self.panel = page.locator(".dsh-hooks-panel")
        self.marks = page.locator(".dsh-hooks-mark")
        self.notices = page.locator(".dsh-hooks-notices")
        self.faults = self.notices.locator(".fault")
        self.composer = page.locator("[contenteditable=true]")
        self.model_button = page.locator("button[aria-label^='Select model'], button[aria-label^='选择模型']")

    def type(self, text):
        self.composer.click()
        self.page.keyboard.insert_text(text)
        self.page.keyboard.press("Enter")

    def send(self, prompt, *replies, last=None):
        """Run a turn from the composer, and return its session's id."""
        last = last or f"Finished after {len(self.web.model.requests)} requests."
        self.web.model.queue(*replies, last)
        self.type(prompt)
        expect(self.page.get_by_text(last)).to_be_visible()
        return self.web.model.steps()[-1].session_id

    def new_session(self):
        """DSH reuses a blank session, and gives no sign of when it has done so. So one that is showing is kept."""
        if not self.page.get_by_role("tablist").count():
            return
        self.page.locator("button[aria-label='New session'], button[aria-label='新建会话']").last.click()
        expect(self.page.get_by_role("tablist")).to_have_count(0)

    def region(self, name):
        return self.panel.get_by_role("region", name=name)

    def reopen(self):
        """Load the page anew, as after a restart of DSH, and open the latest conversation."""
        self.page.goto(self.web.url)
        self.page.get_by_role("treeitem", name="Scripted session").first.click()

    def pick(self, label):
        self.picker.click()
        self.page.get_by_role("menuitem", name=label).click()


_greeted = set()


@contextlib.contextmanager
def open_ui(browser, web, **options):
    """A fresh page on a blank session. It may reach this DSH alone, and an uncaught error in it fails the test."""
    expect.set_options(timeout=PATIENCE_MS)
    errors = []
    with browser.new_context(**{"viewport": {"width": 1200, "height": 800}, "locale": "en-US", **options}) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.route(lambda url: not url.startswith(f"{web.origin}/"), lambda route: route.abort())
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(web.url)
        if web.home not in _greeted:  # DSH's preview notice, shown once for each home
            page.get_by_role("dialog").get_by_role("button").last.click()
            expect(page.get_by_role("dialog")).to_have_count(0)
            _greeted.add(web.home)
        ui = Ui(page, web)
        expect(ui.model_button).to_be_visible()
        yield ui
    assert errors == []
