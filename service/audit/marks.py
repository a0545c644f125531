"""Marks: the places in a log where the server, and not a player, decided something."""

from collections.abc import Collection, Mapping

from service.audit.report import MOST_LISTED, KeyTally, Mark, MarkKind, MarkTally
from service.audit.results import PlayedRound, Results
from service.audit.steps import Steps, at_every_event
from service.log.entries import Entry
from service.rules import events as e
from service.rules.actions import Answer
from service.rules.terms import DEALER, PLAYER


class Marks:
    """The marks of a log or, given a player, those that could have touched that player."""

    def __init__(self, player_id: str | None, player_keys: Collection[str] = ()) -> None:
        """Given `player_keys`, an answer of the player's under any other key is a mark too."""
        self.tally, self.own_keys, self.results = MarkTally(0, []), KeyTally(0, []), Results()
        self.rounds_played = 0
        self.player_was_seated = self.is_unfinished = False
        self._player_id, self._player_keys = player_id, player_keys
        self._keys: dict[int, str | None] = {}
        self._own_seat: int | None = None
        self._own_shuffles: set[int] = set()
        self._joint_cut = False
        self._asked: dict[int, str] = {}
        self._round = 0
        # All of these are about the latest round.
        self._in_round = self._unfinished = self._dealt_in = False
        self._own = PlayedRound()
        # The seats that have staked or have cards, and those of them that then changed their key.
        self._committed_seats: set[int] = set()
        self._rekeyed_seats: set[int] = set()
        self._found: set[MarkKind] = set()
        own: Steps = {
            e.TableCreated: self._created,
            e.SeatTaken: self._seat_taken,
            e.SeatLeft: self._seat_left,
            e.PromptOpened: self._prompt_opened,
            e.PromptWithdrawn: self._prompt_withdrawn,
            e.RoundOpened: self._round_opened,
            e.StakePlaced: self._staked,
            e.ShuffleCommitted: self._committed,
            e.PackCut: self._entropy_given,
            e.ShareGiven: self._entropy_given,
            e.ShareWithheld: self._share_withheld,
            e.CardDealt: self._dealt,
            e.TokenReissued: self._reissued,
            e.KeySet: self._key_set,
            e.RoundVoided: lambda entry, event: self._mark("voided", None),
            e.RoundEnded: self._round_ended,
            e.PackRetired: self._retired,
            e.ShuffleRevealed: self._revealed,
        }
        decisions: Steps = dict.fromkeys(e.Decision.__subclasses__(), self._decided)
        payments: Steps = {e.ChipsMoved: self._paid} if player_id else {}
        answers = at_every_event(self._check_whose_key) if player_keys else {}
        self.parts = (own, decisions, payments, answers)

    def resume(
        self, seated: Mapping[int, str], opened: e.RoundOpened, carried: Collection[int]
    ) -> None:
        """Start just before a round. Who cut a `carried` shuffle is not known, and is no mark."""
        for seat, player_id in seated.items():
            if player_id == self._player_id:
                self._own_seat, self.player_was_seated = seat, True
        if opened.seat != DEALER:
            self._asked[opened.seat] = "deal"
        self._own_shuffles.update(carried)

    def finish(self, stops_short: bool) -> None:
        """Note the log's end. One that `stops_short` of a receipt may be hiding any round."""
        if self._unfinished:
            self._mark("unfinished", None)
        if stops_short and "unfinished" not in self._found:
            self._add("unfinished", None)
        self.is_unfinished = "unfinished" in self._found
        self._close_round()

    def _close_round(self) -> None:
        if self._own.played:
            self.results.add(self._own, self._found)

    def _created(self, entry: Entry, event: e.TableCreated) -> None:
        self._joint_cut = event.options.get("joint_cut", False)

    def _seat_taken(self, entry: Entry, event: e.SeatTaken) -> None:
        if event.player_id == self._player_id:
            self._own_seat, self.player_was_seated = event.seat, True

    def _seat_left(self, entry: Entry, event: e.SeatLeft) -> None:
        self._keys.pop(event.seat, None)
        if event.seat == self._own_seat:
            self._own_seat = None

    def _prompt_opened(self, entry: Entry, event: e.PromptOpened) -> None:
        self._asked[event.seat] = event.kind

    def _prompt_withdrawn(self, entry: Entry, event: e.PromptWithdrawn) -> None:
        del self._asked[event.seat]

    def _decided(self, entry: Entry, event: e.Decision) -> None:
        kind = self._asked.pop(event.seat, None)
        # At a joint cut nobody can know a card while the stakes are open.
        harmless = self._joint_cut and kind == "stake"
        if kind and event.by_default and not harmless and type(event) is not e.ShareWithheld:
            self._mark("default", event.seat)

    def _round_opened(self, entry: Entry, event: e.RoundOpened) -> None:
        self._close_round()
        self._round, self._in_round, self._found = event.round, True, set()
        # Against the house, a seat plays only by staking.
        self._dealt_in = bool(event.seat) and self._own_seat in event.seats
        self._own = PlayedRound(played=self._dealt_in)
        self.rounds_played += self._own.played

    def _staked(self, entry: Entry, event: e.StakePlaced) -> None:
        self._committed_seats.add(event.seat)
        if event.seat == self._own_seat and not self._own.played:
            self._own.played = self._dealt_in = True
            self.rounds_played += 1

    def _committed(self, entry: Entry, event: e.ShuffleCommitted) -> None:
        # From here on the house may hold every share, and so know the deal before it logs any.
        self._unfinished |= self._joint_cut

    def _entropy_given(self, entry: Entry, event: e.PackCut | e.ShareGiven) -> None:
        # The server runs the bots, so it chooses their entropy.
        by_a_person = entry.cause and entry.cause.by == "seat"
        if event.seat == self._own_seat and event.entropy and by_a_person:
            self._own_shuffles.add(event.shuffle)
            self._own.gave_share |= type(event) is e.ShareGiven

    def _share_withheld(self, entry: Entry, event: e.ShareWithheld) -> None:
        self._mark("share_withheld", event.seat)
        self._dealt_in &= event.seat != self._own_seat

    def _dealt(self, entry: Entry, event: e.CardDealt) -> None:
        self._unfinished = self._own.has_cards = True
        self._committed_seats.add(event.seat)
        foreign = self._dealt_in and event.shuffle not in self._own_shuffles
        if foreign and "no_own_entropy" not in self._found:
            self._mark("no_own_entropy", self._own_seat)

    def _reissued(self, entry: Entry, event: e.TokenReissued) -> None:
        if self._in_round:
            self._mark("token_reissued", event.seat)

    def _key_set(self, entry: Entry, event: e.KeySet) -> None:
        if event.key == self._keys.get(event.seat):
            return
        self._keys[event.seat] = event.key
        if event.seat in self._committed_seats - self._rekeyed_seats:
            self._rekeyed_seats.add(event.seat)
            self._mark("key_changed", event.seat)
        if event.key and event.seat == self._own_seat:
            listed = self.own_keys.first
            self.own_keys.count += 1
            if event.key not in listed and len(listed) < MOST_LISTED:
                listed.append(event.key)

    def _check_whose_key(self, entry: Entry, event: e.Event) -> None:
        cause, seat = entry.cause, self._own_seat
        if seat and cause and cause.seat == seat and isinstance(cause.action, Answer):
            known = self._keys.get(seat) in self._player_keys
            if not known and "other_key" not in self._found:
                self._add("other_key", seat)

    def _paid(self, entry: Entry, event: e.ChipsMoved) -> None:
        if event.reason in ("hand", "insurance", "void"):
            account = f"{PLAYER}{self._player_id}"
            self._own.net += event.amount * ((event.payee == account) - (event.payer == account))

    def _round_ended(self, entry: Entry, event: e.RoundEnded) -> None:
        self._in_round, self._committed_seats, self._rekeyed_seats = False, set(), set()
        # Nobody can check a joint cut's cards until the seed is revealed.
        self._unfinished &= self._joint_cut

    def _retired(self, entry: Entry, event: e.PackRetired) -> None:
        if event.reason == "operator":
            self._mark("pack_retired", None)

    def _revealed(self, entry: Entry, event: e.ShuffleRevealed) -> None:
        self._own_shuffles.discard(event.shuffle)
        if self._joint_cut:
            self._unfinished = False
            self._own.protected = not self._found

    def _mark(self, kind: MarkKind, seat: int | None) -> None:
        if self._player_id is None or self._touches_player(kind, seat):
            self._add(kind, seat)

    def _touches_player(self, kind: MarkKind, seat: int | None) -> bool:
        if not self._joint_cut:
            # One card more or less, to anyone, moves all that come after it.
            return self._own_seat is not None
        if kind in ("default", "token_reissued", "key_changed"):
            return seat == self._own_seat
        return self._own.played

    def _add(self, kind: MarkKind, seat: int | None) -> None:
        self._found.add(kind)
        self.tally.count += 1
        if self.tally.count <= MOST_LISTED:
            self.tally.first.append(Mark(self._round, seat, kind))
