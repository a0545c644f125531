// The Verify panel: have the library check the log, and keep the evidence.

import { button, el, fill, part } from "../dom.js";
import { VingtunError } from "../library.js";
import { tellFindings } from "./findings.js";
import { savingElement } from "./saving.js";

const NO_CRYPTO =
  "This page cannot verify the table. Browsers allow cryptography only on pages served over HTTPS, or from this computer.";

/**
 * @param {import("../api.js").Api} api
 * @param {() => View | undefined} latest
 */
export function drawVerify(api, latest) {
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
      "Your browser downloads the table's log and checks it by itself, against the keys and receipts that it has kept.",
    ),
    crypto.subtle ? button("Verify this table", run) : el("p", {}, NO_CRYPTO),
    findings,
    savingElement(api, latest),
  );
}

/** @param {import("../api.js").Api} api */
async function verify(api) {
  try {
    return tellFindings(await api.verify(), (await api.records()).cheating);
  } catch (error) {
    if (!(error instanceof VingtunError)) throw error;
    return [
      el("h3", {}, "The log could not be fetched"),
      el("p", {}, `${error.detail} Try again.`),
    ];
  }
}
