// The server's signing keys, pinned at first sight. Only the player can add to them.

import { KEY } from "../proof/receipts.js";
import { load, save } from "../storage.js";

const STORED = "vingtun-keys";
const MOST_KEYS = 20;

/** @returns {string[]} The newest first. */
export function pinnedKeys() {
  return load(STORED) ?? [];
}

/** @param {string[]} keys */
export function pin(keys) {
  const all = new Set([...keys.filter((key) => KEY.test(key)), ...pinnedKeys()]);
  save(STORED, [...all].slice(0, MOST_KEYS));
}

/** @param {import("../api.js").Api} api */
export async function pinAtFirstSight(api) {
  if (pinnedKeys().length) return;
  const keys = await api.signingKeys();
  // Another tab may have been first.
  if (!pinnedKeys().length) pin(keys);
}
