import re

from click.testing import CliRunner

from service.cli import main
from tests.support.api import Api
from tests.support.commands import vingtun, vingtun_up


def test_keys_are_made_listed_and_revoked_whether_or_not_the_service_is_up(home):
    key = vingtun("keys", "create", "--app", "club", **home).stdout
    assert re.fullmatch(r"vk_\w+\n", key)
    api = Api(f"http://127.0.0.1:{home['PORT']}", key.strip())
    with vingtun_up(**home):
        table = api.table()
        auditor = vingtun("keys", "create", "--app", "club", "--role", "auditor", **home).stdout
        assert table.view(auditor.strip())["sandbox"] is False
        rows = list(map(str.split, vingtun("keys", "list", **home).stdout.splitlines()))
        _, first, practice, second = rows
        assert (practice[1], practice[3]) == ("public", "vingtun-practice")
        assert (first[:2], second[1], second[3]) == ([key[3:15], "operator"], "auditor", "club")
        assert vingtun("keys", "revoke", first[0], **home).returncode == 0
        assert table.get().status == 401


def test_a_public_key_makes_guests_on_its_terms_until_it_is_revoked(api, redis):
    def keys(arguments):
        return CliRunner().invoke(main, ["keys", *arguments.split()], env={"REDIS_URL": redis.url})

    key = keys("create --app club --role public --guest-chips 250 --max-guests 1").stdout.strip()
    token = api.post("/v1/guests", {}, key).ok()["token"]
    assert api.get("/v1/players/me/wallet", token).ok()["balance"] == 250
    assert api.post("/v1/guests", {}, key).problem == (409, "limit_reached")
    _, row = map(str.split, keys("list --app club").stdout.splitlines())
    assert (key[:4], row[:2]) == ("vpk_", [key[4:16], "public"])
    assert keys(f"revoke {key}").stdout == f"Revoked {row[0]}, of the app club.\n"
    assert api.get("/v1/rooms", key).status == 401
    for arguments, words in [
        ("--guest-chips 0", "need --role public"),
        ("--role public --guest-chips -1", "--guest-chips"),
        ("--role public --max-guests 0", "--max-guests"),
    ]:
        result = keys(f"create --app club {arguments}")
        assert (result.exit_code, result.stdout, words in result.stderr) == (2, "", True)


def test_mistakes_are_named(redis):
    vingtun("keys", "create", "--app", "live", REDIS_URL=redis.url)
    for arguments, words in [
        (("create", "--app", "live", "--sandbox"), "is no sandbox"),
        (("create", "--app", "{x}"), "1 to 64 letters"),
        (("revoke", "abc"), "no such key"),
    ]:
        result = vingtun("keys", *arguments, REDIS_URL=redis.url)
        assert (result.returncode, result.stdout, words in result.stderr) == (1, "", True)
