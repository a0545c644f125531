"""What the check of one round finds. These names are public, in `--json` and in openapi.yaml."""

from typing import Literal

from msgspec import Struct, field

from service.audit.report import MarkTally, Signature

ProofVerdict = Literal["sound", "unsound", "unreadable"]
ProofCheck = Literal[
    "cut_short", "format", "signature", "runs", "fork", "conduct", "rules", "cards", "chips"
]

CAVEATS = (
    "One round cannot show anyone's balance, how the seats and the bank were filled, what happened "
    "in other rounds, or that nobody knew the cards. The table's whole log shows more.",
    "Anyone can sign a proof with a key of their own. It is the house's word only if its key is "
    "one that you got from somewhere other than the link, such as the house's /v1/signing-keys.",
)


class ProofFault(Struct):
    """Why a proof failed. Only an unsound one has the `seq` of a bad event."""

    check: ProofCheck
    seq: int | None
    detail: str


class ProvenSeat(Struct):
    """A seat of the round. `player_id` is null if the round does not name it. `net` is its gain,
    `keys` signed its answers, and `unsigned_answers` are those that no key signed."""

    seat: int
    player_id: str | None
    net: int
    keys: list[str]
    unsigned_answers: int


class ProofReport(Struct):
    """The check of one round's proof.

    `sound` means that every check passed, and `unsound` that whoever holds `signing_key` has signed
    something false. An `unreadable` proof shows nothing for or against anyone: it was cut short,
    changed, or lacks what its round rests on. Show the `caveats` with every verdict.

    `signature` is `pinned` if the reader gave that key. The fields after `signing_key` are empty
    unless it is sound. `short_payments` are the seqs of hands that were paid less than they were
    owed. `receipts_unchecked` are for events outside the proof. With `--player`, `marks` has only
    those that could have touched `player_id`, whose round is `protected` if it was played at a
    `joint_cut` table and has none.
    """

    verdict: ProofVerdict
    summary: str
    fault: ProofFault | None
    caveats: list[str] = field(default_factory=lambda: list(CAVEATS))
    table_id: str | None = None
    game: str | None = None
    sandbox: bool | None = None
    round: int | None = None
    events: int = 0
    signature: Signature = "none"
    signing_key: str | None = None
    voided: bool = False
    seats: list[ProvenSeat] = []
    short_payments: list[int] = []
    shuffles_without_entropy: list[int] = []
    stacked_shuffles: list[int] = []
    marks: MarkTally = field(default_factory=lambda: MarkTally(0, []))
    receipts_matched: int = 0
    receipts_unchecked: int = 0
    player_id: str | None = None
    protected: bool | None = None
