// The key that this tab is signed in with, and the requests that carry it.

import { memoryStore, Vingtun, VingtunError } from "../../js/library.js";

const STORED = "vingtun-console-key";

// The library's usual store is IndexedDB, which would outlast the tab.
export const vingtun = new Vingtun(new URL(".", location.href), { store: memoryStore() });

/** It says "refused" when the service no longer takes the key. */
export const sessionNews = new EventTarget();

export const storedKey = () => sessionStorage.getItem(STORED) ?? "";

export const forgetKey = () => sessionStorage.removeItem(STORED);

export const operator = () => vingtun.operator(storedKey());

/** @type {Schemas["KeyDescription"]} */
export let me;

export const mayAct = () => me.role === "operator";

/** @param {string} key It is kept only once the service has taken it. */
export async function signIn(key) {
  me = await vingtun.operator(key).request("GET", "/v1/keys/me", { attempts: 1 });
  sessionStorage.setItem(STORED, key);
}

/**
 * One try. Whatever shows the answer tries again, and says so meanwhile.
 * @param {string} path
 * @param {AbortSignal | undefined} signal
 * @param {import("../../js/library.js").RequestOptions["query"]} [query]
 */
export async function read(path, signal, query) {
  const answer = await operator().request("GET", path, { query, signal, attempts: 1 });
  signal?.throwIfAborted();
  return answer;
}

/**
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 * @param {string} [idempotencyKey]
 */
export function write(method, path, body, idempotencyKey) {
  return operator().request(method, path, { body, idempotencyKey, attempts: 3 });
}

/**
 * The service's refusal, for showing. A fault of the page's own is thrown on.
 * @param {unknown} error
 */
export function failureOf(error) {
  if (!(error instanceof VingtunError)) throw error;
  if (error.status === 401) sessionNews.dispatchEvent(new Event("refused"));
  return error;
}

/** @param {string} detail Of something that the console itself will not do. */
export const refusal = (detail) => new VingtunError("bad_request", detail);

/** @param {Failure} failure */
export function troubleWords({ transient, problem, status, detail }) {
  if (!transient) return detail;
  if (problem) return `The service cannot answer just now. ${detail}`;
  return status ? `The service is not answering (${status}).` : "The connection was lost.";
}

/** @type {(list: string) => (id: string) => string} */
const pathIn = (list) => (id) => {
  // A URL folds these away, and the request would reach another route.
  if (/^\.{0,2}$/.test(id)) throw refusal(`Nothing has the id "${id}".`);
  return `/v1/${list}/${encodeURIComponent(id)}`;
};

export const playerPath = pathIn("players");
export const tablePath = pathIn("tables");
export const roomPath = pathIn("rooms");
export const auditPath = pathIn("audits");
export const webhookPath = pathIn("webhooks");
