// The library's two errors.

/** @typedef {Partial<import("../types.js").VingtunError>} Facts */

export class VingtunError extends Error {
  name = "VingtunError";

  /**
   * @param {import("../types.js").ErrorCode} code
   * @param {string} detail
   * @param {Facts} facts
   */
  constructor(code, detail, { status = 0, problem = null, cause, ...others } = {}) {
    super(detail, cause ? { cause } : {});
    this.code = code;
    this.status = status;
    this.problem = problem;
    Object.assign(this, others);
  }

  get detail() {
    return this.message;
  }

  get transient() {
    return this.code === "unreachable" || this.status === 429 || this.status >= 500;
  }
}

export class Cheating extends VingtunError {
  name = "Cheating";

  /** @param {import("../types.js").Evidence} evidence */
  constructor(evidence) {
    super("cheating", evidence.detail);
    this.evidence = evidence;
  }
}

/** @type {(error: unknown) => error is import("../types.js").VingtunError} */
export const isOurs = (error) => error instanceof VingtunError;
