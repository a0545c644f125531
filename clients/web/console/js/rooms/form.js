// Making a room, or editing one.

import { el } from "../../../js/dom.js";
import { spelled } from "../../../js/words/plain.js";
import { gameName } from "../../../js/words/rules.js";
import { address, go } from "../address.js";
import { ask, sayDone } from "../parts/asking.js";
import { empty, field, heading, help, link, row, select, sheet, tick } from "../parts/layout.js";
import { Loaded } from "../parts/loading.js";
import { mayAct, refusal, roomPath, troubleWords, write } from "../session.js";
import { changed, findRoom, GROUPS, readRoom, valueAt } from "./settings.js";

/** @typedef {import("./settings.js").Setting} Setting */
/** @typedef {Setting & { input: HTMLInputElement | HTMLSelectElement, first: string }} Entry */

const MOST_CHIPS = 1e12;
const GAMES = Object.fromEntries(
  ["permanent_bank", "rotating_bank"].map((it) => [it, gameName(it)]),
);

/** @type {import("../address.js").Screen} */
export function roomScreen({ ids: [name], signal }) {
  const above = link(address(["rooms"]), "Rooms");
  if (!mayAct())
    return [heading("Rooms", { above }), empty("An auditor's key cannot change rooms.")];
  if (!name) return [heading("New room", { above }), roomForm()];
  const form = new Loaded(signal, async (reading) => [roomForm(await readRoom(name, reading))]);
  return [heading(`Edit ${name}`, { above }), form.element];
}

/** @param {Room} [room] */
function roomForm(room) {
  const name = el("input", {
    required: true,
    maxlength: 64,
    pattern: "[A-Za-z0-9_][A-Za-z0-9_.:\\-]*",
    title: "Letters, digits and _ . : -",
  });
  const game = select(GAMES, room?.game);
  /** @type {Entry[]} */
  const entries = [];
  const groups = Object.entries(GROUPS).map(([title, settings]) => {
    const own = settings.map((setting) => entryFor(setting, room));
    entries.push(...own);
    return sheet(
      title,
      el("div", { class: "fields" }, ...own.map((it) => field(it.label, it.input))),
    );
  });
  const offers = [
    ...entries
      .filter(({ hosts }) => hosts)
      .map((it) => ({ ...it, option: it.path.replace("options.", "") })),
    { option: "max_rounds", label: "Rounds in a match", game: undefined },
  ].map((it) => ({
    ...it,
    input: el("input", { type: "checkbox", checked: room?.host_may_set.includes(it.option) }),
  }));
  const hosts = sheet(
    "Friends may choose for their own table",
    row(...offers.map((it) => tick(it.label, it.input))),
  );

  const showGame = () => {
    for (const { game: only, input } of [...entries, ...offers]) {
      input.disabled = Boolean(only && only !== game.value);
      /** @type {HTMLElement} */ (input.parentElement).hidden = input.disabled;
    }
  };
  game.addEventListener("change", showGame);
  showGame();

  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const edited = entries.filter(({ input, first }) => !input.disabled && input.value !== first);
    const toggled = offers.filter(
      ({ input }) => !input.disabled && input.checked !== input.defaultChecked,
    );
    const lines = [
      ...edited.map(
        (it) =>
          `${it.label}: ${room ? `${wordsFor(it, it.first)} → ` : ""}${wordsFor(it, it.input.value)}`,
      ),
      ...toggled.map(
        (it) =>
          `Friends may ${it.input.checked ? "" : "no longer "}choose: ${it.label.toLowerCase()}`,
      ),
    ];
    if (room && !lines.length) return sayDone("Nothing is changed yet.");
    /** @param {Partial<Room>} stored */
    const bodyFrom = (stored) => {
      const mayNow = new Set(stored.host_may_set);
      for (const { option, input } of toggled) mayNow[input.checked ? "add" : "delete"](option);
      const changes = Object.fromEntries(edited.map((it) => [it.path, parsed(it)]));
      return changed(stored, {
        ...changes,
        game: stored.game ?? game.value,
        host_may_set: [...mayNow],
      });
    };
    askToSave(room?.name ?? name.value, Boolean(room), lines, bodyFrom);
  };

  const identity = room
    ? help(`${gameName(room.game)}. Settings that are not shown here are kept as they are.`)
    : sheet("Room", el("div", { class: "fields" }, field("Name", name), field("Game", game)));
  const cancel = el("a", { class: "button quiet", href: address(["rooms"]) }, "Cancel");
  const save = el("button", {}, room ? "Save…" : "Make the room…");
  return el(
    "form",
    { class: "loaded room-form", onsubmit },
    identity,
    ...groups,
    hosts,
    row(save, cancel),
  );
}

/**
 * @param {Setting} setting
 * @param {Room} [room]
 * @returns {Entry}
 */
function entryFor(setting, room) {
  // A stored room leaves out an option that is off.
  const stored = valueAt(room, setting.path) ?? (room && setting.values ? false : "");
  const unbounded = setting.path === "buy_in.max";
  const first = unbounded && stored === MOST_CHIPS ? "" : String(stored);
  const usual =
    setting.usual === undefined
      ? "Default"
      : `Default: ${wordsFor(setting, String(setting.usual))}`;
  const input = setting.values
    ? select(room ? setting.values : { "": usual, ...setting.values }, first)
    : el("input", {
        type: "number",
        min: 0,
        max: MOST_CHIPS,
        placeholder: unbounded ? "No limit" : usual,
        value: first,
      });
  // A card room's chips are usually its players' own, though the service's default is otherwise.
  if (!room && setting.path === "options.wallet") input.value = "true";
  return { ...setting, input, first };
}

/** @param {Entry} entry */
function parsed({ input: { value }, values }) {
  if (!value) return undefined;
  if (!values) return Number(value);
  return "true" in values ? value === "true" : value;
}

/** @type {(setting: Setting, value: string) => string} */
const wordsFor = ({ values }, value) => values?.[value] ?? (value || "the default");

/**
 * @param {string} name
 * @param {boolean} exists
 * @param {string[]} lines What will change.
 * @param {(stored: Partial<Room>) => unknown} bodyFrom
 */
function askToSave(name, exists, lines, bodyFrom) {
  /** @type {unknown} */
  let body;
  ask({
    title: exists ? `Change ${name}?` : `Make the room ${name}?`,
    body: [
      el("ul", {}, ...lines.map((line) => el("li", {}, line))),
      help(
        exists
          ? "Open tables play on as they are. Changes are for new tables."
          : "Everything else takes its default.",
      ),
    ],
    verb: exists ? "Save the changes" : "Make the room",
    // It is read again now, so that what someone else changed meanwhile is kept.
    async check() {
      if (!exists && (await findRoom(name)))
        throw refusal(`There is already a room called ${name}.`);
      body = bodyFrom(exists ? await readRoom(name) : {});
    },
    async send() {
      await write("PUT", roomPath(name), body);
      return exists ? `Changed ${name}.` : `Made the room ${name}.`;
    },
    explain: (failure) =>
      failure.problem?.errors?.map((it) => `${labelOf(it.field)}: ${it.detail}`).join(" ") ??
      troubleWords(failure),
    after: (done) => done && go(address(["rooms"])),
  });
}

/** @param {string} path */
function labelOf(path) {
  if (path.startsWith("host_may_set")) return "What friends may choose";
  const setting = Object.values(GROUPS)
    .flat()
    .find((it) => it.path === path);
  return setting?.label ?? spelled(path.replace("options.", "") || "room");
}
