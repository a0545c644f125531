import type { components, paths } from "./api.js";

export type { paths } from "./api.js";

/** Every schema of the service's openapi.yaml. */
export type Schemas = components["schemas"];
/** A table's options. Those of the other game are absent. */
export type Options = Schemas["TableView"]["options"] &
  Partial<Schemas["FullRotatingBankOptions"] & Schemas["FullPermanentBankOptions"]>;
/** A table as you may see it. */
export type View = Omit<Schemas["TableView"], "options"> & { options: Options };
export type TableEvent = Schemas["Event"];
export type Room = Omit<Schemas["Room"], "options"> & { options: Options };
export type Move = Schemas["Offer"]["type"];

export interface MoveFields {
  /** By default, the prompt of the last view that you were given. */
  prompt_id?: number;
  /** For `stake`, `bid` and `buy_in`. */
  amount?: number;
  /** For `accept_bid`, the bidder's. */
  seat?: number;
  /** For `cut`. By default, half the pack. */
  position?: number | null;
  /** For `buy_in`. */
  reference?: string;
}

type FieldsOf<Type> = [Type] extends ["stake" | "bid" | "buy_in"]
  ? [fields: MoveFields & { amount: number }]
  : [Type] extends ["accept_bid"]
    ? [fields: MoveFields & { seat: number }]
    : [fields?: MoveFields];

/** A move as it is sent. */
export interface Action extends Omit<MoveFields, "seat" | "reference"> {
  type: string;
  seat?: number | null;
  entropy?: string;
  pledge?: string | null;
  signature?: string;
}

export interface Acted {
  /** The move was dropped: its prompt had timed out, or was answered in another tab or device. */
  overtaken: boolean;
  /** What the move led to. The loop gives these too. */
  events: TableEvent[];
  view: View;
}

/** Where the library keeps tokens, keys and receipts. Values are JSON. */
export interface Store {
  /**
   * Replace a value with what `change` returns, and resolve to that once it is stored. No other
   * update may come between the read and the write. `undefined` stands for no value, and a result
   * that is `===` the value given need not be written.
   */
  update<T>(name: string, change: (value: T | undefined) => T | undefined): Promise<T | undefined>;
}

/** IndexedDB, which is the default in a browser. */
export function browserStore(): Store;
/** Only in Node, where it is the default. By default the folder is `$XDG_STATE_HOME/vingtun/js`. */
export function fileStore(folder?: string): Store;
export function memoryStore(): Store;

export interface Settings {
  store?: Store;
  /** Whether each name is a guest of its own. By default it is in Node, and not in a browser. */
  guestPerName?: boolean;
  /** Called with each failure that is about to be retried, and with null once there is none. */
  onTrouble?(error: VingtunError | null): void;
}

export interface RequestOptions {
  token?: string;
  body?: unknown;
  query?: Record<string, string | number | boolean | undefined>;
  /** By default each POST gets a fresh one, which its retries share. */
  idempotencyKey?: string;
  /** The most tries, by default 8. A `Retry-After` of over a minute is thrown, not waited for. */
  attempts?: number;
  signal?: AbortSignal;
}

/** For a request that you store, to send again after a reload. It works over plain HTTP too. */
export function newIdempotencyKey(): string;

export interface AsPlayer {
  /** Needed only for a seat that has gone, since its view no longer says who had it. */
  playerId?: string;
}

