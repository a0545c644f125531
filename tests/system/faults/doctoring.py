"""Ways to spoil the evidence of a sound run, each with the check that must notice."""

import json
from dataclasses import replace

from service.auth.signing import private_key
from service.log.commits import Head
from tests.harness.faults import checks
from tests.harness.faults.evidence import Log

DOCTORINGS = []


def fails(check):
    def listed(doctor):
        DOCTORINGS.append((check, doctor))
        return doctor

    return listed


def longest(evidence):
    return max(evidence.tables.values(), key=lambda table: len(table.acknowledged))


def watched(evidence):
    return next(table.streamed for table in evidence.tables.values() if table.streamed)


def rewrite(table, old, new):
    assert old in table.log.text
    table.log = Log(table.log.text.replace(old, new, 1))


def acknowledged_line(table):
    return table.log.lines()[table.acknowledged[0].seq - 1] + b"\n"


def leak(evidence, secret):
    evidence.output["web"] += f'{{"message": "GET /stream?token%3D{secret}x"}}\n'.encode()


def secret_beginning(evidence, prefix):
    return next(secret for secret in evidence.secrets if secret.startswith(prefix))


def keep_receipt(evidence, table, head):
    """Signed with the run's own key, as if the service had given it to a player."""
    keys = map(private_key, evidence.secrets)
    key = next(key for key in keys if key.public.text in evidence.signing_keys)
    table.signed_receipts.add(str(key.sign(table.id, head)))
    table.log = replace(table.log, receipts=tuple(table.signed_receipts))


@fails(checks.run_was_whole)
def a_fault_missed(evidence):
    evidence.bitten.pop()


@fails(checks.run_was_whole)
def play_stopped_early(evidence):
    evidence.events_wanted = evidence.events_known() + 1


@fails(checks.acknowledged_events_kept)
def the_tail_was_lost(evidence):
    table = longest(evidence)
    table.log = Log(b"\n".join(table.log.lines()[: table.acknowledged[-1].seq - 1]))


@fails(checks.acknowledged_events_kept)
def an_event_came_again(evidence):
    table = longest(evidence)
    table.log = Log(table.log.text + acknowledged_line(table))


@fails(checks.acknowledged_events_kept)
def an_event_kept_its_meaning_but_not_its_bytes(evidence):
    line = acknowledged_line(longest(evidence))
    rewrite(longest(evidence), line, line.replace(b'"seq":', b'"seq": '))


@fails(checks.commands_took_effect_once)
def a_command_took_effect_twice(evidence):
    line = acknowledged_line(longest(evidence))
    rewrite(longest(evidence), line, line * 2)


@fails(checks.commands_took_effect_once)
def a_refused_command_took_effect(evidence):
    longest(evidence).commands.pop()


@fails(checks.commands_took_effect_once)
def a_seating_was_lost(evidence):
    rewrite(longest(evidence), longest(evidence).log.lines()[1] + b"\n", b"")


@fails(checks.commands_took_effect_once)
def a_table_was_made_twice(evidence):
    evidence.stored_ids.add("tbl_" + "0" * 20)


@fails(checks.answers_were_fair)
def an_answer_was_a_500(evidence):
    evidence.answers[500, "internal_error"] += 1


@fails(checks.answers_were_fair)
def a_seated_player_was_forbidden(evidence):
    evidence.answers[403, "forbidden"] += 2
    evidence.forbidden_once_unseated += 1


@fails(checks.answers_were_fair)
def a_stream_was_told_of_a_diverged_log(evidence):
    evidence.answers[409, "log_diverged"] += 1


@fails(checks.logs_verify)
def a_buy_in_was_rewritten(evidence):
    rewrite(longest(evidence), b'"data":{"amount":', b'"data":{"amount":1')


@fails(checks.logs_verify)
def a_log_could_not_be_fetched(evidence):
    longest(evidence).log = Log()


@fails(checks.signed_receipts_hold)
def a_signed_head_was_lost_and_play_went_on(evidence):
    keep_receipt(evidence, longest(evidence), Head(5, "5" * 64))
    assert longest(evidence).log.report.fault.check == "fork"


