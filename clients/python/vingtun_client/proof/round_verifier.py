"""The report on the proof of one round."""

from collections.abc import Collection, Iterable
from typing import BinaryIO, cast

from vingtun_client.proof.audit import check_created
from vingtun_client.proof.decisions import is_answer
from vingtun_client.proof.excerpt import Excerpt
from vingtun_client.proof.faults import Fault, Json, NeedsNewerRelease, well_formed
from vingtun_client.proof.lone_round import follow_round
from vingtun_client.proof.proof_text import MOST_BYTES, NOT_THE_HOUSE, NoProof, Proof
from vingtun_client.proof.signatures import head_of, signer_of
from vingtun_client.proof.tallies import Tally, is_without_entropy
from vingtun_client.proof.verifier import check_keys
from vingtun_client.types import ProofReport

_CAVEATS = (
    "One round cannot show anyone's balance, how the seats and the bank were filled, what happened "
    "in other rounds, or that nobody knew the cards. The table's whole log shows more.",
    "Anyone can sign a proof with a key of their own. It is the house's word only if its key is "
    "one that you got from somewhere other than the link, such as the house's /v1/signing-keys.",
)
_PLAYED = (
    "Its cards follow from the seed and the cut, each was due by the rules, and each result and "
    "payment follows from the cards."
)
_NO_CARDS = "No card was dealt in it, and no chips were won or lost."
_VOIDED = "The operator voided it. Up to then it kept the rules, and any payment was reversed."


def verify_proof(
    proof: str | bytes | BinaryIO,
    *,
    keys: Collection[str] = (),
    receipts: Iterable[str] = (),
    player_id: str | None = None,
    player_keys: Collection[str] = (),
) -> ProofReport:
    """Judges a round's proof or its link, given as text, as bytes, or as a file in binary mode.

    The other arguments are those of `verify_log`. No content of the proof makes this raise.
    """
    check_keys(keys, player_id, player_keys)
    kept = sorted(set(receipts), key=head_of)
    report = _empty_report()
    try:
        read = Proof(proof if isinstance(proof, str | bytes) else proof.read(MOST_BYTES + 1))
        _check_signers(read, keys, kept)
        report |= {"table_id": read.table_id, "round": read.round, "events": read.count}
        report |= {"signature": "pinned" if keys else "unpinned", "signing_key": read.key}
        read.check_order()
        with well_formed("An event"):
            check_created(read.events[1])
            report |= {it: read.events[1]["data"][it] for it in ("game", "sandbox")}
            excerpt = Excerpt(read)
            matched = _matched(read, kept, pinned=bool(keys))
            marks = follow_round(excerpt, player_id, player_keys)
            report |= _description(excerpt)
    except (NoProof, Fault) as fault:
        return cast(ProofReport, report | _failure(fault))
    report |= {"receipts_matched": matched, "receipts_unchecked": len(kept) - matched}
    report["marks"] = marks.tally.as_json()
    if marks.was_seated:
        played = excerpt.created["data"]["options"].get("joint_cut") and marks.played
        report |= {"player_id": player_id, "protected": bool(played and not marks.tally.count)}
    return cast(ProofReport, report)


def _empty_report() -> Json:
    lists = ("seats", "short_payments", "shuffles_without_entropy", "stacked_shuffles")
    return {
        "verdict": "sound",
        "caveats": list(_CAVEATS),
        "signature": "none",
        "voided": False,
        "marks": Tally().as_json(),
        **dict.fromkeys(("fault", "table_id", "game", "sandbox", "round", "signing_key")),
        **dict.fromkeys(("player_id", "protected")),
        **dict.fromkeys(("events", "receipts_matched", "receipts_unchecked"), 0),
        **{name: [] for name in lists},
    }


def _failure(fault: NoProof | Fault) -> Json:
    seq = None if isinstance(fault, NoProof | NeedsNewerRelease) else fault.seq
    return {
        "verdict": "unsound" if seq else "unreadable",
        "summary": f"The first bad event is {seq}. {fault.detail}" if seq else fault.detail,
        "fault": {"check": fault.check, "seq": seq, "detail": fault.detail},
    }


def _check_signers(proof: Proof, keys: Collection[str], receipts: Iterable[str]) -> None:
    if keys and proof.key not in keys:
        detail = "The proof is signed with a key that you did not give."
        raise NoProof("signature", f"{detail} {NOT_THE_HOUSE}")
    for receipt in receipts:
        if not signer_of(receipt, proof.table_id, keys or [proof.key]):
            detail = f"No trusted key signed the receipt for event {head_of(receipt).seq}."
            raise NoProof("signature", f"{detail} {NOT_THE_HOUSE}")


def _matched(proof: Proof, receipts: Iterable[str], pinned: bool) -> int:
    """How many of the reader's receipts are for events of the proof, with which they must agree."""
    heads = [head for head in map(head_of, receipts) if head.seq in proof.events]
    for seq, digest in heads:
        if proof.events[seq]["hash"] == digest:
            continue
        if pinned:
            detail = f"The house signed {digest} as event {seq}, and a proof without it."
            raise Fault("fork", f"{detail} History was lost or changed.", seq)
        detail = f"The receipt for event {seq} and the proof disagree."
        raise NoProof("signature", f"{detail} Give the house's key, to learn who signed.")
    return len(heads)


def _description(excerpt: Excerpt) -> Json:
    def all_of(kind: str) -> list[Json]:
        return [event for event in excerpt.round if event["type"] == kind]

    voided, stacks = (
        bool(all_of("round_voided")),
        excerpt.created["data"]["options"]["stacked_packs"],
    )
    found = _VOIDED if voided else _PLAYED if all_of("card_dealt") else _NO_CARDS
    shuffles = [seed["data"]["shuffle"] for seed in excerpt.seeds]
    cuts, settled = [*excerpt.cuts, *all_of("pack_cut")], all_of("hand_settled")
    return {
        "summary": f"Round {excerpt.opened['round']} passed every check. {found}",
        "voided": voided,
        "seats": [_seat(excerpt, number) for number in excerpt.seats],
        "short_payments": [it["seq"] for it in settled if it["data"]["paid"] != it["data"]["owed"]],
        "shuffles_without_entropy": [
            it["data"]["shuffle"] for it in cuts if is_without_entropy(it)
        ],
        "stacked_shuffles": [it for it in shuffles if it <= len(stacks) and stacks[it - 1]],
    }


def _seat(excerpt: Excerpt, number: int) -> Json:
    player_id, net = excerpt.players.get(number), 0
    account, key, signers = player_id and f"player:{player_id}", None, []
    for event in (*excerpt.keys, *excerpt.round):
        kind, data = event["type"], event["data"]
        if kind == "key_set" and data["seat"] == number:
            key = data["key"]
        elif kind == "chips_moved" and data["reason"] in ("hand", "insurance", "void"):
            net += data["amount"] * ((data["to"] == account) - (data["from"] == account))
        elif is_answer(event["cause"]) and event["cause"]["seat"] == number:
            signers.append(key)
    return {
        "seat": number,
        "player_id": player_id,
        "net": net,
        "keys": list(dict.fromkeys(filter(None, signers))),
        "unsigned_answers": signers.count(None),
    }
