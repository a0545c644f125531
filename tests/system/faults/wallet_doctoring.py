"""Ways to spoil a sound run's evidence about wallets and rooms."""

import json
from dataclasses import replace

import msgspec

from tests.harness.faults import checks as table_checks
from tests.harness.faults.evidence import Log, WalletRecord
from tests.harness.faults.wallets import checks
from tests.harness.faults.wallets.sittings import sittings
from tests.system.faults.doctoring import fails, rewrite


def first_entry(evidence, reason):
    """The first of that kind which moved chips, and the record that holds it."""
    records = evidence.wallets.players.values()
    found = ((record, it) for record in records for it in record.entries)
    return next((record, it) for record, it in found if it.reason == reason and it.amount)


def repeat(evidence, reason):
    record, entry = first_entry(evidence, reason)
    record.entries.append(entry)


def drop(evidence, reason):
    record, entry = first_entry(evidence, reason)
    record.entries.remove(entry)


def alter(evidence, reason, **fields):
    record, entry = first_entry(evidence, reason)
    record.entries[record.entries.index(entry)] = msgspec.structs.replace(entry, **fields)


def in_a_room(evidence):
    return next(sitting for sitting in sittings(evidence.wallets) if sitting.table.room)


def line_of(table, *marks):
    lines = table.log.lines()
    return next(line for line in lines if all(mark.encode() in line for mark in marks)) + b"\n"


def acknowledged(evidence):
    """A buy-in whose amount was in no doubt, its line of the log, and that log's table."""
    for sitting in sittings(evidence.wallets):
        for it in sitting.buy_ins:
            if (it.table_id, (it.amount,)) in evidence.wallets.players[it.player_id].purchases:
                return it, line_of(sitting.table, '"chips_moved"', it.reference), sitting.table
    raise AssertionError("No buy-in was acknowledged.")


def without_hits(evidence, kind):
    evidence.wallets.hits = [hit for hit in evidence.wallets.hits if hit.kind != kind]


@fails(checks.faults_landed_between_steps)
def no_debit_was_stranded(evidence):
    without_hits(evidence, "strand_debit")


@fails(checks.faults_landed_between_steps)
def the_stranded_debit_had_reached_its_table(evidence):
    without_hits(evidence, "strand_debit")
    buy_in, *_ = acknowledged(evidence)
    hits = evidence.wallets.hits
    hits.append(hits[0]._replace(kind="strand_debit", reference=buy_in.reference))


@fails(checks.faults_landed_between_steps)
def no_kill_came_before_a_credit(evidence):
    without_hits(evidence, "kill_before_credit")


@fails(checks.faults_landed_between_steps)
def a_fault_landed_on_chips_that_vanished(evidence):
    evidence.wallets.hits.append(evidence.wallets.hits[0]._replace(reference="deb_unknown"))


@fails(checks.promise_holds)
@fails(checks.sittings_credited_once)
def the_sweeper_missed_a_cash_out(evidence):
    drop(evidence, "cash_out")


@fails(checks.promise_holds)
@fails(checks.sittings_credited_once)
def a_sitting_was_credited_twice(evidence):
    repeat(evidence, "cash_out")


@fails(checks.sittings_credited_once)
def a_sitting_was_credited_with_another_amount(evidence):
    alter(evidence, "cash_out", amount=10**9)


@fails(checks.promise_holds)
@fails(checks.debits_landed_or_came_back)
def the_sweeper_missed_a_refund(evidence):
    drop(evidence, "refund")


@fails(checks.debits_landed_or_came_back)
def a_debit_was_refunded_twice(evidence):
    repeat(evidence, "refund")


@fails(checks.debits_landed_or_came_back)
def a_debit_was_made_twice(evidence):
    repeat(evidence, "buy_in")


@fails(checks.debits_landed_or_came_back)
def a_buy_in_landed_and_was_refunded_too(evidence):
    buy_in, *_ = acknowledged(evidence)
    entries = evidence.wallets.players[buy_in.player_id].entries
    debit = next(entry for entry in entries if entry.reference == buy_in.reference)
    entries.append(msgspec.structs.replace(debit, reason="refund", amount=buy_in.amount))


@fails(checks.never_below_zero)
def a_wallet_was_overdrawn_and_then_made_good(evidence):
    record, opening = first_entry(evidence, "adjustment")
    changed = msgspec.structs.replace
    record.entries[:0] = (
        changed(opening, amount=-1, balance=-1),
        changed(opening, amount=1, balance=0),
    )


@fails(checks.never_below_zero)
def an_entry_misstated_its_balance(evidence):
    alter(evidence, "buy_in", balance=10**9)


@fails(checks.promise_holds)
@fails(checks.adjustments_counted_once)
def an_adjustment_counted_twice(evidence):
    repeat(evidence, "adjustment")


@fails(checks.adjustments_counted_once)
def an_acknowledged_adjustment_was_lost(evidence):
    drop(evidence, "adjustment")


@fails(checks.promise_holds)
@fails(checks.buy_ins_counted_once)
def a_buy_in_landed_twice(evidence):
    _, line, table = acknowledged(evidence)
    rewrite(table, line, line * 2)


@fails(checks.buy_ins_counted_once)
def an_acknowledged_buy_in_was_lost(evidence):
    _, line, table = acknowledged(evidence)
    rewrite(table, line, b"")


@fails(checks.buy_ins_counted_once)
def a_refused_buy_in_landed(evidence):
    buy_in, *_ = acknowledged(evidence)
    evidence.wallets.players[buy_in.player_id].refused.add(buy_in.amount)


@fails(checks.one_seat_in_a_room)
def a_race_gave_two_seats(evidence):
    sitting = in_a_room(evidence)
    taken = {"type": "seat_taken", "at": sitting.began, "data": {"player_id": sitting.player_id}}
    other = replace(sitting.table, id="another", log=Log(json.dumps(taken).encode()))
    evidence.wallets.tables[other.id] = other


@fails(checks.rooms_emptied)
def a_place_was_never_freed(evidence):
    evidence.wallets.rooms["permanent_bank"] = (1, 1)


@fails(checks.rooms_emptied)
def the_rooms_could_not_be_listed(evidence):
    evidence.wallets.rooms.clear()


@fails(checks.rooms_emptied)
def a_player_was_never_unseated(evidence):
    table = in_a_room(evidence).table
    rewrite(table, line_of(table, '"type":"seat_left"'), b"")


@fails(checks.service_agrees)
def the_audit_listed_a_mismatch(evidence):
    evidence.wallets.audit["wallets"]["mismatches"] = 1


@fails(checks.service_agrees)
def the_audit_passed_over_a_wallet(evidence):
    evidence.wallets.players["another"] = WalletRecord(served=(0, 0))


@fails(checks.service_agrees)
def the_audit_of_the_wallets_never_finished(evidence):
    evidence.wallets.audit |= {"verdict": None, "wallets": None}


@fails(checks.service_agrees)
def a_wallet_was_served_with_chips_at_a_table(evidence):
    record, _ = first_entry(evidence, "buy_in")
    record.served = (record.served[0], 1)


@fails(table_checks.logs_verify)
@fails(table_checks.no_table_stuck)
def the_log_of_a_room_lost_its_close(evidence):
    table = in_a_room(evidence).table
    rewrite(table, line_of(table, '"type":"table_closed"'), b"")


@fails(table_checks.answers_were_fair)
def chips_were_lacking_where_none_were_needed(evidence):
    evidence.answers[409, "insufficient_funds"] += 1
