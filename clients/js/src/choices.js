// What a caller may choose. An answer that an honest house would refuse must never be stored, since
// only the stored answer may be sent.

import { VingtunError } from "./errors.js";

/** @type {Record<string, "amount" | "position" | "seat">} */
const FIELDS = { stake: "amount", bid: "amount", cut: "position", accept_bid: "seat" };

/**
 * Why the house would refuse a choice, if it would.
 * @param {PromptView} prompt
 * @param {Action} choice
 */
export function refusalOf({ actions }, { type, ...fields }) {
  const offer = actions.find((each) => each.type === type);
  if (!offer) {
    const choices = actions.map((each) => each.type).join(", ");
    return new VingtunError(
      "illegal_action",
      `You cannot ${type} now. Your choices are: ${choices}.`,
    );
  }
  const field = FIELDS[type];
  const stray = Object.entries(fields).find(([name, value]) => name !== field && value != null);
  if (stray) return new VingtunError("invalid_request", `A ${type} takes no ${stray[0]}.`);
  const wanted = field && whatIsWanted(offer, fields[field] ?? null);
  if (wanted) return new VingtunError("invalid_request", `The ${field} must be ${wanted}.`);
}

/**
 * @param {Offer} offer
 * @param {number | null} value
 */
function whatIsWanted({ type, min, max, step, bids }, value) {
  const bidders = bids?.map(({ seat }) => seat);
  if (bidders) return !bidders.includes(value ?? 0) && `one that has bid: ${bidders.join(", ")}`;
  if (type === "cut" && value === null) return;
  const inRange = value !== null && value >= (min ?? 0) && value <= (max ?? 0);
  if (!inRange || !Number.isInteger(value)) return `a whole number from ${min} to ${max}`;
  return step && value % step !== 0 && `a multiple of ${step}`;
}

/** @param {Action} choice The members of the action that the caller gave, as they are logged. */
export function chosen({ type, ...fields }) {
  const field = FIELDS[type];
  return field ? { type, [field]: fields[field] ?? null } : { type };
}

/** @param {PromptView | null | undefined} prompt */
export function asksForShare(prompt) {
  return prompt?.kind === "cut" && !prompt.actions[0].max;
}
