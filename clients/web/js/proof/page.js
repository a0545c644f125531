// The page of one round's proof. It needs no credential, and never asks the service about the table.

import { el, fill, part, showScreen } from "../dom.js";
import { replayProof, VingtunError, verifyProof } from "../library.js";
import { momentOf } from "../panels/times.js";
import { gameName } from "../words/rules.js";
import { detailsElement } from "./details.js";
import { KeyCheck } from "./key.js";
import { ProofReplay } from "./replay.js";
import { lacksCryptography, verdictOf } from "./verdict.js";

/** @param {string} text The link. */
export async function showProof(text) {
  const report = await verifyProof(text);
  const steps = await stepsToShow(text, report);
  const replay = steps.length ? new ProofReplay(steps) : undefined;
  const verdict = el("section", { id: "verdict", role: "status" });
  const key = report.signing_key ? new KeyCheck(report.signing_key, drawVerdict) : undefined;
  const [limit] = report.caveats;
  const about = el(
    "div",
    { class: "about" },
    el("section", {}, el("h3", {}, "What this does not prove"), el("p", {}, limit)),
    key ? key.element : el("p", {}, report.caveats[1]),
    report.verdict === "sound" && detailsElement(report, steps, text),
  );
  const page = el("main", { id: "proof" }, verdict, replay?.element, about);
  document.body.append(page);
  showScreen("proof");
  drawVerdict();
  if (steps.length) drawTitle(steps[0]);
  replay?.begin();
  await key?.lookUp();

  function drawVerdict() {
    const { tone, heading, lines } = verdictOf(report, key?.standing, steps);
    verdict.className = tone;
    fill(verdict, el("h2", {}, heading), ...lines.map((line) => line && el("p", {}, line)));
    document.title = `${heading} · Vingtun`;
  }
}

/**
 * A round that fails its signatures is anyone's invention, and is not drawn.
 * @param {string} text
 * @param {import("../library.js").ProofReport} report
 */
async function stepsToShow(text, report) {
  if (report.verdict === "unreadable" && !lacksCryptography(report)) return [];
  try {
    return await replayProof(text);
  } catch (error) {
    if (!(error instanceof VingtunError)) throw error;
    return [];
  }
}

/** @param {import("../library.js").ProofStep} first */
function drawTitle({ view, event }) {
  fill(
    part("#title"),
    el("bdi", {}, `${gameName(view.game)}, round ${view.round}`),
    el("span", {}, momentOf(event.at)),
  );
}
