// Sending a player's moves. Each is written down first, so that a server which refuses one, or
// says nothing, gets no second roll of the dice: only the same thing again.

import { randomHex } from "../hex.js";
import { must } from "../proof/faults.js";
import { same } from "../proof/moves.js";
import { whyNoSignatures } from "../proof/receipts.js";
import { isJointCut } from "../proof/shares.js";
import { asksForShare, checkedAnswer } from "./joint-cut.js";

export class Sender {
  /** @param {import("./witness.js").Witness} witness */
  constructor(witness) {
    this.witness = witness;
    this.api = witness.api;
    this.evidence = witness.evidence;
  }

  /**
   * @param {View} view The one on screen.
   * @param {Action} chosen With no entropy or pledge, which are added here.
   */
  async send(view, chosen) {
    const action = await this.#record(view, chosen);
    const { events, table } = await this.api.act(action);
    this.witness.see(events, table);
  }

  /**
   * The answer that has been sent to a view's prompt, if no other may now be.
   * @param {View} view
   * @returns {Action | undefined}
   */
  bound({ you, pack }) {
    if (!you?.prompt) return;
    const { id: prompt_id, kind } = you.prompt;
    const hash = this.witness.hashAt(prompt_id);
    const answer = this.#ownMoves().findLast(
      ({ action, prompt }) =>
        prompt && action.prompt_id === prompt_id && prompt === (hash ?? prompt),
    );
    const cutting = kind === "cut" && !asksForShare(you.prompt);
    const cut = cutting && pack && this.evidence.kept.cuts[cutName(pack)];
    if (answer || !cut) return answer?.action;
    return { type: "cut", prompt_id, position: cut.position, entropy: cut.entropy };
  }

  /**
   * @param {View} view
   * @param {Action} chosen
   */
  async #record(view, chosen) {
    const { prompt_id } = chosen;
    const { prompt, ...answer } = prompt_id
      ? await this.#answer(view, { ...chosen, prompt_id })
      : { action: chosen, prompt: undefined };
    // No waiting from here on, or another tab could write down another answer meanwhile.
    const bound = prompt_id && this.bound(view);
    const { pledge, entropy, position } = bound || {};
    if (bound) {
      const repeat = same(bound, { ...chosen, pledge, entropy, position });
      must(repeat, "You have answered already, and only that answer can be sent again.");
      if (this.#ownMoves().some(({ action }) => same(action, bound))) return bound;
    }
    const { pack, seq, you } = view;
    const action = bound || answer.action;
    this.evidence.change(({ moves, cuts }) => {
      moves.push({ ...answer, action, prompt, seq, player: this.api.session.player });
      if (!pack || !action.position || !action.entropy) return;
      const sent = { position: action.position, entropy: action.entropy, seat: you?.seat };
      cuts[cutName(pack)] = { commitment: pack.commitment, ...sent };
    });
    return action;
  }

  /**
   * @param {View} view
   * @param {Action & { prompt_id: number }} chosen
   * @returns {ReturnType<typeof checkedAnswer>}
   */
  async #answer(view, chosen) {
    must(isOffered(view, chosen), "That is not one of your choices now.");
    const action = chosen.position ? { ...chosen, entropy: randomHex(16) } : chosen;
    if (isJointCut(view.options) && !whyNoSignatures)
      return checkedAnswer(this.witness, view, action, this.#ownMoves());
    must(!asksForShare(view.you?.prompt), "The log has no pledge that this browser can open.");
    return { action };
  }

  #ownMoves() {
    const { player } = this.api.session;
    return this.evidence.kept.moves.filter((move) => move.player === player);
  }
}

/** @param {Schemas["PackView"]} pack */
function cutName({ shuffle, commitment }) {
  return `${shuffle}:${commitment}`;
}

/**
 * An answer that an honest server would refuse must never be the one that a player is bound to.
 * @param {View} view
 * @param {Action} answer
 */
function isOffered({ you, pack }, { type, prompt_id, amount, position }) {
  const offer = you?.prompt?.actions.find((each) => each.type === type);
  if (!offer || you?.prompt?.id !== prompt_id || (position && !pack)) return false;
  const [value, { min, max, step }] = [amount ?? position ?? 0, offer];
  return !min || !max || (value >= min && value <= max && value % (step ?? 1) === 0);
}
