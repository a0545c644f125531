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
  only_address: {
    heading: "This is a table's address, without an invitation",
    help: "It opens the table only in a browser that has been there. Ask your friend to press “Invite a friend” at the table, and to send you that link.",
  },
  wallet_ended: {
    heading: "This link no longer opens a wallet",
    help: "It has been withdrawn, or was changed on its way. Nothing on this device has changed. If the other device still has the wallet, make a new link there.",
  },
  no_storage: {
    heading: "This browser will not let the page keep anything",
    help: "Your wallet and your seat are kept in the browser, whose storage is blocked or full. Allow cookies and site data for this site, or use another browser. Then open your link again.",
  },
  broken: {
    heading: "The page did not load",
    help: "The server may be busy, or the connection was lost. Nothing of yours is lost.",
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
  not_your_turn: "It is not your turn.",
  illegal_action: "You cannot do that just now.",
  already_answered: "You have already answered that.",
  invalid_request: "That is not allowed here. Check it, and try again.",
  cheating: "Play has stopped. See the warning.",
  untrusted_key: "The server has a new signing key. See the warning.",
  needs_newer_client: "This page is out of date. Reload it.",
  table_full: "The table is full. You can sit down when a seat comes free.",
  table_closed: "The table has closed.",
  room_closed: "This game is closed for now. Come back later.",
  seat_taken: "Somebody has just taken that seat.",
  seat_leaving: "You are still leaving your last table. Try again when its round has ended.",
  already_seated: "You already have a seat here, in another tab or on another device.",
  insufficient_funds: "Your wallet does not have that many chips.",
  limit_reached: "That would be more than the table, or this page, can hold.",
  seed_sealed:
    "The link would give away cards that are still to be dealt. Come back when a round has been played with a new shuffle, or the table has closed.",
  player_not_seated: "That game has ended.",
  not_found: "That game is no longer open.",
  token_revoked: "This link has been replaced. Ask for a new one.",
  unauthorized: "The server no longer knows this link. Ask for a new one.",
  forbidden: "This link does not allow that any more.",
};
const UNFORESEEN = "Something went wrong. Try again, or reload the page.";
const BAD_NAME = "That name will not do. Use up to 64 letters, digits or signs.";

/** @type {Record<string, (when: string) => string>} Those that say when they end. */
const FOR_A_TIME = {
  player_blocked: breakWords,
  loss_limit_reached: (when) =>
    `That would take you past your daily loss limit. Chips at a table count until you leave it. A new day begins on ${when}.`,
  limit_reached: (when) => `That is as much as is allowed for now. Come back on ${when}.`,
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

/** A failure that is already in a player's words. No other error's message is ever shown. */
export class Told extends Error {}

/** A move that was overtaken. */
export class TooLate extends Told {
  message = "That came too late: the table had moved on.";
}

/** @param {unknown} error */
export function refusalWords(error) {
  if (error instanceof Told) return error.message;
  if (!(error instanceof VingtunError)) {
    console.error(error);
    return UNFORESEEN;
  }
  const { code, problem } = error;
  if (code === "rate_limited") return `That was too much at once. ${tryAgainWords(error)}`;
  if (error.transient) return "The server is not answering. Try again in a moment.";
  if (problem?.retry_at && code in FOR_A_TIME) return FOR_A_TIME[code](dateWords(problem.retry_at));
  if (problem?.errors?.some(({ field }) => field === "name")) return BAD_NAME;
  return REFUSALS[code] ?? UNFORESEEN;
}

/** @param {string} when A player cannot tell their own break from the operator's block by it. */
export function breakWords(when) {
  return `You are on a break from play until ${when}.`;
}

/** @param {Failure} error */
export function tryAgainWords({ retryAfter = 0 }) {
  const minutes = Math.ceil(retryAfter / 60);
  return `Try again in ${minutes > 1 ? `${minutes} minutes` : "a minute"}.`;
}

/** @param {string} until It is rounded up, so that nobody comes back too soon. */
export function dateWords(until) {
  const minute = new Date(Math.ceil(Date.parse(until) / 60_000) * 60_000);
  return minute.toLocaleString([], { dateStyle: "long", timeStyle: "short" });
}
