// The ways in which a check can end short of "no fault found".

/** @typedef {Schemas["LogFault"]["check"]} Check */

/** The log, or what the server showed, is wrong. */
export class Fault extends Error {
  /**
   * @param {string} detail
   * @param {Check} [check]
   * @param {number} [seq]
   */
  constructor(detail, check, seq) {
    super(detail);
    this.check = check;
    this.seq = seq;
  }
}

/** What came is not a whole log of the house's, which says nothing about the table. */
export class Unreadable extends Error {
  /**
   * @param {string} heading
   * @param {string} detail
   * @param {Check | "cut_short" | "runs"} check
   */
  constructor(heading, detail, check = "format") {
    super(detail);
    this.heading = heading;
    this.check = check;
  }
}

/** @param {string} what Something that a later release wrote. */
export function tooNew(what) {
  return new Unreadable("This needs a newer client", `The log has ${what} that is unknown here.`);
}

/** @param {string} how */
export function cutShort(how) {
  return new Unreadable("The download was cut short", `${how} Try again.`);
}

/** @param {string} detail */
export function notTheHouse(detail) {
  return new Unreadable("This is not shown to be the house's word", detail, "signature");
}

/**
 * @param {unknown} holds
 * @param {string} otherwise
 * @param {Check} [check]
 * @param {number} [seq] Of the false event, if it is an earlier one.
 * @returns {asserts holds}
 */
export function must(holds, otherwise, check, seq) {
  if (!holds) throw new Fault(otherwise, check, seq);
}

/**
 * Run a check of one event, and name that event in its fault.
 * @template T
 * @param {number} seq
 * @param {Check} check The kind of a fault that names none.
 * @param {() => T} run
 */
export async function atEvent(seq, check, run) {
  try {
    return await run();
  } catch (error) {
    if (error instanceof Unreadable) throw error;
    if (!(error instanceof Fault)) throw new Fault(`Event ${seq} is malformed.`, "format", seq);
    const at = error.seq ?? seq;
    throw new Fault(`Event ${at}: ${error.message}`, error.check ?? check, at);
  }
}
