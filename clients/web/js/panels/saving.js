// Saving the log with this browser's receipts, and the command that checks that file.

import { button, download, el, fill } from "../dom.js";
import { VingtunError } from "../library.js";
import { refusalWords } from "../words/troubles.js";
import { commandElement } from "./command.js";

const SIGNED = /:.*:/;

/**
 * @param {import("../api.js").Api} api
 * @param {() => View | undefined} latest
 */
export function savingElement(api, latest) {
  const shown = el("div", { "aria-live": "polite" });
  const save = async () => {
    const [{ tableId, player }, records] = [api.session, await api.records()];
    // A browser would give a second file of one name a number, and the command would read the first.
    const name = `${tableId}-${new Date().toJSON().replace(/\D/g, "").slice(0, 14)}.ndjson`;
    fill(shown, el("p", {}, "Fetching the log…"));
    try {
      download(name, await api.log());
    } catch (error) {
      if (!(error instanceof VingtunError)) throw error;
      const alone = () => download(`${tableId}.receipts.json`, JSON.stringify(records));
      const trouble = el("p", { class: "down" }, `That did not work. ${refusalWords(error)}`);
      return fill(shown, trouble, button("Save only your receipts", alone, { class: "quiet" }));
    }
    const ownKey = latest()?.options.signed_moves && records.player_key;
    const options = [
      player && `--player=${player}`,
      player && ownKey && `--player-key=${ownKey}`,
      ...records.keys.map((key) => `--key=${key}`),
      // The file takes only signed ones.
      ...records.receipts.map((receipt) => !SIGNED.test(receipt) && `--receipt=${receipt}`),
    ];
    fill(shown, ...commandElement(name, options));
  };
  return el(
    "div",
    { class: "saving" },
    el("h3", {}, "Keep the evidence"),
    button("Save the log and your receipts", save, { class: "quiet" }),
    shown,
  );
}
