// Short names for the types that `make lint` generates from openapi.yaml.
import type { components } from "vingtun-api";

declare global {
  type Schemas = components["schemas"];
  /** Those of either game. */
  type Options = Schemas["TableView"]["options"] &
    Partial<Schemas["FullRotatingBankOptions"] & Schemas["FullPermanentBankOptions"]>;
  type View = Omit<Schemas["TableView"], "options"> & { options: Options };
  type SeatView = Schemas["SeatView"];
  type HandView = Schemas["HandView"];
  type PromptView = Schemas["PromptView"];
  type Offer = Schemas["Offer"];
  type LogEvent = Schemas["Event"];
  type Cause = Schemas["Cause"];
  type Ledger = Schemas["LedgerView"];
  type RoundSummary = Schemas["RoundSummary"];
  type ActionResult = Schemas["ActionResult"];
  type TakenSeat = Schemas["TakenSeat"];

  type Room = Omit<Schemas["Room"], "options"> & { options: Options };
  type Wallet = Schemas["WalletView"];

  /** A seat on the felt. One that has `left` stays there with its last hand until the next deal. */
  type Place = SeatView & { left?: boolean };

  /** A view, with what only events tell of. */
  type Scene = Omit<View, "seats"> & {
    seats: Place[];
    /** The viewer's player id, even when they have left. */
    me?: string;
    /** The cards of the draw for the bank, by seat. */
    turned?: Record<number, string[]>;
    remarks?: { round: number; words: string }[];
    /** What the viewer gained in the last round that they played. */
    lastResult?: { round: number; net: number };
    /** Whether the viewer was last sat out for answering nothing. */
    missedRound?: boolean;
  };

  /** Any of a seat's actions. */
  type Action = {
    type: string;
    prompt_id?: number;
    amount?: number;
    seat?: number;
    position?: number;
    entropy?: string;
    pledge?: string;
  };

  /** What this browser was shown before a cut, and what it sent. The first release kept no seat. */
  type OwnCut = { commitment: string; position: number; entropy: string; seat?: number };
}
