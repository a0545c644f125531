"""A store as an earlier release left it, in the middle of its work."""

from pathlib import Path
from typing import NamedTuple

from click.testing import CliRunner

from service.api.app import create_app
from service.cli import main
from service.store import keys
from tests.golden.dump import dump
from tests.golden.recordings import changed_answers
from tests.support.api import Api
from tests.support.processes import SECRET, RedisServer
from tests.support.services import new_service

STARTING_POINTS = ("a4b52b7", "83e4400", "83e4400-migrated")


class OldStore(NamedTuple):
    redis: RedisServer
    archive: Path
    known: dict

    @property
    def settings(self):
        places = {"REDIS_URL": self.redis.url, "VINGTUN_ARCHIVE_URL": str(self.archive)}
        return places | {"VINGTUN_SECRET_KEY": SECRET}

    @property
    def version(self):
        return int(self.redis.client.get(keys.STORE_VERSION) or 1)

    def vingtun(self, *arguments, **settings):
        """Run a command in this process, which saves the time that a new one takes to start."""
        env = self.settings | settings
        return CliRunner().invoke(main, arguments, env=env, catch_exceptions=False)

    def migrate(self, *flags, **settings):
        result = self.vingtun("migrate", *flags, **settings)
        assert (result.exit_code, self.version) == (0, 3), result.output
        return result.output

    def refusal(self, *flags, **settings):
        """What `migrate` says. It must fail, and change nothing."""
        before = self.contents()
        result = self.vingtun("migrate", *flags, **settings)
        assert (result.exit_code, self.contents()) == (1, before), result.output
        return result.stderr

    def contents(self):
        return dump(self.redis.client, ["*"])

    def service(self, **settings):
        return new_service(self.redis.url, **self.settings | settings)

    def api(self, key="key", **settings):
        return Api(create_app(self.service(**settings)), self.known[key])

    def changed_answers(self):
        return changed_answers(self.api(), self.known)
