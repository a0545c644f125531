// Comparing a view, which is not signed, with the table that the signed events tell of.

import { countOf } from "./cards.js";
import { must } from "./faults.js";
import { offersDue, standingBids } from "./offers.js";

const FACTS = /** @type {const} */ ([
  "round",
  "phase",
  "banker",
  "pack",
  "next_round_at",
  "rounds_left",
]);

/** @typedef {import("./table.js").Table} Table */

/**
 * Throws a Fault if the view shows anything that the events contradict.
 * @param {View} view
 * @param {Table} table At the view's event. It learns from the view what its events did not tell.
 */
export function checkView(view, table) {
  const { facts, created, hands } = table;
  for (const name of /** @type {const} */ (["game", "sandbox"]))
    same(name, view[name], created[name]);
  for (const name of Object.keys({ ...view.options, ...created.options }))
    same(`option ${name}`, Reflect.get(view.options, name), Reflect.get(created.options, name));
  for (const name of FACTS) {
    if (facts[name] === undefined) Object.assign(facts, { [name]: structuredClone(view[name]) });
    same(name, view[name], facts[name]);
  }
  same("status closed", view.status === "closed", facts.phase === "closed");
  checkSeats(view, table);
  checkHands("the dealer", view.dealer ? [view.dealer] : [], hands.seats.get(0));
  for (const { seat, hands: shown, insurance } of view.seats) {
    const own = seat === view.you?.seat;
    checkHands(`seat ${seat}`, shown, hands.seats.get(seat), own ? table : undefined);
    const insured = hands.insurances.get(seat);
    same(`insurance of seat ${seat}`, insurance, insured && { net: undefined, ...insured });
  }
  same("bids", view.bids, standingBids(table));
  const waits = [...table.prompts.values()].map(({ hash: _, offers: __, ...it }) => it);
  same("open prompts", view.waiting_on, waits);
  if (view.you) checkOwn(view, view.you, table);
}

/**
 * @param {View} view
 * @param {Table} table
 */
function checkSeats({ seats }, table) {
  const { players, balances, roundSeats } = table;
  for (const { seat, player_id, balance, in_round } of seats) {
    if (!table.knowsSeats && !players.has(seat)) players.set(seat, player_id);
    if (!balances.has(player_id)) balances.set(player_id, balance);
    same(`player in seat ${seat}`, player_id, players.get(seat));
    same(`balance of seat ${seat}`, balance, balances.get(player_id));
    same(`part of seat ${seat} in the round`, in_round, roundSeats.includes(seat));
  }
  table.knowsSeats = true;
  const taken = [...new Set([...players.keys(), ...roundSeats])].sort((a, b) => a - b);
  const shown = seats.map(({ seat }) => seat);
  same("seats", shown, taken);
}

/**
 * @param {string} whose
 * @param {Schemas["HandView"][]} shown
 * @param {import("./hands.js").Hand[]} logged
 * @param {Table} [own] Given only for the viewer's own hands, whose face-down cards it notes.
 */
function checkHands(whose, shown, logged = [], own = undefined) {
  same(`number of hands of ${whose}`, shown.length, logged.length);
  for (const [index, { cards, stake, outcome, net }] of logged.entries()) {
    const hand = shown[index];
    const faces = cards.map(({ card }, place) => card ?? (own ? hand.cards[place] : null));
    same(`cards of ${whose}`, hand.cards, faces);
    for (const [place, { card, hash }] of cards.entries())
      if (!card) own?.peek(hash, hand.cards[place] ?? "no card");
    const known = faces.flatMap((card) => card ?? []);
    const count = known.length && known.length === faces.length ? countOf(known) : undefined;
    same(`total of ${whose}`, [hand.total, hand.soft], [count?.total, count?.soft]);
    same(`stake of ${whose}`, hand.stake, stake);
    same(`result of ${whose}`, [hand.outcome, hand.net], [outcome, net]);
  }
}

/**
 * @param {View} view
 * @param {Schemas["You"]} you
 * @param {Table} table
 */
function checkOwn({ seats }, { seat, prompt, key }, table) {
  const own = seats.find((each) => each.seat === seat);
  must(own, `the view gives you seat ${seat}, which is empty.`);
  if (table.signatures.keys.has(seat)) same("key", key, table.signatures.keys.get(seat));
  const open = table.prompts.get(seat);
  if (!open) return same("prompt", prompt, null);
  const { prompt_id: id, kind, deadline, hand } = open;
  const hash = table.options.signed_moves ? open.hash : null;
  same("prompt", prompt, { id, kind, deadline, hand, hash });
  const cards = own.hands[hand ?? 0]?.cards.flatMap((card) => card ?? []) ?? [];
  /** @param {Offer} offer */
  const full = ({ type, min, max, step, bids }) => ({ type, min, max, step, bids });
  same("choices", prompt?.actions, offersDue(table, open, cards).map(full));
}

/**
 * @param {string} what
 * @param {unknown} shown It may have members that a later release added.
 * @param {unknown} logged
 */
function same(what, shown, logged) {
  if (agrees(shown, logged)) return;
  const [one, other] = [shown, logged].map((it) => JSON.stringify(it ?? null));
  must(false, `the view shows the ${what} as ${one}, but the log gives ${other}.`);
}

/** @type {(shown: any, logged: any) => boolean} A member that is left out is null. */
function agrees(shown, logged) {
  if (typeof logged !== "object" || logged === null) return (shown ?? null) === (logged ?? null);
  if (typeof shown !== "object" || shown === null || shown.length !== logged.length) return false;
  return Object.entries(logged).every(([name, value]) => agrees(shown[name], value));
}
