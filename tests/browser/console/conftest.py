import pytest
from playwright.sync_api import expect

from tests.browser.console.desk import Desk
from tests.support.api import Api
from tests.support.processes import procfile_process, web_server
from tests.support.services import new_key, new_service
from tests.support.webhooks import PRIVATE


@pytest.fixture(scope="module")
def api(durable_redis):
    """It has no timekeeper, so nothing moves unless a test moves it."""
    url, key = durable_redis.url, new_key(durable_redis.client)
    with web_server(url, **PRIVATE) as (address, _), procfile_process("projector", url):
        yield Api(address, key)


@pytest.fixture(scope="module")
def service(durable_redis, api):
    return new_service(durable_redis.url, **PRIVATE)


@pytest.fixture(scope="module")
def _tab(browser, api):
    context = browser.new_context(reduced_motion="reduce", timezone_id="Asia/Tokyo", locale="en-GB")
    return Desk(context, api.target)


@pytest.fixture
def door(_tab):
    """The one tab that a module's tests share, signed out."""
    if _tab.dialog.count():
        _tab.page.keyboard.press("Escape")
    if _tab.button("Sign out").count():
        _tab.press("Sign out")
    yield _tab
    errors, _tab.errors[:] = list(_tab.errors), []
    assert errors == []


@pytest.fixture
def desk(door, api):
    door.sign_in(api.key)
    expect(door.button("Sign out")).to_be_visible()
    return door
