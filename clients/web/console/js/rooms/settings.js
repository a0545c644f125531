// The settings that a room's form has, and changing some of a room's while keeping the rest.

import { read, refusal } from "../session.js";

/**
 * @typedef {object} Setting
 * @property {`options.${keyof Options}` | `buy_in.${keyof Room["buy_in"]}` | "bots" | "private"} path
 * @property {string} label
 * @property {string | number | boolean} [usual] The service's default. It is shown, and never sent.
 * @property {Record<string, string>} [values] Their words. Without these it is a whole number.
 * @property {Room["game"]} [game] The only one that has it.
 * @property {boolean} [hosts] Whether the form offers it to the host of a friends' table.
 */

const YES_NO = { true: "Yes", false: "No" };
const [CASINO, PRIVATE] = /** @type {const} */ (["permanent_bank", "rotating_bank"]);

/** @type {Record<string, Setting[]>} */
export const GROUPS = {
  "Stakes and chips": [
    { path: "options.min_stake", usual: 10, label: "Minimum stake", hosts: true },
    { path: "options.max_stake", usual: 100, label: "Maximum stake", hosts: true },
    { path: "options.wallet", label: "Chips come from wallets", values: YES_NO },
    { path: "buy_in.min", label: "Minimum buy-in" },
    { path: "buy_in.default", label: "Usual buy-in" },
    { path: "buy_in.max", label: "Maximum buy-in" },
  ],
  "Seats and time": [
    { path: "options.max_seats", usual: 7, label: "Seats" },
    { path: "bots", usual: 0, label: "Bots", hosts: true },
    {
      path: "private",
      usual: false,
      label: "Who seats players",
      values: { false: "They join", true: "Only the operator" },
    },
    { path: "options.decision_seconds", usual: 30, label: "Seconds to decide", hosts: true },
    {
      path: "options.unseat_after_seconds",
      usual: 120,
      label: "Seconds that an idle seat is kept",
    },
  ],
  Rules: [
    { path: "options.decks", usual: 6, label: "Packs in the shoe", game: CASINO },
    {
      path: "options.natural_pays",
      usual: "3:2",
      label: "A natural pays",
      game: CASINO,
      values: { "3:2": "3 to 2", "6:5": "6 to 5", "1:1": "1 to 1" },
    },
    {
      path: "options.dealer_hits_soft_17",
      usual: false,
      label: "Dealer hits soft 17",
      game: CASINO,
      values: YES_NO,
    },
    {
      path: "options.double_on",
      usual: "any",
      label: "Double down on",
      game: CASINO,
      values: { any: "Any two cards", "9-11": "9 to 11", "10-11": "10 or 11" },
    },
    {
      path: "options.surrender",
      usual: "none",
      label: "Surrender",
      game: CASINO,
      values: { none: "No", late: "Late" },
    },
    { path: "options.insurance", usual: true, label: "Insurance", game: CASINO, values: YES_NO },
    {
      path: "options.round_down",
      usual: false,
      label: "Any whole stake, rounded down",
      game: CASINO,
      values: YES_NO,
    },
    {
      path: "options.bonus",
      usual: "always",
      label: "Bonus for five cards",
      game: PRIVATE,
      hosts: true,
      values: { always: "Always", winning_hands: "For a winning hand", never: "Never" },
    },
    {
      path: "options.bank_sale",
      usual: true,
      label: "The bank may be sold",
      game: PRIVATE,
      hosts: true,
      values: YES_NO,
    },
  ],
  "Fair play": [
    {
      path: "options.signed_moves",
      usual: true,
      label: "Players sign their moves",
      values: YES_NO,
    },
    {
      path: "options.joint_cut",
      usual: true,
      label: "Players cut each shoe together",
      game: CASINO,
      values: YES_NO,
    },
    {
      path: "options.shuffle_every_round",
      usual: true,
      label: "Shuffle every round",
      game: PRIVATE,
      values: YES_NO,
    },
  ],
};

/** @type {(room: any, path: string) => string | number | boolean | undefined} */
export const valueAt = (room, path) =>
  path.split(".").reduce((it, name) => it?.[name], room) ?? undefined;

/**
 * A room to put back. A PUT resets whatever it leaves out, so this starts from the whole room.
 * @param {Partial<Room>} room
 * @param {Record<string, unknown>} changes By path. Undefined gives a setting its default.
 */
export function changed(room, changes) {
  /** @type {any} */
  const body = structuredClone({ options: {}, buy_in: {}, ...room });
  // In a room it is `buy_in.default` over again, and the two may not differ.
  delete body.options.starting_chips;
  // Wallets give no credit.
  if (changes["options.wallet"]) delete body.options.credit_limit;
  for (const [path, value] of Object.entries(changes)) {
    const [outer, inner] = path.split(".");
    if (inner) body[outer][inner] = value;
    else body[outer] = value;
  }
  return body;
}

/**
 * @param {string} name
 * @param {AbortSignal} [signal]
 * @returns {Promise<Room | undefined>}
 */
export async function findRoom(name, signal) {
  /** @type {{ rooms: Room[] }} */
  const { rooms } = await read("/v1/rooms", signal);
  return rooms.find((it) => it.name === name);
}

/** @type {(name: string, signal?: AbortSignal) => Promise<Room>} */
export async function readRoom(name, signal) {
  const room = await findRoom(name, signal);
  if (!room) throw refusal(`There is no room called ${name}.`);
  return room;
}
