// SHA-256, and the things of docs/log-format.md that are made with it.

import { hex, utf8 } from "../bytes.js";

/** @param {string | Uint8Array<ArrayBuffer>} data */
export async function sha256(data) {
  const bytes = typeof data === "string" ? utf8.encode(data) : data;
  return hex(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)));
}

/** @param {LogEvent} event What its `hash` should be. */
export function hashOf({ hash: _, private: __, ...hashed }) {
  return sha256(canonical(hashed));
}

/**
 * @param {{ table_id: string, round: number }} event Any of the round's.
 * @param {number} seat
 * @param {string} entropy
 */
export function pledgeOf({ table_id, round }, seat, entropy) {
  return sha256(`vingtun pledge 1\n${table_id}\n${round}\n${seat}\n${entropy}`);
}

/** @param {Map<number, string>} shares By seat. */
export function mixOf(shares) {
  const lines = [...shares].sort(([a], [b]) => a - b).map(([seat, it]) => `${seat}:${it}\n`);
  return sha256(`vingtun cut 1\n${lines.join("")}`);
}

/**
 * RFC 8785, for values with no fractions.
 * @param {any} value
 * @returns {string}
 */
export function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const names = Object.keys(value).sort();
  return `{${names.map((name) => `${JSON.stringify(name)}:${canonical(value[name])}`)}}`;
}
