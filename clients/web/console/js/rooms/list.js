// The list of rooms, and closing, opening or deleting one.

import { el } from "../../../js/dom.js";
import { chips, count } from "../../../js/words/plain.js";
import { gameName } from "../../../js/words/rules.js";
import { address } from "../address.js";
import { ask } from "../parts/asking.js";
import { pagedGrid, slices } from "../parts/grid.js";
import { control, empty, heading, link, pill, row, twoLines } from "../parts/layout.js";
import { Loaded } from "../parts/loading.js";
import { mayAct, read, roomPath, write } from "../session.js";
import { changed, readRoom } from "./settings.js";

/** @type {import("../address.js").Screen} */
export function roomsScreen({ signal: screen }) {
  /** @type {Loaded} */
  const list = new Loaded(screen, async (signal) => {
    /** @type {{ rooms: Room[] }} */
    const { rooms } = await read("/v1/rooms", signal);
    if (!rooms.length)
      return [empty("There are no rooms. A room seats players at tables of one game.")];
    /** @type {import("../parts/grid.js").Column<Room>[]} */
    const columns = [
      [
        "Room",
        (it) => twoLines(link(address(["tables"], { room: it.name }), it.name), gameName(it.game)),
      ],
      [
        "State",
        (it) =>
          row(
            it.open ? pill("Open", "good") : pill("Closed", "warn"),
            it.private && pill("Private"),
          ),
      ],
      [
        "Stakes",
        ({ options }) =>
          twoLines(
            `${chips(options.min_stake)} to ${chips(options.max_stake)}`,
            options.wallet && "From wallets",
          ),
      ],
      [
        "Seats",
        (it) => twoLines(String(it.options.max_seats), it.bots > 0 && count(it.bots, "bot")),
      ],
      ["Tables", (it) => chips(it.tables), "figure"],
      ["Players", (it) => chips(it.players), "figure"],
    ];
    if (mayAct()) columns.push(["Changes", (it) => controlsFor(it, list.reload), "controls"]);
    return [pagedGrid("Rooms", columns, slices(rooms, 100), signal)];
  });
  const controls =
    mayAct() && el("a", { class: "button", href: address(["rooms", "new"]) }, "New room");
  return [heading("Rooms", { controls }), el("div", { class: "sheet" }, list.element)];
}

/**
 * @param {Room} room
 * @param {() => unknown} after
 */
function controlsFor(room, after) {
  return row(
    el("a", { class: "button quiet", href: address(["rooms", room.name, "edit"]) }, "Edit"),
    control(room.open ? "Close" : "Open", () => askToSwitch(room, after), room.open),
    control("Delete", () => askToDelete(room, after), true),
  );
}

/** @type {(room: Room, after: () => unknown) => void} */
function askToSwitch({ name, open, tables, players }, after) {
  const closing = `It takes no joins, and each table closes when its round ends. It has ${count(tables, "table")} and ${count(players, "player")}.`;
  ask({
    title: `${open ? "Close" : "Open"} ${name}?`,
    body: [el("p", {}, open ? closing : "Players can join it again.")],
    verb: open ? "Close the room" : "Open the room",
    grave: open,
    async send() {
      await write("PUT", roomPath(name), changed(await readRoom(name), { open: !open }));
      return `${open ? "Closed" : "Opened"} ${name}.`;
    },
    after,
  });
}

/** @type {(room: Room, after: () => unknown) => void} */
function askToDelete({ name }, after) {
  ask({
    title: `Delete ${name}?`,
    body: [
      el(
        "p",
        {},
        "Its settings are lost. Those who are seated play on, unless you close it first.",
      ),
    ],
    verb: "Delete the room",
    grave: true,
    async send() {
      await write("DELETE", roomPath(name));
      return `Deleted ${name}.`;
    },
    after,
  });
}
