import pytest
from playwright.sync_api import sync_playwright

from tests.browser.visitor import Visitor
from tests.support.api import Api
from tests.support.processes import procfile_process, web_server
from tests.support.programs import program
from tests.support.services import new_key

QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-quic")
_OFF = (
    # Chromium would build an address bar for each window, which takes as long as loading the page.
    "InitialWebUI,PreloadTopChromeWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup,"
    # Each would start another process, for a page that may never come or for each navigation.
    "SpareRendererForSitePerProcess,ProactivelySwapBrowsingInstance,RenderDocument,"
    # The flag replaces Playwright's own, from which these come.
    "AimEnabled,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,"
    "HttpsFirstBalancedModeAutoEnable,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,"
    "OptimizationHints,PaintHolding,PreconnectToSearch"
)
QUICK = (f"--disable-features={_OFF}", "--disable-site-isolation-trials")
# A name for this machine that is not a secure context.
PLAIN_HOST = ("--no-proxy-server", "--host-resolver-rules=MAP plain.test 127.0.0.1")


@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium-headless-shell", "chromium", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET + QUICK + PLAIN_HOST)


@pytest.fixture(scope="module")
def api(durable_redis):
    url, key = durable_redis.url, new_key(durable_redis.client)
    with (
        web_server(url, VINGTUN_ACCESS_LOG="off") as (address, _),
        procfile_process("projector", url),
    ):
        yield Api(address, key)


@pytest.fixture
def visit(browser, request):
    """Opens a link in a browser of its own, in which nothing may go wrong."""
    visitors, recorded = [], bool(request.node.get_closest_marker("traffic"))

    def open_link(link, **settings):
        context = browser.new_context(**{"reduced_motion": "reduce", **settings})
        visitors.append(Visitor(context, link, recorded))
        return visitors[-1]

    yield open_link
    for visitor in visitors:
        visitor.page.context.close()
    assert [error for visitor in visitors for error in visitor.errors] == []
