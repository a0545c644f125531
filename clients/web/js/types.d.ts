// Short names for the page's JSDoc, beside those of the library's own source.
import type * as library from "./library.js";

declare global {
  type Seat = library.Seat;
  type Failure = library.VingtunError;
  type SeatView = Schemas["SeatView"];
  type HandView = Schemas["HandView"];
  type Ledger = Schemas["LedgerView"];
  type RoundSummary = Schemas["RoundSummary"];
  type TakenSeat = Schemas["TakenSeat"];

  type Room = library.Room;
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
    /** Who has won the bank and how, until a round opens. */
    bankNews?: string;
    /** Where a shuffle was cut. */
    cut?: { shuffle: number; position: number };
    /** The last round that the viewer played. If they banked, `results` has everyone's. */
    lastResult?: {
      round: number;
      net: number;
      results: { player_id: string; net: number; outcomes: string[] }[];
      actedSince?: boolean;
    };
    /** Whether the viewer was last sat out for answering nothing. */
    missedRound?: boolean;
  };

  /** A move as the player chose it. */
  type Choice = library.MoveFields & { type: library.Move };
}
