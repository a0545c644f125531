// What to call each player, so that no two can be taken for each other or for the house.

const RESERVED = /^((the )?(dealer|house|bank|banker|operator)|you|seat \d+)$/;
const DIRECTION_MARKS = /[\u202a-\u202e\u2066-\u2069]/g;
// Hebrew is the first script in Unicode that runs from right to left.
const LEFT_TO_RIGHT = /^[ -\u058f]*$/;
const GRAPHEMES = new Intl.Segmenter();
// The letters of a name, or of its tail, for which the narrowest plate has room.
const SURELY_SHOWN = 5;

/** @typedef {{ player_id: string, name: string | null, seat?: number }} Person */

/**
 * @param {Person} person
 * @param {Person[]} everyone
 * @returns {{ name: string, tag: string }} The tag is empty, unless the name could mislead.
 */
export function nameOf(person, everyone) {
  const name = bareName(person);
  const namesakes = everyone.filter((other) => folded(bareName(other)) === folded(name));
  if (namesakes.length < 2 && !(person.name && RESERVED.test(folded(name))))
    return { name, tag: "" };
  const seat = person.name && person.seat && `seat ${person.seat}`;
  // In a ledger, two may have had the same seat in turn.
  const alike = namesakes.filter((other) => other.seat === person.seat);
  const number = alike.length > 1 && `no. ${alike.indexOf(person) + 1}`;
  return { name, tag: ` (${[seat, number].filter(Boolean).join(", ") || "a player"})` };
}

/**
 * A name for a plate, which may be too narrow for it. The head is cut short first, and the tail
 * begins where the name parts from any that starts the same way.
 * @param {Person} person
 * @param {Person[]} everyone
 */
export function plateName(person, everyone) {
  const { name, tag } = nameOf(person, everyone);
  const tail = tag ? "" : tailOf(person, everyone);
  /** @param {string} words */
  const start = (words) => letters(words).slice(0, SURELY_SHOWN).join("");
  const twin = everyone.some(
    (other) =>
      other !== person &&
      start(bareName(other)) === start(name) &&
      start(tailOf(other, everyone)) === start(tail),
  );
  if (twin && !tag) return { name, head: name, tail: "", tag: ` (seat ${person.seat})` };
  return { name, head: name.slice(0, name.length - tail.length), tail, tag };
}

/**
 * @param {Person} person
 * @param {Person[]} everyone
 */
function tailOf(person, everyone) {
  const own = letters(bareName(person));
  const shared = everyone.map((other) => {
    const theirs = letters(bareName(other));
    const at = own.findIndex((letter, index) => letter !== theirs[index]);
    return at >= 0 ? at : theirs.length > own.length ? own.length : 0;
  });
  const parting = Math.max(0, ...shared);
  if (parting < SURELY_SHOWN) return "";
  const word = own.lastIndexOf(" ", parting - 1) + 1;
  return own
    .slice(parting - word < SURELY_SHOWN ? word : Math.min(parting, own.length - 1))
    .join("");
}

/** @param {string} words */
function letters(words) {
  return Array.from(GRAPHEMES.segment(words), ({ segment }) => segment);
}

/**
 * A name for a sentence. One that runs from right to left is fenced off, or it would take the
 * number after it along, and turn "−140:" into "140−:".
 * @param {Person} person
 * @param {Person[]} everyone
 */
export function nameInText(person, everyone) {
  const { name, tag } = nameOf(person, everyone);
  return (LEFT_TO_RIGHT.test(name) ? name : `\u2068${name}\u2069`) + tag;
}

/**
 * @param {View} view
 * @param {number} number
 */
export function seatName({ seats }, number) {
  const seat = seats.find((each) => each.seat === number);
  return seat ? nameInText(seat, seats) : number ? `Seat ${number}` : "The dealer";
}

/**
 * For a line whose end may be cut off, such as a list of choices while it is closed.
 * @param {View} view
 * @param {number} number
 */
export function shortName(view, number) {
  const seat = view.seats.find((each) => each.seat === number);
  if (!seat) return seatName(view, number);
  const { head, tail, tag } = plateName(seat, view.seats);
  const start = letters(head)
    .slice(0, tail ? 1 : SURELY_SHOWN)
    .join("");
  return (tail || tag) && start !== head ? `${start}…${tail}${tag}` : seatName(view, number);
}

/**
 * Everyone who has sat at a table, each with the last seat that they are known to have had.
 * @param {Ledger} ledger
 * @param {RoundSummary[]} rounds
 * @param {SeatView[]} seats
 * @returns {Map<string, string>} Their names for sentences, by player id.
 */
export function everyName({ results }, rounds, seats) {
  const sittings = [...rounds.flatMap((round) => round.results), ...seats];
  const lastSeat = new Map(sittings.map(({ player_id, seat }) => [player_id, seat]));
  const people = results.map((row) => ({ ...row, seat: lastSeat.get(row.player_id) }));
  return new Map(people.map((person) => [person.player_id, nameInText(person, people)]));
}

/** @param {Person} person */
function bareName({ name, seat }) {
  return name?.replace(DIRECTION_MARKS, "") || (seat ? `Seat ${seat}` : "A player");
}

/** @param {string} name */
function folded(name) {
  const seen = name.normalize("NFKC").replace(/\p{Cf}/gu, "");
  return seen.toLowerCase().replace(/\s+/g, " ").trim();
}
