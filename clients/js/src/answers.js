// Answering prompts. Each answer is signed and stored before it is sent, so that a house which
// refuses it, or says nothing, gets no second choice from any tab: only the same bytes again.

import { randomHex, uuid } from "./bytes.js";
import { asksForShare, chosen, refusalOf } from "./choices.js";
import { isOurs, VingtunError } from "./errors.js";
import { sign } from "./proof/ed25519.js";
import { canonical, pledgeOf } from "./proof/hashes.js";
import { moveText } from "./proof/signatures.js";
import { addAnswer } from "./records.js";

// About a minute. A move is wanted for as long as its prompt is likely to last.
const ATTEMPTS = 24;
const TRIES_FOR_THE_KEY = 3;

/** @typedef {import("./records.js").Answer} Answer */

/**
 * @typedef {object} Asked A seat's open prompt, and all that its answer depends on.
 * @property {View} view
 * @property {number} seat
 * @property {string} playerId
 * @property {PromptView} prompt
 * @property {string} hash Of its `prompt_opened`.
 * @property {string | null | undefined} key The seat's, if signed events have told of it.
 */

export class Answers {
  /** @type {Asked | undefined} */
  asked;
  /** @type {Answer | undefined} The stored answer to that. */
  pending;
  /** @type {Answer | undefined} The stored stake whose share this device has yet to open. */
  pledged;
  /** @type {string | null} */
  publicKey = null;
  /** @type {string | undefined} The last prompt for which this tab's caller stored the answer. */
  #ownPrompt;

  /**
   * @param {import("./witness.js").Witness} witness
   * @param {AbortSignal} signal
   */
  constructor(witness, signal) {
    this.witness = witness;
    this.records = witness.records;
    this.signal = signal;
  }

  /**
   * @param {LogEvent[]} events
   * @param {View} view Just checked.
   */
  async follow(events, view) {
    const { table, playerId, tableId, unprotected } = this.witness;
    if (!table || !playerId) return;
    const record = await this.records.player(playerId);
    const pair = record.pair ?? (unprotected ? null : await this.records.pairOf(playerId));
    const answers = record.tables[tableId]?.answers ?? [];
    const { seat = -1, prompt } = view.you ?? {};
    const [hash, stake] = [table.prompts.get(seat)?.hash, table.stakes.get(seat)];
    for (const logged of [stake, ...events.map(({ cause }) => cause?.action)])
      if (logged && isAltered(logged, answers))
        throw await this.witness.accuse("The log has your move, but not as you sent it.", view);
    const key = table.signatures.keys.get(seat);
    const unopened =
      ["staking", "dealing"].includes(view.phase) && stake?.pledge && canonical(stake);
    this.publicKey = pair?.key ?? null;
    this.asked = prompt && hash ? { view, seat, playerId, prompt, hash, key } : undefined;
    this.pending = this.asked && standing(answers, this.asked);
    this.pledged = answers.find(({ action }) => unopened && canonical(action) === unopened);
  }

  /**
   * @param {Asked} asked As the caller saw it.
   * @param {Action} choice
   * @param {boolean} knewAnswered Whether the caller could see that it had an answer.
   * @returns {Promise<LogEvent[] | null>} Null if the move was overtaken.
   */
  async answer(asked, choice, knewAnswered) {
    const now = () => (this.asked?.hash === asked.hash ? this.asked : undefined);
    if (!now() || refusalOf(now()?.prompt ?? asked.prompt, choice)) return null;
    const ownBefore = this.#ownPrompt === asked.hash;
    const stored = await this.#stored(asked, chosen(choice));
    if (!stored || !now()) return null;
    this.pending = stored;
    const isNew = !ownBefore && this.#ownPrompt === asked.hash;
    if (isNew || canonical(chosen(stored.action)) === canonical(chosen(choice)))
      return this.#send(asked, stored, true);
    // Another tab was first, and may have gone before it could send its answer.
    if (!knewAnswered && !ownBefore) return this.#send(asked, stored, true).then(() => null);
    const detail = "You have answered already, and only that answer can be sent again.";
    throw new VingtunError("already_answered", detail);
  }

