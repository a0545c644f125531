"""Which fault comes when. It follows from the seed alone."""

from random import Random
from typing import Literal, NamedTuple, get_args

# Between the two steps of a buy-in or a cash-out, or just after a credit.
AimedKind = Literal[
    "cut_debit",
    "kill_after_debit",
    "strand_debit",
    "cut_departure",
    "kill_before_credit",
    "cut_credit",
    "kill_after_credit",
]
Kind = Literal[
    "kill_web",
    "kill_projector",
    "kill_timekeeper",
    "kill_jobs",
    "kill_redis",
    "fill_redis",
    "cut_append",
    "cut_append_twice",
    "cut_projection",
    "cut_client",
    "cut_streams",
    AimedKind,
]
KINDS: tuple[Kind, ...] = get_args(Kind)

# The timekeeper is at times away for so long that it must extend deadlines, not play defaults.
_LONGEST_SECONDS: dict[Kind, float] = {
    "kill_timekeeper": 4,
    "kill_redis": 0.3,
    "kill_before_credit": 0.3,
    "kill_after_credit": 0.3,
}


class Fault(NamedTuple):
    kind: Kind
    # It is due when the tables have this many events, so a slow machine meets the same run.
    after_events: int
    # How long a process stays dead, or Redis full.
    seconds: float


def schedule(seed: int, faults: int, events: int) -> list[Fault]:
    """Kinds are dealt like a pack of cards, so each comes once before any comes again."""
    luck = Random(f"{seed}:faults")
    kinds: list[Kind] = []
    while len(kinds) < faults:
        kinds += luck.sample(KINDS, len(KINDS))
    return [
        Fault(
            kind,
            int((number + luck.random()) * events / faults),
            luck.uniform(0, _LONGEST_SECONDS.get(kind, 1.5)),
        )
        for number, kind in enumerate(kinds[:faults])
    ]
