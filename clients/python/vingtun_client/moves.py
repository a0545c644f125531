"""Making a seat's moves: its key, its pledges and shares, and one answer to each prompt."""

import secrets
import uuid

from vingtun_client.errors import VingtunError, own_error
from vingtun_client.proof.faults import Json
from vingtun_client.proof.hashes import Head, pledge_of
from vingtun_client.proof.offers import why_not
from vingtun_client.proof.signatures import Pen
from vingtun_client.proof.table import Prompt, Sitting
from vingtun_client.witness import Witness

# The table moved on between a view and a move. `forbidden` is for a seat that has just gone.
OVERTAKEN = ("not_your_turn", "stale_prompt", "illegal_action", "table_closed", "forbidden")

_ARGUMENTS = {"stake": "amount", "bid": "amount", "cut": "position", "accept_bid": "seat"}
_TRIES_TO_SET_KEY = 3


def check_choice(offers: list[Json], choice: Json) -> None:
    """Refuses a choice as the service would, before it can bind the player."""
    kind = choice["type"]
    if not (offer := next((it for it in offers if it["type"] == kind), None)):
        choices = ", ".join(it["type"] for it in offers)
        detail = f"You cannot {kind} now. Your choices are: {choices}."
        raise own_error("illegal_action", detail, status=409)
    unknown = sorted(choice.keys() - {"type", _ARGUMENTS.get(kind)})
    bounds = {name: value for name, value in offer.items() if value is not None}
    if wrong := (unknown[0], "Must be left out.") if unknown else why_not(bounds, choice):
        errors = [{"field": wrong[0], "detail": wrong[1]}]
        raise own_error("invalid_request", ": ".join(wrong), status=422, errors=errors)


