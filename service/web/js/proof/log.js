// Checking a log's chain, its shuffles, and that it has what this browser saw and sent.

import { Packs } from "./packs.js";
import { sha256 } from "./shuffle.js";

/**
 * @typedef {object} Evidence
 * @property {string} tableId
 * @property {string[]} receipts As `SEQ:HASH`.
 * @property {Record<string, OwnCut>} cuts By shuffle.
 */

/** @typedef {Awaited<ReturnType<typeof checkLog>>} Findings */

export class Fault extends Error {}

/**
 * Throws a Fault at the first thing that is wrong.
 * @param {string} text
 * @param {Evidence} evidence
 */
export async function checkLog(text, { tableId, receipts, cuts }) {
  const hashes = ["0".repeat(64)];
  const packs = new Packs();
  for (const line of text.split("\n").filter((each) => each.trim())) {
    const seq = hashes.length;
    try {
      const event = JSON.parse(line);
      const wrong = (await brokenLink(event, tableId, hashes)) ?? (await packs.follow(event));
      if (wrong) throw new Fault(`Event ${seq}: ${wrong}`);
      hashes.push(event.hash);
    } catch (error) {
      throw error instanceof Fault ? error : new Fault(`Event ${seq} is malformed.`);
    }
  }
  const misdealt = await packs.misdealt();
  if (misdealt) throw new Fault(misdealt);
  for (const [shuffle, cut] of Object.entries(cuts)) {
    if (packs.wasCut(Number(shuffle), cut)) continue;
    throw new Fault(
      `Shuffle ${shuffle} is not the one that this browser cut, or not cut as it asked.`,
    );
  }
  for (const [seq, hash] of receipts.map((receipt) => receipt.split(":"))) {
    if (hashes[Number(seq)] === hash) continue;
    throw new Fault(`This browser was shown an event ${seq} that is not the one in the log.`);
  }
  const own = { cuts: Object.keys(cuts).length, receipts: receipts.length };
  return { events: hashes.length - 1, ...packs.tally(), ...own };
}

/**
 * @param {LogEvent} event
 * @param {string} tableId
 * @param {string[]} hashes Of the events before it.
 */
async function brokenLink({ hash, private: _, ...hashed }, tableId, hashes) {
  if (hashed.v !== 1) return `it is of version ${hashed.v}, which this page cannot check.`;
  if (hashed.table_id !== tableId) return "it belongs to another table.";
  if (hashed.seq !== hashes.length || hashed.prev !== hashes.at(-1))
    return "it does not follow the one before.";
  if ((await sha256(canonical(hashed))) !== hash) return "its contents do not match its hash.";
}

/**
 * RFC 8785, for values with no fractions.
 * @param {unknown} value
 * @returns {string}
 */
function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const members = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${members.map(([name, inner]) => `${JSON.stringify(name)}:${canonical(inner)}`)}}`;
}
