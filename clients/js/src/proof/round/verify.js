// Verifying the proof of one round, in the steps of docs/log-format.md.

import { whyNoSignatures } from "../ed25519.js";
import { Fault, notTheHouse, Unreadable } from "../faults.js";
import { hashOf } from "../hashes.js";
import { checkGiven, keyId, parseReceipt, signerOf } from "../receipts.js";
import { auditRound } from "./audit.js";
import { Parts } from "./parts.js";
import { readProof } from "./text.js";

/** @typedef {import("../../../types.js").ProofOptions} Given */
/** @typedef {import("../../../types.js").ProofReport} Report */
/** @typedef {import("./text.js").Proof} Proof */

const CAVEATS = [
  "One round cannot show the seats' balances, what happened in other rounds, or that nobody at the house knew the cards.",
  "Anyone can sign a proof with a key of their own. So the house's key must come from somewhere other than the link.",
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
    const { check = "format", message: detail } = error;
    if (error instanceof Unreadable) {
      const summary = `${error.heading}. ${detail}`;
      return { ...report, summary, fault: { check, seq: null, detail } };
    }
    const fault = { check, seq: error.seq ?? null, detail };
    return { ...report, verdict: "unsound", summary: detail, fault };
  }
  const summary = report.voided
    ? `Round ${report.round} was voided. Until then it kept the rules, and every payment went back.`
    : `In round ${report.round} the cards follow from the seed, and each result and payment from the cards.`;
  return { ...report, verdict: "sound", summary };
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
  const [first] = events;
  const created = first.seq === 1 && first.type === "table_created" ? first.data : undefined;
  Object.assign(report, {
    table_id: proof.table_id,
    game: created?.game ?? null,
    sandbox: created?.sandbox ?? null,
    round: proof.round,
    events: events.length,
    signature: given.keys?.length ? "pinned" : "unpinned",
    signing_key: proof.key,
  });
  const parts = new Parts(proof);
  await parts.complete();
  const receipts = compareReceipts(parts, given);
  Object.assign(report, await auditRound(parts, given), receipts);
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
  if (!keys.length) return;
  if (!keys.includes(key))
    throw notTheHouse(`It is signed with the key ${keyId(key)}, which is not one that you gave.`);
  for (const receipt of receipts)
    if (parseReceipt(receipt).signature && !(await signerOf(keys, table_id, receipt)))
      throw notTheHouse(`No key that you gave signed your receipt ${parseReceipt(receipt).seq}.`);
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
    if (!keys.length)
      throw notTheHouse(`${detail} Give the house's key, to tell which is its word.`);
    throw new Fault(`${detail} History was lost or changed.`, signature ? "fork" : "receipt", seq);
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
    marks: null,
    receipts_matched: 0,
    receipts_unchecked: 0,
    player_id: null,
    protected: null,
  };
}
