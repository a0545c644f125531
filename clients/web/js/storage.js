// JSON in this browser's storage, read afresh each time, since another tab may share it.

/** The name that the visitor last played under. */
export const LAST_NAME = "vingtun-name";

/** @param {string} key */
export function load(key) {
  return JSON.parse(localStorage.getItem(key) ?? "null");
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
