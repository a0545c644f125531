// The few lines that a stranger reads first. They never say more than the key allows.

import { keyId } from "../words/fairness.js";
import { sentences } from "../words/plain.js";

/** @typedef {import("../library.js").ProofReport} Report */
/** @typedef {import("./key.js").Standing} Standing */
/** @typedef {{ tone: "good" | "unsure" | "bad", heading: string, lines: (string | false)[] }} Verdict */

/** @type {Record<Standing, (id: string) => string>} */
const SIGNERS = {
  asking: (id) => `Signed with key ${id}. Looking that key up…`,
  matches: (id) => `Signed with key ${id}, which is the key that you pasted.`,
  differs: (id) => `Signed with key ${id}, which is not the key that you pasted.`,
  pinned: (id) => `Signed with key ${id}, which this browser has pinned from earlier play here.`,
  listed: (id) =>
    `Signed with key ${id}, which this site lists. Compare it with one from elsewhere.`,
  changed: (id) =>
    `Signed with key ${id}. This site lists it, but this browser has pinned another. Compare it below.`,
  unknown: (id) => `Signed with key ${id}, which is not known here. Anyone could have made it up.`,
};

/** @param {Report} report Whether it is this browser that is at fault, and not the proof. */
export function lacksCryptography({ summary }) {
  return summary.startsWith("No proof can be checked here");
}

/**
 * @param {Report} report
 * @param {Standing | undefined} standing That of its key, once the signatures have passed.
 * @param {import("../library.js").ProofStep[]} steps
 * @returns {Verdict}
 */
export function verdictOf(report, standing, steps) {
  const { verdict, round, fault } = report;
  if (verdict === "unreadable" || !standing) return unreadable(report);
  const signer = SIGNERS[standing](keyId(report.signing_key ?? ""));
  const vouched = ["matches", "pinned", "listed"].includes(standing);
  if (verdict === "unsound") {
    const heading = vouched
      ? `Round ${round} is false`
      : `Round ${round} is false, whoever made it`;
    return { tone: "bad", heading, lines: [`${fault?.detail}`, signer] };
  }
  if (standing === "differs") {
    const lines = [signer, "So it is not the word of that key's house, though its cards add up."];
    return { tone: "bad", heading: `Round ${round} is not signed with your key`, lines };
  }
  const unsure = standing === "asking" ? "" : ", but who signed it?";
  return {
    tone: vouched ? "good" : "unsure",
    heading: vouched ? `Round ${round} checks out` : `Round ${round} adds up${unsure}`,
    lines: [gist(report, steps), signer],
  };
}

/**
 * @param {Report} report
 * @param {import("../library.js").ProofStep[]} steps
 */
function gist(
  { voided, stacked_shuffles, shuffles_without_entropy, short_payments, marks },
  steps,
) {
  if (voided)
    return "The operator voided it. Until then it kept the rules, and all chips went back.";
  if (!steps.some(({ event }) => event.type === "card_dealt"))
    return "No card was dealt, and no chips were won or lost.";
  const kept = stacked_shuffles.length
    ? "The draws and payments follow the rules, but this is a test table whose cards were stacked."
    : "The cards follow from the shuffle, and the draws and payments from the rules.";
  const steered = !stacked_shuffles.length && shuffles_without_entropy.length;
  return sentences(
    kept,
    steered && "But no player added to the shuffle, so the house could have chosen it.",
    (short_payments.length || marks.count) && "See the notes below.",
  );
}

/**
 * @param {Report} report
 * @returns {Verdict}
 */
function unreadable(report) {
  const detail = `${report.fault?.detail}`;
  if (lacksCryptography(report)) {
    const lines = [`${detail} The round is shown as the link tells it, unchecked.`];
    return { tone: "unsure", heading: "This browser cannot check the round", lines };
  }
  if (report.fault?.check === "cut_short")
    return { tone: "unsure", heading: "This link was cut short", lines: [detail] };
  const altered = report.fault?.check === "signature";
  return {
    tone: altered ? "bad" : "unsure",
    heading: altered ? "This proof has been altered" : report.summary.split(". ")[0],
    lines: [detail, altered && "It shows nothing for or against the house."],
  };
}
