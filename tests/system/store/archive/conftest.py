import pytest
from click.testing import CliRunner

from service.api.app import create_app
from service.cli import main
from tests.golden.dump import load
from tests.support.api import Api
from tests.support.processes import SECRET
from tests.support.services import new_service
from tests.system.store.archive.history import record


@pytest.fixture(scope="session")
def recorded(_redis_server):
    """The first table has two blocks."""
    return record(_redis_server, 520)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "archives"


@pytest.fixture
def archive_url(folder):
    return str(folder)


@pytest.fixture
def another_service(redis, archive_url):
    """As another process would be, with nothing cached."""
    return lambda: new_service(redis.url, VINGTUN_ARCHIVE_URL=archive_url, VINGTUN_RATE_LIMIT="off")


@pytest.fixture
def service(another_service):
    return another_service()


@pytest.fixture
def api(service, recorded, redis, wind):
    load(redis.client, recorded.store)
    wind((recorded.now - wind(0)) / 1000)
    return Api(create_app(service), recorded.key)


@pytest.fixture
def tables(api, recorded):
    return [table.via(api) for table in recorded.tables]


@pytest.fixture
def archived(tables, service):
    assert [outcome.archived for outcome in service.archiver.run(0)] == [True] * 3
    return tables[:3]


@pytest.fixture
def audit(api, service):
    def audited(**scope):
        audit_id = api.post("/v1/audits", scope).ok()["id"]
        service.audits.run(audit_id)
        return api.get(f"/v1/audits/{audit_id}").ok()

    return audited


@pytest.fixture
def vingtun(redis, archive_url):
    def run(*arguments, **settings):
        env = {"REDIS_URL": redis.url, "VINGTUN_SECRET_KEY": SECRET}
        env |= {"VINGTUN_ARCHIVE_URL": archive_url, **settings}
        return CliRunner().invoke(main, arguments, env=env, catch_exceptions=False)

    return run
