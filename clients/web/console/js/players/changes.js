// What an operator can do about a player. Each asks first.

import { el } from "../../../js/dom.js";
import { newIdempotencyKey } from "../../../js/library.js";
import { chips, count } from "../../../js/words/plain.js";
import { address, go } from "../address.js";
import { ask } from "../parts/asking.js";
import { banner, code, control, field, help, link, select } from "../parts/layout.js";
import { daysOn, localDay, localTime } from "../parts/times.js";
import { playerPath, refusal, write } from "../session.js";
import { called, isBlocked } from "./naming.js";

const MOST_CHIPS = 1e12;
/** @type {Record<string, string>} */
const BLOCKS = {
  "1 day": "For a day",
  "7 days": "For a week",
  "30 days": "For 30 days",
  "365 days": "For a year",
  "36525 days": "For 100 years",
  date: "Until a date…",
};

/** @type {(value?: string, required?: boolean) => HTMLInputElement} */
const noteInput = (value, required) => el("input", { maxlength: 500, value, required });

/**
 * @param {import("./naming.js").Named} player
 * @param {{ taking?: boolean, amount?: number, note?: string, reference?: string, caution?: string | false }} start
 * @param {() => unknown} [after]
 */
export function askToAdjust(player, { taking = false, ...start }, after) {
  // Fixed now, so that however often this form is sent, the wallet takes it once.
  const reference = start.reference ?? `console:${newIdempotencyKey()}`;
  const amount = el("input", {
    type: "number",
    min: 1,
    max: MOST_CHIPS,
    required: true,
    value: start.amount,
  });
  const note = noteInput(start.note, true);
  const sum = () => (amount.valueAsNumber > 0 ? count(amount.valueAsNumber, "chip") : "chips");
  ask({
    title: taking ? `Take chips from ${called(player)}?` : `Refund ${called(player)}?`,
    body: [
      help(`The chips ${taking ? "leave" : "go into"} the wallet of `, code(player.player_id), "."),
      start.caution && banner("warn", start.caution),
      field("Chips", amount),
      field("Note", note),
      help("The note is kept for good, with your key's id. The player does not see it."),
    ],
    verb: () => `${taking ? "Take" : "Give"} ${sum()}`,
    grave: taking,
    async send(key) {
      const signed = amount.valueAsNumber * (taking ? -1 : 1);
      const body = { amount: signed, reference, note: note.value, existing_only: true };
      const wallet = await write(
        "POST",
        `${playerPath(player.player_id)}/wallet/adjustments`,
        body,
        key,
      );
      const holds = `Their wallet has ${chips(wallet.balance)}.`;
      if (!wallet.applied) return `This was done before, so nothing changed. ${holds}`;
      return `${taking ? `Took ${sum()} from` : `Gave ${sum()} to`} ${called(player)}. ${holds}`;
    },
    after,
  });
}

/**
 * Only what was changed is sent, so a limit that the player sets meanwhile stands.
 * @param {Schemas["Player"]} player
 * @param {() => unknown} after
 */
export function askToLimit(player, after) {
  const [{ blocked_until, daily_loss_limit }, opened] = [player.limits, new Date()];
  const block = select(
    blocked_until && isBlocked(player.limits)
      ? { same: `As it is: until ${localTime(blocked_until)}`, lift: "Lift the block", ...BLOCKS }
      : { same: "Not blocked", ...BLOCKS },
  );
  const date = el("input", { type: "date", min: localDay(daysOn(opened, 1)), max: "2999-12-31" });
  const dateField = field("First day on which they may play", date);
  const showDate = () => {
    date.required = block.value === "date";
    dateField.hidden = date.disabled = !date.required;
  };
  block.addEventListener("change", showDate);
  showDate();
  const loss = el("input", {
    type: "number",
    min: 0,
    max: MOST_CHIPS,
    placeholder: "None",
    value: daily_loss_limit,
  });
  const note = noteInput();

  const changes = () => {
    /** @type {Schemas["NewLimits"]} */
    const body = {};
    const days = Number.parseInt(block.value, 10);
    if (days) body.blocked_until = daysOn(opened, days).toISOString();
    if (block.value === "date") body.blocked_until = new Date(`${date.value}T00:00`).toISOString();
    if (block.value === "lift") body.blocked_until = null;
    const limit = loss.value ? loss.valueAsNumber : null;
    if (limit !== daily_loss_limit) body.daily_loss_limit = limit;
    return body;
  };
  ask({
    title: `Set limits for ${called(player)}?`,
    body: [
      field("Block", block),
      dateField,
      help("A blocked player leaves each table when its round ends, and can take no seat."),
      field("Daily loss limit", loss),
      help("The most that their wallet may be down in one UTC day."),
      field("Note", note),
    ],
    verb: () => (block.value in BLOCKS ? "Block them" : "Set the limits"),
    async send() {
      if (!Object.keys(changes()).length) throw refusal("Nothing is changed yet.");
      const body = { ...changes(), note: note.value || undefined };
      await write("PUT", `${playerPath(player.player_id)}/limits`, body);
      return `Set the limits of ${called(player)}.`;
    },
    after,
  });
}

/**
 * @param {Schemas["Player"]} player
 * @param {() => unknown} after
 */
export function askToRename(player, after) {
  const name = el("input", { maxlength: 64, required: true, value: player.name });
  ask({
    title: `Rename ${called(player)}?`,
    body: [field("Name", name), help("Their tables and the leaderboard show it at once.")],
    verb: "Rename them",
    async send() {
      await write("PUT", `${playerPath(player.player_id)}/name`, { name: name.value });
      return "Renamed.";
    },
    after,
  });
}

/**
 * @param {Schemas["Player"]} player
 * @param {Wallet} wallet
 * @param {() => unknown} changed
 */
export function askToErase(player, { balance, at_tables }, changed) {
  const take = () =>
    askToAdjust(player, { taking: true, amount: balance, note: "Before erasure" }, changed);
  const obstacles = [
    ...player.seats.map(({ table_id }) => [
      "They have a seat at ",
      link(address(["tables", table_id]), code(table_id)),
      ". Remove them, and let the round end.",
    ]),
    at_tables > 0 && !player.seats.length && ["Chips are still on their way back from a table."],
    balance > 0 && [`Their wallet has ${count(balance, "chip")}. `, control("Take them", take)],
  ].flatMap((words) => (words ? el("li", {}, ...words) : []));
  if (obstacles.length)
    return ask({
      title: `${called(player)} cannot be erased yet`,
      body: [el("ul", {}, ...obstacles)],
    });
  ask({
    title: `Erase ${called(player)}?`,
    body: [
      el(
        "p",
        {},
        "This erases their name, ends their token and takes them off every list. It cannot be undone.",
      ),
      help("Logs, wallet entries, notes and any block stay, under ", code(player.player_id), "."),
    ],
    verb: "Erase for good",
    grave: true,
    async send() {
      await write("DELETE", playerPath(player.player_id));
      return "Erased.";
    },
    after: (done) => (done ? go(address(["players"])) : changed()),
  });
}
