// Signed receipts, and the house's keys that check them.

import { fromBase64, hex, utf8 } from "../bytes.js";
import { isSigned } from "./ed25519.js";
import { sha256 } from "./hashes.js";

export const KEY = /^vingtun\+([0-9a-f]{8})\+([A-Za-z0-9+/]{44})$/;
export const RECEIPT =
  /^([1-9][0-9]{0,15}):([0-9a-f]{64})(?::([A-Za-z0-9+/]{90}[AEIMQUYcgkosw048]=))?$/;

/** @param {string} receipt `SEQ:HASH`, with or without `:SIGNATURE`. */
export function parseReceipt(receipt) {
  const [, seq, hash, signature] = RECEIPT.exec(receipt) ?? [];
  return { seq: Number(seq), hash, signature };
}

/**
 * The one of these keys that signed a receipt, if any did.
 * @param {string[]} keys
 * @param {string} tableId
 * @param {string} receipt
 */
export async function signerOf(keys, tableId, receipt) {
  const { seq, hash, signature } = parseReceipt(receipt);
  if (!signature) return;
  const bytes = fromBase64(signature);
  const text = `vingtun receipt 1\n${tableId}\n${seq}\n${hash}\n`;
  for (const key of keys) {
    const [, id, encoded] = KEY.exec(key) ?? [];
    if (id !== hex(bytes.slice(0, 4))) continue;
    const typed = fromBase64(encoded);
    const digest = await sha256(Uint8Array.of(...utf8.encode("vingtun\n"), ...typed));
    const wellFormed = typed[0] === 1 && digest.startsWith(id);
    if (wellFormed && (await isSigned(typed.slice(1), bytes.slice(4), text))) return key;
  }
}

/** @param {import("../../types.js").ProofOptions} given What a verifier's caller gave it. */
export function checkGiven({ receipts, playerId, playerKeys }) {
  const malformed = receipts?.find((receipt) => !RECEIPT.test(receipt));
  if (malformed !== undefined) throw new TypeError(`This is not a receipt: ${malformed}`);
  if (playerKeys?.length && !playerId)
    throw new TypeError("playerKeys needs the playerId whose keys they are.");
}

/** @param {string} key */
export function keyId(key) {
  return KEY.exec(key)?.[1];
}
