"""Someone with a browser, who knows the page only by what it shows and says."""

import re
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

expect.set_options(timeout=20_000)

PHONE = {"viewport": {"width": 390, "height": 720}}
_STORED = """() => new Promise((resolve) => {
    indexedDB.open("vingtun").onsuccess = ({ target: { result } }) => {
        const all = result.transaction("state").objectStore("state").getAll();
        all.onsuccess = () => resolve(JSON.stringify([localStorage, all.result]));
    };
})"""


def link(table, **tokens):
    fragment = "".join(f"&{kind}={token}" for kind, token in tokens.items())
    return f"{table.api.target}/#table={table.id}{fragment}"


def seat_link(table, seat):
    return link(table, seat=table.tokens[seat])


class Visitor:
    def __init__(self, context, address, recorded=False):
        self.page = page = context.new_page()
        self.errors = []
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", self._note_violation)
        if recorded:
            self._record_traffic(context)
        page.goto(address)
        self.notice = page.locator("#notice")

    def _record_traffic(self, context):
        self.requests, self.streamed, self._replies = [], [], []
        self.page.on("request", lambda request: self.requests.append(request))
        self.page.on("requestfinished", self._replies.append)
        network = context.new_cdp_session(self.page)
        network.on(
            "Network.webSocketFrameReceived",
            lambda frame: self.streamed.append(frame["response"]["payloadData"]),
        )
        network.send("Network.enable")

    def _note_violation(self, message):
        if "Content Security Policy" in message.text or "Trusted" in message.text:
            self.errors.append(message.text)

    def open(self, address):
        """In the same tab, and with nothing left on screen from before."""
        self.page.goto("about:blank")
        self.page.goto(address)

    def pause_clock(self):
        """It must jump ahead to pause. A longer jump would time out a socket that is opening."""
        self.page.clock.install()
        self.page.clock.pause_at(datetime.now(UTC) + timedelta(seconds=8))

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()

    def reads(self, selector, *phrases):
        for words in phrases:
            expect(self.page.locator(selector)).to_contain_text(words)

    def leave(self):
        self.press("Leave")
        self.press("Leave the table")

    def join(self, name):
        self.page.get_by_label("Your name").fill(name)
        self.press("Sit down")
        expect(self.button("Leave")).to_be_visible()

    def stake(self, amount, verb="Stake"):
        self.page.get_by_role("spinbutton").fill(str(amount))
        self.press(verb)

    def seat(self, number):
        return self.page.locator(f'[data-seat="{number}"]')

    def sees(self, number, *names):
        """The cards at a seat, as a screen reader would name them."""
        cards = self.seat(number).get_by_role("img")
        expect(cards).to_have_count(len(names))
        for index, name in enumerate(names):
            expect(cards.nth(index)).to_have_accessible_name(name)

    def stored(self):
        """All that the page and the library keep in this browser, as text."""
        return self.page.evaluate(_STORED)

    def refuse_sockets(self):
        """From the next load on. The library then tries the stream."""
        self.page.add_init_script("delete window.WebSocket")

    def everything_received(self):
        """The page, its storage, and all that the API has sent it."""
        storage = self.stored()
        bodies = [
            request.response().text()
            for request in self._replies
            if "/v1/" in request.url and "/stream" not in request.url
        ]
        received = "\n".join((self.page.content(), storage, *bodies, *self.streamed))
        # A sandbox table's own options list its cards, for all to see.
        return re.sub(r'"stacked_packs":\[.*?\]\]', "", received)

    def verify(self):
        self.press("Verify")
        self.press("Verify this table")
        findings = self.page.locator("#verify [role=status]")
        expect(findings.get_by_role("heading").first).to_be_visible()
        findings.locator("details").evaluate_all("(all) => all.map((it) => { it.open = true; })")
        return findings.inner_text()
