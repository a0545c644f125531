// The members that each event and each cause has, and what each member may hold.

import { must } from "./faults.js";

/** @typedef {(value: any) => boolean} Test */

/** @type {(pattern: RegExp) => Test} */
const text = (pattern) => (value) => typeof value === "string" && pattern.test(value);
/** @type {(test: Test) => Test} */
const listOf = (test) => (value) => Array.isArray(value) && value.every(test);
/** @type {Test} */
const whole = (value) => Number.isSafeInteger(value) && value >= 0;
/** @type {Test} */
const object = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
/** @type {Test} */
const truth = (value) => typeof value === "boolean";
/** @type {Test} */
const instant = (value) => text(/^2\d{3}-/)(value) && new Date(value).toJSON() === value;

/** @type {[names: string, Test][]} A member that is not here is a whole number. */
const KINDS = [
  ["table_id player_id reference bot", text(/^[\w.:-]{1,64}$/)],
  ["from to", text(/^(cashier|house|player:[\w.:-]{1,64})$/)],
  ["entropy", text(/^[\w.:-]{0,64}$/)],
  ["hash prev commitment seed pledge", text(/^[0-9a-f]{64}$/)],
  ["key", text(/^[A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]=$/)],
  ["signature", text(/^[A-Za-z0-9+/]{85}[AQgw]==$/)],
  ["card", text(/^[A2-9TJQK][CDHS]$/)],
  ["type by game phase reason kind via outcome", text(/^[a-z_]+$/)],
  ["at deadline", instant],
  ["owed paid", Number.isSafeInteger],
  ["seats prompt_ids", listOf(whole)],
  ["offers", listOf(text(/^(hit|stand|double_down|split|surrender)$/))],
  ["stakes", listOf((each) => whole(each?.seat) && whole(each.amount))],
  ["data cause action options private", object],
  ["sandbox auto_cut shuffle_every_round bank_sale hole_card insurance", truth],
  ["double_after_split resplit_aces hit_split_aces dealer_hits_soft_17", truth],
  ["stacked_packs", listOf(listOf(text(/^[A2-9TJQK][CDHS]$/)))],
  ["bonus", text(/^(always|winning_hands|never)$/)],
  ["natural_pays", text(/^(3:2|6:5|1:1)$/)],
  ["double_on", text(/^(any|9-11|10-11)$/)],
  ["surrender", text(/^(none|late)$/)],
  ["by_default", (value) => value === true],
];
const TESTS = new Map(KINDS.flatMap(([names, test]) => names.split(" ").map((it) => [it, test])));

const ANY_HASH = "0".repeat(64);
const PROMPT_KINDS = "accept_bid bid cut deal double hand insurance redouble stake";
const CLOSE_REASONS = "chip_limit idle max_rounds operator";

/** @type {Record<string, [member: string, words: string]>} Each event's member that is one of a list. */
export const WORDS = {
  bank_passed: ["reason", "jack_of_spades natural sale succession"],
  chips_moved: ["reason", "bank_sale buy_in cash_out hand insurance void"],
  close_ordered: ["reason", CLOSE_REASONS],
  hand_settled: [
    "outcome",
    "banker_bust banker_natural both_naturals bust card_bonus higher lower natural push surrendered three_sevens tie_to_bank",
  ],
  leave_announced: ["reason", "asked out_of_play removed"],
  pack_retired: [
    "reason",
    "banker_found exhausted new_banker operator penetration round_ended round_voided short_shoe start_cancelled table_closed",
  ],
  phase_entered: [
    "phase",
    "banker_drawing between_rounds closed dealing doubling drawing finding_banker first_card insuring opening_round redoubling second_card selling_bank staking waiting",
  ],
  prompt_opened: ["kind", PROMPT_KINDS],
  sale_lapsed: ["reason", "no_bids seller_not_in_play"],
  seat_passed: ["kind", PROMPT_KINDS],
  seat_sat_out: ["reason", "absent asked"],
  seat_taken: ["via", "bot invite operator"],
  table_closed: ["reason", CLOSE_REASONS],
  table_created: ["game", "permanent_bank rotating_bank"],
};

// In a form, `name?` may be left out, and `name!` may be null.
const ENVELOPE = form("v table_id seq at round type data cause! prev hash private?");
const CAUSE = form("by seat! action");

const DECISIONS = forms("seat by_default?", {
  pack_cut: "shuffle position entropy",
  share_given: "shuffle entropy",
  share_withheld: "shuffle",
  round_opened: "round seats",
  stake_placed: "amount pledge?",
  "stake_redoubled insurance_taken bid_placed": "amount",
  stakes_doubled: "stakes",
  seat_passed: "kind",
  "hand_hit hand_stood hand_surrendered": "hand",
  hand_doubled: "hand amount",
  hand_split: "hand new_hand amount",
  "sale_opened bank_kept": "",
  bid_accepted: "buyer amount",
});

