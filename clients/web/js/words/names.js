// What to call each player, so that no two can be taken for each other or for the house.

const RESERVED = /^((the )?(dealer|house|bank|banker|operator)|you|seat \d+)$/;
const DIRECTION_MARKS = /[\u202a-\u202e\u2066-\u2069]/g;
// Hebrew is the first script in Unicode that runs from right to left.
const LEFT_TO_RIGHT = /^[ -\u058f]*$/;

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
