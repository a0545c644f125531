"""The routes of one table, as one credential calls them."""

from typing import Any
from urllib.parse import quote

from vingtun_client.connection import Connection
from vingtun_client.errors import VingtunError
from vingtun_client.proof.faults import Fault, Json, well_formed
from vingtun_client.proof.hashes import Head, lead_up_to
from vingtun_client.proof.signatures import is_house_key

# Small enough that the service does not count a page as a long read.
PAGE = 200


class Unchained(Fault):
    """The service did not give what a receipt covers. A failover between two requests does that."""

    def __init__(self) -> None:
        super().__init__("chain", "The events that the house gives are not those that it signed.")


class TableRoutes:
    """Reads a table, and sends actions to it."""

    def __init__(self, connection: Connection, table_id: str, token: str) -> None:
        self.connection, self.table_id, self.token = connection, table_id, token
        self.path = f"/v1/tables/{quote(table_id, safe='')}"

    def view(self) -> Json:
        view: Json = self._get("")
        return view

    def first_view(self) -> Json:
        view: Json = self._get("", at=1)
        return view

    def view_at(self, head: Head) -> Json:
        try:
            view: Json = self._get("", at=head.seq)
        except VingtunError as error:
            if error.code == "invalid_request":
                raise Unchained from None
            raise
        with well_formed("The view"):
            if Head.of(view) != head:
                raise Unchained
        return view

    def events(self, after: int, head: Head) -> list[Json]:
        """The events after a seq, hashed up to `head`."""
        events: list[Json] = []
        while (wanted := head.seq - after - len(events)) > 0:
            page = self._get("/events", after=after + len(events), limit=min(wanted, PAGE))
            with well_formed("A page of events"):
                if not page["events"]:
                    raise Unchained
                events += page["events"][:wanted]
        with well_formed("An event"):
            if not lead_up_to(head, events):
                raise Unchained
        return events

    def signed_log(self) -> bytes:
        text: str | None = self._get("/log", signed=True)
        return (text or "").encode()

    def signing_keys(self) -> list[str]:
        listed = self.connection.request("GET", "/v1/signing-keys")["keys"]
        return [key for key in listed if is_house_key(key)]

    def act(self, action: Json, idempotency_key: str | None = None) -> Json:
        path = f"{self.path}/actions"
        done: Json = self.connection.request(
            "POST", path, self.token, action, None, idempotency_key
        )
        return done

    def _get(self, tail: str, **query: Any) -> Any:
        return self.connection.request("GET", self.path + tail, self.token, query=query)
