// Playing cards, drawn as SVG on a face of 100 by 140.

import { el, styled, svg } from "../dom.js";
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

/** @type {Record<string, string>} */
const HAIR = {
  K: "M-10-34H10L13-18H-13Z",
  Q: "M-9-34H9Q16-24 15-14H-15Q-16-24-9-34Z",
  J: "M-10-34H10Q14-22 9-21H-9Q-14-22-10-34Z",
};

/** @param {(string | null)[]} cards They close up to fit whatever width the fan is given. */
export function fan(cards) {
  return styled(el("div", { class: "fan" }, ...cards.map(cardElement)), { cards: cards.length });
}

/** @param {string | null} card Null is a card's back. */
function cardElement(card) {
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
    svg("text", { x: -35, y: -44, class: rank === "T" && "narrow" }, rank === "T" ? "10" : rank),
    pip(suit, -36, -30, 0.85),
  ];
  if (rank === "A") return [...bothWays(corner), pip(suit, 0, 0, 2.4)];
  if (rank in HEADWEAR) {
    const frame = svg("rect", { class: "frame", x: -23, y: -56, width: 46, height: 112, rx: 3 });
    return [frame, ...bothWays(() => [...corner(), ...courtier(rank)])];
  }
  const [sides, middle] = PIPS[rank];
  const size = sides.length > 2 ? 0.78 : 0.92;
  const places = [
    ...sides.flatMap((y) => [-14, 14].map((x) => [x, y])),
    ...middle.map((y) => [0, y]),
  ];
  return [...bothWays(corner), ...places.map(([x, y]) => pip(suit, x, y, y > 0 ? -size : size))];
}

/**
 * What a small card shows in place of its face, which could not be read.
 * @param {string} rank
 * @param {string} suit
 */
function index(rank, suit) {
  const label = rank === "T" ? "10" : rank;
  const text = svg("text", { x: -27, y: -22, class: rank === "T" && "narrow" }, label);
  return svg("g", { class: "index" }, text, pip(suit, -27, 6, 1.8), pip(suit, 18, 38, 2.4));
}

/** @param {string} rank */
function courtier(rank) {
  return [
    svg("path", { class: "hair", d: HAIR[rank] }),
    svg("path", { d: "M-23 0V-7Q-20-16-7-18H7Q20-16 23-7V0Z" }),
    svg("path", { class: "robe", d: "M-11-17-5 0H5L11-17Z" }),
    svg("path", {
      class: "braid",
      d: "M-11-17-5 0M11-17 5 0M-19-11-15 0M19-11 15 0M-9-15Q0-6 9-15",
    }),
    svg("ellipse", { class: "skin", cy: -26, rx: 8, ry: 10 }),
    rank === "K" && svg("path", { class: "hair", d: "M-8-25Q0-19 8-25Q8-14 0-10Q-8-14-8-25Z" }),
    svg("path", { class: "features", d: "M-5-28H-2M2-28H5M0-27-1-23H1M-2-20Q0-19 2-20" }),
    svg("path", { class: "gilt", d: HEADWEAR[rank], transform: "translate(0 -2)" }),
  ].flatMap((each) => each || []);
}

function back() {
  const lines = Array.from({ length: 13 }, (_, at) => at * 16 - 96);
  // Each diagonal is cut off at the frame, which is 76 by 116.
  const lattice = lines.flatMap((shift) => {
    const [from, to] = [Math.max(-38, -58 - shift), Math.min(38, 58 - shift)];
    return [1, -1].map((way) => `M${way * from} ${from + shift}L${way * to} ${to + shift}`);
  });
  return [
    svg("rect", { x: -44, y: -64, width: 88, height: 128, rx: 5 }),
    svg("path", { class: "lattice", d: `M-38-58H38V58H-38Z${lattice.join("")}` }),
    svg("ellipse", { class: "seal", rx: 19, ry: 25 }),
    svg("path", { class: "gilt", d: SUITS.S, transform: "scale(1.1)" }),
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
