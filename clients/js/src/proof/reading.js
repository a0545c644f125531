// Reading a saved log into its events, its signature line, and any receipts that were saved with it.

import { cutShort, Fault, must, tooNew, Unreadable } from "./faults.js";
import { parseReceipt } from "./receipts.js";

const LOG_VERSION = 1;
const SIGNATURE_VERSION = 2;
const RECEIPTS_VERSION = 3;
const LONGEST_RECEIPTS_LINE = 2 ** 20;

/** @param {string} text */
export function readLog(text) {
  const lines = text.split("\n").flatMap((line) => line.trim() || []);
  const receipts = takeReceipts(lines);
  if (!lines.length) throw cutShort(receipts.length ? "It has only receipts." : "Nothing came.");
  if (!lines[0].includes('"seq"') && /vtp\d+-/.test(text))
    throw new Unreadable("This is the proof of one round", "Give it to verifyProof.");
  if (lines[0].startsWith("<")) throw notALog("A web page came in its place");
  const last = parsed(lines[lines.length - 1]);
  const signed = last?.v === SIGNATURE_VERSION && "receipt" in last && !("table_id" in last);
  if (signed) lines.pop();
  const signature = signed ? { receipt: String(last.receipt), key: String(last.key) } : null;
  if (!lines.length) throw notALog("A signature came with no events");
  return { signature, receipts, events: eventsOf(lines, signed) };
}

/**
 * The line that goes before a log, to keep a player's evidence in one file.
 * @param {Pick<import("../../types.js").Records, "receipts" | "cheating">} records
 */
export function receiptsLine({ receipts, cheating }) {
  const signed = receipts.filter((receipt) => parseReceipt(receipt).signature);
  return `${JSON.stringify({ v: RECEIPTS_VERSION, receipts: signed, ...(cheating && { cheating }) })}\n`;
}

/**
 * @param {string[]} lines The first is removed if it is the line of receipts.
 * @returns {string[]}
 */
function takeReceipts(lines) {
  const first = parsed(lines[0] ?? "");
  if (first?.v !== RECEIPTS_VERSION || !("receipts" in first)) return [];
  const [{ receipts }, line = ""] = [first, lines.shift()];
  const signed = Array.isArray(receipts) && receipts.every((it) => parseReceipt(it).signature);
  if (signed && line.length <= LONGEST_RECEIPTS_LINE) return receipts.map(String);
  const detail = "Its first line must list signed receipts, in at most 1 MiB.";
  throw new Unreadable("The saved receipts cannot be read", detail);
}

/**
 * One at a time, so that an early fault is reported before a torn end.
 * @param {string[]} lines
 * @param {boolean} whole
 * @returns {Generator<LogEvent>}
 */
function* eventsOf(lines, whole) {
  for (const [index, line] of lines.entries()) {
    const event = parsed(line);
    if (!event && !whole && index === lines.length - 1 && line.startsWith("{"))
      throw cutShort(`It stops in the middle of line ${index + 1}.`);
    if (!index && !Number.isInteger(event?.v)) throw notALog("Something else came in its place");
    if (!event) throw new Fault(`Event ${index + 1} is malformed.`);
    if (Number.isInteger(event.v) && event.v > LOG_VERSION)
      throw tooNew("a version of the log format");
    // Otherwise a member given twice could show a reader one thing while another is hashed.
    const written = JSON.stringify(event);
    must(
      written === line || written === line.replace(/\s/g, ""),
      `Event ${index + 1} is malformed, or has a member twice.`,
    );
    must(event.v === LOG_VERSION, `Event ${index + 1} has no version.`);
    yield event;
  }
}

/** @param {string} line */
function parsed(line) {
  try {
    return line.startsWith("{") ? JSON.parse(line) : null;
  } catch {
    return null;
  }
}

/** @param {string} what */
function notALog(what) {
  const detail = `${what}. A proxy, or a network's sign-in page, may be in the way.`;
  return new Unreadable("What came is not a log", detail);
}
