// Handing to the library, once, what an earlier release of this page kept in localStorage. Nothing
// is deleted, since a tab with that page may still be open.

import { vingtun } from "./service.js";
import { LAST_NAME, load, namesAfter, save } from "./storage.js";

const CONVERTED = "vingtun-converted";

/** @param {string} [key] The link's. Its guest goes first, and so is the one that a new key finds. */
export async function takeOverEarlierData(key = "") {
  for (const each of new Set([key, ...namesAfter("vingtun-guest:")]))
    await once(`vingtun-guest:${each}`, async ({ token, name }) => {
      if (name && !load(LAST_NAME)) save(LAST_NAME, name);
      if (token) await vingtun.adoptGuest(each, token);
      return token;
    });
  await once("vingtun-keys", async (keys) => {
    for (const each of keys.toReversed()) await vingtun.trust(each);
    return keys.length;
  });
  // An earlier page kept receipts beside a table's tokens.
  for (const prefix of ["vingtun:", "vingtun-evidence:"])
    for (const tableId of namesAfter(prefix).filter((name) => name.startsWith("tbl_")))
      await once(prefix + tableId, async ({ receipts = [], disputed = [] }) => {
        await vingtun.keepReceipts(tableId, [...receipts, ...disputed]);
        return receipts.length + disputed.length;
      });
}

/**
 * @param {string} name
 * @param {(value: any) => Promise<unknown>} convert Its result says whether there was anything.
 */
async function once(name, convert) {
  const value = !load(CONVERTED)?.includes(name) && load(name);
  // One damaged entry must not keep the page from opening.
  if (value && (await convert(value).catch(console.error)))
    save(CONVERTED, [...(load(CONVERTED) ?? []), name]);
}
