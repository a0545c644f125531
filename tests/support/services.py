"""The service inside the test's own process."""

from service.api.app import create_app
from service.auth.api_keys import create_key
from service.auth.apps import Apps
from service.settings import Settings
from service.store.version import StoreVersion
from service.wiring import Service
from tests.support.api import Api
from tests.support.processes import SECRET
from workers.projector import Projector


def new_service(redis_url, **settings):
    """With caches of its own, as another web process would have."""
    env = {"REDIS_URL": redis_url, "VINGTUN_SECRET_KEY": SECRET, "VINGTUN_ACCESS_LOG": "off"}
    return Service(Settings.from_env(env | settings))


def after_rotation(redis_url, secret, **settings):
    """A process that has only a new secret, of which the store was told beside the old one."""
    new_service(redis_url, VINGTUN_OLD_SECRET_KEYS=secret).store_check.require()
    return new_service(redis_url, VINGTUN_SECRET_KEY=secret, **settings)


def api_of(service, app="test", role="operator", sandbox=True):
    return Api(create_app(service), new_key(service.client, app, role, sandbox))


def new_key(client, app="test", role="operator", sandbox=True):
    """As `vingtun keys create` makes one, which also begins a store in an empty Redis."""
    StoreVersion(client).require()
    return create_key(Apps(client), app, role, sandbox)


def project(client, archives=None):
    projector = Projector(client, archives)
    while projector.step() == 0:
        pass
