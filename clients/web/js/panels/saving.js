// Saving the log and this browser's records, with the command that checks them.

import { download, el, fill } from "../dom.js";
import { tryingButton } from "./trying.js";

/**
 * @param {import("../api.js").Api} api
 * @param {() => View | undefined} latest
 */
export function savingElement(api, latest) {
  const { tableId } = api.session;
  const shown = el("div");
  const trouble = el("p", { class: "down", "aria-live": "polite" });
  const gather = async () => {
    const [records, { player }] = [await api.records(), api.session];
    const signs = latest()?.options.signed_moves;
    const command = commandFor(tableId, player, signs ? records : { ...records, player_key: null });
    const told = "This command checks the saved log against your receipts, and the rules too:";
    fill(shown, el("p", {}, told), el("pre", { tabindex: 0 }, command));
    return { command, table_id: tableId, player_id: player, ...records };
  };
  const saveLog = async () => {
    await gather();
    download(`${tableId}.ndjson`, await api.log());
  };
  const saveReceipts = async () =>
    download(`${tableId}.receipts.json`, JSON.stringify(await gather()));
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
 * @param {string} tableId
 * @param {string | undefined} player
 * @param {import("../library.js").Records} records
 */
function commandFor(tableId, player, { keys, receipts, player_key }) {
  const options = [
    player && `--player=${player}`,
    player && player_key && `--player-key=${player_key}`,
    ...keys.map((key) => `--key=${key}`),
    ...receipts.map((receipt) => `--receipt=${receipt}`),
  ];
  // Each came from the server and is bound for a shell, so nothing of another form gets in.
  const safe = options.filter((option) => option && /^[\w.:+/=-]+$/.test(option));
  return [`vingtun verify ${tableId}.ndjson`, ...safe].join(" \\\n  ");
}
