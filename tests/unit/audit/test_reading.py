"""Files as people save them, and files that are not logs at all."""

import gzip
import io
import json
from codecs import BOM_UTF8

import pytest

from service.audit.verify import verify
from service.log.ndjson import MAX_FIRST_LINE, MAX_LINE, lines_of
from service.rules.cards import PACK
from tests.support.felt import Felt
from tests.support.logs import closed, eventful, events, lines, rehashed

LINES = lines(eventful())
CLEAN = b"\n".join(LINES) + b"\n"


def check(content):
    return verify(lines_of(io.BytesIO(content)))


def with_line(number, line):
    return b"\n".join([*LINES[: number - 1], line, *LINES[number:]])


SAVED = {
    "CRLF": CLEAN.replace(b"\n", b"\r\n"),
    "byte-order mark": BOM_UTF8 + CLEAN,
    "blank lines": b"\n \n" + CLEAN.replace(b"\n", b"\n\t\n\n"),
    "no final newline": CLEAN[:-1],
    "all of them": BOM_UTF8 + b"\r\n" + CLEAN.replace(b"\n", b"\r\n\r\n"),
    "sorted and spaced": "\n".join(
        json.dumps(event, sort_keys=True) for event in events(eventful())
    ).encode(),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_log_reads_the_same_however_it_was_saved(how):
    assert check(CLEAN).verdict == "sound"
    assert check(SAVED[how]) == check(CLEAN)


UNREADABLE = {
    "empty": (b"", 1, "is empty"),
    "only blank": (b"\n\r\n", 2, "is empty"),
    "torn": (CLEAN[:-30], len(LINES), "is torn"),
    "torn, then saved": (CLEAN[:-30] + b"\r\n\r\n", len(LINES), "is torn"),
    "torn in the first line": (CLEAN[:90], 1, "is torn"),
    "damaged in the middle": (with_line(5, LINES[4][:50]), 5, "Line 5 is not one JSON event"),
    "a newer format": (b'{"v":2,"table":"t"}', 1, "version 2 of the log format"),
    "a newer format later": (with_line(9, b'{"v":2}'), 9, "version 2 of the log format"),
    "newer rules": (CLEAN.replace(b'"rules_version":1', b'"rules_version":7'), 1, "version 7"),
    "another game": (CLEAN.replace(b"rotating_bank", b"baccarat"), 1, "'baccarat'"),
    "a long line": (with_line(3, b" " * MAX_LINE + LINES[2]), 3, "too long"),
    "not UTF-8": (with_line(3, b'{"v":"\xff"}'), 3, "not one JSON event"),
    "deep": (b'{"v":' + b"[" * 100_000, 1, "nested too deeply"),
    "a vast number": (with_line(3, b'{"v":' + b"9" * 5000 + b"}"), 3, "not one JSON event"),
}


@pytest.mark.parametrize("what", UNREADABLE)
def test_what_cannot_be_read_gets_a_message_that_names_the_cause(what):
    content, line, words = UNREADABLE[what]
    report = check(content)
    assert (report.verdict, report.fault.line) == ("unreadable", line)
    assert words in report.summary


# Each file, and the words that tell its owner what to do.
NOT_LOGS = {
    "CSV": (b"id,at,from,to\n1,2,3,4\n", "Line 1 is not JSON"),
    "gzip": (gzip.compress(CLEAN, mtime=0), "gzipped"),
    "gzip of one long line": (b"\x1f\x8b" + b"x" * 2**21, "gzipped"),
    "zip": (b"PK\x03\x04...", "or zipped"),
    **{
        name: (CLEAN.decode().encode(name), "PowerShell")
        for name in ("utf-16", "utf-16-le", "utf-16-be")
    },
    "an array": (b"[" + b",".join(LINES) + b"]", "not a JSON object"),
    "through jq": (json.dumps(events(eventful())[0], indent=2).encode(), "jq -c . FILE"),
    "through jq -s": (json.dumps(events(eventful()), indent=2).encode(), "jq -c '.[]' FILE"),
    "an error reply": (b'{"code":"not_found","status":404}', "has no `v` and `table_id`"),
    "a 401": (b'{"status":401,"code":"unauthorized","detail":""}', "Authorization: Bearer"),
    "a 503": (b'{"status":503,"code":"unavailable","detail":""}', "an error"),
    "a proxy's page": (b"<html>502 Bad Gateway</html>", "HTML"),
    "curl -i": (b"HTTP/1.1 200 OK\r\n\r\n" + CLEAN, "`-i`"),
    "a stream": (b"retry: 1000\n\n", "event stream"),
    "a page": (b'{"events":[' + b",".join(LINES) + b"]}", "page of events"),
    "a view": (b'{"id":"t","seq":3,"seats":[]}', "view of the table"),
}


@pytest.mark.parametrize("what", NOT_LOGS)
def test_another_kind_of_file_is_told_what_a_log_is_and_the_usual_mistakes(what):
    content, words = NOT_LOGS[what]
    report = check(content)
    assert (report.verdict, report.fault.line) == ("unreadable", 1)
    for part in ("not a Vingtun log", "UTF-8 text with one JSON event on each line", words):
        assert part in report.summary


def test_a_line_torn_at_any_byte_is_called_torn():
    start = b"\n".join(LINES[:2]) + b"\n"
    for length in range(1, len(LINES[2])):
        assert "is torn" in check(start + LINES[2][:length]).summary, length


def test_an_endless_line_is_given_up_at_the_limit():
    class Endless(io.RawIOBase):
        given = 0

        def readable(self):
            return True

        def readinto(self, buffer):
            buffer[:] = b"x" * len(buffer)
            self.given += len(buffer)
            return len(buffer)

    source = Endless()
    assert "Line 1 is too long" in verify(lines_of(io.BufferedReader(source))).summary
    assert source.given < 2 * MAX_FIRST_LINE


def test_the_largest_true_line_is_within_the_limit():
    felt = closed(Felt(stacked_packs=[PACK * 8] * 100))
    assert verify(lines(felt)).verdict == "sound"


def test_a_bad_event_comes_before_a_torn_line_after_it():
    log = events(eventful())
    log[20]["round"] = 9
    assert check(b"\n".join(rehashed(log))[:-30]).fault.seq == 21


def test_a_member_given_twice_cannot_ride_under_the_hash():
    twice = CLEAN.replace(b'"data":{"amount":200', b'"data":{"amount":9000,"amount":200', 1)
    assert "same member twice" in check(twice).summary


@pytest.mark.parametrize("part", [{"data": []}, {"data": None}, {"cause": 0}])
def test_a_part_that_is_no_object_is_named_before_the_hash_that_it_breaks(part):
    fault = check(with_line(3, json.dumps(json.loads(LINES[2]) | part).encode())).fault
    assert (fault.seq, fault.check) == (3, "format")


def test_a_message_neither_obeys_nor_repeats_at_length_what_the_file_says():
    first = json.loads(LINES[0])
    for name in ("\x1b[2J\x9b\u202e", "se\ufeffq\u200b", "x" * 50_000):
        summary = check(json.dumps(first | {name: 1}).encode()).summary
        assert "unknown field" in summary
        assert summary.isprintable()
        assert len(summary) < 1_100
