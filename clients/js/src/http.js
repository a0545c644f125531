// Requests to the service, and trying them again.

import { uuid } from "./bytes.js";
import { isOurs, VingtunError } from "./errors.js";

const TIMEOUT_MILLIS = 15_000;
const ATTEMPTS = 8;
const LONGEST_WAIT_SECONDS = 60;
// About half a million events.
const MOST_LOG_CHARACTERS = 200_000_000;

/** @typedef {import("../types.js").RequestOptions} RequestOptions */
/** @typedef {import("../types.js").VingtunError} Failure */

export class Http {
  /** @type {Set<unknown>} Whatever is waiting to try again. */
  #troubled = new Set();

  /**
   * @param {string} url With no slash at the end.
   * @param {import("../types.js").Settings["onTrouble"]} onTrouble
   */
  constructor(url, onTrouble) {
    this.url = url;
    this.onTrouble = onTrouble;
  }

  /**
   * Every attempt has the same idempotency key, so that a request is neither lost nor made twice.
   * @param {string} method
   * @param {string} path
   * @param {RequestOptions} options
   * @returns {Promise<any>}
   */
  async request(method, path, { body, idempotencyKey, attempts, signal, ...where } = {}) {
    const key = idempotencyKey ?? (method.toUpperCase() === "POST" && uuid());
    const headers = {
      ...(key && { "Idempotency-Key": key }),
      ...(body !== undefined && { "Content-Type": "application/json" }),
    };
    const init = { method, headers, body: JSON.stringify(body) };
    // A long poll takes its time on purpose.
    const millis = TIMEOUT_MILLIS + Number(where.query?.wait ?? 0) * 1000;
    const once = () =>
      watched(millis, signal, async (stop) => {
        const reply = await this.send(path, where, { ...init, signal: stop });
        return reply.status === 204 ? undefined : reply.json();
      });
    return this.persist(once, { attempts, signal });
  }

  /**
   * A file may take any time, so long as it keeps coming. Only a busy service is asked again.
   * @param {string} path
   * @param {RequestOptions} where
   * @param {Record<string, string>} [headers]
   */
  download(path, where, headers) {
    const once = () =>
      watched(TIMEOUT_MILLIS, undefined, async (signal, heard) => {
        let text = "";
        for await (const chunk of chunksOf(await this.send(path, where, { headers, signal }))) {
          heard();
          text += chunk;
          if (text.length > MOST_LOG_CHARACTERS)
            throw new VingtunError("limit_reached", "The file is too long to hold in memory.");
        }
        return text;
      });
    return this.persist(once, { when: ({ status }) => status === 429 || status === 503 });
  }

  /**
   * One attempt, whose answer is a success.
   * @param {string} path
   * @param {RequestOptions} where
   * @param {RequestInit} init
   */
  async send(path, { token, query = {} }, init) {
    const url = new URL(`${this.url}/${path.replace(/^\//, "")}`);
    for (const [name, value] of Object.entries(query))
      if (value !== undefined && value !== null) url.searchParams.set(name, String(value));
    if (token && /[^\x20-\x7e]/.test(token.trim()))
      throw new VingtunError(
        "unauthorized",
        "The key or token has a character that none can have.",
      );
    const headers = { ...init.headers, ...(token && { Authorization: `Bearer ${token.trim()}` }) };
    const reply = await fetch(url, { ...init, headers }).catch((cause) => {
      throw new VingtunError("unreachable", `No answer from ${this.url}.`, { cause });
    });
    if (reply.ok) return reply;
    // A proxy's own failures are not JSON.
    const sent = await reply.json().catch(() => null);
    const [{ status }, problem] = [reply, sent?.code ? sent : null];
    const code = problem?.code ?? (status === 429 || status >= 500 ? "unreachable" : "bad_request");
    const detail = problem?.detail ?? `${this.url} answered with error ${status}.`;
    const retryAfter = Number(reply.headers.get("Retry-After")) || undefined;
    throw new VingtunError(code, detail, { status, problem, retryAfter });
  }

  /**
   * Try something again while its failure is one that may pass.
   * @template T
   * @param {(attempt: number) => Promise<T>} work
   * @param {{ attempts?: number, signal?: AbortSignal, when?: (error: Failure) => boolean }} limits
   */
  async persist(work, { attempts = ATTEMPTS, signal, when = (it) => it.transient } = {}) {
    try {
      for (let attempt = 1; ; attempt++) {
        try {
          return await work(attempt);
        } catch (error) {
          if (!isOurs(error) || !when(error) || attempt >= attempts) throw error;
          const asked = error.retryAfter ?? 0;
          if (asked > LONGEST_WAIT_SECONDS) throw error;
          this.#troubled.add(work);
          this.onTrouble?.(error);
          // By chance, so that those who were cut off together do not all come back together.
          const backOff = Math.min(125 * 2 ** attempt, 3000) * (0.75 + Math.random() / 2);
          await pause(Math.max(backOff, asked * 1000), signal);
        }
      }
    } finally {
      if (this.#troubled.delete(work) && !this.#troubled.size) this.onTrouble?.(null);
    }
  }
}

/**
 * Run an exchange, and give it up once nothing has been heard for a time.
 * @template T
 * @param {number} millis
 * @param {AbortSignal | undefined} signal
 * @param {(signal: AbortSignal, heard: (millis?: number) => void) => Promise<T>} exchange
 */
export async function watched(millis, signal, exchange) {
  signal?.throwIfAborted();
  const stop = new AbortController();
  const abort = () => stop.abort();
  let timer = setTimeout(abort, millis);
  signal?.addEventListener("abort", abort);
  try {
    return await exchange(stop.signal, (next = millis) => {
      clearTimeout(timer);
      timer = setTimeout(abort, next);
    });
  } catch (cause) {
    signal?.throwIfAborted();
    if (isOurs(cause) && !stop.signal.aborted) throw cause;
    const how = stop.signal.aborted ? "stalled" : "did not come whole, or is not JSON";
    throw new VingtunError("unreachable", `The service's answer ${how}.`, { cause });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
    abort();
  }
}

/** @param {Response} reply Safari cannot iterate over a stream. */
export async function* chunksOf({ body }) {
  if (!body) return;
  const [reader, decoder] = [body.getReader(), new TextDecoder()];
  for (let read = await reader.read(); !read.done; read = await reader.read())
    yield decoder.decode(read.value, { stream: true });
}

/**
 * @param {number} millis
 * @param {AbortSignal} [signal]
 * @returns {Promise<void>}
 */
export function pause(millis, signal) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const end = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      if (signal?.aborted) reject(signal.reason);
      else resolve();
    };
    const timer = setTimeout(end, millis);
    signal?.addEventListener("abort", end);
  });
}
