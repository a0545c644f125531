"""An operator at the console."""

from contextlib import contextmanager
from functools import partial

from playwright.sync_api import expect

from tests.browser.visitor import Visitor

MARKUP = "<img src=x onerror=alert(1)>"


class Desk(Visitor):
    def __init__(self, context, url):
        super().__init__(context, f"{url}/console/")
        self.field = partial(self.page.get_by_label, exact=True)
        self.dialog = self.page.get_by_role("dialog")

    def sign_in(self, key):
        self.field("Operator or auditor key").fill(key)
        self.press("Sign in")

    def go(self, screen):
        """As by a link. Whatever was showing has gone by the time that this returns."""
        script = """(hash) => new Promise((shown) => {
            history.pushState(null, "", "#/none");
            addEventListener("hashchange", shown, { once: true });
            location.hash = hash;
        })"""
        self.page.evaluate(script, f"#/{screen}")

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def rows(self, grid):
        return self.page.get_by_role("table", name=grid, exact=True).locator("tbody tr")

    def shows(self, *phrases):
        self.reads("#screen", *phrases)
        assert self.page.locator("img").count() == 0

    def confirm(self, verb, done):
        """With a double click, which must count once."""
        self.dialog.get_by_role("button", name=verb, exact=True).dblclick()
        self.reads("#done", done)

    def refused(self, verb, why):
        self.dialog.get_by_role("button", name=verb, exact=True).click()
        expect(self.dialog.get_by_role("alert")).to_contain_text(why)

    @contextmanager
    def answering(self, pattern, handler):
        self.page.route(pattern, handler)
        yield
        self.page.unroute(pattern)
