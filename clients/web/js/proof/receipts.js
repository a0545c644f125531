// Signed receipts and the keys that check them, with WebCrypto's Ed25519.

import { hex } from "../hex.js";
import { sha256, utf8 } from "./hashes.js";

export const KEY = /^vingtun\+([0-9a-f]{8})\+([A-Za-z0-9+/]{44})$/;
export const RECEIPT =
  /^([1-9][0-9]{0,15}):([0-9a-f]{64})(?::([A-Za-z0-9+/]{90}[AEIMQUYcgkosw048]=))?$/;

// The y of each point of small order. Anyone can sign for such a key, so its owner could disown
// every receipt.
const PRIME = 2n ** 255n - 19n;
const ORDER_8 = 0x05fc536d880238b13933c6d305acdfd5f098eff289f4c345b027b2c28f95e826n;
const WEAK = [0n, 1n, PRIME - 1n, ORDER_8, PRIME - ORDER_8];
const ANY_KEY = "vingtun+cba1a1b7+AQl8hD8z9TkIqwgIOQ+3LagXJStMUf9HZwTkIliQvpjh";

/** Why this page cannot check a signature, or "" if it can. */
export const whyNoSignatures = crypto.subtle
  ? await publicKey(ANY_KEY).then(
      () => "",
      () => "This browser has no Ed25519, which signatures need.",
    )
  : "Browsers allow cryptography only on pages served over HTTPS, or from this computer.";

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
  const text = utf8.encode(`vingtun receipt 1\n${tableId}\n${seq}\n${hash}\n`);
  for (const key of keys.filter((each) => keyId(each) === hex(bytes.slice(0, 4)))) {
    const usable = await publicKey(key).catch(() => null);
    if (usable && (await crypto.subtle.verify("Ed25519", usable, bytes.slice(4), text))) return key;
  }
}

/** @param {string} key */
export function keyId(key) {
  return KEY.exec(key)?.[1];
}

/** @param {string} key Null comes back if it is malformed or weak. */
async function publicKey(key) {
  const [, id, encoded] = KEY.exec(key) ?? [];
  const typed = fromBase64(encoded);
  const digest = await sha256(Uint8Array.of(...utf8.encode("vingtun\n"), ...typed));
  const raw = typed.slice(1);
  const y = (BigInt(`0x${hex(raw.toReversed())}`) % 2n ** 255n) % PRIME;
  if (typed[0] !== 1 || !digest.startsWith(id) || WEAK.includes(y)) return null;
  return crypto.subtle.importKey("raw", raw, "Ed25519", false, ["verify"]);
}

/** @param {string} text */
function fromBase64(text) {
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
}
