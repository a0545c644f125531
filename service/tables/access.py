"""What a credential may do at a table."""

from service.auth.apps import KeyRecord
from service.auth.credentials import Credential
from service.auth.tokens import InviteToken, SeatToken
from service.books.absentee import may_have_forgotten
from service.rules.refusals import Refusal
from service.rules.state import Seat, Table
from service.tables.cache import Loaded, no_such_table


def admit(credential: Credential, loaded: Loaded) -> Seat | None:
    """Refuse a credential that may not read the table; give the seat that it holds, if any."""
    table = loaded.table
    if isinstance(credential, KeyRecord):
        if credential.app.name != loaded.app:
            raise no_such_table()
        return None
    if credential.table_id != table.id:
        raise no_such_table()
    if isinstance(credential, InviteToken) and credential.seq != table.invite_seq:
        raise Refusal("token_revoked", "This invite has ended. Ask for a new one.")
    if not isinstance(credential, SeatToken):
        return None
    if credential.seq < _reissued_seq(loaded, credential.player_id):
        raise Refusal("token_revoked", "This token was ended or reissued. Get a new one.")
    return held_seat(credential, table)


def _reissued_seq(loaded: Loaded, player_id: str) -> int:
    if may_have_forgotten(loaded.table, player_id) and (absentee := loaded.recall(player_id)):
        return absentee.reissued_seq
    return loaded.table.reissued_seq.get(player_id, 0)


def held_seat(token: SeatToken, table: Table) -> Seat | None:
    """The seat that a token holds.

    None once the sitting that the token came from is over, even if the player is back.
    """
    seat = table.seat_of(token.player_id)
    # A token with a later seq holds no seat either. Its event was lost in a failover, and a reissue
    # must still end it.
    return seat if seat and token.seq == token_seq(table, seat) else None


def token_seq(table: Table, seat: Seat) -> int:
    """The seq of the one token that holds a seat now."""
    return max(seat.taken_seq, table.reissued_seq.get(seat.player_id, 0))
