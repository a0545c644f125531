import logging

from service.logs import Redacting


def test_a_credential_that_a_library_quotes_stays_out_of_the_log(api):
    table = api.table()
    message = f"GET /stream?token={table.watch_token}&after=1 as {api.key}"
    line = Redacting(as_json=False).format(logging.makeLogRecord({"msg": message}))
    assert line.endswith("GET /stream?token=[credential]&after=1 as [credential]")
