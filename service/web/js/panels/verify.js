// The Verify button, and its findings in words.

import { Problem } from "../api.js";
import { button, el, fill, notify, part } from "../dom.js";
import { checkLog, Fault } from "../proof/log.js";
import { count } from "../words.js";

/** @param {import("../api.js").Api} api */
export function drawVerify(api) {
  const findings = el("div", { role: "status" });
  const run = async () => {
    fill(findings, el("p", {}, "Checking…"));
    fill(findings, ...(await verify(api)));
  };
  fill(
    part("#verify"),
    el(
      "p",
      {},
      "Your browser downloads the table's log and checks it by itself, taking nothing on the server's word.",
    ),
    crypto.subtle
      ? button("Verify this table", () => run().catch(notify))
      : el("p", {}, "Browsers allow this only on pages served over HTTPS, or from this computer."),
    findings,
  );
}

/** @param {import("../api.js").Api} api */
async function verify(api) {
  // Before the download, so that the log must be at least as new as every receipt.
  const { receipts, disputed, cuts } = api.session.kept;
  const evidence = { tableId: api.session.tableId, receipts: [...disputed, ...receipts], cuts };
  try {
    const found = await checkLog(await (await api.log()).text(), evidence);
    return [
      el("h3", { class: "up" }, "No fault found"),
      list(checked(found)),
      el("h3", {}, "Not checked"),
      list(unchecked(found)),
    ];
  } catch (error) {
    if (error instanceof Problem)
      return [el("h3", {}, "The log could not be fetched"), error.message];
    if (!(error instanceof Fault)) throw error;
    return [
      el("h3", { class: "down" }, "This log is not sound"),
      el("p", {}, error.message),
      el(
        "p",
        {},
        "Download the log from the Replay tab, and keep this browser's data as evidence.",
      ),
    ];
  }
}

/** @param {import("../proof/log.js").Findings} found */
function checked({ events, revealed, cards, cuts, receipts }) {
  return [
    `The hash chain of ${count(events, "event")} is unbroken.`,
    revealed && `${count(revealed, "shuffle")} matched the commitment made before the cut.`,
    cards && `${count(cards, "card")} came in the order that the shuffles give.`,
    cuts && `The log has ${count(cuts, "cut")} as made in this browser, random number included.`,
    receipts && `The log has ${count(receipts, "receipt")} that this browser kept during play.`,
  ];
}

/** @param {import("../proof/log.js").Findings} found */
function unchecked({ sealed, revealed, cuts, stacked }) {
  const others = revealed + sealed - cuts;
  return [
    "The rules of play and the payments. The command vingtun verify checks those too.",
    sealed && `The order of ${count(sealed, "shuffle")} whose seed is still sealed.`,
    others &&
      `That the server could not choose the order of ${count(others, "shuffle")} that this browser did not cut.`,
    stacked &&
      `That the cards were random: this sandbox table stacked ${count(stacked, "shuffle")}.`,
    "That nobody who runs the server looked at the cards, or altered this page.",
  ];
}

/** @param {(string | 0)[]} lines */
function list(lines) {
  return el("ul", {}, ...lines.map((line) => (line ? el("li", {}, line) : null)));
}
