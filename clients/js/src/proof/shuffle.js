// The shuffle of docs/log-format.md, with WebCrypto. It shares no code with the server's.

import { fromHex, utf8 } from "../bytes.js";

const PACK = [..."CDHS"].flatMap((suit) => [..."A23456789TJQK"].map((rank) => rank + suit));

/**
 * @param {number} decks
 * @param {string[]} withheld Cards that were in a hand when the rest were shuffled.
 */
export function sortedPack(decks, withheld) {
  const cards = PACK.flatMap((card) => Array(decks).fill(card));
  for (const card of withheld) take(cards, card);
  return cards;
}

/**
 * @param {string[]} cards
 * @param {{ table_id: string, shuffle: number, seed: string, entropy: string, position: number }} inputs
 * @param {string[]} stacked A sandbox's cards for the top.
 */
export async function shuffled(
  cards,
  { table_id, shuffle, seed, entropy, position },
  stacked = [],
) {
  const hmac = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", fromHex(seed), hmac, false, ["sign"]);
  const order = [...cards];
  for (let block = 0, i = order.length - 1; i > 0; block++) {
    const message = utf8.encode(`${table_id}:${shuffle}:${block}:${entropy}`);
    const words = new DataView(await crypto.subtle.sign(hmac, key, message));
    for (let offset = 0; offset < words.byteLength && i > 0; offset += 4) {
      const word = words.getUint32(offset);
      // The highest words would favour the lowest places.
      if (word >= 2 ** 32 - (2 ** 32 % (i + 1))) continue;
      const j = word % (i + 1);
      [order[i], order[j]] = [order[j], order[i]];
      i--;
    }
  }
  order.push(...order.splice(0, position));
  return [...stacked.filter((card) => take(order, card)), ...order];
}

/**
 * Remove the topmost copy, and say whether there was one.
 * @param {string[]} cards
 * @param {string} card
 */
function take(cards, card) {
  const index = cards.indexOf(card);
  return index >= 0 && cards.splice(index, 1).length > 0;
}
