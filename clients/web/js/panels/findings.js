// What Verify found, in words.

import { el } from "../dom.js";
import { keyId, whyNoSignatures } from "../proof/receipts.js";
import { actionLabel, count } from "../words/plain.js";

/** @typedef {import("../proof/log.js").Findings} Findings */
/** @typedef {string | 0 | false | undefined} Line */

const MOST_LISTED = 100;

/** @type {Record<Schemas["Mark"]["kind"], (seat: number | null) => string>} */
const MARKS = {
  default: (seat) => `the table answered for seat ${seat}, as it does after a time-out`,
  voided: () => "the operator voided the round",
  pack_retired: () => "the operator threw away the pack",
  token_reissued: (seat) => `the operator took a new token for seat ${seat}`,
  share_withheld: (seat) => `the share of seat ${seat} was not opened`,
  unfinished: () => "the round has not finished",
  no_own_entropy: () => "the shuffle had no random number of yours",
};

/** @param {Findings} found */
export function tellFindings(found) {
  const lost = lostMoves(found);
  const unsent = found.unsent.map(({ round, type }) => `Round ${round}: ${actionLabel(type)}.`);
  return [
    lost.length
      ? el("h3", { class: "down" }, "The log lacks something that you sent")
      : el(
          "h3",
          { class: !unsent.length && "up" },
          `No fault found${unsent.length ? " in the log itself" : ""}`,
        ),
    ...listed(lost, "Either it came too late, or the server did not want it."),
    unsent.length > 0 && el("h3", { class: "down" }, "Moves that this browser did not send"),
    ...listed(unsent, "Unless you made these on another device, the server made them up."),
    ...protection(found),
    el("h3", {}, "Checked"),
    list(checked(found)),
    el("h3", {}, "Not checked"),
    list(unchecked(found)),
  ];
}

/** @param {Findings} found */
function lostMoves({ lostCuts, dropped }) {
  return [
    ...lostCuts.map((shuffle) => `Your cut of shuffle ${shuffle} was sent, and not logged.`),
    ...dropped.map(({ round, type }) => {
      const what = type === "cut" ? "share" : actionLabel(type);
      return `Round ${round}: your ${what} was sent, and not logged.`;
    }),
  ];
}

/** @param {Findings} found */
function protection({ rounds, marks, joint, unsent }) {
  const lines = marks.map(({ round, seat, kind }) => `Round ${round}: ${MARKS[kind](seat)}.`);
  const doubt = unsent.length ? " This count takes the moves above to be yours." : "";
  const meaning = `A mark is a place where the server's word settled something${rounds ? " that could have touched you" : ""}. Honest tables have some.`;
  return [
    rounds &&
      el("h3", {}, `${rounds.protected} of your ${count(rounds.played, "round")} protected`),
    rounds &&
      el(
        "p",
        {},
        joint
          ? `A round is protected if it had your share in its cut, and has no mark.${doubt}`
          : "Only a casino table with a joint cut protects a round against the house.",
      ),
    el("h3", {}, marks.length ? count(marks.length, "mark") : "No marks"),
    ...listed(lines, meaning),
  ];
}

/** @param {Findings} found */
function checked({ events, key, revealed, jointCuts, cards, cuts, moves, roundsSeen, receipts }) {
  return [
    `The hash chain of ${count(events, "event")} is unbroken.`,
    key && `It is signed with the key ${keyId(key)}, which this browser had pinned.`,
    revealed && `${count(revealed, "shuffle")} matched the commitment made before the cut.`,
    jointCuts && `${count(jointCuts, "joint cut")} mixed every share that was opened, as pledged.`,
    cards && `${count(cards, "card")} came in the order that the shuffles give.`,
    "Every chip that moved was due by the log's own results.",
    cuts && `The log has ${count(cuts, "cut")} as made in this browser, random number included.`,
    moves && `The log has ${count(moves, "move")} as sent from this browser.`,
    roundsSeen && `The cards and results on screen in ${count(roundsSeen, "round")} are the log's.`,
    receipts && `The log has ${count(receipts, "receipt")} that this browser kept during play.`,
  ];
}

/** @param {Findings} found */
function unchecked({ sealed, revealed, cuts, stacked, joint, rounds }) {
  // At a joint cut the marks say which of a player's rounds lacked their share.
  const others = joint && rounds ? 0 : revealed + sealed - cuts;
  return [
    "The rules of play, and the payments that follow from them. The command vingtun verify checks those too.",
    whyNoSignatures && `The signatures. ${whyNoSignatures}`,
    sealed && `The order of ${count(sealed, "shuffle")} whose seed is still sealed.`,
    others &&
      `That the server could not choose the order of ${count(others, "shuffle")} that this browser did not cut.`,
    stacked &&
      `That the cards were random: this sandbox table stacked ${count(stacked, "shuffle")}.`,
    "That nobody who runs the server looked at the cards, or altered this page.",
  ];
}

/**
 * @param {string[]} lines
 * @param {string} comment
 */
function listed(lines, comment) {
  const more = lines.length - MOST_LISTED;
  const shown = [...lines.slice(0, MOST_LISTED), more > 0 && `And ${more} more.`];
  return lines.length ? [list(shown), el("p", {}, comment)] : [];
}

/** @param {Line[]} lines */
function list(lines) {
  return el("ul", {}, ...lines.map((line) => (line ? el("li", {}, line) : null)));
}
