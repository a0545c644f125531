// Playing cards, drawn as SVG on a face of 100 by 140.

import { svg } from "../dom.js";
import { cardName, spelled } from "../words/plain.js";

/** @type {Record<string, string>} Each about 20 units across, centred on the origin. */
const SUITS = {
  H: "M0 10C-3 5-10 1-10-4.5A5.2 5.2 0 0 1 0-5.5 5.2 5.2 0 0 1 10-4.5C10 1 3 5 0 10Z",
  D: "M0-11Q4-5 8.5 0Q4 5 0 11Q-4 5-8.5 0Q-4-5 0-11Z",
  S: "M0-11C-3-6-10-2-10 3A4.6 4.6 0 0 0-1.2 4.5Q-1.5 9-4 11H4Q1.5 9 1.2 4.5A4.6 4.6 0 0 0 10 3C10-2 3-6 0-11Z",
  C: "M-3-2A4.9 4.9 0 1 1 3-2A4.9 4.9 0 1 1 1.2 4.5Q1.5 9 4 11H-4Q-1.5 9-1.2 4.5A4.9 4.9 0 1 1-3-2Z",
};

/** @type {Record<string, [sides: number[], middle: number[]]>} The heights of each column's pips. */
const PIPS = {
  2: [[], [-40, 40]],
  3: [[], [-40, 0, 40]],
  4: [[-40, 40], []],
  5: [[-40, 40], [0]],
  6: [[-40, 0, 40], []],
  7: [[-40, 0, 40], [-20]],
  8: [
    [-40, 0, 40],
    [-20, 20],
  ],
  9: [[-42, -14, 14, 42], [0]],
  T: [
    [-42, -14, 14, 42],
    [-28, 28],
  ],
};

/** @type {Record<string, string>} */
const HEADWEAR = {
  K: "M-10-31-13-46-6-39 0-48 6-39 13-46 10-31Z",
  Q: "M-10-30-10-40-5-37 0-44 5-37 10-40 10-30Q0-34-10-30Z",
  J: "M-12-30Q-12-42 2-41L14-46 10-38Q13-34 11-30Z",
};

/** @param {string | null} card Null is a card's back. */
export function cardElement(card) {
  const colour = !card ? "back" : "DH".includes(card[1]) ? "red" : "black";
  const label = spelled(cardName(card));
  return svg(
    "svg",
    { class: `card ${colour}`, viewBox: "-50 -70 100 140", role: "img", "aria-label": label },
    ...(card
      ? [svg("g", { class: "face" }, ...face(card[0], card[1])), index(card[0], card[1])]
      : back()),
  );
}

/**
 * @param {string} rank
 * @param {string} suit
 */
function face(rank, suit) {
  const corner = () => [
    svg("text", { x: -35, y: -45, class: rank === "T" && "narrow" }, rank === "T" ? "10" : rank),
    pip(suit, -36, -32, 0.8),
  ];
  if (rank === "A") return [...bothWays(corner), pip(suit, 0, 0, 2.2)];
  if (rank in HEADWEAR) {
    const frame = svg("rect", { class: "frame", x: -24, y: -52, width: 48, height: 104, rx: 3 });
    return [frame, ...bothWays(() => [...corner(), ...courtier(rank)])];
  }
  const [sides, middle] = PIPS[rank];
  const places = [
    ...sides.flatMap((y) => [-14, 14].map((x) => [x, y])),
    ...middle.map((y) => [0, y]),
  ];
  return [...bothWays(corner), ...places.map(([x, y]) => pip(suit, x, y, y > 0 ? -0.9 : 0.9))];
}

/**
 * What a small card shows in place of its face, which could not be read.
 * @param {string} rank
 * @param {string} suit
 */
function index(rank, suit) {
  const label = rank === "T" ? "10" : rank;
  const text = svg("text", { x: -18, y: -8, class: rank === "T" && "narrow" }, label);
  return svg("g", { class: "index" }, text, pip(suit, -18, 32, 2.4));
}

/** @param {string} rank */
function courtier(rank) {
  return [
    svg("path", { d: "M-23 0Q-22-15-7-17H7Q22-15 23 0Z" }),
    svg("path", { class: "gilt", d: "M-8-17 0-3 8-17Z" }),
    svg("circle", { class: "skin", cy: -24, r: 9 }),
    svg("path", { class: "gilt", d: HEADWEAR[rank] }),
  ];
}

function back() {
  return [
    svg("rect", { x: -43, y: -63, width: 86, height: 126, rx: 5 }),
    ...[1, 0.68, 0.36].map((size) =>
      svg("path", { class: "lattice", d: "M0-54 35 0 0 54-35 0Z", transform: `scale(${size})` }),
    ),
  ];
}

/** @param {() => Element[]} draw */
function bothWays(draw) {
  return [...draw(), svg("g", { transform: "rotate(180)" }, ...draw())];
}

/**
 * @param {string} suit
 * @param {number} x
 * @param {number} y
 * @param {number} size Negative for upside down.
 */
function pip(suit, x, y, size) {
  return svg("path", { d: SUITS[suit], transform: `translate(${x} ${y}) scale(${size})` });
}
