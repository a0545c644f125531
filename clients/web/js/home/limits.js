// A player's own limits: a daily loss limit, and a break. Each asks first, as they cannot undo it.

import { el, form } from "../dom.js";
import { VingtunError } from "../library.js";
import { chips, count } from "../words/plain.js";
import { breakWords, dateWords, Told } from "../words/troubles.js";
import { onBreakUntil } from "./guest.js";
import { closeSheet, confirming, openSheet, ways } from "./sheet.js";

const DAY_MILLIS = 86_400_000;
const MOST_LIMIT = 10 ** 12;
/** @type {[label: string, days: number][]} */
const BREAKS = [
  ["A day", 1],
  ["A week", 7],
  ["30 days", 30],
  ["A year", 365],
];

/** @typedef {(limits: Schemas["NewLimits"]) => Promise<void>} Set */

/**
 * @param {import("../library.js").Player} player
 * @param {() => Promise<void>} changed
 */
export async function askLimits(player, changed) {
  /** @type {Schemas["Limits"]} */
  const limits = await player.request("GET", "/v1/players/me/limits", { query: { limit: 1 } });
  /** @type {Set} */
  const set = async (asked) => {
    await player.setLimits(asked).catch((error) => {
      const looser = error instanceof VingtunError && error.code === "forbidden";
      throw looser ? new Told("You already have a stricter one, which stays.") : error;
    });
    closeSheet();
    await changed();
  };
  openSheet(
    "Limits and breaks",
    el(
      "p",
      { class: "help" },
      "You can tighten these at any time. Only the house can loosen them.",
    ),
    lossLimitPart(limits.daily_loss_limit, set),
    breakPart(onBreakUntil(limits), set),
    ways("Close"),
  );
}

/**
 * @param {number | null} limit
 * @param {Set} set
 */
function lossLimitPart(limit, set) {
  const max = limit === null ? MOST_LIMIT : limit - 1;
  const input = el("input", { type: "number", required: true, min: 0, max });
  const ask = () => {
    const daily_loss_limit = input.valueAsNumber;
    const reset = new Date(Math.ceil(Date.now() / DAY_MILLIS) * DAY_MILLIS);
    const time = reset.toLocaleTimeString([], { timeStyle: "short" });
    openSheet(
      `Lose at most ${count(daily_loss_limit, "chip")} a day?`,
      el(
        "p",
        {},
        `Chips that you take from your wallet to a table count until you leave it. Each day begins at ${time}.`,
      ),
      el("p", {}, el("b", {}, "You cannot raise or remove this limit yourself.")),
      ways(
        "Cancel",
        confirming("Set the limit", () => set({ daily_loss_limit })),
      ),
    );
  };
  return el(
    "section",
    {},
    el("h3", {}, "Daily loss limit"),
    el("p", {}, limit === null ? "You have none." : `It is ${chips(limit)}.`),
    max >= 0 && form("Set a limit", ask, el("label", {}, "Most chips to lose in a day", input)),
  );
}

/**
 * @param {string | undefined} until
 * @param {Set} set
 */
function breakPart(until, set) {
  /** @param {number} days */
  const end = (days) => new Date(Date.now() + days * DAY_MILLIS).toISOString();
  const longer = BREAKS.filter(([, days]) => !until || Date.parse(end(days)) > Date.parse(until));
  const choices = longer.map(([label, value]) => el("option", { value }, label));
  const select = el("select", { "aria-label": "For how long" }, ...choices);
  const ask = () => {
    const blocked_until = end(Number(select.value));
    openSheet(
      `Take a break until ${dateWords(blocked_until)}?`,
      el(
        "p",
        {},
        "You leave your tables when their rounds end, and cannot sit down until then. Your wallet and your past rounds are kept.",
      ),
      el("p", {}, el("b", {}, "You cannot end the break early yourself.")),
      ways(
        "Cancel",
        confirming("Start the break", () => set({ blocked_until })),
      ),
    );
  };
  return el(
    "section",
    {},
    el("h3", {}, "A break from play"),
    until && el("p", {}, breakWords(dateWords(until))),
    longer.length > 0 && form("Take a break", ask, el("label", {}, "For how long", select)),
  );
}