export class Vingtun {
  constructor(url: string | URL, settings?: Settings);
  /** The guest that this device has in the key's app, who is made if there is none. */
  guest(publicKey: string, options?: { name?: string }): Promise<Player>;
  /** The same, but it makes none. If the service has just disowned the guest, it throws that 401. */
  findGuest(publicKey: string, options?: { name?: string }): Promise<Player | null>;
  /** Take over a guest whose token you kept yourself. Doing so again changes nothing. */
  adoptGuest(publicKey: string, token: string, options?: { name?: string }): Promise<void>;
  /**
   * Make this guest, as from another device, the one that `guest()` gives. The others are kept.
   * A token that the service refuses, or one of another app, changes nothing and throws.
   */
  chooseGuest(publicKey: string, token: string, options?: { name?: string }): Promise<Player>;
  /** The tokens of all the guests that this device has in the key's app. */
  guestTokens(publicKey: string): Promise<string[]>;
  player(token: string): Promise<Player>;
  /** Takes an operator's or an auditor's key, which is never stored. */
  operator(key: string): Operator;
  /**
   * Open a table with a seat's token, or with any other that may watch it. In the private game
   * with `signed_moves`, a seat that has no key is given this device's.
   */
  seat(tableId: string, token: string, options?: AsPlayer): Promise<Seat>;
  /** Any route, such as `request("GET", "/v1/rooms", { token })`. */
  // biome-ignore lint/suspicious/noExplicitAny: The caller knows the route, and may name its type.
  request<Reply = any>(method: string, path: string, options?: RequestOptions): Promise<Reply>;
  /** Pin another of the house's keys, such as that of an `untrusted_key` error. */
  trust(key: string): Promise<void>;
  /** The table's signed log, as a file for `vingtun verify`. */
  log(tableId: string, token: string): Promise<string>;
  /** The same, after a line with this device's receipts and evidence: the one file to keep. */
  logWithReceipts(tableId: string, token: string): Promise<string>;
  /** A round's proof, and the link that verifies it. While its seed is sealed, this throws a 409. */
  proof(
    tableId: string,
    round: number,
    token: string,
    options?: Pick<RequestOptions, "attempts" | "signal">,
  ): Promise<{ proof: string; link: string }>;
  /** The house's keys that this device has pinned. Asking pins none. */
  pinnedKeys(): Promise<string[]>;
  /** What `seat.verify()` does, with no need of a seat that opens. */
  verify(tableId: string, token: string, options?: AsPlayer): Promise<Report>;
  /** What this device holds against the house at a table. It has no secret. */
  records(tableId: string, options?: AsPlayer): Promise<Records>;
  /** Hold the house to receipts that you kept yourself. */
  keepReceipts(tableId: string, receipts: string[]): Promise<void>;
}

type QueryOf<Path extends keyof paths> = paths[Path]["get"] extends {
  parameters: { query?: infer Query };
}
  ? Query
  : never;

/** For the next page of a list, ask again with its `next_cursor` as `cursor`. */
export interface Operator {
  players(query?: QueryOf<"/v1/players">): Promise<Schemas["PlayerPage"]>;
  player(id: string): Promise<Schemas["Player"]>;
  /** Give or take chips. An unknown player is refused, unless `existing_only` is false. */
  adjust(id: string, fields: Schemas["NewAdjustment"]): Promise<Schemas["AdjustedWallet"]>;
  setLimits(id: string, fields: Schemas["NewLimits"]): Promise<Schemas["Limits"]>;
  erase(id: string): Promise<void>;
  walletEntries(query?: QueryOf<"/v1/wallets/entries">): Promise<Schemas["WalletEntryPage"]>;
  audits(query?: QueryOf<"/v1/audits">): Promise<Schemas["AuditPage"]>;
  /** The whole of a route that can answer in CSV. */
  csv(path: string, query?: RequestOptions["query"]): Promise<string>;
  request: Vingtun["request"];
}

export interface Player {
  readonly id: string;
  readonly token: string;
  wallet(): Promise<Schemas["WalletView"]>;
  rooms(): Promise<Room[]>;
  leaderboard(options?: { limit?: number }): Promise<Schemas["RankedPlayer"][]>;
  /** The seats that the player has. Return to one with `join(room, { resume_only: true })`. */
  games(): Promise<Schemas["PlayerSeat"][]>;
  /**
   * While the seat's loop runs and it waits alone, it asks to be moved to a table that can play.
   * The loop then goes on there: `view.id`, and the seat's `tableId` and `token`, change.
   */
  join(room: string, fields?: Omit<Schemas["NewRoomSeat"], "player_id">): Promise<Seat>;
  /** Open a seat of the player's by its token. In a room it may be moved, as one from `join` may. */
  seat(tableId: string, token: string): Promise<Seat>;
  /** Self-exclusion, or a loss limit. Only the operator can loosen either. */
  setLimits(fields: Schemas["NewLimits"]): Promise<Schemas["Limits"]>;
  request: Vingtun["request"];
  /** Give up a guest, and so their wallet. The next `guest()` makes another. */
  forget(): Promise<void>;
}

/**
 * Iterating gives each new view once it is checked, and ends when the seat has gone or the table
 * has closed. A slow loop gets the newest. Iterating again goes on, or watches if the seat has gone.
 */
export interface Seat extends AsyncIterable<View> {
  readonly tableId: string;
  readonly token: string;
  /** Null for a watcher. */
  readonly playerId: string | null;
  /** The latest. It has no prompt that is answered, or that the library answers itself. */
  readonly view: View;
  /** Those between the loop's last view and its present one. */
  readonly events: TableEvent[];
  /** The key that signs this device's moves. Save it, for `vingtun verify --player-key`. */
  readonly publicKey: string | null;
  /** Why nothing can be signed, pledged or proved here, as on a plain HTTP page. Otherwise null. */
  readonly unprotected: string | null;
  /**
   * An answer that the house has yet to take. `act` can only send the same one again. If the service
   * was out of reach, the loop sends it once the service is back.
   */
  readonly pending: Action | null;
  act<Type extends Move>(type: Type, ...fields: FieldsOf<Type>): Promise<Acted>;
  /** By the service's clock. By default, until your prompt's deadline or else the next round. */
  secondsLeft(deadline?: string | null): number | null;
  /** Ask to leave. The loop ends once the seat has gone, which may be at the end of the round. */
  leave(): Promise<void>;
  /** Stop following, and keep the seat. */
  close(): void;
  verify(): Promise<Report>;
}