@fails(checks.signed_receipts_hold)
def a_head_was_signed_beyond_the_close(evidence):
    table = longest(evidence)
    keep_receipt(evidence, table, Head(len(table.log.lines()) + 1, "5" * 64))
    assert table.log.report.fault.check == "fork"


@fails(checks.signed_receipts_hold)
def the_key_changed(evidence):
    table = longest(evidence)
    table.log = replace(table.log, keys=(private_key("another secret").public.text,))


@fails(checks.signed_receipts_hold)
def a_log_was_verified_under_no_key(evidence):
    longest(evidence).log = replace(longest(evidence).log, keys=())


@fails(checks.signed_receipts_hold)
def the_receipts_were_not_compared(evidence):
    longest(evidence).log = replace(longest(evidence).log, receipts=())


@fails(checks.projections_equal_a_rebuild)
def a_read_model_differed(evidence):
    evidence.rebuild = (1, evidence.rebuild[1].replace(b"0 differ", b"1 differ"))


@fails(checks.projections_equal_a_rebuild)
def the_rebuild_saw_no_table(evidence):
    evidence.rebuild = (0, b"Tables: 0 compared, 0 differ from their logs.\n")


@fails(checks.subscribers_saw_the_log)
def a_stream_had_a_gap(evidence):
    del watched(evidence)[1]


@fails(checks.subscribers_saw_the_log)
def a_stream_had_a_repeat(evidence):
    watched(evidence).insert(1, watched(evidence)[0])


@fails(checks.subscribers_saw_the_log)
def a_stream_stopped_short(evidence):
    watched(evidence).pop()


@fails(checks.webhook_got_every_event)
def a_delivery_was_lost(evidence):
    evidence.delivered.popitem()


@fails(checks.webhook_got_every_event)
def an_event_was_delivered_that_the_log_lacks(evidence):
    evidence.delivered[longest(evidence).id, 2, b"other bytes"] += 1


@fails(checks.audits_finished)
def an_audit_never_finished(evidence):
    evidence.audits[next(iter(evidence.audits))] = None


@fails(checks.audits_finished)
def an_audit_found_a_fault(evidence):
    evidence.audits[next(iter(evidence.audits))] = "unsound"


@fails(checks.no_table_stuck)
def a_table_never_closed(evidence):
    rewrite(longest(evidence), longest(evidence).log.lines()[-1] + b"\n", b"")


@fails(checks.no_table_stuck)
def a_deadline_was_left_behind(evidence):
    evidence.awaiting_clock.append(longest(evidence).id)


@fails(checks.chips_conserved)
def a_debit_bought_under_another_reference(evidence):
    debits = longest(evidence).debits
    debits["another"] = debits.popitem()[1]


@fails(checks.chips_conserved)
def the_ledger_was_a_chip_out(evidence):
    longest(evidence).balances["cashier"] += 1


@fails(checks.chips_conserved)
def a_player_left_with_a_chip_too_many(evidence):
    table = longest(evidence)
    line = next(line for line in table.log.lines() if b'"type":"seat_left"' in line)
    event = json.loads(line)
    event["data"]["cashed_out"] += 1
    rewrite(table, line, json.dumps(event).encode())


@fails(checks.no_secret_in_output)
def a_token_was_logged(evidence):
    leak(evidence, secret_beginning(evidence, "vt_"))


@fails(checks.no_secret_in_output)
def the_key_was_logged(evidence):
    leak(evidence, secret_beginning(evidence, "vk_"))


@fails(checks.no_secret_in_output)
def the_secret_of_the_webhook_was_logged(evidence):
    leak(evidence, secret_beginning(evidence, "whsec_"))


@fails(checks.no_secret_in_output)
def a_seed_was_logged(evidence):
    leak(evidence, longest(evidence).log.data_of("shuffle_revealed")[0]["seed"])


@fails(checks.nothing_crashed)
def a_process_died_by_itself(evidence):
    evidence.deaths.append("timekeeper")


@fails(checks.nothing_crashed)
def a_traceback_was_logged(evidence):
    evidence.output["jobs"] += b'{"traceback":"Traceback (most recent call last):\\n"}\n'
