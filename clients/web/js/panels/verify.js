// The Verify panel: download the log, check it, and keep the evidence.

import { button, el, fill, part } from "../dom.js";
import { pinAtFirstSight, pinnedKeys } from "../fair/keys.js";
import { Problem } from "../http.js";
import { Fault, Unreadable } from "../proof/faults.js";
import { checkLog, NewKey } from "../proof/log.js";
import { whyNoSignatures } from "../proof/receipts.js";
import { tellFindings } from "./findings.js";
import { savingElement } from "./saving.js";

/** @param {import("../fair/witness.js").Witness} witness */
export function drawVerify(witness) {
  const findings = el("div", { role: "status" });
  const run = async () => {
    fill(findings, el("p", {}, "Checking…"));
    fill(findings, ...(await verify(witness)));
  };
  fill(
    part("#verify"),
    el(
      "p",
      {},
      "Your browser downloads the table's log and checks it by itself, against all that it was shown and sent.",
    ),
    crypto.subtle
      ? button("Verify this table", run)
      : el("p", {}, `This page cannot verify the table. ${whyNoSignatures}`),
    findings,
    savingElement(witness, () => gather(witness)),
  );
}

/**
 * To be called before the download, so that the log must be at least as new as all of it.
 * @param {import("../fair/witness.js").Witness} witness
 */
async function gather({ api, evidence, idle }) {
  await idle;
  await pinAtFirstSight(api);
  const { tableId, player } = api.session;
  return { tableId, player, keys: pinnedKeys(), ...evidence.kept };
}

/** @param {import("../fair/witness.js").Witness} witness */
async function verify(witness) {
  try {
    const evidence = await gather(witness);
    return tellFindings(await checkLog(await witness.api.log("?signed=true"), evidence));
  } catch (error) {
    if (error instanceof NewKey) witness.alarm.keyChanged(error.key);
    if (error instanceof Problem || error instanceof Unreadable) {
      const heading = error instanceof Problem ? "The log could not be fetched" : error.heading;
      return [el("h3", {}, heading), el("p", {}, error.message)];
    }
    if (!(error instanceof Fault)) throw error;
    return [
      el("h3", { class: "down" }, "This log is not sound"),
      el("p", {}, error.message),
      el("p", {}, "Save the log and your receipts, and keep this browser's data as evidence."),
    ];
  }
}
