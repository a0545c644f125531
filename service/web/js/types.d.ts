// Short names for the types that `npm run lint` generates from openapi.yaml.
import type { components } from "vingtun-api";

type Schemas = components["schemas"];

declare global {
  type View = Schemas["TableView"];
  type SeatView = Schemas["SeatView"];
  type HandView = Schemas["HandView"];
  type PromptView = Schemas["PromptView"];
  type Offer = Schemas["Offer"];
  type LogEvent = Schemas["Event"];
  type Ledger = Schemas["LedgerView"];
  type RoundSummary = Schemas["RoundSummary"];
  type ActionResult = Schemas["ActionResult"];
  type TakenSeat = Schemas["TakenSeat"];

  /** A view, with what only events tell of: the draw for the bank, and the banker's result. */
  type Scene = View & { turned?: Record<number, string[]>; bank?: { seat: number; net?: number } };

  /** What this browser was shown before a cut, and what it sent. */
  type OwnCut = { commitment: string; position: number; entropy: string };
}
