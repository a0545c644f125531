// JSON in this browser's storage, read afresh each time, since another tab may share it.

import { browserStore } from "./library.js";

/** The name that the visitor last gave. */
export const LAST_NAME = "vingtun-name";
/** True while that name is an edit which the server has yet to hear of. */
export const NAME_UNSENT = "vingtun-name-unsent";
const TRIAL = "vingtun-trial";

/** Whether the page and the library can keep things. A browser may block or fill any one store. */
export async function storageWorks() {
  try {
    for (const store of [localStorage, sessionStorage]) {
      store.setItem(TRIAL, "1");
      store.removeItem(TRIAL);
    }
    await browserStore().update(TRIAL, () => undefined);
    return true;
  } catch {
    return false;
  }
}

/** @param {string} key An entry that is damaged, or is another page's, reads as missing. */
export function load(key) {
  const text = localStorage.getItem(key);
  try {
    return JSON.parse(text ?? "null");
  } catch {
    return null;
  }
}

/**
 * @param {string} key
 * @param {unknown} value
 */
export function save(key, value) {
  localStorage.setItem(key, JSON.stringify(value));
}

/** @param {string} prefix The rest of each key that begins with it. */
export function namesAfter(prefix) {
  return Object.keys(localStorage).flatMap((key) =>
    key.startsWith(prefix) ? [key.slice(prefix.length)] : [],
  );
}

/**
 * @template T
 * @param {Record<string, T>} record
 * @param {number} most
 */
export function newest(record, most) {
  return Object.fromEntries(Object.entries(record).slice(-most));
}