class Moves:
    """Sends one seat's actions.

    An answer is stored before it is sent, and after that only those bytes are ever sent. Otherwise
    the house could refuse a winning double, and accept the player's second choice.
    """

    def __init__(self, witness: Witness) -> None:
        self._witness, self._record = witness, witness.record
        self._table_id = witness.routes.table_id
        # The prompt's hash and the choice, for the last answer that was made through this object.
        self._own: tuple[str, Json] | None = None
        # Where the log stood when the service last replied to a stored answer.
        self._replied_at: tuple[str, Head] | None = None

    def open_prompt(self) -> Prompt | None:
        you = self._witness.view["you"]
        return self._witness.table.prompts.get(you["seat"]) if you else None

    def is_for_the_player(self, prompt: Prompt) -> bool:
        """Whether an open prompt awaits a choice that this device has not made."""
        return not self._asks_for_share(prompt) and self._is_free(self._kept(), prompt)

    def answer(self, prompt_id: int, prompt_hash: str, choice: Json) -> list[Json]:
        """The events of an answer, or none if it was overtaken."""
        prompt = self.open_prompt()
        if not prompt or (prompt.id, prompt.hash) != (prompt_id, prompt_hash):
            return []
        kept = self._kept()
        if not self._is_free(kept, prompt):
            return self._repeat(kept, prompt, choice)
        if not self._may_sign(prompt):
            return []
        action, share = choice | {"prompt_id": prompt.id}, secrets.token_hex(16)
        table = self._witness.table
        if action["type"] == "cut":
            action = {"position": None, **action, "entropy": share}
        elif action["type"] == "stake" and table.joint_cut:
            action["pledge"] = pledge_of(table.id, table.round, prompt.seat, share)

        def bind(kept: Json, pen: Pen) -> Json | None:
            answer = self._bind(kept, pen, prompt, action)
            if answer and "pledge" in action:
                kept["share"] = {"stake": answer["action"], "entropy": share}
            return answer

        if not (answer := self._record.sign_at_table(self._table_id, bind)):
            return []
        self._own = prompt.hash, choice
        return self._deliver(answer)

    def tend(self) -> None:
        """Does what needs no choice: opens a share, or sends an answer that was stored."""
        while prompt := self.open_prompt():
            if self._replied_at == (prompt.hash, self._witness.head):
                return
            kept = self._kept()
            if self._is_free(kept, prompt):
                answer = self._open_share(kept, prompt)
            else:
                answer = _answer_to(kept, prompt)
            if not answer or not self._deliver(answer):
                return

    def owes_share(self) -> bool:
        """Whether this device holds a share that the round in hand may yet ask for."""
        table, you = self._witness.table, self._witness.view["you"]
        seat = table.players().get(you["seat"]) if you else None
        return bool(seat and seat.pledge and not seat.share and _has_share(self._kept(), seat))

    def key_new_seat(self) -> None:
        """Sets the key of a seat that has none, before a card dealt unasked makes that a mark."""
        table, you = self._witness.table, self._witness.view["you"]
        if table.signed_moves and you:
            seat = table.seats[you["seat"]]
            if not (you["key"] or any(hand.cards or hand.stake for hand in seat.hands)):
                self._set_key()

    def send(
        self, action: Json, idempotency_key: str | None = None, may_be_overtaken: bool = True
    ) -> list[Json]:
        """The checked events of an action, or none if it was overtaken."""
        witness = self._witness
        try:
            done = witness.routes.act(action, idempotency_key)
        except VingtunError as error:
            if not (may_be_overtaken and error.code in OVERTAKEN):
                raise
            witness.look()
            return []
        witness.see(done["table"], done["events"], at_least=witness.head.seq)
        seqs = [event["seq"] for event in done["events"]]
        return witness.events(seqs[0] - 1, seqs[-1]) if seqs else []

    def _kept(self) -> Json:
        return self._record.table(self._table_id)

    def _may_sign(self, prompt: Prompt) -> bool:
        """Whether the prompt is open and the log has this device's key, once it has been set."""
        table, tries = self._witness.table, 0
        while self.open_prompt() is prompt:
            if not table.signed_moves or table.seats[prompt.seat].key == self._record.pen().key:
                return True
            if (tries := tries + 1) > _TRIES_TO_SET_KEY:
                break
            self._set_key()
        return False

    def _set_key(self) -> None:
        self.send({"type": "set_key", "key": self._record.pen().key})

    def _asks_for_share(self, prompt: Prompt) -> bool:
        return prompt.kind == "cut" and bool(self._witness.table.seats[prompt.seat].pledge)

    def _is_free(self, kept: Json, prompt: Prompt) -> bool:
        """Whether this device has answered neither this prompt nor a later one."""
        if not (answer := _answer_to(kept, prompt)):
            return bool(prompt.id > kept.get("floor", 0))
        action = answer["action"]
        # The seller may choose again once the bid that they took is signed as withdrawn.
        return action["type"] == "accept_bid" and action["seat"] in prompt.withdrawn_bids

    def _bind(self, kept: Json, pen: Pen, prompt: Prompt, action: Json) -> Json | None:
        if not self._is_free(kept, prompt):
            return None
        if self._witness.table.signed_moves:
            action = pen.signed(self._table_id, prompt.hash, action)
        answer = {"prompt": prompt.hash, "action": action, "idempotency_key": str(uuid.uuid4())}
        kept.update(answer=answer, floor=prompt.id)
        return answer

    def _repeat(self, kept: Json, prompt: Prompt, choice: Json) -> list[Json]:
        answer = _answer_to(kept, prompt)
        if not (answer and self._own and self._own[0] == prompt.hash):
            return []
        if self._own[1] != choice:
            detail = f"You have answered this prompt with `{self._own[1]['type']}`, which stands."
            raise own_error("already_answered", detail)
        return self._deliver(answer)

    def _open_share(self, kept: Json, prompt: Prompt) -> Json | None:
        """The answer that opens this device's share, if the log has the very stake that it sent.

        The audit has seen to it that one commitment lies between that stake and this prompt.
        """
        seat = self._witness.table.seats[prompt.seat]

        def bind(kept: Json, pen: Pen) -> Json | None:
            if not (_has_share(kept, seat) and self._is_free(kept, prompt)):
                return _answer_to(kept, prompt)
            # It is taken out of the store, so that it is never opened for a second commitment.
            cut = {"type": "cut", "position": None, "entropy": kept.pop("share")["entropy"]}
            return self._bind(kept, pen, prompt, cut | {"prompt_id": prompt.id})

        if not (self._asks_for_share(prompt) and _has_share(kept, seat) and self._may_sign(prompt)):
            return None
        return self._record.sign_at_table(self._table_id, bind)

    def _deliver(self, answer: Json, may_set_key: bool = True) -> list[Json]:
        try:
            events = self.send(answer["action"], answer["idempotency_key"])
        except VingtunError as error:
            if error.code != "invalid_request":
                raise
            self._witness.look()
            self._replied_at = answer["prompt"], self._witness.head
            prompt = self.open_prompt()
            # Since this device looked, a bid may have gone, or another device set its key.
            if not prompt or prompt.hash != answer["prompt"] or self._is_free(self._kept(), prompt):
                return []
            if "signature" not in [it["field"] for it in error.problem.get("errors", [])]:
                raise
            again = may_set_key and self._may_sign(prompt)
            events = self._deliver(answer, may_set_key=False) if again else []
        self._replied_at = answer["prompt"], self._witness.head
        return events


def _has_share(kept: Json, seat: Sitting) -> bool:
    return "share" in kept and kept["share"]["stake"] == seat.staked_by


def _answer_to(kept: Json, prompt: Prompt) -> Json | None:
    answer: Json | None = kept.get("answer")
    return answer if answer and answer["prompt"] == prompt.hash else None
