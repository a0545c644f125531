// Saving the log and this browser's evidence, with the command that checks them.

import { download, el, fill } from "../dom.js";
import { readLog } from "../proof/reading.js";
import { KEY, parseReceipt, RECEIPT } from "../proof/receipts.js";
import { tryingButton } from "./trying.js";

/**
 * @param {import("../fair/witness.js").Witness} witness
 * @param {() => Promise<import("../proof/log.js").Evidence>} gather
 */
export function savingElement({ api, evidence }, gather) {
  const shown = el("div");
  const trouble = el("p", { class: "down", "aria-live": "polite" });
  /** @param {(kept: import("../proof/log.js").Evidence, name: string) => unknown} saveFile */
  const saving = (saveFile) => async () => {
    const kept = await gather();
    const name = kept.tableId.replace(/\W/g, "_");
    const told = "This command checks the saved log against your receipts, and the rules too:";
    fill(shown, el("p", {}, told), el("pre", { tabindex: 0 }, command(kept, name)));
    await saveFile(kept, name);
  };
  const saveLog = saving(async (kept, name) => {
    const events = evidence.trail?.events ?? [];
    download(`${name}.ndjson`, completed(await api.log("?signed=true"), events, kept.receipts));
  });
  const saveReceipts = saving((kept, name) => {
    // Whoever had a share before it was opened could steer that round.
    const moves = kept.moves.map((move) => ({ ...move, share: undefined }));
    const all = { command: command(kept, name), ...kept, moves, events: evidence.trail?.events };
    download(`${name}.receipts.json`, JSON.stringify(all));
  });
  return el(
    "div",
    { class: "saving" },
    el("h3", {}, "Keep the evidence"),
    el(
      "div",
      { class: "moves" },
      tryingButton("Save the log", saveLog, trouble, { class: "quiet" }),
      tryingButton("Save your receipts", saveReceipts, trouble, { class: "quiet" }),
    ),
    trouble,
    shown,
  );
}

/**
 * Each part came from the server and is bound for a shell, so nothing of another form gets in.
 * @param {import("../proof/log.js").Evidence} kept
 * @param {string} name
 */
function command({ keys, player = "", disputed, receipts }, name) {
  return [
    `vingtun verify ${name}.ndjson`,
    ...(/^[\w.:-]+$/.test(player) ? [`--player=${player}`] : []),
    ...keys.filter((key) => KEY.test(key)).map((key) => `--key=${key}`),
    ...[...disputed, ...receipts].filter((it) => RECEIPT.test(it)).map((it) => `--receipt=${it}`),
  ].join(" \\\n  ");
}

/**
 * The log as it was served or, if that stops short, carried on with the events that were kept. A
 * receipt for the last of those then does the work of the signature line.
 * @param {string} text
 * @param {LogEvent[]} kept
 * @param {string[]} receipts
 */
function completed(text, kept, receipts) {
  const { lines } = readLog(text);
  const next = kept.findIndex(
    ({ seq, prev }) => seq === lines.length + 1 && lines.at(-1)?.includes(prev),
  );
  const signed = receipts.map(parseReceipt).filter(({ signature }) => signature);
  const last = kept.findLastIndex(({ hash }) => signed.some((each) => each.hash === hash));
  if (next < 0 || last < next) return text;
  const more = kept.slice(next, last + 1).map((event) => JSON.stringify(event));
  return `${[...lines, ...more].join("\n")}\n`;
}