const OTHER_EVENTS = forms("", {
  table_created: "game rules_version sandbox options",
  phase_entered: "phase",
  "table_paused table_resumed invite_opened invite_ended hole_card_checked": "",
  "close_ordered table_closed sale_lapsed": "reason",
  "idle_extended intermission_began": "deadline",
  seat_taken: "seat player_id via bot?",
  token_reissued: "seat player_id",
  key_set: "seat player_id key!",
  "seat_sat_out leave_announced": "seat reason",
  "seat_sat_in bid_withdrawn": "seat",
  seat_left: "seat player_id cashed_out owes",
  prompt_opened: "prompt_id seat kind deadline! hand? offers?",
  prompt_withdrawn: "prompt_id seat",
  deadline_extended: "prompt_id seat deadline",
  shuffle_committed: "shuffle commitment size",
  card_burned: "shuffle card",
  card_turned: "seat shuffle position card",
  card_dealt: "seat hand shuffle position card!",
  card_shown: "seat hand shuffle position card",
  pack_retired: "shuffle reason",
  shuffle_revealed: "shuffle seed",
  bank_passed: "seat player_id reason",
  insurance_settled: "seat player_id stake paid",
  hand_settled: "seat player_id hand outcome stake owed paid",
  "round_voided round_ended": "round",
  chips_moved: "from to amount reason reference!",
});

// Those that every table of the game has, and on which the checks of play rest.
const OPTIONS = forms(
  "min_stake max_stake max_seats credit_limit! decision_seconds! auto_cut shuffle_every_round stacked_packs",
  {
    rotating_bank: "bonus bank_sale",
    permanent_bank: `decks hole_card insurance natural_pays double_on double_after_split max_hands
      resplit_aces hit_split_aces dealer_hits_soft_17 surrender`,
  },
);

const ANSWERS = forms("type prompt_id signature?", {
  "deal double redouble pass hit stand sell_bank keep_bank": "",
  "double_down split surrender insure": "",
  stake: "amount pledge?",
  bid: "amount",
  cut: "position! entropy",
  accept_bid: "seat",
});

const OTHER_ACTIONS = forms("type", {
  create_table: "game options sandbox",
  take_seat: "player_id seat! buy_in! reference! bot!",
  buy_in: "player_id amount reference!",
  "remove_player reissue_token": "player_id",
  "start pause resume close void_round retire_pack open_invite end_invite": "",
  "sit_out sit_in leave end_intermission extend_idle close_idle": "",
  set_key: "key!",
  "extend_deadlines time_out": "prompt_ids",
  unseat: "seats",
});

/** @param {LogEvent} event */
export function checkForm(event) {
  fits(event, ENVELOPE);
  const data = DECISIONS.get(event.type) ?? OTHER_EVENTS.get(event.type);
  must(data, "no table has an event of this type.");
  fits(event.data, data);
  const [member, words] = WORDS[event.type] ?? [];
  if (member && words)
    must(words.split(" ").includes(Reflect.get(event.data, member)), `its ${member} is unknown.`);
  if (event.type === "table_created")
    for (const [name, test] of OPTIONS.get(event.data.game) ?? [])
      must(test(Reflect.get(event.data.options, name)), `its ${name} is missing or malformed.`);
  if (!event.cause) return;
  fits(event.cause, CAUSE);
  const action = ANSWERS.get(event.cause.action.type) ?? OTHER_ACTIONS.get(event.cause.action.type);
  must(action, "no table has a cause of this type.");
  fits(event.cause.action, action);
}

/** @param {LogEvent} event It need not have been hashed. */
export function fitsForm(event) {
  try {
    checkForm({ ...event, prev: ANY_HASH, hash: ANY_HASH });
    return true;
  } catch {
    return false;
  }
}

/**
 * An event's data if it is a decision, which closes its seat's prompt.
 * @param {LogEvent} event
 */
export function decisionIn({ type, data }) {
  return DECISIONS.has(type) ? /** @type {{ seat: number, by_default?: boolean }} */ (data) : null;
}

/**
 * @param {Record<string, any>} value
 * @param {ReturnType<typeof form>} members
 */
function fits(value, members) {
  for (const name in value) must(members.has(name), "it has a member too many.");
  for (const [name, test] of members)
    must(test(value[name]), `its ${name} is missing or malformed.`);
}

/** @param {string} members */
function form(members) {
  /** @type {Map<string, Test>} */
  const tests = new Map();
  for (const [, name, mark] of members.matchAll(/(\w+)([?!]?)/g)) {
    const test = TESTS.get(name) ?? whole;
    const spared = mark === "?" ? undefined : null;
    tests.set(name, mark ? (value) => value === spared || test(value) : test);
  }
  return tests;
}

/**
 * @param {string} shared
 * @param {Record<string, string>} rows Members, by the types that have them.
 */
function forms(shared, rows) {
  return new Map(
    Object.entries(rows).flatMap(([types, own]) =>
      types.split(" ").map((type) => [type, form(`${shared} ${own}`)]),
    ),
  );
}