  /** The private game deals to a seat unasked, and a first key would then be a mark. */
  async keyNewSeat() {
    const { game, options, seats, you } = /** @type {View} */ (this.witness.view);
    if (game !== "rotating_bank" || !options.signed_moves || !this.publicKey || you?.key) return;
    const own = seats.find(({ seat }) => seat === you?.seat);
    if (!own || own.hands.some(({ cards }) => cards.length)) return;
    // Once, since sent late it would be that mark. The first move sets the key if this does not.
    await this.post({ type: "set_key", key: this.publicKey }, { attempts: 1 }).catch((error) => {
      if (!isOurs(error) || this.witness.cheating) throw error;
    });
  }

  /** Open this device's share, or send again an answer that was stored and perhaps never sent. */
  async doDuty() {
    const { asked, pending, pledged } = this;
    if (!asked) return;
    const forShare = asksForShare(asked.prompt);
    const entropy = forShare && pledged?.share;
    const answer =
      pending ?? (entropy && (await this.#stored(asked, { type: "cut", position: null, entropy })));
    if (answer) await this.#send(asked, answer, forShare);
  }

  /**
   * @param {object} body
   * @param {import("../types.js").RequestOptions} options
   */
  async post(body, options = {}) {
    const [{ http, path, token }, { signal }] = [this.witness, this];
    const request = { token, body, signal, attempts: ATTEMPTS, ...options };
    /** @type {{ events: LogEvent[], table: View }} */
    const { table, events } = await http.request("POST", `${path}/actions`, request);
    await this.#persist((attempt) =>
      attempt === 1 ? this.witness.take(events, table) : this.witness.refresh(signal),
    );
    return this.witness.signedCopies(events);
  }

  refresh() {
    return this.#persist(() => this.witness.refresh(this.signal));
  }

  /**
   * The prompt's stored answer. It is this one, unless another was first.
   * @param {Asked} asked
   * @param {Action} choice
   * @returns {Promise<Answer | undefined>} Nothing if none may be given.
   */
  async #stored(asked, choice) {
    const { tableId, unprotected } = this.witness;
    const { playerId, prompt, hash, view } = asked;
    const earlier = (await this.records.player(playerId)).tables[tableId]?.answers ?? [];
    const known = standing(earlier, this.asked ?? asked);
    if (known?.prompt === hash) return known;
    const pair =
      view.options.signed_moves && !unprotected ? await this.records.pairOf(playerId) : null;
    if (!(await this.#holdKey(asked, pair?.key ?? null))) return;
    const answer = await completed(asked, choice, earlier, !unprotected);
    if (pair) answer.action.signature = await sign(pair, moveText(tableId, hash, answer.action));
    const { tables } = await this.records.player(playerId, (record) => {
      const { seq = 0, answers = [] } = record.tables[tableId] ?? {};
      // A share that the house has seen would let it choose another shuffle.
      const spent = choice.entropy && answers.some((it) => it.action.entropy === choice.entropy);
      const keyLost = pair && record.pair?.key !== pair.key;
      if (!standing(answers, this.asked ?? asked) && prompt.id >= seq && !spent && !keyLost)
        addAnswer(record, tableId, prompt.id, answer);
    });
    const kept = tables[tableId]?.answers.findLast((it) => it.prompt === hash);
    if (kept?.idempotencyKey === answer.idempotencyKey) this.#ownPrompt = hash;
    return kept;
  }

  /**
   * Set the seat's key, unless signed events show that it is this one.
   * @param {Asked} asked
   * @param {string | null} key
   * @returns {Promise<boolean>} Whether they now do, with the prompt still open.
   */
  async #holdKey({ hash, view }, key) {
    const open = () => this.asked?.hash === hash;
    const held = () => !view.options.signed_moves || this.asked?.key === key;
    for (let tries = 0; tries < TRIES_FOR_THE_KEY && open() && !held(); tries++)
      await this.#persist(async (attempt) => {
        // Sent late, it would mark a round that another device has since staked on.
        if (attempt > 1) await this.witness.refresh(this.signal);
        if (open() && !held()) await this.post({ type: "set_key", key }, { attempts: 1 });
      }).catch((error) => this.#unlessOvertaken(error, hash));
    return open() && held();
  }

