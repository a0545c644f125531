// The checks of a whole log, begun at one round with only what a proof tells of its past.

import { Audit } from "../audit.js";
import { Causes } from "../causes.js";
import { checkStep } from "../chain.js";
import { atEvent, must } from "../faults.js";
import { positionOf } from "./parts.js";

/** @typedef {import("./parts.js").Parts} Parts */

/**
 * Throws a Fault if the round is false.
 * @param {Parts} parts
 * @param {import("../../../types.js").ProofOptions} given
 * @returns The parts of the report on a sound round.
 */
export async function auditRound(parts, { playerId, playerKeys = [] }) {
  const { first, round, names } = parts;
  const seat = [...names].find(([, name]) => name === playerId)?.[0];
  const audit = await atEvent(1, "rules", () => {
    return new Audit(first.data, playerId, playerKeys, false);
  });
  await recall(audit, parts, seat);
  for (const [index, event] of round.entries()) {
    if (index) await atEvent(event.seq, "conduct", () => checkStep(round[index - 1], event));
    await audit.follow(event);
  }
  for (const seed of parts.seeds) {
    await atEvent(seed.seq, "cards", () => {
      must(seed.seq > round[round.length - 1].seq, "the round has not ended.");
      return audit.packs.open(seed);
    });
  }
  const { marks } = audit;
  return {
    ...figures(parts, audit.options),
    marks: marks.tally,
    player_id: seat ? playerId : null,
    protected: seat ? marks.latestIsProtected : null,
  };
}

/**
 * Tell the checks what came before the round.
 * @param {Audit} audit
 * @param {Parts} parts
 * @param {number | undefined} seat That of the player whom the reader asks about.
 */
async function recall({ seats, signatures, packs, marks }, parts, seat) {
  const { round, prompt, names, keys, carried } = parts;
  const [opening] = round;
  await atEvent(opening.seq, "rules", () => seats.joinAt(opening, names));
  for (const each of parts.seats) signatures.keys.set(each, null);
  for (const event of prompt ? [...keys, prompt] : keys) {
    // Each one's cause belongs to a command that the proof does not hold.
    const bare = /** @type {LogEvent} */ ({ ...event, cause: null });
    await atEvent(event.seq, "rules", () => signatures.follow(bare));
    if (event === prompt) await atEvent(event.seq, "rules", () => seats.follow(bare));
  }
  for (const { cut } of carried)
    await atEvent(cut.seq, "conduct", () => new Causes(false).follow(cut));
  for (const { committed, cut, lastDraw, origin } of carried)
    await atEvent(committed.seq, "cards", () =>
      packs.carry(committed.data, cut, positionOf(lastDraw) + 1, leftOut(origin, committed.seq)),
    );
  const shuffles = carried.map(({ committed }) => committed.data.shuffle);
  marks.joinAt(opening, seat ?? null, signatures.keys, shuffles);
}

/**
 * The cards that were in a hand when a pack was shuffled in mid-round.
 * @param {LogEvent[]} round
 * @param {number} committed The `seq` of its commitment.
 */
function leftOut(round, committed) {
  const shown = round.flatMap(({ type, data }) => (type === "card_shown" ? [data] : []));
  return round.flatMap(({ type, data, seq }) => {
    if (type !== "card_dealt" || seq > committed) return [];
    const same = shown.find((it) => it.shuffle === data.shuffle && it.position === data.position);
    return [{ seq, card: data.card ?? same?.card ?? null }];
  });
}

/**
 * @param {Parts} parts
 * @param {Options} options
 */
function figures(parts, options) {
  const { round, seats, seeds } = parts;
  const voided = round.some(({ type }) => type === "round_voided");
  const cuts = [...parts.carried.map(({ cut }) => cut), ...round];
  const shuffles = seeds.map(({ data }) => data.shuffle).sort((a, b) => a - b);
  return {
    voided,
    seats: seats.toSorted((a, b) => a - b).map((seat) => partOf(seat, parts, voided)),
    short_payments: round
      .filter(({ type, data }) => type === "hand_settled" && data.paid !== data.owed)
      .map(({ seq }) => seq),
    shuffles_without_entropy: cuts
      // A bot's entropy is the server's.
      .filter(
        ({ type, data, cause }) => type === "pack_cut" && (!data.entropy || cause?.by === "bot"),
      )
      .map(({ data }) => data.shuffle),
    stacked_shuffles: shuffles.filter((shuffle) => options.stacked_packs[shuffle - 1]?.length),
  };
}

/**
 * @param {number} seat
 * @param {Parts} parts
 * @param {boolean} voided
 */
function partOf(seat, { round, keys, names }, voided) {
  const banks = seat === round[0].data.seat;
  /** @type {Set<string>} */
  const signers = new Set();
  let [key, net, unsigned] = [keys.find(({ data }) => data.seat === seat)?.data.key, 0, 0];
  for (const { type, data, cause } of round) {
    if (cause?.seat === seat && "prompt_id" in cause.action) {
      if (key) signers.add(key);
      else unsigned++;
    }
    if (type === "key_set" && data.seat === seat) key = data.key;
    if (!voided && "paid" in data) net += data.paid * (Number(data.seat === seat) - Number(banks));
  }
  const player_id = names.get(seat) ?? null;
  return { seat, player_id, net, keys: [...signers], unsigned_answers: unsigned };
}
