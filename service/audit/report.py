"""What an audit of one log finds. These names are public, in `--json` and in openapi.yaml."""

from typing import Literal

from msgspec import Struct

from service.log.faults import Check

MOST_LISTED = 100

Verdict = Literal["sound", "unsound", "unreadable", "incomplete"]
Signature = Literal["pinned", "unpinned", "none"]
MarkKind = Literal[
    "default",
    "voided",
    "pack_retired",
    "token_reissued",
    "share_withheld",
    "unfinished",
    "no_own_entropy",
    "key_changed",
    "other_key",
]


class LogFault(Struct):
    """Why a log failed. An unsound log has the `seq` of its first bad event, and an unreadable
    one the `line` at which reading stopped, unless the check is `signature`."""

    check: Check
    seq: int | None
    line: int | None
    detail: str


class NumberTally(Struct):
    """How many rounds or shuffles there are of some kind, and the numbers of the first 100."""

    count: int
    first: list[int]


class Reissue(Struct):
    """The operator was given a token that shows this player's cards."""

    seq: int
    seat: int
    player_id: str


class ReissueTally(Struct):
    """How many tokens were reissued, and the first 100."""

    count: int
    first: list[Reissue]


class Mark(Struct):
    """A place where the server's word settled something in place of a player. `seat` is null if it
    concerns the whole table. Between rounds, `round` is the last one."""

    round: int
    seat: int | None
    kind: MarkKind


class MarkTally(Struct):
    """How many marks there are, and the first 100."""

    count: int
    first: list[Mark]


class KeyTally(Struct):
    """How many times a player's seat changed to a key, and the first 100 such keys, each once."""

    count: int
    first: list[str]


class RoundResults(Struct):
    """How a player did in some rounds. A round is a win or a loss by its own net."""

    rounds: int = 0
    wins: int = 0
    losses: int = 0
    net: int = 0


class Luck(Struct):
    """The `joint_cut` rounds to which a player gave a share: those in which another seat `withheld`
    its own, and the `others`. `beyond_luck` is true if luck would put so many of the losses among
    the first less than once in 100,000. The counts of several logs may be added."""

    withheld: int = 0
    withheld_lost: int = 0
    others: int = 0
    others_lost: int = 0
    beyond_luck: bool = False


class LogReport(Struct):
    """The audit of one table's log.

    `verdict` is `sound` if the table is closed and every check passed, and `incomplete` if no
    fault was found but the log stops before the close. `unsound` and `unreadable` come with a
    `fault`. `summary` is the verdict in words. The other fields cover the `events` that were
    accepted, and `head` is the last of those as a receipt, `SEQ:HASH`.

    `shuffles_without_entropy` were cut with empty entropy or by a bot, so the server could have
    chosen their order. `discarded_shuffles` were retired by the operator between rounds.
    `sealed_shuffles` have no seed in the log yet, and `sealed_rounds` took cards from them; both
    are empty if there is a `fault`.

    `marks` is null only in an audit that ran before marks were counted. The fields after it are for
    `vingtun verify`. `signature` is `pinned` if a `--key` signed the log, and `unpinned` if only
    the file's own key did, which proves nothing. `receipts_unchecked` are signed receipts for
    events after an open log's last. With `--player`, `marks` has only those that could have touched
    `player_id`, and `rounds_protected` are those played at a `joint_cut` table with no such mark.
    `protected` has the results of those, and `marked` of the rounds with one. `player_keys` are the
    keys that the log says were the player's, which only they can confirm.
    """

    verdict: Verdict
    summary: str
    fault: LogFault | None
    table_id: str | None
    game: str | None
    sandbox: bool | None
    events: int
    rounds: int
    shuffles: int
    head: str | None
    receipts_matched: int
    shuffles_without_entropy: NumberTally
    stacked_shuffles: NumberTally
    discarded_shuffles: NumberTally
    sealed_shuffles: NumberTally
    sealed_rounds: NumberTally
    voided_rounds: NumberTally
    reissued_tokens: ReissueTally
    marks: MarkTally | None = None
    signature: Signature = "none"
    receipts_unchecked: int = 0
    player_id: str | None = None
    rounds_played: int | None = None
    rounds_protected: int | None = None
    protected: RoundResults | None = None
    marked: RoundResults | None = None
    luck: Luck | None = None
    player_keys: KeyTally | None = None
