// The page of one table: its parts, and what each is told as play goes on.

import { Api } from "../api.js";
import { el, fill, part, showScreen } from "../dom.js";
import { drawSignpost } from "../home/signpost.js";
import { VingtunError } from "../library.js";
import { notify } from "../notices.js";
import { drawLedger } from "../panels/ledger.js";
import { Replay } from "../panels/replay.js";
import { RoundPicker } from "../panels/rounds.js";
import { Tabs } from "../panels/tabs.js";
import { VerifyPanel } from "../panels/verify.js";
import { TOKENS } from "../session.js";
import { HISTORY_CHANGED, STOPS } from "../words/fairness.js";
import { chips } from "../words/plain.js";
import { roundsLeft } from "../words/prompts.js";
import { gameName, rulesOf } from "../words/rules.js";
import { linkTrouble } from "../words/troubles.js";
import { Controls } from "./controls.js";
import { setClock } from "./countdown.js";
import { Director } from "./director.js";
import { Fairness } from "./fairness.js";
import { Following } from "./following.js";
import { Sharing } from "./sharing.js";
import { recall } from "./story.js";

const CHANGES_THE_BOOKS = ["round_ended", "chips_moved", "seat_taken"];

/**
 * @param {import("../session.js").Session} session
 * @param {boolean} share Whether to offer the link for friends at once.
 */
export async function enterTable(session, share) {
  const { controls, following } = new TablePage(session, share);
  notify("connection", session.tokens.seat ? "Returning to your seat…" : "Connecting…");
  await controls.door.finishSeating();
  if (!(await following.run())) drawSignpost(controls.door.trouble ?? "damaged");
}

class TablePage {
  /** @type {View | undefined} The last received. */
  #view;

  /**
   * @param {import("../session.js").Session} session
   * @param {boolean} share
   */
  constructor(session, share) {
    this.session = session;
    this.share = share;
    this.api = new Api(session);
    this.fairness = new Fairness();
    /** @type {Controls} */
    this.controls = new Controls(this.api, () => this.following.restart());
    this.sharing = new Sharing(this.api);
    this.director = new Director((view, scene) => this.controls.draw(view, scene));
    for (const type of ["click", "input"])
      part("#controls").addEventListener(type, () => this.director.hurry());
    this.replay = new Replay(this.api, this.director);
    const picker = new RoundPicker(this.api, (round) => this.replay.open(round));
    const seats = () => this.#view?.seats ?? [];
    this.tabs = new Tabs({
      story: ["Story"],
      rules: ["Rules"],
      ledger: ["Ledger", () => drawLedger(this.api, this.#view)],
      rounds: ["Replay", () => picker.draw(seats())],
      verify: ["Verify"],
    });
    /** @type {Following} */
    this.following = new Following(this.api, this);
    this.verify = new VerifyPanel(this.api);
  }

  /**
   * @param {LogEvent[]} events
   * @param {View} view
   * @param {Seat} seat
   */
  receive(events, view, seat) {
    const first = !this.#view;
    this.#view = view;
    setClock(seat);
    this.session.remember(view, titleOf(view));
    this.fairness.follow(view, seat.unprotected);
    this.controls.follow(view, seat);
    this.sharing.follow(view);
    this.verify.follow(view);
    this.replay.follow(view);
    drawHeader(view);
    if (first) this.#begin(view);
    this.director.present(events, view);
    if (events.some(({ type }) => CHANGES_THE_BOOKS.includes(type))) this.tabs.refresh();
  }

  lost() {
    this.fairness.warn(HISTORY_CHANGED);
    this.api.forgetRounds();
    this.verify.withdraw();
  }

  /**
   * @param {Failure} error
   * @returns {Promise<void>} Resolves only if the player trusts a new key.
   */
  stopped(error) {
    showScreen("room");
    this.controls.stop(STOPS[error.code]);
    this.verify.withdraw();
    if (error.key) return this.fairness.askToTrust(error.key);
    this.fairness.warn(error.detail);
    return new Promise(() => {});
  }

  /**
   * @param {string} token
   * @param {Failure} problem
   */
  refused(token, problem) {
    const kind = TOKENS.find((each) => this.session.tokens[each] === token);
    this.controls.door.trouble ??= linkTrouble(kind, problem);
  }

  /** @param {View} view */
  async #begin(view) {
    showScreen("room");
    fill(part("#rules ul"), ...rulesOf(view).map((rule) => el("li", {}, rule)));
    if (this.share) this.sharing.invite();
    try {
      const { cheating } = await this.api.records();
      if (cheating) this.fairness.warn(cheating.detail);
      const past = await recall(this.api, view);
      if (past) this.director.recall(past, this.#view ?? view);
    } catch (error) {
      // Play does not need the past.
      if (!(error instanceof VingtunError)) throw error;
    }
  }
}

/** @param {View} view */
function titleOf({ name, game }) {
  return name ?? gameName(game);
}

/** @param {View} view */
function drawHeader(view) {
  const { round, rounds_left, options, you, sandbox } = view;
  const stakes = `stakes ${chips(options.min_stake)} to ${chips(options.max_stake)}`;
  const details = [
    round && `round ${round}`,
    roundsLeft(rounds_left),
    stakes,
    sandbox && "sandbox",
  ];
  fill(
    part("#title"),
    el("bdi", {}, titleOf(view)),
    el("span", {}, details.filter(Boolean).join(" · ")),
  );
  document.title = `${you?.prompt ? "Your turn · " : ""}${titleOf(view)}`;
}