  /**
   * @param {Asked} asked
   * @param {Answer} answer
   * @param {boolean} mayTakeKey From another device.
   */
  async #send(asked, { action, idempotencyKey }, mayTakeKey) {
    for (let tries = 1; ; tries++) {
      try {
        return await this.post(action, { idempotencyKey });
      } catch (error) {
        const forKey =
          isOurs(error) && error.problem?.errors?.some((it) => it.field === "signature");
        if (!forKey) return this.#unlessOvertaken(error, asked.hash);
        await this.refresh();
        const key = action.signature ? this.publicKey : null;
        // Two devices that answer at once take the key from each other, and one must give way.
        const again = mayTakeKey && tries < TRIES_FOR_THE_KEY;
        if (!again || !(await this.#holdKey(asked, key))) return null;
      }
    }
  }

  /**
   * A refusal is believed only once signed events show that the prompt has closed or changed.
   * @param {unknown} error
   * @param {string} hash
   */
  async #unlessOvertaken(error, hash) {
    if (!isOurs(error) || ![403, 409, 422].includes(error.status)) throw error;
    const { pending } = this;
    await this.refresh();
    if (this.asked?.hash === hash && (this.pending || !pending)) throw error;
    return null;
  }

  /** @param {(attempt: number) => Promise<unknown>} work */
  #persist(work) {
    return this.witness.http.persist(work, { attempts: ATTEMPTS, signal: this.signal });
  }
}

/**
 * The stored answer to a prompt. One that accepts a bid ends if the log withdraws that bid.
 * @param {Answer[]} answers
 * @param {Asked} asked
 */
function standing(answers, { hash, view }) {
  const answer = answers.findLast(({ prompt }) => prompt === hash);
  const { type, seat } = answer?.action ?? {};
  return type === "accept_bid" && !view.bids.some((bid) => bid.seat === seat) ? undefined : answer;
}

/**
 * A choice with its pledge or its entropy.
 * @param {Asked} asked
 * @param {Action} choice
 * @param {Answer[]} earlier
 * @param {boolean} mayPledge
 * @returns {Promise<Answer>}
 */
async function completed({ view, seat, prompt, hash }, choice, earlier, mayPledge) {
  const action = { ...choice, prompt_id: prompt.id };
  const answer = { prompt: hash, action, idempotencyKey: uuid() };
  if (choice.type === "stake" && view.options.joint_cut && mayPledge) {
    const share = randomHex(16);
    action.pledge = await pledgeOf({ table_id: view.id, round: view.round }, seat, share);
    return { ...answer, share };
  }
  if (choice.type !== "cut" || choice.entropy) return answer;
  // A second cut of one pack would give the house two orders to choose from.
  const commitment = view.pack?.commitment;
  const { position, entropy = randomHex(16) } =
    earlier.find((it) => it.commitment && it.commitment === commitment)?.action ?? choice;
  return { ...answer, action: { ...action, position, entropy }, commitment };
}

/**
 * Whether a logged move has this device's pledge or entropy, which no other could have sent, and
 * yet differs from what was sent.
 * @param {Action} logged
 * @param {Answer[]} answers
 */
function isAltered(logged, answers) {
  const token = logged.pledge ?? logged.entropy;
  const sent = answers.filter(({ action }) => token && token === (action.pledge ?? action.entropy));
  const own = sent.filter(({ action }) => action.prompt_id === logged.prompt_id);
  return own.length > 0 && !own.some(({ action }) => canonical(action) === canonical(logged));
}
