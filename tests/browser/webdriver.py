"""Firefox and WebKit by the WebDriver protocol, since Playwright drives only its own builds."""

import base64
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

from service.cli.stack import http_session
from tests.support.processes import clean_env, eventually, free_port, running
from tests.support.programs import program

_ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
# The element may have been drawn again or be moving, or its page may have gone.
_PASSING = (
    "no such element",
    "stale element reference",
    "element not interactable",
    "no such frame",
)


class Driven:
    def __init__(self, url, capabilities):
        self._url = url
        made = self.send("/session", capabilities={"alwaysMatch": capabilities})
        self._url += f"/session/{made['sessionId']}"
        self.version = made["capabilities"]["browserVersion"]

    def send(self, path, method="POST", **body):
        """The command's value, or None if it may work in a moment."""
        with http_session() as session:
            json = body if method == "POST" else None
            reply = session.request(method, self._url + path, json=json, timeout=60)
        value = reply.json()["value"]
        assert reply.ok or value["error"] in _PASSING, value
        return (True if value is None else value) if reply.ok else None

    def text(self, selector):
        script = "return document.querySelector(arguments[0])?.innerText ?? ''"
        text = self.send("/execute/sync", script=script, args=[selector])
        # A script that a change of page cuts short gives nothing.
        return text if isinstance(text, str) else ""

    def reads(self, selector, words):
        eventually(lambda: words in self.text(selector))

    def try_to_press(self, name, within=""):
        enabled = "[not(ancestor-or-self::*[@disabled or @hidden])]"
        return self._on(f'{within}//*[self::button or self::a][.="{name}"]{enabled}', "click")

    def press(self, name, within=""):
        eventually(lambda: self.try_to_press(name, within))

    def type(self, label, text):
        eventually(lambda: self._on(f'//label[.="{label}"]/input', "value", text=text))

    def screenshot(self, path):
        Path(path).write_bytes(base64.b64decode(self.send("/screenshot", "GET")))

    def _on(self, xpath, command, **body):
        found = self.send("/element", using="xpath", value=xpath)
        return found and self.send(f"/element/{found[_ELEMENT]}/{command}", **body)


def _answers(url):
    with suppress(OSError), http_session() as session:
        return session.get(f"{url}/status", timeout=5).ok


@contextmanager
def _driven(driver, capabilities, **settings):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with running((program(driver), f"--port={port}"), env=clean_env(**settings)):
        eventually(lambda: _answers(url))
        browser = Driven(url, capabilities)
        try:
            yield browser
        finally:
            browser.send("", "DELETE")


def firefox():
    # With no names looked up, it cannot call its makers.
    prefs = {"network.dns.disabled": True, "network.proxy.type": 0}
    # With no graphics card it spends most of its time on the moving cards. WebKit runs with them.
    prefs["ui.prefersReducedMotion"] = 1
    options = {"binary": program("firefox", "firefox-esr"), "args": ["-headless"], "prefs": prefs}
    return _driven("geckodriver", {"moz:firefoxOptions": options})


@contextmanager
def webkit():
    """WebKitGTK's MiniBrowser, which needs a display."""
    xvfb = (program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp")
    with running(xvfb, stdout=subprocess.PIPE, text=True) as screen:
        display = f":{int(screen.stdout.readline())}"
        with _driven("WebKitWebDriver", {}, DISPLAY=display, no_proxy="127.0.0.1") as browser:
            yield browser
