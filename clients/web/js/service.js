// The service that served this page, as the library reaches it.

import { pause } from "./dom.js";
import { Vingtun } from "./library.js";
import { dismiss, notify } from "./notices.js";

/** For a read that its caller repeats, or can do without. */
export const ONCE = { attempts: 1 };

/** What a notice of a lost connection may add. */
export const reassurance = { words: "" };

export const vingtun = new Vingtun(new URL(".", location.href), { onTrouble: tellTrouble });

/** @param {Failure | null} error One that is about to be tried again. */
export function tellTrouble(error) {
  if (!error) return dismiss("connection");
  const what = error.status ? "The server is not answering." : "The connection was lost.";
  notify("connection", `${what} Reconnecting… ${reassurance.words}`.trim());
}

/**
 * Wait longer after each failure, and for as long as the server asked, up to a minute.
 * @param {number} failures
 * @param {Failure} error
 */
export function backOff(failures, { retryAfter = 0 }) {
  return pause(Math.max(Math.min(250 * 2 ** failures, 4000), Math.min(retryAfter, 60) * 1000));
}
