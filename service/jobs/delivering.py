"""Delivering an app's events to one webhook, at least once.

RQ is too slow for a job an event, so a job delivers for a few seconds from the webhook's cursor.
An event that fails is set aside for retries, so it holds up no other. The webhook rests after
each failure, longer for each in a row, so a dead receiver costs little while its backlog stays
in the feed.
"""

import time
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import chain, takewhile

import standardwebhooks

from service.jobs.posting import Poster
from service.jobs.webhooks import Delivery, Retry, Webhook, Webhooks
from service.log.envelope import Line
from service.rules.instants import to_instant
from service.settings import Settings
from service.store.records import Records
from service.store.streams import DAY_MILLIS, Streams
from service.tables import clock
from service.tables.app_feed import AppFeed
from service.tables.sealing import Sealer

_JOB_SECONDS = 2
_RECENT = 50
_MOST_RETRIES = 1000
_LONGEST_REST_SECONDS = 300
_LONGEST_RETRY_SECONDS = 3600


class Courier:
    def __init__(
        self,
        settings: Settings,
        webhooks: Webhooks,
        records: Records[Webhook],
        feed: AppFeed,
        streams: Streams,
        sealer: Sealer,
    ) -> None:
        self._settings = settings
        self._webhooks = webhooks
        self._records = records
        self._feed = feed
        self._streams = streams
        self._sealer = sealer

    def next_job(self, webhook: Webhook) -> int | None:
        """When the webhook needs a job; None if not until its app has more events."""
        if self._sealer.is_stale(webhook.sealed_secret):
            return 0
        if webhook.resting_until > clock.now():
            return webhook.resting_until
        if len(webhook.retries) < _MOST_RETRIES and self._feed.has_more(
            webhook.app, webhook.cursor
        ):
            return 0
        return min((retry.due for retry in webhook.retries), default=None)

    def deliver(self, webhook_id: str) -> None:
        """Progress is saved at the end, so a job that dies only makes the next one repeat it."""
        webhook = self._records.get(webhook_id)
        if webhook is None:
            return
        signer = standardwebhooks.Webhook(self._webhooks.secret(webhook))
        webhook.sealed_secret = self._sealer.reseal(webhook.sealed_secret)
        allowed = (self._settings.webhook_allow_private, self._settings.webhook_allow_redirects)
        until = time.monotonic() + _JOB_SECONDS
        old, new = self._retries(webhook, until), self._new_events(webhook, until)
        with Poster(*allowed) as poster:
            # After a failure, try something else: it may be only that event which is refused.
            for retry, line in chain(new, old) if webhook.failures_in_a_row else chain(old, new):
                _attempt(webhook, retry, line, poster, signer)
        self._records.update(webhook)

    def _retries(self, webhook: Webhook, until: float) -> Iterator[tuple[Retry, Line]]:
        for retry in sorted(webhook.retries, key=lambda retry: retry.due):
            if retry.due <= clock.now() and _may_go_on(webhook, until):
                webhook.retries.remove(retry)
                [commit] = self._streams.commits_at([(retry.table_id, retry.seq)])
                yield retry, commit.lines(retry.table_id)[retry.seq - commit.first_seq]

    def _new_events(self, webhook: Webhook, until: float) -> Iterator[tuple[Retry, Line]]:
        while _may_go_on(webhook, until) and len(webhook.retries) < _MOST_RETRIES:
            items = self._feed.peek(webhook.app, webhook.cursor, 200)
            if not items:
                return
            for item in takewhile(lambda _: _may_go_on(webhook, until), items):
                webhook.cursor.pass_over(item)
                if not webhook.types or item.line.body.type in webhook.types:
                    yield Retry(item.table_id, item.line.seq, 0, clock.now(), 0), item.line


def _may_go_on(webhook: Webhook, until: float) -> bool:
    return time.monotonic() < until and webhook.resting_until <= clock.now()


def _attempt(
    webhook: Webhook, retry: Retry, line: Line, poster: Poster, signer: standardwebhooks.Webhook
) -> None:
    message_id, sent = f"{retry.table_id}_{retry.seq}", datetime.now(UTC)
    headers = {
        "Content-Type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(sent.timestamp())),
        "webhook-signature": signer.sign(message_id, sent, line.json.decode()),
    }
    reply, now = poster.deliver(webhook.url, line.json, headers), clock.now()
    retry.attempts += 1
    delivery = Delivery(
        retry.table_id,
        retry.seq,
        line.body.type,
        to_instant(now),
        retry.attempts,
        "delivered",
        *reply,
    )
    again = any(
        (last.table_id, last.seq) == (retry.table_id, retry.seq) for last in webhook.recent[:1]
    )
    webhook.recent = [delivery, *webhook.recent[: _RECENT - 1]]
    if reply.error is None:
        webhook.failures_in_a_row = 0
        return
    # One event that keeps failing says nothing new about the receiver.
    webhook.failures_in_a_row += not again
    webhook.resting_until = now + _backoff(webhook.failures_in_a_row - 1, _LONGEST_REST_SECONDS)
    if now - retry.first_at >= DAY_MILLIS:
        delivery.outcome = "given_up"
        return
    delivery.outcome = "will_retry"
    retry.due = now + _backoff(retry.attempts - 1, _LONGEST_RETRY_SECONDS)
    webhook.retries.append(retry)


def _backoff(doublings: int, most_seconds: int) -> int:
    return min(1 << min(doublings, 20), most_seconds) * 1000
