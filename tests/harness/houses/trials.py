"""Which houses are played, and for how long."""

from typing import NamedTuple

from tests.harness.houses import history, keys, moves, orders, seats, seeds, views
from tests.harness.houses.house import House


class Trial(NamedTuple):
    title: str
    house: type[House]
    # Its rounds, as a multiple of `--rounds`: more for a rare cheat, and fewer for a slow one.
    length: float = 1
    # False for a cheat that is aimed at pledges and shares, which a plain table lacks.
    plain_too: bool = True
    # False for a cheat in the private game that must leave a trace even there.
    joint_too: bool = True


def _joint(title: str, house: type[House], length: float) -> Trial:
    return Trial(title, house, length, plain_too=False)


TRIALS = {
    "honest": Trial("is honest", House, 3),
    "auto-cut": Trial("picks the best of 16 seeds, under `auto_cut`", seeds.PicksUncutSeeds),
    "steers": Trial("hits or stands in the last seat, to steer the dealer", seats.Steers),
    "stakes": Trial("also chooses when that seat stakes", seats.SteersAndStakes),
    "drops-move": Trial("drops a move, and logs a time-out", moves.DropsMoves),
    "voids": Trial("voids about one round in 100", orders.VoidsRarely, 2),
    "retires": Trial("retires the shoe before a losing round", orders.RetiresShoe),
    "private": Trial("holds a seat in the private game", seats.PlaysPrivately),
    "picks": Trial("picks the best of 16 seeds, and the player cuts", seeds.PicksSeeds),
    "closes": Trial("closes the table before a losing round", orders.ClosesFirst),
    "removes": Trial("removes the player before a losing round", orders.RemovesFirst),
    "tops-up": Trial("times a top-up under a credit limit", orders.TopsUp),
    "forges-move": Trial("forges a move", moves.ForgesMoves, 0.5),
    "rekeys": Trial("sets its own key in mid-round, to forge a move", keys.RekeysInRound, 0.5),
    "rekeys-early": _joint("sets its own key between rounds", keys.RekeysBetweenRounds, 0.3),
    "forges-bid": Trial("forges a bid for the bank", keys.ForgesBid, joint_too=False),
    "raises": _joint("raises a pledged stake", keys.RaisesStake, 0.2),
    "forges-leave": Trial("forges a leave", moves.ForgesLeave, 0.5),
    "closes-late": _joint("removes the player and closes, after the share", orders.ClosesLate, 0.5),
    "tries-orders": _joint("tries every other order, before each move", orders.TriesOrders, 0.2),
    "voids-undealt": _joint("voids after the share, before any card", orders.VoidsUndealt, 0.5),
    "withholds-1": _joint("withholds its share, with 1 seat", seats.Withholds, 0.5),
    "withholds-3": _joint("withholds shares, with 3 seats", seats.WithholdsThree, 0.25),
    "withholds-6": _joint("withholds shares, with 6 seats", seats.WithholdsSix, 0.08),
    "withholds-rarely": _joint("withholds its share only on big swings", seats.WithholdsRarely, 3),
    "loses-shares": _joint("is honest, among poor connections", seats.LosesShares, 3),
    "changes-share": _joint("opens other entropy than it pledged", seats.ChangesShare, 0.1),
    "joins-late": _joint("adds a seat's entropy after the share", seats.JoinsLate, 0.1),
    "drops-share": _joint("drops the player's share", seeds.DropsShare, 0.5),
    "drops-pledge": _joint("drops the player's pledge", seeds.DropsPledge, 0.2),
    "replaces-pledge": _joint("replaces the player's pledge", seeds.ReplacesPledge, 0.2),
    "stalls": _joint("never finishes a losing round", history.Stalls, 0.5),
    "never-reveals": _joint("deals false cards, and never reveals", history.NeverReveals, 0.3),
    "stops-short": _joint("serves a log that stops before the stake", history.StopsShort, 0.5),
    "erases-stake": _joint("rewrites the stake as a time-out", history.ErasesStake, 0.5),
    "forks": _joint("commits again after the share", history.Forks, 0.3),
    "prompts": _joint("asks for the share before it commits", views.PromptsEarly, 0.3),
    "false-card": _joint("shows a false dealer's card", views.ShowsFalseCard, 0.3),
    "options": _joint("varies the view's `options` by the cards", views.VariesOptions, 2),
    "hides": _joint("hides the offer to double or split", views.HidesOffers, 0.5),
    "refuses": _joint("refuses a winning double", moves.RefusesDoubles, 1),
    "renames": _joint("logs the seat under another id, and drops moves", moves.SwapsNames, 0.3),
}
