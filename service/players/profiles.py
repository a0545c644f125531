"""What is kept of a player apart from any table: a display name, and the digest of a token."""

from collections.abc import Sequence
from importlib.resources import files
from typing import NamedTuple

from service import clock
from service.players.leaderboard import Standing
from service.players.listing import NAME, WORDS, listing_keys, listing_script, words_text
from service.players.wallet_state import Owner
from service.players.wallet_streams import StoredWallet
from service.rules.refusals import Refusal
from service.store import keys
from service.store.connection import Client
from service.store.durability import Durability
from service.store.events.batching import BatchedCommands, BatchedScript
from service.store.events.follow_ups import GRACE_MILLIS, Renamed, member
from service.store.events.streams import IdempotencyKey, check_repeat

_END_TOKEN = files(__package__).joinpath("end_token.lua").read_bytes()


class Noted(NamedTuple):
    """What is known of a player who has just been seen at a table."""

    name: str | None
    unranked: bool
    blocked: bool
    # Whether a name of theirs has ever been erased.
    erased: bool


class Players:
    """The stored name and token digest of each player."""

    def __init__(self, client: Client, durability: Durability) -> None:
        self._client = client
        self._batched = BatchedCommands(client)
        self._durability = durability
        self._set_token = client.register_script(listing_script("set_token.lua"))
        self._set_name = client.register_script(listing_script("set_name.lua"))
        self._note_sighting = BatchedScript(client, listing_script("note_sighting.lua"))
        self._erase = client.register_script(listing_script("erase.lua"))
        self._end_token = client.register_script(_END_TOKEN)

    def is_known(self, owner: Owner) -> bool:
        """Whether a player has a wallet, a token or a past seat, and has not been erased since."""
        return bool(self._batched("HEXISTS", keys.player(*owner), WORDS))

    def require_known(self, owner: Owner) -> None:
        if not self.is_known(owner):
            detail = "No player has this id. To find one by name, use GET /v1/players?q=NAME."
            raise Refusal("not_found", detail)

    def token_digest(self, owner: Owner) -> str:
        digest: bytes = self._batched("HGET", keys.player(*owner), "token") or b""
        return digest.decode()

    def set_token(
        self,
        owner: Owner,
        digest: str,
        sealed: str,
        guest: bool,
        idempotency_key: IdempotencyKey | None,
    ) -> str:
        """Replace a player's token. Gives `sealed`, or that of the request which this repeats."""
        partition, (key, body) = keys.partition_for(*owner), idempotency_key or ("", "-")
        names = (*listing_keys(owner), keys.idempotency(partition, key))
        values = (owner.player_id, clock.now(), digest, int(guest), int(bool(key)))
        self._durability.require(names[0])
        return _sealed_in(self._set_token(names, (*values, f"{body} {sealed}")), idempotency_key)

    def first_token(self, partition: int, idempotency_key: IdempotencyKey) -> str | None:
        """The sealed token that an earlier request with this key was given."""
        record = self._client.get(keys.idempotency(partition, idempotency_key.key))
        return _sealed_in(record, idempotency_key) if record else None

    def end_token(self, owner: Owner, follow_up: bytes, at: int) -> None:
        """Remove a player's token, and queue the follow-up that ends their seats' tokens."""
        names = (keys.player(*owner), keys.follow_ups(keys.partition_for(*owner)))
        self._durability.require(names[0])
        self._end_token(names, (follow_up, at + GRACE_MILLIS))

    def confirm_token(self, owner: Owner, digest: str | None) -> None:
        self._durability.confirm_field(keys.player(*owner), "token", digest)

    def name(self, owner: Owner) -> str | None:
        name = self._batched("HGET", keys.player(*owner), NAME)
        return str(name.decode()) if name else None

    def names(self, app: str, player_ids: Sequence[str]) -> list[str | None]:
        pipe = self._client.pipeline(transaction=False)
        for player_id in player_ids:
            pipe.hget(keys.player(app, player_id), NAME)
        return [name.decode() if name else None for name in pipe.execute()]

    def set_name(self, owner: Owner, name: str, follow_up: Renamed | None) -> bool:
        """Whether the name is new. The follow-up is then queued."""
        now, queue = clock.now(), keys.follow_ups(keys.partition_for(*owner))
        queued = member(follow_up) if follow_up else ""
        values = (owner.player_id, now, name, words_text(name), queued, now)
        return bool(self._set_name((*listing_keys(owner), queue), values))

    def erase_name(self, owner: Owner) -> None:
        self.set_name(owner, "", None)

    def was_erased(self, owner: Owner) -> bool:
        """Whether a name of theirs has ever been erased, which a repeated request must not undo."""
        return bool(self._batched("HEXISTS", keys.player(*owner), "erased_at"))

    def note_sighting(
        self, owner: Owner, at: int, played: bool, seat_name: str | None, in_room: bool = False
    ) -> Noted:
        """List a player who sat down or played at that time."""
        seat = (seat_name or "", words_text(seat_name), int(in_room))
        reply = self._note_sighting(listing_keys(owner), (owner.player_id, at, int(played), *seat))
        name, unranked, blocked_until, erased_at = reply
        blocked = int(blocked_until or 0) > clock.now()
        return Noted(name.decode() if name else None, bool(unranked), blocked, bool(erased_at))

    def erase(self, owner: Owner, found: StoredWallet) -> bool:
        """Erase a player's name and token, and unlist them. False if the wallet has changed."""
        leaderboard = keys.leaderboard(keys.partition_for(*owner), owner.app)
        standing = Standing(found.chips, owner.player_id)
        names = (*listing_keys(owner), keys.wallet(*owner), leaderboard)
        return bool(self._erase(names, (owner.player_id, clock.now(), found.text, str(standing))))


def _sealed_in(record: bytes, idempotency_key: IdempotencyKey | None) -> str:
    body, sealed = record.decode().split()
    check_repeat(idempotency_key, body)
    return sealed
