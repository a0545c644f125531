// The Verify panel: have the library check the log, and say how far that result still holds.

import { button, el, fill, part } from "../dom.js";
import { VingtunError } from "../library.js";
import { refusalWords } from "../words/troubles.js";
import { tellFindings } from "./findings.js";
import { savingElement } from "./saving.js";
import { timeOf } from "./times.js";

const NO_CRYPTO =
  "This page cannot verify the table. Browsers allow cryptography only on pages served over HTTPS, or from this computer.";

export class VerifyPanel {
  /** @type {View | undefined} */
  #view;
  /** @type {{ at: Date, seq: number, report?: LogReport } | undefined} The result on show. */
  #result;
  /** Counts checks, so that a slow one is not drawn over what came after it. */
  #asked = 0;
  #age = el("p", { class: "age", "aria-live": "polite" });
  #findings = el("div", { role: "status" });

  /** @param {import("../api.js").Api} api */
  constructor(api) {
    this.api = api;
    fill(
      part("#verify"),
      el(
        "p",
        {},
        "Your browser downloads the table's log and checks it by itself, against the keys and receipts that it has kept.",
      ),
      crypto.subtle ? button("Verify this table", () => this.#run()) : el("p", {}, NO_CRYPTO),
      this.#age,
      this.#findings,
      savingElement(api, () => this.#view),
    );
  }

  /** @param {View} view */
  follow(view) {
    this.#view = view;
    this.#drawAge();
  }

  /** Take down a result that a warning has since overtaken. A fault stays true. */
  withdraw() {
    if (!this.#findings.hasChildNodes() || this.#result?.report?.verdict === "unsound") return;
    this.#clear();
    this.#age.textContent = "There has been a warning since you last verified. Verify again.";
  }

  #clear() {
    this.#result = undefined;
    this.#age.textContent = "";
    this.#findings.classList.remove("earlier");
    fill(this.#findings);
    return ++this.#asked;
  }

  async #run() {
    const [asked, seq] = [this.#clear(), this.#view?.seq ?? 0];
    fill(this.#findings, el("p", {}, "Checking…"));
    const { report, told } = await this.#check();
    if (asked !== this.#asked) return;
    this.#result = { at: new Date(), seq: report?.counts ? report.events : seq, report };
    fill(this.#findings, ...told);
    this.#drawAge();
  }

  async #check() {
    try {
      const [report, { cheating }] = [await this.api.verify(), await this.api.records()];
      return { report, told: tellFindings(report, cheating, this.#view?.seats ?? []) };
    } catch (error) {
      if (!(error instanceof VingtunError)) throw error;
      const heading = el("h3", {}, "The log could not be fetched");
      return { told: [heading, el("p", {}, refusalWords(error))] };
    }
  }

  #drawAge() {
    if (!this.#result) return;
    const { at, seq, report } = this.#result;
    const earlier = report?.verdict !== "unsound" && (this.#view?.seq ?? 0) > seq;
    const reach = report?.counts && report.rounds ? `, as far as round ${report.rounds}` : "";
    const words = earlier
      ? `This result is from ${timeOf(at)}${reach}. The table has moved on, so verify again.`
      : `Checked at ${timeOf(at)}${reach}.`;
    // A screen reader would say the same words again.
    if (this.#age.textContent !== words) this.#age.textContent = words;
    this.#findings.classList.toggle("earlier", earlier);
  }
}
