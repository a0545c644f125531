// Ed25519 through WebCrypto, made as strict as docs/log-format.md asks whatever the browser.

import { base64, fromBase64, hex, utf8 } from "../bytes.js";

const PRIME = 2n ** 255n - 19n;
const GROUP_ORDER = 2n ** 252n + 27742317777372353535851937790883648493n;
const ORDER_8 = 0x05fc536d880238b13933c6d305acdfd5f098eff289f4c345b027b2c28f95e826n;
// The y of each point of small order.
const SMALL = [0n, 1n, PRIME - 1n, ORDER_8, PRIME - ORDER_8];
const ANY_KEY = "O2onvM62pC1io6jQKm8Nc2UyFXcd4kOmOsBIoYtZ2ik=";

/** @typedef {{ key: string, secret: string }} KeyPair In base64: raw, and PKCS #8. */

/** @type {Promise<string | null> | undefined} */
let lacking;

/** Why no signature can be made or checked here, or null if one can. */
export async function whyNoSignatures() {
  if (!crypto.subtle)
    return "Browsers allow cryptography only on pages served over HTTPS, or from this computer.";
  lacking ??= imported(fromBase64(ANY_KEY)).then(
    () => null,
    () => "This browser has no Ed25519, which signatures need.",
  );
  return lacking;
}

/**
 * Anyone can sign for a weak key, so its owner could disown every signature.
 * @param {Uint8Array} point
 */
export function isWeak(point) {
  const y = littleEndian(point) % 2n ** 255n;
  return y >= PRIME || SMALL.includes(y);
}

/**
 * @param {Uint8Array<ArrayBuffer>} key
 * @param {Uint8Array<ArrayBuffer>} signature
 * @param {string} text
 */
export async function isSigned(key, signature, text) {
  if (signature.length !== 64 || isWeak(key) || isWeak(signature.slice(0, 32))) return false;
  if (littleEndian(signature.slice(32)) >= GROUP_ORDER) return false;
  // A key that is not on the curve has signed nothing.
  const usable = await imported(key).catch(() => null);
  return usable !== null && crypto.subtle.verify("Ed25519", usable, signature, utf8.encode(text));
}

/** @returns {Promise<KeyPair>} */
export async function newKeyPair() {
  const made = await crypto.subtle.generateKey("Ed25519", true, ["sign", "verify"]);
  const { publicKey, privateKey } = /** @type {CryptoKeyPair} */ (made);
  return {
    key: base64(await crypto.subtle.exportKey("raw", publicKey)),
    secret: base64(await crypto.subtle.exportKey("pkcs8", privateKey)),
  };
}

/**
 * @param {KeyPair} pair
 * @param {string} text
 */
export async function sign({ secret }, text) {
  const key = await crypto.subtle.importKey("pkcs8", fromBase64(secret), "Ed25519", false, [
    "sign",
  ]);
  return base64(await crypto.subtle.sign("Ed25519", key, utf8.encode(text)));
}

/** @param {Uint8Array<ArrayBuffer>} key */
function imported(key) {
  return crypto.subtle.importKey("raw", key, "Ed25519", false, ["verify"]);
}

/** @param {Uint8Array} bytes */
function littleEndian(bytes) {
  return BigInt(`0x${hex(bytes.toReversed())}`);
}
