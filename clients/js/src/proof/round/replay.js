// A proof's round, step by step: each event with the table as a watcher then saw it. It is built from
// the events alone, and verifies nothing.

import { VingtunError } from "../../errors.js";
import { countOf } from "../cards.js";
import { Fault, Unreadable } from "../faults.js";
import { fitsForm } from "../forms.js";
import { facesOf } from "../hands.js";
import { Table } from "../table.js";
import { checkOrder, Parts, positionOf } from "./parts.js";
import { readProof } from "./text.js";

/** @typedef {import("../../../types.js").ProofStep} Step */

/**
 * @param {string} text
 * @returns {Promise<Step[]>}
 */
export async function replayProof(text) {
  try {
    const proof = await readProof(text);
    checkOrder(proof);
    const events = proof.runs.flatMap((run) => run.events);
    if (events[0].type !== "table_created" || !events.every(fitsForm))
      throw new Unreadable("This round cannot be replayed", "One of its events is malformed.");
    return await stepsOf(new Parts(proof));
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    throw new VingtunError("unreadable_proof", `${error.heading}. ${error.message}`);
  }
}

/** @param {Parts} parts */
async function stepsOf(parts) {
  const { first, round, carried } = parts;
  const table = new Table(first.data, false, { checking: false });
  for (const { committed, lastDraw } of carried) {
    const { shuffle, commitment, size } = committed.data;
    const remaining = size - positionOf(lastDraw) - 1;
    table.facts.pack = { shuffle, commitment, burned: null, remaining };
  }
  /** @type {Step[]} */
  const steps = [];
  try {
    for (const event of round) {
      await table.follow(event);
      steps.push({ event, view: viewOf(table, event, parts) });
    }
  } catch (error) {
    // A false round is shown for as long as it makes sense.
    if (!(error instanceof Fault)) throw error;
  }
  return steps;
}

/**
 * @param {Table} table
 * @param {LogEvent} event
 * @param {Parts} parts
 * @returns {Step["view"]}
 */
function viewOf({ created, options, facts, hands, prompts, roundSeats }, event, parts) {
  /** @param {number} seat */
  const handsOf = (seat) => (hands.seats.get(seat) ?? []).map(handView);
  const seats = parts.seats
    .toSorted((a, b) => a - b)
    .map((seat) => {
      const insured = hands.insurances.get(seat);
      return {
        seat,
        player_id: parts.names.get(seat) ?? null,
        in_round: roundSeats.includes(seat),
        hands: handsOf(seat),
        insurance: insured ? { stake: insured.stake, net: insured.net ?? null } : null,
      };
    });
  return {
    id: event.table_id,
    game: created.game,
    sandbox: created.sandbox,
    options,
    round: event.round,
    seq: event.seq,
    phase: facts.phase ?? "opening_round",
    banker: facts.banker ?? null,
    pack: facts.pack ? { ...facts.pack } : null,
    dealer: handsOf(0)[0] ?? null,
    seats,
    waiting_on: [...prompts.values()].map(({ seat, prompt_id, kind, deadline, hand = null }) => {
      return { seat, prompt_id, kind, deadline, hand };
    }),
  };
}

/**
 * @param {import("../hands.js").Hand} hand
 * @returns {Schemas["HandView"]}
 */
function handView(hand) {
  const [cards, { stake = null, outcome = null, net = null }] = [facesOf(hand), hand];
  const known = cards.flatMap((card) => card ?? []);
  const count = known.length && known.length === cards.length ? countOf(known) : undefined;
  return { cards, total: count?.total ?? null, soft: count?.soft ?? null, stake, outcome, net };
}
