// Verifying the proof of one round, in the steps of docs/log-format.md.

import { whyNoSignatures } from "../ed25519.js";
import { atEvent, Fault, notTheHouse, Unreadable } from "../faults.js";
import { checkForm } from "../forms.js";
import { hashOf } from "../hashes.js";
import { checkGiven, keyId, parseReceipt, signerOf } from "../receipts.js";
import { auditRound } from "./audit.js";
import { checkOrder, Parts } from "./parts.js";
import { readProof } from "./text.js";

/** @typedef {import("../../../types.js").ProofOptions} Given */
/** @typedef {import("../../../types.js").ProofReport} Report */
/** @typedef {import("./text.js").Proof} Proof */

const CAVEATS = [
  "One round cannot show anyone's balance, how the seats and the bank were filled, what happened in other rounds, or that nobody knew the cards. The table's whole log shows more.",
  "Anyone can sign a proof with a key of their own. It is the house's word only if its key is one that you got from somewhere other than the link, such as the house's /v1/signing-keys.",
];

/**
 * @param {string} text
 * @param {Given} given
 * @returns {Promise<Report>}
 */
export async function verifyProof(text, given = {}) {
  checkGiven(given);
  const report = blankReport();
  try {
    await judge(text, given, report);
  } catch (error) {
    if (!(error instanceof Fault || error instanceof Unreadable)) throw error;
    const detail = error.message;
    const check = /** @type {Schemas["ProofFault"]["check"]} */ (error.check ?? "format");
    if (error instanceof Unreadable) {
      const summary = `${error.heading}. ${detail}`;
      return { ...report, summary, fault: { check, seq: null, detail } };
    }
    const fault = { check, seq: error.seq ?? null, detail };
    return { ...report, verdict: "unsound", summary: detail, fault };
  }
  return report;
}

/**
 * @param {string} text
 * @param {Given} given
 * @param {Report} report Filled in as each step passes.
 */
async function judge(text, given, report) {
  const proof = await readProof(text);
  const lacking = await whyNoSignatures();
  if (lacking) throw new Unreadable("No proof can be checked here", lacking, "signature");
  await checkSignatures(proof, given);
  const events = proof.runs.flatMap((run) => run.events);
  Object.assign(report, {
    table_id: proof.table_id,
    round: proof.round,
    events: events.length,
    signature: given.keys?.length ? "pinned" : "unpinned",
    signing_key: proof.key,
  });
  checkOrder(proof);
  for (const event of events) await atEvent(event.seq, "format", () => checkForm(event));
  const [first] = events;
  if (first.type !== "table_created") throw new Fault("Event 1 creates no table.", "rules", 1);
  Object.assign(report, { game: first.data.game, sandbox: first.data.sandbox });
  const parts = new Parts(proof);
  await parts.complete();
  const receipts = compareReceipts(parts, given);
  const figures = await auditRound(parts, given);
  const summary = `Round ${proof.round} passed every check. ${gist(parts.round)}`;
  Object.assign(report, figures, receipts, { verdict: "sound", summary });
}

/** @param {LogEvent[]} round */
function gist(round) {
  if (round.some(({ type }) => type === "round_voided"))
    return "The operator voided it. Up to then it kept the rules, and any payment was reversed.";
  return round.some(({ type }) => type === "card_dealt")
    ? "Its cards follow from the seed and the cut, they were dealt by the rules, and each result and payment follows from them."
    : "No card was dealt in it, and no chips were won or lost.";
}

/**
 * This gives each event its hash.
 * @param {Proof} proof
 * @param {Given} given
 */
async function checkSignatures({ table_id, key, runs }, { keys = [], receipts = [] }) {
  for (const { prev, receipt, events } of runs) {
    let hash = prev;
    for (const event of events) {
      event.prev = hash;
      hash = event.hash = await hashOf(event);
    }
    if (hash !== parseReceipt(receipt).hash || !(await signerOf([key], table_id, receipt)))
      throw notTheHouse("Its events are not the ones that its key signed.");
  }
  if (keys.length && !keys.includes(key))
    throw notTheHouse(`It is signed with the key ${keyId(key)}, which is not one that you gave.`);
  for (const receipt of receipts) {
    const { seq, signature } = parseReceipt(receipt);
    if (signature && !(await signerOf([key, ...keys], table_id, receipt)))
      throw notTheHouse(`The receipt for event ${seq} is false, or is of another table or key.`);
  }
}

/**
 * @param {Parts} parts
 * @param {Given} given
 */
function compareReceipts(parts, { keys = [], receipts = [] }) {
  const counts = { receipts_matched: 0, receipts_unchecked: 0 };
  for (const { seq, hash, signature } of [...new Set(receipts)].map(parseReceipt)) {
    const held = parts.at(seq);
    counts[held ? "receipts_matched" : "receipts_unchecked"]++;
    if (!held || held.hash === hash) continue;
    const detail = `A receipt shows an event ${seq}, but the proof has another.`;
    if (keys.length && signature)
      throw new Fault(`${detail} History was lost or changed.`, "fork", seq);
    throw notTheHouse(`${detail} Only a signed receipt and the house's key can show a fork.`);
  }
  return counts;
}

/** @returns {Report} */
function blankReport() {
  return {
    verdict: "unreadable",
    summary: "",
    fault: null,
    caveats: [...CAVEATS],
    table_id: null,
    game: null,
    sandbox: null,
    round: null,
    events: 0,
    signature: "none",
    signing_key: null,
    voided: false,
    seats: [],
    short_payments: [],
    shuffles_without_entropy: [],
    stacked_shuffles: [],
    marks: { count: 0, first: [] },
    receipts_matched: 0,
    receipts_unchecked: 0,
    player_id: null,
    protected: null,
  };
}
