// "Play with friends": asking the host for those house rules that the room leaves to them.

import { el } from "../dom.js";
import { houseRules } from "../words/house-rules.js";
import { chips, count, sentences } from "../words/plain.js";
import { Told } from "../words/troubles.js";
import { inSheet, openSheet, ways } from "./sheet.js";

const MOST_STAKE = 10 ** 9;
const LONG_LABEL = 24;

/** @typedef {import("../words/house-rules.js").Value} Value */
/** @typedef {{ name: string, label: string, element: HTMLElement, read: () => Value }} Field */

/** @param {Room} room */
export function hostMayChoose(room) {
  return room.host_may_set.some((name) => name in houseRules(room));
}

/**
 * @param {Room} room
 * @param {(wish: import("./joining.js").Wish) => Promise<void>} open
 */
export function askHouseRules(room, open) {
  /** @type {Record<string, any>} */
  const usual = { ...room.options, bots: 0 };
  const fields = Object.entries(houseRules(room))
    .filter(([name]) => room.host_may_set.includes(name))
    .map(([name, rule]) => field(name, rule, usual[name], room));
  const submit = async () => {
    const { bots, ...chosen } = Object.fromEntries(fields.map((it) => [it.name, it.read()]));
    check({ ...usual, ...chosen }, room);
    const changed = Object.entries(chosen).filter(([name, it]) => it !== (usual[name] ?? null));
    const wish = { new_table: true, options: Object.fromEntries(changed) };
    await open(typeof bots === "number" ? { ...wish, bots } : wish).catch((error) => {
      throw clash(error, fields) ?? error;
    });
  };
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    inSheet(submit);
  };
  const fixedBots = !room.host_may_set.includes("bots") && room.bots;
  const about = sentences(
    "You get a table of your own, and a link to send. Strangers are not seated there.",
    fixedBots && `This game always has ${count(fixedBots, "bot")}.`,
  );
  const grid = { id: "house-rules", class: "fields", onsubmit };
  openSheet(
    "House rules",
    el("p", { class: "help" }, about),
    el("form", grid, ...fields.map(({ element }) => element)),
    ways("Cancel", el("button", { form: grid.id }, "Open the table")),
  );
}

/**
 * @param {string} name
 * @param {import("../words/house-rules.js").Rule} rule
 * @param {Value | undefined} given The room's.
 * @param {Room} room
 * @returns {Field}
 */
function field(name, { label, values, say = String }, given, { buy_in }) {
  const dress = { class: label.length > LONG_LABEL && "wide" };
  if (!values) {
    const [min, max] = name === "starting_chips" ? [buy_in.min, buy_in.max] : [1, MOST_STAKE];
    const input = el("input", { type: "number", required: true, min, max, value: given });
    return {
      name,
      label,
      element: el("label", dress, label, input),
      read: () => input.valueAsNumber,
    };
  }
  // A room leaves out an option that is off.
  const usual = given ?? (values.includes(false) ? false : null);
  const all = values.includes(usual) ? values : [usual, ...values];
  const choices = all.map((it) => el("option", { selected: it === usual }, say(it)));
  const select = el("select", { "aria-label": label }, ...choices);
  const element = el("label", dress, label, select);
  return { name, label, element, read: () => all[select.selectedIndex] };
}

/**
 * The likely slips, which deserve better words than `clash` has.
 * @param {Record<string, any>} options
 * @param {Room} room
 */
function check({ min_stake, max_stake, starting_chips, credit_limit }, { buy_in }) {
  if (max_stake < min_stake) throw new Told("The most stake cannot be below the least.");
  const brought = starting_chips || buy_in.default;
  if (credit_limit !== null && min_stake > brought + credit_limit)
    throw new Told(`Players start with ${chips(brought)}, so choose a lower least stake.`);
}

/**
 * @param {Failure} error
 * @param {Field[]} fields
 */
function clash({ problem }, fields) {
  const [{ field: path } = {}] = problem?.errors ?? [];
  if (!path || !/^(options|bots)/.test(path)) return;
  const label = fields.find(({ name }) => name === path.replace("options.", ""))?.label;
  return new Told(
    label
      ? `“${label}” does not go with the other rules. Choose again.`
      : "Those rules do not go together in this game. Change fewer of them.",
  );
}
