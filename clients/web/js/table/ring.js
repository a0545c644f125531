// Where everything lies on the felt. Each seat has a box of its own on the rim, which depends only on
// how many are seated, so no card, stake or change of banker moves it. The style sheet picks the
// shape that suits the felt.

/** @typedef {[left: number, top: number, width: number, height: number]} Box In per cent. */
/** @typedef {{ tall: string, wide: string, oval: string }} Berth A box in each shape, as an `inset`. */

/**
 * @typedef {object} Plan
 * @property {Box} near The viewer's.
 * @property {Box} far Shared by those across the table.
 * @property {Box} left Shared by one side's seats. The right is its mirror image.
 * @property {Box} middle
 * @property {Box} shoe
 * @property {number} [bow] How far a seat at a corner comes in, to follow the rim.
 */

/** How many sit across the table, by the number of others. The rest are shared by the sides. */
const ACROSS = [0, 1, 2, 1, 2, 1, 2, 1, 2, 3];
const TALLEST_SIDE_SEAT = 36;

/**
 * @param {number} others How many sit at the table besides the one at the near edge.
 * @param {boolean} dealer Whether the far edge is the dealer's.
 * @returns `others` go clockwise from the near edge. `isFar` says which of them are across the table.
 */
export function ring(others, dealer) {
  const across = dealer ? 1 : ACROSS[others];
  const beside = dealer ? others : others - across;
  const [left, right] = [Math.ceil(beside / 2), Math.floor(beside / 2)];
  const plans = [
    tall(left, dealer),
    wide(left, across, dealer, 0),
    wide(left, across, dealer, left > 1 ? 4.5 : 0),
  ];
  /** @type {(pick: (plan: Plan) => Box) => Berth} */
  const berth = (pick) => {
    const [tall, wide, oval] = plans.map((plan) => inset(pick(plan)));
    return { tall, wide, oval };
  };
  const far = times(across, (at) => berth((plan) => farBox(plan, at, across)));
  return {
    near: berth((plan) => plan.near),
    middle: berth((plan) => plan.middle),
    shoe: berth((plan) => plan.shoe),
    dealer: far[0],
    others: [
      ...times(left, (at) => berth((plan) => sideBox(plan, left - 1 - at, left))),
      ...(dealer ? [] : far),
      ...times(right, (at) => berth((plan) => mirror(sideBox(plan, at + left - right, left)))),
    ],
    isFar: (/** @type {number} */ at) => !dealer && at >= left && at < left + across,
  };
}

/**
 * @param {number} deep The seats on each side.
 * @param {boolean} dealer
 * @returns {Plan}
 */
function tall(deep, dealer) {
  const [top, bottom] = [
    [31, 60],
    [23, 69],
    [23, 70],
    [dealer ? 19 : 18.5, 73],
  ][deep];
  /** @type {Plan} */
  const plan = {
    near: [0, bottom, 100, 100 - bottom],
    far: dealer ? [27, 0, 46, top] : [0, 0, 100, top],
    left: [0, top, 33.5, bottom - top],
    middle: [33.5, top, 33, bottom - top],
    shoe: [73, 1, 25, top - 1],
  };
  if (deep === 0) return { ...plan, middle: [2, top, 96, bottom - top] };
  if (deep === 1) return { ...plan, left: [0, top + 2, 45, 24], middle: [2, 50, 96, bottom - 50] };
  return plan;
}

/**
 * @param {number} deep The seats on each side.
 * @param {number} across
 * @param {boolean} dealer
 * @param {number} bow
 * @returns {Plan}
 */
function wide(deep, across, dealer, bow) {
  const side = !deep ? 10 : bow ? (deep > 2 ? 23.5 : 26.5) : 26;
  const edge = side + bow;
  const [top, bottom] = deep ? [deep > 2 && across > 1 ? 27 : 31, 61] : [36, 58];
  const [from, to] = dealer ? [22, 98] : across > 1 ? [deep > 2 ? 27 : 31, 99] : [11, 95];
  // The pack lies at the edge of the middle, unless it is in a shoe.
  const clear = dealer ? side : edge;
  const farEdge = dealer ? 24 : across === 1 ? edge : across === 2 && deep ? 20 : bow ? 11 : 6;
  return {
    near: [edge, bottom, 100 - 2 * edge, 100 - bottom],
    far: [farEdge, 0, 100 - 2 * farEdge, top],
    left: [0, from, side, to - from],
    middle: [clear, top, 100 - 2 * clear, bottom - top],
    shoe: [77, 1, 22, 21],
    bow,
  };
}

/**
 * @param {Plan} plan
 * @param {number} at From the left.
 * @param {number} of
 * @returns {Box}
 */
function farBox({ far: [left, top, width, height] }, at, of) {
  return [left + (at * width) / of, top, width / of, height];
}

/**
 * @param {Plan} plan
 * @param {number} at From the top.
 * @param {number} of
 * @returns {Box}
 */
function sideBox({ left: [left, from, width, span], bow = 0 }, at, of) {
  const height = Math.min(span / of, TALLEST_SIDE_SEAT);
  const top = from + ((at + 0.5) * span) / of - height / 2;
  const atCorner = top < 15 || top + height > 85;
  return [left + (atCorner ? bow : 0), top, width, height];
}

/** @type {(box: Box) => Box} */
const mirror = ([left, top, width, height]) => [100 - left - width, top, width, height];

/** @param {Box} box */
function inset([left, top, width, height]) {
  const edges = [top, 100 - left - width, 100 - top - height, left];
  return edges.map((edge) => `${edge.toFixed(2)}%`).join(" ");
}

/** @type {(length: number, make: (at: number) => Berth) => Berth[]} */
const times = (length, make) => Array.from({ length }, (_, at) => make(at));
