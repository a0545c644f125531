// Reading a downloaded log into its events and its signature line.

import { cutShort, Fault, must, tooNew, Unreadable } from "./faults.js";

const LOG_VERSION = 1;
const SIGNATURE_VERSION = 2;

/** @param {string} text */
export function readLog(text) {
  const lines = text.split("\n").flatMap((line) => line.trim() || []);
  if (!lines.length) throw cutShort("Nothing came.");
  if (lines[0].startsWith("<")) throw notALog("A web page came in its place");
  const last = parsed(lines[lines.length - 1]);
  const signed = last?.v === SIGNATURE_VERSION && "receipt" in last && !("table_id" in last);
  if (signed) lines.pop();
  const signature = signed ? { receipt: String(last.receipt), key: String(last.key) } : null;
  if (!lines.length) throw notALog("A signature came with no events");
  return { signature, events: eventsOf(lines, signed) };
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
