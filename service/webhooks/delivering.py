"""Delivering an app's events to one webhook, at least once.

One RQ job for each event would be too slow, so a job delivers from the cursor for a few seconds.
An event that fails is set aside with its own backoff, so it holds up no other. New events pause
after one fails, longer for each in a row, so a dead receiver costs little while its backlog stays
in the feed. A retry is read from its table's log, and so does not depend on what the feed keeps.
"""

import time
from collections.abc import Iterator
from datetime import UTC, datetime
from http import HTTPStatus
from itertools import chain, takewhile

import standardwebhooks

from service import clock
from service.auth.sealing import Sealer
from service.live.app_feed import AppFeed, Item
from service.log.envelope import Line
from service.rules.instants import to_instant
from service.settings import Settings
from service.store.events.app_feeds import PlacesLost
from service.store.events.streams import DAY_MILLIS, Streams
from service.store.records import Records
from service.telemetry.metrics import Metrics
from service.webhooks.http_client import Reply, WebhookClient
from service.webhooks.registry import Delivery, Retry, Webhook, Webhooks

_TURN_SECONDS = 2
_RECENT = 50
_GIVE_UP_MILLIS = 3 * DAY_MILLIS
# Enough for a receiver to reject a thousand events a day without holding up its other events.
_MOST_RETRIES = 3000
_LONGEST_REST_SECONDS = 300
_LONGEST_RETRY_SECONDS = 3600


class WebhookSender:
    """Decides when each webhook is posted to, and posts."""

    def __init__(
        self,
        settings: Settings,
        webhooks: Webhooks,
        records: Records[Webhook],
        feed: AppFeed,
        streams: Streams,
        sealer: Sealer,
        metrics: Metrics,
    ) -> None:
        self._settings = settings
        self._webhooks = webhooks
        self._records = records
        self._feed = feed
        self._streams = streams
        self._sealer = sealer
        self._deliveries = metrics.deliveries

    def next_job(self, webhook: Webhook) -> int | None:
        """When the webhook needs a job; None if not until its app has more events."""
        if self._sealer.is_stale(webhook.sealed_secret):
            return 0
        if webhook.disabled_at is not None:
            return None
        times = [retry.due for retry in webhook.retries]
        resting = webhook.resting_until > clock.now()
        if resting or (
            len(times) < _MOST_RETRIES and self._feed.has_more(webhook.app, webhook.cursor)
        ):
            times.append(webhook.resting_until)
        return max(min(times), webhook.held_until) if times else None

    def deliver(self, webhook_id: str) -> None:
        """Send what is due to one webhook.

        Progress is saved at the end, so a job that dies only makes the next one repeat it.
        """
        webhook = self._records.get(webhook_id)
        if webhook is None:
            return
        signer = standardwebhooks.Webhook(self._webhooks.secret(webhook))
        webhook.sealed_secret = self._sealer.reseal(webhook.sealed_secret)
        allowed = (self._settings.webhook_allow_private, self._settings.webhook_allow_redirects)
        turns = [self._retries(webhook), self._new_events(webhook)]
        # New events go first, or a retry that always gets `Retry-After` would block them for good.
        if webhook.held_until and webhook.recent[0].attempt > 1:
            turns.reverse()
        with WebhookClient(*allowed) as client:
            for retry, line in chain(*turns):
                reply = client.deliver(webhook.url, line.json, _headers(retry, line, signer))
                _record(webhook, retry, line, reply)
                self._deliveries.labels(webhook.recent[0].outcome).inc()
        self._records.update(webhook)

    def _retries(self, webhook: Webhook) -> Iterator[tuple[Retry, Line]]:
        until = time.monotonic() + _TURN_SECONDS
        for retry in sorted(webhook.retries, key=lambda retry: retry.due):
            if retry.due <= clock.now() and time.monotonic() < until and webhook.may_be_posted_to():
                webhook.retries.remove(retry)
                # An event that Redis has lost is no longer in the log, and is not sent.
                for commit in self._streams.page(retry.table_id, retry.seq - 1, 1):
                    line = commit.lines(retry.table_id)[retry.seq - commit.first_seq]
                    if webhook.wants(line.body.type):
                        yield retry, line

    def _new_events(self, webhook: Webhook) -> Iterator[tuple[Retry, Line]]:
        until = time.monotonic() + _TURN_SECONDS

        def may_go_on(_: object = None) -> bool:
            room = len(webhook.retries) < _MOST_RETRIES
            rested = webhook.resting_until <= clock.now()
            return room and rested and time.monotonic() < until and webhook.may_be_posted_to()

        while may_go_on() and (items := self._peek(webhook)):
            for item in takewhile(may_go_on, items):
                webhook.cursor.pass_over(item)
                if webhook.wants(item.line.body.type):
                    yield Retry(item.table_id, item.line.seq, 0, clock.now(), 0), item.line

    def _peek(self, webhook: Webhook) -> list[Item]:
        while True:
            try:
                return self._feed.peek(webhook.app, webhook.cursor, 200)
            except PlacesLost as lost:
                webhook.cursor.go_back(lost)


def _headers(retry: Retry, line: Line, signer: standardwebhooks.Webhook) -> dict[str, str]:
    # After a failover a seq can be used again, and its new event must not pass for a repeat.
    message_id, sent = f"{retry.table_id}_{retry.seq}_{line.hash[:16]}", datetime.now(UTC)
    return {
        "Content-Type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(sent.timestamp())),
        "webhook-signature": signer.sign(message_id, sent, line.json.decode()),
    }


def _record(webhook: Webhook, retry: Retry, line: Line, reply: Reply) -> None:
    now = clock.now()
    retry.attempts += 1
    delivery = Delivery(
        retry.table_id,
        retry.seq,
        line.body.type,
        to_instant(now),
        retry.attempts,
        "delivered",
        reply.status,
        reply.error,
    )
    webhook.recent = [delivery, *webhook.recent[: _RECENT - 1]]
    webhook.held_until = now + reply.wait_millis if reply.wait_millis else 0
    if reply.error is None:
        webhook.failures_in_a_row = webhook.resting_until = 0
    elif reply.status == HTTPStatus.GONE:
        delivery.outcome = "given_up"
        delivery.error = "The receiver is gone, so the webhook is disabled."
        webhook.given_up += 1 + len(webhook.retries)
        webhook.retries, webhook.held_until, webhook.disabled_at = [], 0, now
    elif now - retry.first_at >= _GIVE_UP_MILLIS:
        delivery.outcome = "given_up"
        webhook.given_up += 1
    else:
        delivery.outcome = "will_retry"
        retry.due = now + _backoff(retry.attempts - 1, _LONGEST_RETRY_SECONDS)
        webhook.retries.append(retry)
        # An event that fails again says nothing new about the receiver.
        if retry.attempts == 1:
            webhook.resting_until = now + _backoff(webhook.failures_in_a_row, _LONGEST_REST_SECONDS)
            webhook.failures_in_a_row += 1


def _backoff(doublings: int, most_seconds: int) -> int:
    return min(1 << min(doublings, 20), most_seconds) * 1000
