"""The usual stand-ins for EventSource follow a table from another origin, across a restart."""

from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from tests.support.processes import eventually, free_port, web_server
from tests.support.programs import npm_package
from tests.support.services import api_of

PAGE = """
<script type="importmap">
  {"imports": {"eventsource-parser": "/eventsource-parser/dist/index.js"}}
</script>
<script src="/eventsource-2/example/eventsource-polyfill.js"></script>
<script>const EventSource2 = EventSourcePolyfill;</script>
<script src="/event-source-polyfill/src/eventsource.js"></script>
"""
FOLLOW = """async ([url, token]) => {
  const { EventSource: EventSource4 } = await import("/eventsource/dist/index.js");
  const headers = { Authorization: `Bearer ${token}` };
  const withToken = (to, init) => fetch(to, { ...init, headers: { ...init.headers, ...headers } });
  window.sources = {
    "event-source-polyfill": new EventSourcePolyfill(url, { headers }),
    "eventsource 2": new EventSource2(url, { headers }),
    "eventsource 4": new EventSource4(url, { fetch: withToken }),
  };
  for (const source of Object.values(sources)) {
    source.seqs = [];
    source.onmessage = (message) => source.seqs.push(JSON.parse(message.data).seq);
    source.onerror = () => {};
  }
}"""
EACH = "(key) => Object.fromEntries(Object.entries(sources).map(([name, it]) => [name, it[key]]))"
CLOSED = 2


@contextmanager
def serving(folder):
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_each_resumes_after_a_restart_and_stops_at_a_closed_table(
    browser, service, redis, tmp_path
):
    for name in ("event-source-polyfill", "eventsource", "eventsource-2", "eventsource-parser"):
        (tmp_path / name).symlink_to(npm_package(name))
    (tmp_path / "index.html").write_text(PAGE)
    table, port, page = api_of(service).table(1), free_port(), browser.new_page()

    def all_reach(seq):
        eventually(lambda: all(seq in seqs for seqs in page.evaluate(EACH, "seqs").values()))

    with serving(tmp_path) as origin, web_server(redis.url, port) as (url, _):
        page.goto(origin)
        page.evaluate(FOLLOW, [f"{url}{table.path}/stream?view=true", table.tokens[1]])
        all_reach(table.buy()["seq"])
    missed = table.buy()
    with web_server(redis.url, port):
        all_reach(missed["seq"])
        last = table.order("close").ok()["table"]["seq"]
        eventually(lambda: set(page.evaluate(EACH, "readyState").values()) == {CLOSED})
    seen = page.evaluate(EACH, "seqs")
    assert seen == {name: list(range(1, last + 1)) for name in seen}
