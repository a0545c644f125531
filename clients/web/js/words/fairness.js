// What this browser does to hold the house to its word, and what it cannot do.

import { sentences } from "./plain.js";
import { isCasino } from "./rules.js";

export const HOST_CAN_KNOW =
  "In the private game the server knows every card, so a host who holds a seat can still know the cards. Play it with a host whom you trust.";

export const HISTORY_CHANGED =
  "The table's history was lost or changed. A server's failover can do that. See Verify.";

/** @type {Record<string, { heading: string, help: string }>} Why the library shows no more. */
export const STOPS = {
  cheating: {
    heading: "Play has stopped",
    help: "The server showed something that its own signed log contradicts, so this browser makes no more moves. Verify has the evidence.",
  },
  untrusted_key: {
    heading: "The server has a new signing key",
    help: "This browser makes no move until you trust it. See the warning.",
  },
  needs_newer_client: {
    heading: "This table needs a newer page",
    help: "This page cannot check its rules. Reload to get the latest.",
  },
};

/** @param {string} key The house's, which is written `vingtun+ID+KEY`. */
export const keyId = (key) => key.split("+")[1];

/**
 * @param {View} view
 * @param {string | null} unprotected
 */
export function standingWords(view, unprotected) {
  const { joint_cut, signed_moves } = view.options;
  const limit = !isCasino(view) && HOST_CAN_KNOW;
  if (!view.you) return sentences(limit);
  if (unprotected)
    return sentences(
      "This page cannot protect your rounds, or sign your moves.",
      unprotected,
      limit,
    );
  return sentences(
    "This browser checks the table against the server's signed log.",
    signed_moves && "It signs your moves.",
    joint_cut && "It adds its own secret share to each shuffle that you stake on.",
    limit,
  );
}
