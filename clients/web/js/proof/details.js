// The rest of a sound proof's report, and the way to check it without this page.

import { button, download, el, fill } from "../dom.js";
import { commandElement } from "../panels/command.js";
import { folded, list } from "../panels/lists.js";
import { markWords } from "../panels/marks.js";
import { count, signed, spelled } from "../words/plain.js";
import { rulesOf } from "../words/rules.js";

/**
 * @param {import("../library.js").ProofReport} report
 * @param {import("../library.js").ProofStep[]} steps
 * @param {string} text
 */
export function detailsElement(report, steps, text) {
  const notes = notesOn(report);
  const seats = report.seats.map(({ seat, player_id, net, keys, unsigned_answers }) => {
    const signs = keys.length && !unsigned_answers ? "signed" : keys.length ? "partly signed" : "";
    const moves = signs ? ` Moves ${signs} with ${keys.join(" and ")}.` : " No move is signed.";
    return `Seat ${seat}${player_id ? `, ${player_id}` : ""}: ${signed(net)}.${moves}`;
  });
  return el(
    "section",
    {},
    notes.length > 0 && folded("Notes on this round", true, list(notes)),
    folded("Who played", false, list(seats), el("p", {}, `At table ${report.table_id}.`)),
    folded("The table's rules", false, list(rulesOf(steps[0].view))),
    folded("Check it without this page", false, savingElement(report, text)),
  );
}

/** @param {import("../library.js").ProofReport} report */
function notesOn({ marks, short_payments, shuffles_without_entropy, stacked_shuffles }) {
  const lines = [
    ...new Set(marks.first.map((mark) => `${spelled(markWords(mark))}.`)),
    short_payments.length &&
      `${count(short_payments.length, "hand")} paid less than was owed. That is right if the payer had no more, which one round cannot show.`,
    shuffles_without_entropy.length &&
      "No person added a random number to the shuffle, so the house could have chosen its order.",
    stacked_shuffles.length && "This sandbox table stacked its cards, so they were not random.",
  ];
  return lines.filter((line) => typeof line === "string");
}

/**
 * @param {import("../library.js").ProofReport} report
 * @param {string} text
 */
function savingElement({ table_id, round }, text) {
  const [shown, name] = [el("div"), `${table_id}-round-${round}.txt`];
  const save = () => {
    download(name, `${text}\n`);
    // Not the proof's own key, which would vouch for itself.
    fill(shown, ...commandElement(name, ["--key=THE_HOUSES_KEY"]));
  };
  return el("div", {}, button("Save the proof", save, { class: "quiet" }), shown);
}
