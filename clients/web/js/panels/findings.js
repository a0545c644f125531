// What Verify found, in words.

import { el } from "../dom.js";
import { HOST_CAN_KNOW, keyId } from "../words/fairness.js";
import { count, signed } from "../words/plain.js";

/** @typedef {string | 0 | false | null | undefined} Line */
/** @typedef {NonNullable<LogReport["counts"]>} Counts */

const KEEP = "Save the log and your receipts, and keep this browser's data as evidence.";

/** @type {Record<Schemas["Mark"]["kind"], (seat: number | null) => string>} */
const MARKS = {
  default: (seat) => `the table answered for seat ${seat}, as it does after a time-out`,
  voided: () => "the operator voided the round",
  pack_retired: () => "the operator threw away the pack",
  token_reissued: (seat) => `the operator took a new token for seat ${seat}`,
  share_withheld: (seat) => `the share of seat ${seat} was not opened`,
  unfinished: () => "the round has not finished",
  no_own_entropy: () => "the shuffle had no random number of yours",
  key_changed: (seat) => `the key of seat ${seat} changed in mid-round, as on a change of device`,
  other_key: () => "a move is logged as yours, and was not from this browser",
};

/**
 * @param {LogReport} report
 * @param {import("../library.js").Evidence | null} cheating What was caught during play.
 */
export function tellFindings(report, cheating) {
  const caught = cheating
    ? [
        el("h3", { class: "down" }, "This browser caught the server out"),
        el("p", {}, `${cheating.detail} ${KEEP}`),
      ]
    : [];
  const { counts, luck } = report;
  if (!counts) return [...caught, ...failure(report)];
  const clear = !cheating && !luck?.beyond_luck;
  return [
    ...caught,
    el("h3", { class: clear && "up" }, `No fault found${clear ? "" : " in the log itself"}`),
    ...protection(report),
    ...marks(report),
    el("h3", {}, "Checked"),
    list(checked(report, counts)),
    el("h3", {}, "Not checked"),
    list(unchecked(report, counts)),
  ];
}

/** @param {LogReport} report */
function failure({ verdict, summary, fault }) {
  const detail = el("p", {}, fault?.detail);
  if (verdict === "unreadable") return [el("h3", {}, summary.split(". ")[0]), detail];
  if (fault?.check !== "fork" && fault?.check !== "receipt")
    return [el("h3", { class: "down" }, "This log is not sound"), detail, el("p", {}, KEEP)];
  const why = "A server's failover can do that, and so can a dishonest house.";
  return [
    el("h3", { class: "down" }, "History was lost or changed"),
    detail,
    el("p", {}, `${why} This browser cannot tell which. ${KEEP}`),
  ];
}

/** @param {LogReport} report */
function protection({ rounds_played, protected: safe, marked, luck, options }) {
  if (rounds_played === null || !safe || !marked || !luck) return [];
  const meaning = options?.joint_cut
    ? "A round is protected if it had your share in its cut, and has no mark."
    : "Only a casino table with a joint cut protects a round against the house.";
  return [
    el("h3", {}, `${safe.rounds} of your ${count(rounds_played, "round")} protected`),
    el("p", {}, meaning),
    safe.rounds + marked.rounds > 0 && resultsTable({ Protected: safe, Marked: marked }),
    luck.withheld > 0 && el("p", { class: luck.beyond_luck && "down" }, luckWords(luck)),
  ];
}

/** @param {Record<string, Required<Schemas["RoundResults"]>>} groups */
function resultsTable(groups) {
  const headings = ["Your rounds", "Played", "Won", "Lost", "Net"];
  const rows = Object.entries(groups).map(([name, { rounds, wins, losses, net }]) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, name),
      ...[rounds, wins, losses].map((figure) => el("td", {}, String(figure))),
      el("td", { class: net > 0 ? "up" : net < 0 && "down" }, signed(net)),
    ),
  );
  const head = el("tr", {}, ...headings.map((text) => el("th", { scope: "col" }, text)));
  return el("table", {}, el("thead", {}, head), el("tbody", {}, ...rows));
}

