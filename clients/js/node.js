// The library as Node imports it: its state is in files, and each name is a guest of its own.

import { fileStore } from "./src/file-store.js";
import { Vingtun as InBrowser } from "./vingtun.js";

export * from "./vingtun.js";
export { fileStore };

export class Vingtun extends InBrowser {
  /**
   * @param {string | URL} url
   * @param {import("./types.js").Settings} settings
   */
  constructor(url, { store = fileStore(), guestPerName = true, ...others } = {}) {
    super(url, { store, guestPerName, ...others });
  }
}
