"""Counting a hand a second time. Here a hand is a string of ranks, in the order dealt."""

DOWN = "?"
COUNTS = {rank: min(count, 10) for count, rank in enumerate("A23456789TJQK", 1)}


def rank_of(card: str | None) -> str:
    return card[0] if card else DOWN


def low(ranks: str) -> int:
    return sum([COUNTS[rank] for rank in ranks])


def best(ranks: str) -> int:
    count = low(ranks)
    return count + 10 if "A" in ranks and count + 10 <= 21 else count
