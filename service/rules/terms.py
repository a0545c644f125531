"""The kinds of value that actions, events and options share, each with its limit."""

from typing import Annotated, Literal

from msgspec import Meta

MAX_SEATS = 10
MAX_AMOUNT = 10**12
MAX_BALANCE = 10**15
MAX_SEQ = 2**53 - 1
# A table remembers its debtors after they leave, so its state needs a bound.
MAX_SITTINGS = 10_000

Amount = Annotated[int, Meta(ge=1, le=MAX_AMOUNT)]
AmountOrZero = Annotated[int, Meta(ge=0, le=MAX_AMOUNT)]
SeatNumber = Annotated[int, Meta(ge=1, le=MAX_SEATS)]
Seq = Annotated[int, Meta(ge=1, le=MAX_SEQ)]


def _text(pattern: str, in_words: str, description: str | None = None) -> Meta:
    return Meta(pattern=pattern, description=description, extra={"in_words": in_words})


_LABEL_CHARACTERS = "ASCII letters, digits and `_.:-`"

Card = Annotated[
    str,
    _text(
        "^[A2-9TJQK][CDHS]$",
        "a rank of A23456789TJQK and then a suit of CDHS, such as TH for the ten of hearts",
        "Rank, then suit: `JS`.",
    ),
]
Digest = Annotated[str, _text("^[0-9a-f]{64}$", "a SHA-256, as 64 hex digits in lower case")]
# Base64 has several spellings of its last letter, and these patterns allow only the proper one.
PLAYER_KEY_PATTERN = "[A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]="
PlayerKey = Annotated[
    str, _text(f"^{PLAYER_KEY_PATTERN}$", "a raw Ed25519 public key, as 44 characters of base64")
]
MoveSignature = Annotated[
    str,
    _text(
        "^[A-Za-z0-9+/]{85}[AQgw]==$",
        "an Ed25519 signature, as 88 characters of base64",
        "Needed exactly when the seat has a key: see `set_key`.",
    ),
]
Instant = Annotated[str, Meta(extra_json_schema={"format": "date-time"})]

# The log cannot be erased, so it takes no free text.
Label = Annotated[str, _text("^[A-Za-z0-9_.:-]{1,64}$", f"1 to 64 {_LABEL_CHARACTERS}")]
ROOM_NAME_PATTERN = "[A-Za-z0-9_][A-Za-z0-9_.:-]{0,63}"
RoomName = Annotated[
    str, _text(f"^{ROOM_NAME_PATTERN}$", f"1 to 64 {_LABEL_CHARACTERS}, and not begin with `.:-`")
]
Entropy = Annotated[
    str, _text("^[A-Za-z0-9_.:-]{0,64}$", f"up to 64 {_LABEL_CHARACTERS}; hex will do")
]

GameName = Literal["rotating_bank", "permanent_bank"]
Status = Literal["waiting", "playing", "paused", "closing", "closed"]
SeatStatus = Literal["in_play", "sitting_out", "leaving", "cannot_cover"]
Phase = Literal[
    "waiting",
    "finding_banker",
    "between_rounds",
    "selling_bank",
    "first_card",
    "staking",
    "doubling",
    "redoubling",
    "second_card",
    "drawing",
    "banker_drawing",
    "opening_round",
    "dealing",
    "insuring",
    "closed",
]
PromptKind = Literal[
    "cut", "deal", "stake", "double", "redouble", "hand", "bid", "accept_bid", "insurance"
]
Outcome = Literal[
    "higher",
    "lower",
    "tie_to_bank",
    "bust",
    "banker_bust",
    "natural",
    "banker_natural",
    "both_naturals",
    "card_bonus",
    "three_sevens",
    "push",
    "surrendered",
]
PaymentReason = Literal["buy_in", "cash_out", "hand", "insurance", "bank_sale", "void"]
CloseReason = Literal["operator", "idle", "chip_limit", "max_rounds"]
LeaveReason = Literal["asked", "removed", "out_of_play"]
BankReason = Literal["jack_of_spades", "natural", "sale", "succession"]
RetireReason = Literal[
    "exhausted",
    "banker_found",
    "new_banker",
    "round_ended",
    "round_voided",
    "operator",
    "start_cancelled",
    "table_closed",
    "penetration",
    "short_shoe",
]

# The house's dealer has no seat. This number stands for one in events.
DEALER = 0

CASHIER = "cashier"
HOUSE = "house"
PLAYER = "player:"
