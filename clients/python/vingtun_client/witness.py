"""Holding each view to the events that the house has signed, and keeping its receipt."""

import time
from collections.abc import Sequence

from vingtun_client.errors import Cheating, VingtunError, own_error
from vingtun_client.proof.audit import Audit, check_created
from vingtun_client.proof.evolve import table_at_opening
from vingtun_client.proof.faults import Fault, Json, NeedsNewerRelease, require, well_formed
from vingtun_client.proof.hashes import BEGINNING, Head, lead_up_to
from vingtun_client.proof.signatures import head_of, signer_of
from vingtun_client.proof.table import Table
from vingtun_client.proof.views import check_view
from vingtun_client.records import PlayerRecord
from vingtun_client.routes import PAGE, TableRoutes, Unchained

_TRAIL = 500
_MOST_DISPUTED = 10
_TRIES = 3


class Witness:
    """The latest checked view of a table, and the table that its signed events give."""

    view: Json
    seen_at: float
    _audit: Audit

    def __init__(self, routes: TableRoutes, record: PlayerRecord, player_id: str | None) -> None:
        self.routes, self.record, self.player_id = routes, record, player_id
        # This is BEGINNING until the first view, and again once history has changed.
        self.head = BEGINNING
        self._keys = record.keys(routes.signing_keys)
        self._trail: list[Json] = []
        self._taken = 0
        self._from_event_1 = False
        # Once this is set, no view is taken and no move is made.
        self.caught: Cheating | None = None

    @property
    def table(self) -> Table:
        return self._audit.table

    def trusted_keys(self) -> list[str]:
        """The house's keys, read afresh since the user may have trusted another."""
        self._keys = self.record.keys(lambda: self._keys)
        return self._keys

    def look(self) -> None:
        at_least = self.head.seq
        self.see(self.routes.view(), at_least=at_least)

    def see(self, view: Json, events: Sequence[Json] = (), at_least: int = 0) -> None:
        """Checks a view, with any events that came with it. One that is out of date is ignored.

        `at_least` is a seq that had been seen before the view was asked for.
        """
        for tries in range(1, _TRIES + 1):
            try:
                self._see(view, events, at_least)
                return
            except NeedsNewerRelease as fault:
                raise own_error("needs_newer_client", fault.detail) from None
            except Fault as fault:
                if not isinstance(fault, Unchained) or tries == _TRIES:
                    self.caught = self._accusation(fault, view)
                    raise self.caught from None
            at_least, view, events = self.head.seq, self.routes.view(), ()

    def take_events(self) -> list[Json]:
        """The events since this was last called, or else since the first view."""
        events = self.events(self._taken, self.head.seq)
        self._taken = self.head.seq
        return events

    def events(self, after: int, until: int) -> list[Json]:
        """Checked events. Those that are no longer held are fetched again."""
        try:
            events = self.routes.events(after, Head.before(self._trail[0])) + self._trail
        except Unchained:
            self.look()
            raise own_error("unreachable", "The service did not give its earlier events.") from None
        return [event for event in events if after < event["seq"] <= until]

    def _see(self, view: Json, given: Sequence[Json], at_least: int) -> None:
        head = self._signed_head(view)
        if self.head == BEGINNING:
            view, events = self._begin(view)
        elif head.seq <= self.head.seq:
            if head.seq < at_least or self._hash_at(head.seq) not in (None, head.hash):
                raise self._history_changed(self.view["receipt"], view)
            if head != self.head:
                return
            events = []
        else:
            events = self._events_up_to(head, given)
            if Head.before(events[0]) != self.head:
                raise self._history_changed(self.view["receipt"], view)
        self._learn_debts(events)
        self._trail += events
        for event in events:
            self._audit.follow(event)
        with well_formed("The view"):
            check_view(self._audit.table, view, self.player_id)
        self.head, self.view, self.seen_at = Head.of(view), view, time.monotonic()
        self._keep_receipt(view)
        del self._trail[:-_TRAIL]

    def _signed_head(self, view: Json) -> Head:
        with well_formed("The view's receipt"):
            receipt, table_id = view["receipt"], self.routes.table_id
            head = head_of(receipt)
            require(head == Head.of(view), "signature", "The receipt is not for this view.")
        signer = signer_of(receipt, table_id, self._keys)
        if not (signer or signer_of(receipt, table_id, self.trusted_keys())):
            key = signer_of(receipt, table_id, self.routes.signing_keys())
            require(key, "signature", "The receipt's signature is false.")
            detail = f"The house now signs with {key}, which this device has not pinned."
            raise own_error("untrusted_key", detail, key=key)
        return head

    def _begin(self, view: Json) -> tuple[Json, list[Json]]:
        """Sets up the table from the round that this device last saw, or else the view's.

        Gives the view, which may be a later one, and the events that are still to be followed.
        """
        kept = self.record.table(self.routes.table_id)
        last = head_of(kept["last"]).seq if "last" in kept else view["seq"]
        if last > view["seq"]:
            # Another process may have seen more since this view was made.
            view = self.routes.view()
            if last > self._signed_head(view).seq:
                raise self._history_changed(kept["last"], view)
        events: list[Json] = []
        start, opened = Head.of(view), None
        while start.seq and not opened:
            page = self.routes.events(max(start.seq - PAGE, 0), start)
            events, start = page + events, Head.before(page[0])
            with well_formed("An event"):
                openings = (it for it in reversed(page) if it["type"] == "round_opened")
                opened = next((it for it in openings if it["seq"] <= last), None)
        if opened and start.seq:
            created, then = self._first_event(kept), self.routes.view_at(Head.of(opened))
            events = events[opened["seq"] - start.seq - 1 :]
        else:
            created, then = events[0], None
        with well_formed("The table's opening"):
            check_created(created)
            table = table_at_opening(created, events[0], then) if then else Table(created)
            require(table.id == self.routes.table_id, "conduct", "This log is another table's.")
        self._audit, self._from_event_1 = Audit(table), then is None
        self._trail, self._taken = events[:1], view["seq"]
        return view, events[1:]

    def _first_event(self, kept: Json) -> Json:
        """Event 1, which holds the options. With its receipt kept, a false one is a fork."""
        if not (receipt := kept.get("first")):
            view = self.routes.first_view()
            require(self._signed_head(view).seq == 1, "signature", "This is not the first view.")
            receipt = view["receipt"]
            self.record.change_table(self.routes.table_id, lambda it: it.update(first=receipt))
        return self.routes.events(0, head_of(receipt))[0]

    def _events_up_to(self, head: Head, given: Sequence[Json]) -> list[Json]:
        with well_formed("An event"):
            events = [event for event in given if event["seq"] > self.head.seq]
            if not lead_up_to(head, events):
                events = []
        rest = Head.before(events[0]) if events else head
        return self.routes.events(self.head.seq, rest) + events

    def _learn_debts(self, events: list[Json]) -> None:
        """A player may bring back a debt from before the first event that was read."""
        table = self._audit.table
        if self._from_event_1 or table.options.get("credit_limit") == 0:
            return
        for event in events:
            with well_formed("An event"):
                is_seating = event["type"] == "seat_taken"
                account = f"player:{event['data']['player_id']}" if is_seating else None
            if account and account not in table.balances:
                view = self.routes.view_at(Head.of(event))
                with well_formed("The view"):
                    [seat] = (it for it in view["seats"] if it["seat"] == event["data"]["seat"])
                    table.balances[account] = min(seat["balance"], 0)

    def _hash_at(self, seq: int) -> str | None:
        index = seq - self._trail[0]["seq"]
        return self._trail[index]["hash"] if 0 <= index < len(self._trail) else None

    def _keep_receipt(self, view: Json) -> None:
        """A receipt vouches for all before it, so it replaces one that it agrees with."""

        def keep(kept: Json) -> str | None:
            earlier: str = kept.get("last") or view["receipt"]
            seq, digest = head_of(earlier)
            if self._hash_at(seq) not in (None, digest):
                return earlier
            kept["last"] = earlier if seq > view["seq"] else view["receipt"]
            return None

        if other := self.record.change_table(self.routes.table_id, keep):
            raise self._history_changed(other, view)

    def _history_changed(self, earlier: str, view: Json) -> VingtunError:
        def start_again(kept: Json) -> None:
            _dispute(kept, earlier, view["receipt"])
            kept.update(last=view["receipt"], floor=0)

        self.record.change_table(self.routes.table_id, start_again)
        self.head = BEGINNING
        detail = "The house has signed two histories of this table: one was lost or changed."
        return own_error("history_changed", detail, receipts=[earlier, view["receipt"]])

    def _accusation(self, fault: Fault, view: Json) -> Cheating:
        table_id = self.routes.table_id
        if fault.seq or isinstance(fault, Unchained):
            self.record.change_table(table_id, lambda kept: _dispute(kept, view["receipt"]))
        detail = f"Event {fault.seq}: {fault.detail}" if fault.seq else fault.detail
        evidence = {
            "table_id": table_id,
            "detail": detail,
            "view": view,
            "events": self._trail[-_TRAIL:],
            "receipts": receipts_in(self.record.table(table_id)),
            "keys": self._keys,
        }
        self.record.keep_evidence(evidence)
        return Cheating({"code": "cheating", "detail": detail, "evidence": evidence})


def receipts_in(kept: Json) -> list[str]:
    receipts = [kept.get("first"), *kept.get("disputed", []), kept.get("last")]
    return [receipt for receipt in dict.fromkeys(receipts) if receipt]


def _dispute(kept: Json, *receipts: str) -> None:
    kept["disputed"] = list(dict.fromkeys([*kept.get("disputed", []), *receipts]))[:_MOST_DISPUTED]
