"""One table as its server holds it, and dry runs of what could happen at it."""

from collections.abc import Sequence
from copy import copy
from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from service.auth.signing import private_key
from service.log.commits import EMPTY, Commit, Head, make_commit
from service.log.moves import note_prompt_hashes
from service.rules import actions as a
from service.rules import engine, timers
from service.rules import events as e
from service.rules.permanent_bank.joint_cut import pledge_of
from service.rules.seeds import Seeds
from service.rules.terms import PLAYER, GameName
from service.rules.views import TableView
from tests.harness.houses.strategy import VICTIM, basic_answer, derived, view_of

KEY = private_key("the house's secret")
_OPENING = 1_800_000_000_000


class _Hat:
    """Where `Seeds` draws from. Its forks share one, so a room fills it before each command."""

    seed = b""

    def draw(self) -> bytes:
        return self.seed


class Room:
    """All that the house knows. It holds nothing of the victim's that they have not sent."""

    def __init__(
        self, secret: str, game: GameName, options: dict[str, Any], players: Sequence[str]
    ) -> None:
        created = engine.create(a.CreateTable(game, options, sandbox=False))
        self.secret = secret
        self.table = engine.new_table(f"tbl_{derived(secret).hex()[:20]}", created, _OPENING)
        self._hat, self._now, self._logged = _Hat(), _OPENING, True
        self.seeds = Seeds(self._hat.draw)
        self.commits: list[Commit] = []
        self.lines: list[bytes] = []
        self._account, self._commitment, self._cut = PLAYER + players[0], "", ""
        self.round = 0
        self.next_round()
        opening = a.CreateTable(game, created.options, sandbox=False)
        self._log(0, a.Cause("operator", None, opening), [created])
        for player_id in players:
            self.order(a.TakeSeat(player_id))
        self.order(a.Start())

    def next_round(self) -> None:
        """Start counting for the round after this one."""
        self.round += 1
        # The victim's net loss, and the first stake, in chips.
        self.lost = self.staked = 0
        # The commitment and the entropy that the cards came from.
        self.deal: tuple[str, str] | None = None
        # The house's own entropy. For the victim's seat it is a guess, until they send theirs.
        self.entropy = {n: derived(self.secret, self.round, n).hex()[:32] for n in range(1, 8)}
        self.picked_seed: bytes | None = None

    @property
    def round_is_over(self) -> bool:
        return self.table.closed or (self.table.round == self.round and not self.table.in_round)

    @property
    def head(self) -> Head:
        return self.commits[-1].head if self.commits else EMPTY

    def with_receipt(self, view: TableView) -> TableView:
        head = self.head
        receipt = str(KEY.sign(self.table.id, head))
        return replace(view, seq=head.seq, hash=head.hash, receipt=receipt)

    def view(self, seat: int) -> TableView:
        return view_of(self.table, seat, self.seeds)

    def basic(self, seat: int) -> a.AnyAnswer:
        return basic_answer(self.view(seat), self.entropy[seat])

    def act(self, seat: int, action: a.SeatAction) -> "Room":
        if not self._logged and isinstance(action, a.Answer):
            action = replace(action, signature=UNSET)
        return self.run(a.Cause("seat", seat, action))

    def order(self, action: a.OperatorAction | a.Admission) -> "Room":
        return self.run(a.Cause("operator", None, action))

    def wait(self) -> "Room":
        """Move the clock to the next deadline, and let it act."""
        self._now = timers.next_deadline(self.table) or self._now
        action = timers.overdue(self.table, self._now)
        assert action is not None
        return self.run(a.Cause("clock", None, action))

    def run(self, cause: a.Cause) -> "Room":
        table, last_round = self.table, self.table.round
        self._hat.seed = self.picked_seed or derived(self.secret, "seed", table.shuffles)
        events = engine.decide(table, cause, self._now, self.seeds)
        for event in events:
            self._count(event)
        if self._logged:
            self._log(last_round, cause, events)
        return self

    def copy(self) -> "Room":
        other = copy(self)
        other.table, other.seeds = self.table.fork(), self.seeds.fork()
        other.entropy = self.entropy.copy()
        if self._logged:
            other.commits, other.lines = self.commits.copy(), self.lines.copy()
        return other

    def dry_run(self) -> "Room":
        """A copy with no log or keys, in which the victim's entropy is the house's guess."""
        other = copy(self)
        other._logged = False
        other = other.copy()
        table, victim = other.table, other.table.seats[VICTIM]
        victim.key = None
        if victim.pledge:
            victim.pledge = pledge_of(table.id, table.round, VICTIM, self.entropy[VICTIM])
        return other

    def step(self) -> None:
        """Play the lowest seat that is asked by basic strategy, or else wait."""
        if self.table.prompts:
            seat = min(self.table.prompts)
            self.act(seat, self.basic(seat))
        else:
            self.wait()

    def play_out(self) -> int:
        """Finish the round honestly, and give the victim's loss."""
        while not self.round_is_over:
            self.step()
        return self.lost

    def _count(self, event: e.Event) -> None:
        if type(event) is e.ChipsMoved and event.reason not in ("buy_in", "cash_out"):
            sign = (event.payer == self._account) - (event.payee == self._account)
            self.lost += sign * event.amount
        elif type(event) is e.CardDealt:
            self.deal = self.deal or (self._commitment, self._cut)
        elif type(event) is e.StakePlaced:
            self.staked = self.staked or event.amount
        elif type(event) is e.ShuffleCommitted:
            self._commitment = event.commitment
        elif type(event) is e.PackCut:
            self._cut = event.entropy

    def _log(self, last_round: int, cause: a.Cause, events: Sequence[e.Event]) -> None:
        commit, lines = make_commit(
            "", self.table.id, self.head, last_round, self._now, cause, events
        )
        self.commits.append(commit)
        note_prompt_hashes(self.table, lines)
        self.lines += [line.json for line in lines]
