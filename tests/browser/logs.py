"""Giving logs to the library's verifier in a browser, signed as the test server would sign them."""

import hashlib
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from service.auth.signing import private_key
from service.log.commits import Head
from service.log.signature_line import write_signature
from tests.support.processes import SECRET

HOUSE = private_key(SECRET)

_CHECK_EACH = """async (input) => {
    const { verifyLog } = await import("./sdk/vingtun.js");
    const cases = JSON.parse(await input.files[0].text());
    return JSON.stringify(await Promise.all(cases.map(({ text, ...it }) => verifyLog(text, it))));
}"""


def chained(events):
    """These events, numbered and hashed afresh."""
    forged, prev = [], "0" * 64
    for seq, event in enumerate(events, 1):
        event = event | {"seq": seq, "prev": prev}
        del event["hash"]
        prev = hashlib.sha256(msgspec.json.encode(event, order="sorted")).hexdigest()
        forged.append(event | {"hash": prev})
    return forged


def receipt_for(event, key=HOUSE):
    return str(key.sign(event["table_id"], Head(event["seq"], event["hash"])))


def signed_text(events, key=HOUSE):
    last = next(event for event in reversed(events) if isinstance(event, dict))
    signature = write_signature(receipt_for(last, key), key.public.text)
    return (msgspec.json.Encoder().encode_lines(events) + signature).decode()


def serve_log(visitor, body):
    """The next download of the log gets this in its place."""
    visitor.page.route("**/log?*", lambda route: route.fulfill(body=body), times=1)


def case(events, **kept):
    """A log, and the options of `verifyLog`."""
    events = list(events)
    known = {"tableId": events[0]["table_id"], "keys": [HOUSE.public.text]}
    return {"text": signed_text(events), **known, **kept}


def check_logs(page, cases):
    """The report on each case."""
    page.evaluate("document.body.append(document.createElement('input'))")
    chooser = page.locator("body > input").last
    chooser.evaluate("(input) => { input.type = 'file'; }")
    # Megabytes go far faster as a file than as an argument.
    with TemporaryDirectory() as folder:
        path = Path(folder, "cases.json")
        path.write_bytes(msgspec.json.encode(cases))
        chooser.set_input_files(path)
        return json.loads(chooser.evaluate(_CHECK_EACH))
