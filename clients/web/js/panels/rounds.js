// The list of past rounds, each with its time and result. The choice stays put as more are added.

import { el, fill, part, refill } from "../dom.js";
import { shareRoundElement } from "../proof/share.js";
import { ONCE, vingtun } from "../service.js";
import { everyName } from "../words/names.js";
import { signed } from "../words/plain.js";
import { momentOf, timeOf } from "./times.js";
import { tryingButton } from "./trying.js";

export class RoundPicker {
  /** @type {RoundSummary[]} */
  #rounds = [];
  /** @type {Map<string, string>} */
  #names = new Map();
  #choice = el("select", { onchange: () => this.#describe() });
  #when = el("p");
  #results = el("ul");
  #sharing = el("div");
  /** Which round `#sharing` is for. Drawing it again would take away a link that is on show. */
  #shared = "";
  #empty = el("p", {}, "No round has ended yet.");

  /**
   * @param {import("../api.js").Api} api
   * @param {(round: RoundSummary) => Promise<void>} open
   */
  constructor(api, open) {
    this.api = api;
    const trouble = el("p", { class: "down", role: "status" });
    const replay = tryingButton("Replay it", () => open(this.#chosen()), trouble);
    this.line = el(
      "div",
      { class: "line", hidden: true },
      el("label", {}, "Round", this.#choice),
      replay,
    );
    fill(
      part("#rounds"),
      this.#empty,
      this.line,
      trouble,
      this.#when,
      this.#results,
      this.#sharing,
    );
  }

  /** @param {SeatView[]} seats */
  async draw(seats) {
    const [ledger, rounds] = await Promise.all([this.api.ledger(ONCE), this.api.endedRounds()]);
    this.#rounds = rounds;
    this.#names = everyName(ledger, rounds, seats);
    const chosen = Number(this.#choice.value) || rounds.length;
    const options = rounds.map((it) =>
      el(
        "option",
        { value: it.round },
        `${it.round}: ${this.#result(it)}, ${timeOf(it.opened_at)}`,
      ),
    );
    refill(this.#choice, ...options.reverse());
    this.#choice.value = String(Math.min(chosen, rounds.length));
    this.#empty.hidden = rounds.length > 0;
    this.line.hidden = !rounds.length;
    this.#describe();
  }

  #chosen() {
    return this.#rounds[Number(this.#choice.value) - 1];
  }

  /** @param {RoundSummary} round The viewer's own result, or else that of whoever did best. */
  #result({ status, results }) {
    if (status === "voided") return "voided";
    const own = results.find(({ player_id }) => player_id === this.api.session.player);
    const [best] = results.toSorted((a, b) => b.net - a.net);
    if (own) return `you ${signed(own.net)}`;
    return best ? `${this.#names.get(best.player_id)} ${signed(best.net)}` : "no stakes";
  }

  #describe() {
    const chosen = this.#chosen();
    const lines = chosen?.results.map(({ player_id, net }) =>
      el("li", {}, `${this.#names.get(player_id)}: ${signed(net)}`),
    );
    fill(this.#results, ...(lines ?? []));
    fill(this.#when, chosen && `Round ${chosen.round} opened on ${momentOf(chosen.opened_at)}.`);
    const { tableId, token = "" } = this.api.session;
    const shared = `${chosen?.round} ${chosen?.ended_at} ${token}`;
    if (shared === this.#shared) return;
    this.#shared = shared;
    fill(
      this.#sharing,
      chosen && shareRoundElement(vingtun, { tableId, round: chosen.round, token }),
    );
  }
}
