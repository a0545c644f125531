// What went wrong and what to do about it, in a player's words. The server's are for programmers.

import { VingtunError } from "../library.js";

/** @typedef {keyof typeof LINK_TROUBLES} LinkTrouble */

const COPY_AGAIN = "Copy the whole link again, or ask whoever sent it for a new one.";

export const LINK_TROUBLES = {
  nowhere: {
    heading: "Blackjack whose rounds anyone can check",
    help: "To play or watch, open the link that you were sent.",
  },
  damaged: {
    heading: "This link is not whole",
    help: `Part of it is missing or was changed, as happens when a message cuts a link short. ${COPY_AGAIN}`,
  },
  secret_key: {
    heading: "This link holds a secret key",
    help: "It has not been used. Do not pass it on, and ask whoever sent it for a player's link.",
  },
  unknown_key: {
    heading: "This link does not open a game here",
    help: `It was cut short, or has been withdrawn. ${COPY_AGAIN}`,
  },
  no_table: {
    heading: "This link does not lead to a table",
    help: `The table is not on this server, or the link was changed on its way. ${COPY_AGAIN}`,
  },
  invite_ended: {
    heading: "This invite has ended",
    help: "The host has stopped it, or replaced it with another. Ask them for a new link to play.",
  },
  seat_reissued: {
    heading: "This seat has a new link",
    help: "The host has replaced yours, so it no longer works. Ask them for the new one.",
  },
};

/** @type {Record<string, string>} */
const REFUSALS = {
  stale_prompt: "The server refused that as too late, though its log shows that it was in time.",
  cheating: "Play has stopped. See the warning.",
  untrusted_key: "The server has a new signing key. See the warning.",
  table_full: "The table is full. You can sit down when a seat comes free.",
  table_closed: "The table has closed.",
  already_seated: "You already have a seat here, in another tab or on another device.",
  insufficient_funds: "Your wallet does not have that many chips.",
  player_not_seated: "That game has ended.",
  not_found: "That game is no longer open.",
  token_revoked: "This link has been replaced. Ask for a new one.",
  unauthorized: "The server no longer knows this link. Ask for a new one.",
  forbidden: "This link does not allow that any more.",
};

/**
 * @param {string | undefined} kind Of the token that a table refused.
 * @param {Failure} problem
 * @returns {LinkTrouble}
 */
export function linkTrouble(kind, { status, code }) {
  if (code === "token_revoked") return kind === "invite" ? "invite_ended" : "seat_reissued";
  return status === 403 || status === 404 ? "no_table" : "damaged";
}

/** A move that was overtaken. */
export class TooLate extends Error {
  message = "That came too late: the table had moved on.";
}

/** @param {unknown} error */
export function refusalWords(error) {
  if (!(error instanceof Error)) return String(error);
  if (!(error instanceof VingtunError)) return error.message;
  if (error.code === "rate_limited") return error.message;
  if (error.transient) return "The server is not answering. Try again in a moment.";
  if (error.problem?.retry_at) return noGuestsWords(error.problem.retry_at);
  return REFUSALS[error.code] ?? error.message;
}

/** @param {string} until */
function noGuestsWords(until) {
  const minute = new Date(Math.ceil(Date.parse(until) / 60_000) * 60_000);
  const when = minute.toLocaleString([], { dateStyle: "long", timeStyle: "short" });
  return `This link has let in all the new guests that it can for now. Come back on ${when}.`;
}
