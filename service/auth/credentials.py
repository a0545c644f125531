"""A credential: the key or token that a request came with."""

from msgspec import Struct

from service.auth.apps import KeyRecord, PublicKey
from service.auth.tokens import Token
from service.rules.refusals import Refusal


class PlayerToken(Struct, frozen=True, array_like=True, tag="player"):
    """A player of an app, as their valid token shows."""

    app: str
    player_id: str


class PlayerAtTable(Struct, frozen=True):
    """A player token that was admitted to read a table, since its player has sat there.

    It holds no seat, so it never acts and never sees a live hand.
    """

    player_id: str
    table_id: str


# What can be admitted to a table.
Credential = KeyRecord | Token | PlayerAtTable
# A route refuses these unless it lists them in `admits`.
NarrowCredential = PlayerToken | PublicKey
Caller = Credential | NarrowCredential


def is_operator(credential: Credential) -> bool:
    return isinstance(credential, KeyRecord) and credential.role == "operator"


def forbidden(detail: str) -> Refusal:
    return Refusal("forbidden", detail)


def too_narrow(credential: NarrowCredential) -> Refusal:
    if isinstance(credential, PublicKey):
        return forbidden("A public key only lists rooms and makes guests. Use a guest's token.")
    return forbidden(
        "A player token lists and joins rooms, and reads the leaderboard, its own player, and the "
        "past of tables where they sat. To play or follow a table, use the seat's token that "
        "the join gave."
    )
