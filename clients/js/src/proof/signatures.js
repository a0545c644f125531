// Following each seat's key, and checking that it signed each of the seat's answers.

import { fromBase64 } from "../bytes.js";
import { isSigned, isWeak, whyNoSignatures } from "./ed25519.js";
import { must } from "./faults.js";
import { canonical } from "./hashes.js";

/**
 * What a player signs.
 * @param {string} tableId
 * @param {string} promptHash
 * @param {Action} action As it is logged.
 */
export function moveText(tableId, promptHash, { signature: _, ...action }) {
  return `vingtun move 1\n${tableId}\n${promptHash}\n${canonical(action)}\n`;
}

export class Signatures {
  /** @type {Map<number, string | null>} By seat. Part of a log may not tell of every seat's. */
  keys = new Map();
  checked = 0;
  /** @type {Map<number, string>} The hash of each seat's last prompt. */
  #prompts = new Map();

  /** @param {Options} options */
  constructor(options) {
    this.allowed = Boolean(options.signed_moves);
  }

  /** @param {LogEvent} event */
  async follow({ type, data, cause, hash, table_id }) {
    if (cause?.seat && "prompt_id" in cause.action)
      await this.#check(table_id, cause.seat, cause.action);
    if (type === "prompt_opened") this.#prompts.set(data.seat, hash);
    if (type === "seat_taken") this.keys.set(data.seat, null);
    if (type !== "key_set") return;
    must(this.allowed, "this table takes no key.");
    must(!data.key || !isWeak(fromBase64(data.key)), "anyone could sign with that key.");
    this.keys.set(data.seat, data.key);
  }

  /**
   * @param {string} tableId
   * @param {number} seat
   * @param {Action} action
   */
  async #check(tableId, seat, action) {
    const [key, prompt] = [this.keys.get(seat), this.#prompts.get(seat)];
    if (key === undefined || !prompt) return;
    must(!key === !action.signature, "a move is signed if, and only if, its seat has a key.");
    if (!key || !action.signature || (await whyNoSignatures())) return;
    const text = moveText(tableId, prompt, action);
    const signed = await isSigned(fromBase64(key), fromBase64(action.signature), text);
    must(signed, `the key of seat ${seat} did not sign that move.`, "conduct");
    this.checked++;
  }
}
