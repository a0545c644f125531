// The ways in which a check can end short of "no fault found".

/** The log, or what the server showed, is wrong. */
export class Fault extends Error {}

/** What came is not a whole log, which says nothing about the table. */
export class Unreadable extends Error {
  /**
   * @param {string} heading
   * @param {string} detail
   */
  constructor(heading, detail) {
    super(detail);
    this.heading = heading;
  }
}

/** @param {string} what Something that a later release wrote. */
export function tooNew(what) {
  const detail = `The log has ${what}, which this page does not know, so it cannot be checked here.`;
  return new Unreadable("This needs a newer page", `${detail} Reload, or use vingtun verify.`);
}

/** @param {string} how */
export function cutShort(how) {
  return new Unreadable("The download was cut short", `${how} Try again.`);
}

/**
 * @param {unknown} holds
 * @param {string} otherwise
 * @returns {asserts holds}
 */
export function must(holds, otherwise) {
  if (!holds) throw new Fault(otherwise);
}

/**
 * Run a check of one event, and name that event in its fault.
 * @param {number} seq
 * @param {() => unknown} check
 */
export async function atEvent(seq, check) {
  try {
    await check();
  } catch (error) {
    if (error instanceof Unreadable) throw error;
    if (error instanceof Fault) throw new Fault(`Event ${seq}: ${error.message}`);
    throw new Fault(`Event ${seq} is malformed.`, { cause: error });
  }
}

/** The faults of several checks, so that one does not hide the others. */
export class Faults {
  /** @type {string[]} */
  found = [];

  /**
   * Run a check, and give its result unless it fails.
   * @template T
   * @param {() => T | Promise<T>} check
   */
  async note(check) {
    try {
      return await check();
    } catch (error) {
      if (error instanceof Fault) this.found.push(error.message);
      // A log that is false as far as it goes is false, however it ends.
      else if (!(error instanceof Unreadable && this.found.length)) throw error;
    }
  }
}
