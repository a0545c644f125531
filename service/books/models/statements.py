"""The index of statements: for each player, the commits that concern them, and what each meant."""

from collections import defaultdict

from service.books.model import ReadModel, Step
from service.books.models.rounds import RoundIndex
from service.books.postings import LedgerPosition, PlayerPosting, player_posting_text
from service.books.rollups import player_rollups, rolled_up
from service.books.rows import MEMBER, Index, Rows
from service.rules.events import ChipsMoved, SeatTaken
from service.rules.terms import PLAYER

PLAYER_POSTINGS = Index("player_postings", "zset")
PLAYER_ROLLUPS = Index("player_rollups", "zset")


class StatementIndex(ReadModel):
    """Lists a commit under each player whom it seats, pays, charges or ends a round for."""

    name = "statements"
    indexes = (PLAYER_POSTINGS, PLAYER_ROLLUPS)

    def fold(self, step: Step) -> Rows:
        by_player: dict[str, PlayerPosting] = defaultdict(PlayerPosting)
        for event in step.events:
            if isinstance(event, SeatTaken):
                by_player.setdefault(event.player_id, PlayerPosting())
            elif isinstance(event, ChipsMoved):
                for account, gain in ((event.payer, -event.amount), (event.payee, event.amount)):
                    if account.startswith(PLAYER):
                        _add(by_player[account.removeprefix(PLAYER)], event, gain)
        for ended in step.state_of(RoundIndex).just_ended:
            for player_id in ended.players:
                by_player[player_id].rounds_ended.append(ended.round)
        position, rows = LedgerPosition(step.commit.at, step.table_id, step.after.seq), Rows()
        for player_id, own in by_player.items():
            key = PLAYER_POSTINGS.key(step.partition, step.home.app, player_id)
            rows[PLAYER_POSTINGS.row(key, player_posting_text(position, own))] = MEMBER
        return rows

    @classmethod
    def once_archived(cls, rows: Rows) -> Rows:
        return rolled_up(rows, player_rollups)


def _add(own: PlayerPosting, move: ChipsMoved, gain: int) -> None:
    if move.reason == "buy_in":
        own.bought_in += move.amount
    elif move.reason == "cash_out":
        own.cashed_out += move.amount
    else:
        own.net += gain
        own.bank_sales += gain if move.reason == "bank_sale" else 0
