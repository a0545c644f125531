// Finding a round's proof in a text, and unpacking it into runs of events.

import { fromBase64 } from "../../bytes.js";
import { checkVersion } from "../audit.js";
import { Unreadable } from "../faults.js";
import { KEY, parseReceipt } from "../receipts.js";

const VERSION = "1";
const MOST = { text: 2 ** 20, body: 100_000, json: 2 ** 20, events: 5000, depth: 20 };
// Wrapping and quoting add these.
const ADDED = /[\s>\u00ad\u200b-\u200d\u2060]/g;
const NO_START = "It stops before its proof begins, or is not the link of a round.";

/** @typedef {{ prev: string, receipt: string, events: LogEvent[] }} Run Its events have no hashes yet. */
/** @typedef {{ table_id: string, round: number, key: string, runs: Run[] }} Proof */

/**
 * @param {string} text A proof, its link or the route's answer, perhaps among other words.
 * @returns {Promise<Proof>}
 */
export async function readProof(text) {
  const proof = parsed(await inflated(bodyIn(text)));
  const fits =
    hasOnly(proof, "key round runs table_id") &&
    matches(proof.table_id, /^[\w.:-]{1,64}$/) &&
    matches(proof.key, KEY) &&
    Number.isSafeInteger(proof.round) &&
    proof.round > 0 &&
    Array.isArray(proof.runs) &&
    proof.runs.length > 0 &&
    proof.runs.every(isRun);
  if (!fits) throw notAProof("What it holds has not the form of one.");
  /** @type {Run[]} */
  const runs = proof.runs.map((/** @type {any} */ run) => unpacked(run, proof.table_id));
  if (runs.flatMap(({ events }) => events).length > MOST.events)
    throw notAProof("It has more than the 5,000 events that a proof may have.");
  checkVersion(runs[0].events[0]);
  return { ...proof, runs };
}

/** @param {string} text */
function bodyIn(text) {
  if (text.length > MOST.text) throw notAProof("The text is longer than the limit of 1 MiB.");
  const bare = text.replace(ADDED, "");
  const found = /proof(?:=|%3D)(vtp\d+-.*)/i.exec(bare) ?? /(vtp\d+-.*)/.exec(bare);
  if (!found) throw cut(NO_START);
  const [, version, length, dash, body] = /^vtp(\d+)-(\d*)(-?)([\w-]*)/i.exec(found[1]) ?? [];
  if (version !== VERSION)
    throw new Unreadable("This needs a newer client", "The proof is of another version.");
  if (!dash) throw cut(NO_START);
  if (!length || Number(length) > MOST.body)
    throw notAProof("Its length is not within the limit of 100,000 characters.");
  const [came, due] = [body.length, Number(length)].map((it) => it.toLocaleString("en"));
  if (body.length < Number(length)) throw cut(`It has ${came} of its ${due} characters.`);
  return body.slice(0, Number(length));
}

/** @param {string} body */
async function inflated(body) {
  /** @type {Uint8Array<ArrayBuffer>[]} */
  const chunks = [];
  let size = 0;
  try {
    const bytes = fromBase64(body.replaceAll("-", "+").replaceAll("_", "/"));
    const reader = inSlices(bytes).pipeThrough(new DecompressionStream("deflate")).getReader();
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      chunks.push(chunk.value);
      size += chunk.value.length;
      if (size > MOST.json) await reader.cancel();
    }
  } catch {
    const detail =
      "It was cut short or changed in copying, which says nothing about the round. Ask for it again.";
    throw new Unreadable("This proof is damaged", detail);
  }
  if (size > MOST.json) throw notAProof("Once inflated, it is longer than the limit of 1 MiB.");
  return new Blob(chunks).text();
}

/**
 * A slice is inflated whole before its size is known, and may grow a thousandfold.
 * @param {Uint8Array<ArrayBuffer>} bytes
 * @returns {ReadableStream<BufferSource>}
 */
function inSlices(bytes) {
  let at = 0;
  return new ReadableStream({
    pull(stream) {
      if (at >= bytes.length) return stream.close();
      stream.enqueue(bytes.subarray(at, at + 1024));
      at += 1024;
    },
  });
}

/** @param {string} json */
function parsed(json) {
  try {
    const value = JSON.parse(json);
    return isShallow(value, MOST.depth) && value;
  } catch {
    return null;
  }
}

/** @type {(value: unknown, depth: number) => boolean} */
function isShallow(value, depth) {
  if (typeof value !== "object" || value === null) return true;
  return depth >= 0 && Object.values(value).every((each) => isShallow(each, depth - 1));
}

/** @param {any} run */
function isRun(run) {
  if (!hasOnly(run, "events prev receipt") || typeof run.receipt !== "string") return false;
  const { seq, signature } = parseReceipt(run.receipt);
  const { prev, events } = run;
  const counted = Array.isArray(events) && events.length > 0 && events.length <= seq;
  return signature && matches(prev, /^[0-9a-f]{64}$/) && counted && events.every(isEvent);
}

/** @param {any} event */
function isEvent(event) {
  if (!Array.isArray(event) || event.length !== 5) return false;
  const [at, round, type, data, cause] = event;
  const named = typeof at === "string" && typeof type === "string" && Number.isSafeInteger(round);
  return named && isObject(data) && (cause === null || isObject(cause));
}

/** @type {(run: { prev: string, receipt: string, events: any[][] }, table_id: string) => object} */
function unpacked(run, table_id) {
  const first = parseReceipt(run.receipt).seq - run.events.length + 1;
  const events = run.events.map(([at, round, type, data, cause], index) => {
    return { v: 1, table_id, seq: first + index, at, round, type, data, cause };
  });
  return { ...run, events };
}

/** @param {unknown} value */
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** @type {(value: any, members: string) => boolean} */
const hasOnly = (value, members) =>
  isObject(value) && `${Object.keys(value).sort()}` === members.replaceAll(" ", ",");

/** @type {(value: unknown, pattern: RegExp) => boolean} */
const matches = (value, pattern) => typeof value === "string" && pattern.test(value);

/** @param {string} how */
function cut(how) {
  const detail = `${how} That says nothing about the round. Copy all of it again, or ask for it as a file.`;
  return new Unreadable("This proof was cut short", detail, "cut_short");
}

/** @param {string} why */
function notAProof(why) {
  return new Unreadable("This is not a proof", why);
}