/** @param {Required<Schemas["Luck"]>} luck */
function luckWords({ withheld, withheld_lost, others, others_lost, beyond_luck }) {
  const figures = `You lost ${withheld_lost} of the ${count(withheld, "round")} in which another seat withheld its share, and ${others_lost} of the other ${others}.`;
  return beyond_luck
    ? `${figures} That gap is beyond luck. Leave this table.`
    : `${figures} Luck could explain that.`;
}

/** @param {LogReport} report */
function marks({ marks, player_id }) {
  if (!marks?.count) return [el("h3", {}, "No marks")];
  const more = marks.count - marks.first.length;
  const lines = marks.first.map(({ round, seat, kind }) => `Round ${round}: ${MARKS[kind](seat)}.`);
  const meaning = `A mark is a place where the server's word settled something${player_id ? " that could have touched you" : ""}. Honest tables have some.`;
  const elsewhere =
    "This browser cannot know who made a move that it did not sign. It was you if you played on another device, or before this browser's data was cleared.";
  return [
    el("h3", {}, count(marks.count, "mark")),
    el("p", {}, meaning),
    marks.first.some(({ kind }) => kind === "other_key") && el("p", {}, elsewhere),
    list([...lines, more > 0 && `And ${more} more.`]),
  ];
}

/**
 * @param {LogReport} report
 * @param {Counts} counts
 */
function checked({ events, signing_key, receipts_matched }, counts) {
  const { revealed_shuffles: revealed, joint_cuts, cards, own_cuts, signed_moves } = counts;
  return [
    `The hash chain of ${count(events, "event")} is unbroken.`,
    signing_key &&
      `It is signed with the key ${keyId(signing_key)}, which this browser had pinned.`,
    revealed && `${count(revealed, "shuffle")} matched the commitment made before the cut.`,
    joint_cuts &&
      `${count(joint_cuts, "joint cut")} mixed every share that was opened, as pledged.`,
    cards && `${count(cards, "card")} came in the order that the shuffles give.`,
    "Every chip that moved was due by the log's own results.",
    own_cuts && `The log has ${count(own_cuts, "cut")} with a random number from your seat.`,
    signed_moves && `${count(signed_moves, "move")} had the signature of the seat's key.`,
    receipts_matched &&
      `The log has ${count(receipts_matched, "receipt")} that this browser kept during play.`,
  ];
}

/**
 * @param {LogReport} report
 * @param {Counts} counts
 */
function unchecked({ signature, options, player_id, game }, counts) {
  const { sealed_shuffles: sealed, stacked_shuffles: stacked } = counts;
  // At a joint cut the marks say which of a player's rounds lacked their share.
  const uncut = counts.revealed_shuffles + sealed - counts.own_cuts;
  const others = options?.joint_cut && player_id ? 0 : uncut;
  return [
    "The rules of play, and the payments that follow from them. The command vingtun verify checks those too.",
    signature === "none" && "The signatures. This browser has no Ed25519, which they need.",
    player_id &&
      !options?.signed_moves &&
      "That the moves logged as yours are the ones that you made. This table does not have moves signed.",
    sealed && `The order of ${count(sealed, "shuffle")} whose seed is still sealed.`,
    others &&
      `That the server could not choose the order of ${count(others, "shuffle")} that you did not cut.`,
    stacked &&
      `That the cards were random: this sandbox table stacked ${count(stacked, "shuffle")}.`,
    "That nobody who runs the server looked at the cards, or altered this page.",
    game === "rotating_bank" && HOST_CAN_KNOW,
  ];
}

/** @param {Line[]} lines */
function list(lines) {
  return el("ul", {}, ...lines.map((line) => (line ? el("li", {}, line) : null)));
}
