"""Giving logs to the page's Verify, signed as the test server would sign them."""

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
    const { checkLog } = await import("./web/js/proof/log.js");
    const { Fault, Unreadable } = await import("./web/js/proof/faults.js");
    const { sightOf } = await import("./web/js/proof/sights.js");
    const failed = (error) => {
        if (error instanceof Fault) return { fault: error.message };
        if (error instanceof Unreadable) return { unreadable: error.heading };
        throw error;
    };
    const check = ({ text, views, ...kept }) =>
        checkLog(text, { ...kept, sights: views.map(sightOf) }).catch(failed);
    const cases = JSON.parse(await input.files[0].text());
    return JSON.stringify(await Promise.all(cases.map(check)));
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
    """A log, and the evidence of a browser that has kept only what is given."""
    events = list(events)
    nothing = {"receipts": [], "disputed": [], "cuts": {}, "moves": [], "views": []}
    known = {"tableId": events[0]["table_id"], "keys": [HOUSE.public.text]}
    return {"text": signed_text(events), **known, **nothing, **kept}


def check_logs(page, cases):
    """The findings for each case, or its `fault`, or why it is `unreadable`."""
    page.evaluate("document.body.append(document.createElement('input'))")
    chooser = page.locator("body > input").last
    chooser.evaluate("(input) => { input.type = 'file'; }")
    # Megabytes go far faster as a file than as an argument.
    with TemporaryDirectory() as folder:
        path = Path(folder, "cases.json")
        path.write_bytes(msgspec.json.encode(cases))
        chooser.set_input_files(path)
        return json.loads(chooser.evaluate(_CHECK_EACH))
