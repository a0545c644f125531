// The player's past rounds, latest first. Each can be replayed or shared, by its proof.

import { button, el, fill } from "../dom.js";
import { VingtunError } from "../library.js";
import { momentOf, timeOf } from "../panels/times.js";
import { shareRoundElement } from "../proof/share.js";
import { ONCE, vingtun } from "../service.js";
import { Session } from "../session.js";
import { chips, signed } from "../words/plain.js";
import { gameName } from "../words/rules.js";
import { refusalWords } from "../words/troubles.js";

const FIRST = 6;
const MORE = 20;
// Somebody is waiting, and can press again.
const BRIEFLY = { attempts: 3 };

/** @typedef {import("../library.js").Player} Player */

export class PastRounds {
  /** @type {Player | undefined} */
  #player;
  /** How the player stood when the list was read. While that is the same, so is the list. */
  #readAt = "";
  /** @type {string | null} */
  #cursor = null;
  /** @type {Map<string, HTMLElement>} They are kept, since one may be open, or showing a link. */
  #rows = new Map();
  #list = el("ol");
  #said = el("p", { class: "help", role: "status" });
  #more = button("Earlier rounds", () => this.#readMore(), { class: "quiet", hidden: true });
  element = el(
    "section",
    { id: "past-rounds", class: "box", hidden: true },
    el("h3", {}, "Your past rounds"),
    this.#list,
    this.#said,
    this.#more,
  );

  /** @param {import("./lobby.js").Lobby} lobby */
  async follow({ player, wallet, me }) {
    if (player?.id !== this.#player?.id) this.#clear();
    this.#player = player;
    this.element.hidden = !player;
    const standing = JSON.stringify([wallet, me?.last_played_at, me?.seats]);
    if (!player || standing === this.#readAt) return;
    const page = await this.#read(player, { limit: FIRST }, ONCE);
    if (!page) return;
    this.#readAt = standing;
    const fresh = page.rounds.filter((it) => !this.#rows.has(keyOf(it)));
    // With no round in common, there may be a gap between these and those that are shown.
    if (fresh.length === page.rounds.length) {
      fill(this.#list);
      this.#rows.clear();
      this.#goOnFrom(page.next_cursor);
    }
    this.#list.prepend(...fresh.map((it) => this.#row(player, it)));
    if (!this.#rows.size)
      this.#said.textContent = "None yet. Each round that you play is kept here.";
  }

  #clear() {
    this.#readAt = "";
    this.#rows.clear();
    this.#goOnFrom(null);
    fill(this.#list);
  }

  /** @param {string | null} cursor */
  #goOnFrom(cursor) {
    this.#cursor = cursor;
    this.#more.hidden = !cursor;
  }

  async #readMore() {
    const [player, cursor] = [this.#player, this.#cursor];
    const page = player && cursor && (await this.#read(player, { limit: MORE, cursor }, BRIEFLY));
    if (!page || cursor !== this.#cursor) return;
    const rows = page.rounds.map((it) => this.#row(player, it));
    this.#list.append(...rows);
    this.#goOnFrom(page.next_cursor);
    rows[0]?.querySelector("summary")?.focus();
  }

  /**
   * @param {Player} player
   * @param {{ limit: number, cursor?: string }} paging
   * @param {{ attempts: number }} limits
   * @returns {Promise<Schemas["Statement"] | undefined>}
   */
  async #read(player, paging, limits) {
    try {
      const query = { order: "newest", ...paging };
      const page = await player.request("GET", "/v1/players/me/statement", { query, ...limits });
      this.#said.textContent = "";
      return player.id === this.#player?.id ? page : undefined;
    } catch (error) {
      if (!(error instanceof VingtunError)) throw error;
      this.#said.textContent = "Not all of your rounds can be read just now.";
    }
  }

  /**
   * @param {Player} player
   * @param {Schemas["StatementRound"]} played
   */
  #row({ token }, played) {
    const { table_id: tableId, round, game, ended_at, was_banker, staked, net, voided } = played;
    const part = was_banker ? "held the bank" : `staked ${chips(staked)}`;
    const tone = voided || !net ? "" : net > 0 ? "up" : "down";
    const summary = el(
      "summary",
      {},
      el("span", {}, gameName(game), el("small", {}, ` Round ${round}, ${part}`)),
      el("time", { datetime: ended_at, title: momentOf(ended_at) }, timeOf(ended_at)),
      el("b", { class: tone }, voided ? "Void" : signed(net)),
    );
    const trouble = el("p", { class: "help", role: "status" });
    const watch = button("Replay", () => replay(played, token, trouble), { class: "quiet" });
    const share = shareRoundElement(vingtun, { tableId, round, token });
    const ways = el("div", { class: "round-ways" }, watch, share, trouble);
    const row = el("li", {}, el("details", { name: "past-round" }, summary, ways));
    this.#rows.set(keyOf(played), row);
    return row;
  }
}

/** @param {Schemas["StatementRound"]} played */
function keyOf({ table_id, round }) {
  return `${table_id} ${round}`;
}

/**
 * @param {Schemas["StatementRound"]} played
 * @param {string} token
 * @param {HTMLElement} trouble
 */
async function replay({ table_id, round }, token, trouble) {
  fill(trouble);
  try {
    location.assign((await vingtun.proof(table_id, round, token, BRIEFLY)).link);
  } catch (error) {
    const session = new Session(table_id);
    const sealed = error instanceof VingtunError && error.code === "seed_sealed";
    const atTable = el("a", { href: session.address() }, "Its table can replay it now.");
    fill(trouble, `${refusalWords(error)} `, sealed && session.kept.tokens.seat && atTable);
  }
}
