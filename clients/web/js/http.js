// Requests to the API, and trying them again.

import { pause } from "./dom.js";
import { uuid } from "./hex.js";

export const TIMEOUT_MILLIS = 15_000;
const ATTEMPTS = 20;
const LONGEST_WAIT_MILLIS = 60_000;

export class Problem extends Error {
  /**
   * @param {number} status Zero if no answer came.
   * @param {string} code
   * @param {string} detail
   * @param {number} [retryAfter] In seconds.
   * @param {string} [retryAt] When a limit that lasts for days ends.
   */
  constructor(status, code, detail, retryAfter = 0, retryAt = undefined) {
    super(detail);
    this.status = status;
    this.code = code;
    this.retryAfter = retryAfter;
    this.retryAt = retryAt;
  }

  /** Whether the same request may work later. */
  get passing() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

/**
 * @param {string} url
 * @param {string | undefined} token
 * @param {RequestInit} [request]
 */
export async function send(url, token, request = {}) {
  const headers = { ...request.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const signal = AbortSignal.timeout(TIMEOUT_MILLIS);
  const reply = await fetch(url, { signal, ...request, headers }).catch(() => {
    throw new Problem(0, "no_answer", "The server cannot be reached.");
  });
  if (reply.ok) return reply;
  // A proxy's own failures are not JSON.
  const problem = await reply.json().catch(() => null);
  const detail = problem?.detail ?? `The server answered with error ${reply.status}.`;
  const retryAfter = Number(reply.headers.get("Retry-After")) || 0;
  throw new Problem(reply.status, problem?.code, detail, retryAfter, problem?.retry_at);
}

/** @type {(...given: Parameters<typeof send>) => Promise<any>} */
export const read = async (url, token, request) =>
  (await send(url, token, request)).json().catch(() => {
    throw new Problem(0, "no_answer", "The server's answer did not come whole.");
  });

/**
 * Every attempt has the same idempotency key, so that the request is neither lost nor made twice.
 * @param {string} url
 * @param {string | undefined} token
 * @param {object} body
 * @param {string} key A stored one makes it safe to send again after a reload.
 * @param {Parameters<typeof persist>[1]} [limits]
 */
export function post(url, token, body, key = uuid(), limits = {}) {
  const headers = { "Content-Type": "application/json", "Idempotency-Key": key };
  const request = { method: "POST", headers, body: JSON.stringify(body) };
  return persist(() => read(url, token, request), limits);
}

/**
 * Try a request again while its failure is one that may pass.
 * @template T
 * @param {() => Promise<T>} request
 * @param {{ attempts?: number, when?: (problem: Problem) => boolean }} limits
 */
export async function persist(request, { attempts = ATTEMPTS, when = (it) => it.passing } = {}) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await request();
    } catch (error) {
      if (!(error instanceof Problem) || !when(error) || attempt === attempts) throw error;
      await backOff(attempt, error);
    }
  }
}

/**
 * Wait longer after each failure, and for at least as long as the server asked.
 * @param {number} attempt
 * @param {Problem} [problem]
 */
export function backOff(attempt, problem) {
  const asked = Math.min((problem?.retryAfter ?? 0) * 1000, LONGEST_WAIT_MILLIS);
  return pause(Math.max(Math.min(250 * 2 ** attempt, 4000), asked));
}