export interface Records {
  /** The house's keys that are pinned. */
  keys: string[];
  receipts: string[];
  /** This device's key for the player. */
  player_key: string | null;
  /** That of the first `Cheating` at the table. */
  cheating: Evidence | null;
}

export interface Evidence {
  detail: string;
  view: View;
  events: TableEvent[];
  receipts: string[];
  keys: string[];
}

type Shared =
  | "verdict"
  | "summary"
  | "fault"
  | "table_id"
  | "game"
  | "sandbox"
  | "events"
  | "rounds"
  | "head"
  | "receipts_matched"
  | "receipts_unchecked"
  | "signature"
  | "marks"
  | "player_id"
  | "rounds_played"
  | "rounds_protected"
  | "player_keys";

/** The report of `vingtun verify --json`. */
export interface Report extends Required<Pick<Schemas["LogReport"], Shared>> {
  protected: Required<Schemas["RoundResults"]> | null;
  marked: Required<Schemas["RoundResults"]> | null;
  luck: Required<Schemas["Luck"]> | null;
  options: Options | null;
  /** For each of `marks.first`, the player who then had its seat. */
  mark_players: (string | null)[];
  /** The key that signed the log. */
  signing_key: string | null;
  /** What was checked, unless there is a fault. */
  counts: {
    revealed_shuffles: number;
    sealed_shuffles: number;
    stacked_shuffles: number;
    joint_cuts: number;
    /** Shuffles that had entropy from the player's seat. */
    own_cuts: number;
    cards: number;
    signed_moves: number;
  } | null;
}

export interface ProofOptions {
  /** The house's, from somewhere other than the log or the link. */
  keys?: string[];
  receipts?: string[];
  playerId?: string;
  /** Only rounds that were played under these are protected. */
  playerKeys?: string[];
}

export interface VerifyOptions extends ProofOptions {
  tableId?: string;
}

/** Verify a saved log, with any receipts that were saved in it. */
export function verifyLog(text: string, options?: VerifyOptions): Promise<Report>;

/** The report of `vingtun verify --json` on a proof. Show its `caveats` with any verdict. */
export type ProofReport = Required<Schemas["ProofReport"]>;

/** Verify one round. The text is its proof or link, perhaps among other words. */
export function verifyProof(text: string, options?: ProofOptions): Promise<ProofReport>;

type Told = "id" | "game" | "sandbox" | "options" | "round" | "seq" | "phase" | "banker" | "pack";

/** What a proof tells of a watcher's view. It has no names or balances, and only the round's seats. */
export interface ProofView extends Pick<View, Told | "dealer" | "waiting_on"> {
  seats: (Pick<Schemas["SeatView"], "seat" | "in_round" | "hands" | "insurance"> & {
    player_id: string | null;
  })[];
}

export interface ProofStep {
  /** It has no `prev` or `hash`. */
  event: TableEvent;
  /** The table just after it. */
  view: ProofView;
}

/** Each event of a proof's round. It verifies nothing, and throws `unreadable_proof` for a bad text. */
export function replayProof(text: string): Promise<ProofStep[]>;

export type ErrorCode =
  | Schemas["Problem"]["code"]
  | "unreachable"
  | "already_answered"
  | "untrusted_key"
  | "history_changed"
  | "needs_newer_client"
  | "unreadable_proof"
  | "cheating";

export class VingtunError extends Error {
  constructor(code: ErrorCode, detail: string);
  readonly code: ErrorCode;
  /** The HTTP status, or 0 if the error is the library's own. */
  readonly status: number;
  readonly detail: string;
  /** As the service sent it. */
  readonly problem: Schemas["Problem"] | null;
  /** Whether the same request may work later. */
  readonly transient: boolean;
  /** In seconds. */
  readonly retryAfter?: number;
  /** For `untrusted_key`, the key to give to `trust` if you accept it. */
  readonly key?: string;
  /** For `history_changed`, the two that disagree. */
  readonly receipts?: [string, string];
}

/** Signed events failed a check, or a view contradicted them. The seat makes no more moves. */
export class Cheating extends VingtunError {
  constructor(evidence: Evidence);
  readonly code: "cheating";
  readonly evidence: Evidence;
}
