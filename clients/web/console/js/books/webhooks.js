// Webhooks, and their deliveries.

import { button, el } from "../../../js/dom.js";
import { chips, spelled } from "../../../js/words/plain.js";
import { address, go } from "../address.js";
import { ask } from "../parts/asking.js";
import { Grid } from "../parts/grid.js";
import {
  banner,
  code,
  control,
  empty,
  field,
  heading,
  help,
  link,
  pill,
  row,
  sheet,
  tiles,
  twoLines,
} from "../parts/layout.js";
import { Loaded } from "../parts/loading.js";
import { exactTime, localTime } from "../parts/times.js";
import { mayAct, read, webhookPath, write } from "../session.js";
import { booksHeading } from "./frame.js";

const RENEWAL_MILLIS = 5000;

/** @typedef {Schemas["WebhookView"]} Webhook */

/** @param {Webhook} webhook */
function statePill({ disabled_at, held_until, retrying }) {
  if (disabled_at) return pill("Disabled", "bad");
  if (held_until) return pill("Held", "warn");
  return retrying ? pill("Failing", "bad") : pill("Active", "good");
}

/** @param {Webhook} webhook */
const typesOf = ({ types }) => types.join(", ") || "Every event";

/** @type {import("../address.js").Screen} */
export function webhooksScreen({ signal: screen }) {
  /** @type {import("../parts/grid.js").Column<Webhook>[]} */
  const columns = [
    [
      "Receiver",
      (it) => twoLines(link(address(["books", "webhooks", it.id]), it.url), typesOf(it)),
      "wide",
    ],
    ["State", statePill],
    ["Retrying", (it) => chips(it.retrying), "figure"],
    ["Given up", (it) => chips(it.given_up), "figure"],
  ];
  const list = new Loaded(screen, async (signal) => {
    const { webhooks } = await read("/v1/webhooks", signal);
    return [
      webhooks.length
        ? new Grid("Webhooks", columns, webhooks).element
        : empty("There are no webhooks."),
    ];
  });
  const add = mayAct() && button("Add a webhook", () => askToAdd(list.reload));
  const bar = el(
    "div",
    { class: "toolbar" },
    help("A webhook sends the app's events to a server of yours."),
    add,
  );
  return [booksHeading("Webhooks"), bar, el("div", { class: "sheet" }, list.element)];
}

/** @param {() => unknown} changed */
function askToAdd(changed) {
  const url = el("input", {
    type: "url",
    required: true,
    maxlength: 2000,
    placeholder: "https://",
  });
  const types = el("input", {
    maxlength: 2000,
    placeholder: "All, or such as round_ended, seat_left",
  });
  let secret = "";
  ask({
    title: "Add a webhook?",
    body: [field("Address", url), field("Types of event", types)],
    verb: "Add it",
    async send(key) {
      const body = { url: url.value, types: types.value.match(/[^\s,]+/g) ?? undefined };
      ({ secret } = await write("POST", "/v1/webhooks", body, key));
      return "The webhook is added.";
    },
    after(done) {
      changed();
      if (!done) return;
      const shown = el("input", { readonly: true, value: secret });
      const why = help("It signs each delivery. Copy it now: it is shown only once.");
      ask({ title: "The webhook's secret", body: [field("Secret", shown), why] });
      shown.select();
    },
  });
}

/** @type {import("../parts/grid.js").Column<Schemas["Delivery"]>[]} */
const DELIVERIES = [
  ["At", (it) => exactTime(it.at)],
  [
    "Event",
    (it) =>
      twoLines(it.type, link(address(["tables", it.table_id]), code(`${it.table_id}:${it.seq}`))),
  ],
  ["Outcome", (it) => pill(spelled(it.outcome), it.outcome === "delivered" ? "good" : "bad")],
  ["Attempt", (it) => chips(it.attempt), "figure"],
  ["Answer", (it) => it.error ?? String(it.status), "wide"],
];

/** @type {import("../address.js").Screen} */
export function webhookScreen({ ids: [id], signal: screen }) {
  /** @param {AbortSignal} signal */
  const draw = async (signal) => {
    /** @type {[Webhook, Schemas["DeliveryList"]]} */
    const [webhook, { deliveries }] = await Promise.all([
      read(webhookPath(id), signal),
      read(`${webhookPath(id)}/deliveries`, signal),
    ]);
    const { disabled_at, held_until } = webhook;
    return [
      row(statePill(webhook), code(webhook.url), help(typesOf(webhook))),
      disabled_at &&
        banner(
          "bad",
          `The receiver answered 410, and gets nothing more. Disabled: ${localTime(disabled_at)}.`,
        ),
      held_until &&
        banner("warn", `The receiver asked for a wait, until: ${exactTime(held_until)}.`),
      tiles(["Retrying", chips(webhook.retrying)], ["Given up", chips(webhook.given_up)]),
      sheet(
        "Latest deliveries",
        deliveries.length
          ? new Grid("Deliveries", DELIVERIES, deliveries).element
          : empty("Nothing has been sent yet."),
      ),
    ];
  };
  const above = link(address(["books", "webhooks"]), "Webhooks");
  const controls = mayAct() && control("Delete", () => askToDelete(id), true);
  return [
    heading("Webhook", { above, controls }),
    new Loaded(screen, draw, () => RENEWAL_MILLIS).element,
  ];
}

/** @param {string} id */
function askToDelete(id) {
  ask({
    title: "Delete this webhook?",
    body: [el("p", {}, "Deliveries stop, and events that are waiting for a retry are never sent.")],
    verb: "Delete it",
    grave: true,
    async send() {
      await write("DELETE", webhookPath(id));
      return "The webhook is deleted.";
    },
    after: () => go(address(["books", "webhooks"])),
  });
}
