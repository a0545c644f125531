// A line chart of running totals.

import { el, svg } from "../dom.js";
import { count, signed } from "../words/plain.js";

const [LEFT, RIGHT, TOP, BOTTOM] = [46, 312, 10, 140];
const COLOURS = 7;

/** @param {number} index */
export const lineClass = (index) => `line-${index % COLOURS}`;

/** @param {number[][]} lines Each player's total before the first round, and after each. */
export function chart(lines) {
  const rounds = lines[0].length - 1;
  const values = lines.flat();
  const [low, high] = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b), 0));
  /** @param {number} round */
  const x = (round) => LEFT + ((RIGHT - LEFT) * round) / rounds;
  /** @param {number} value */
  const y = (value) => BOTTOM - ((BOTTOM - TOP) * (value - low)) / (high - low || 1);
  const levels = [0, ...[low, high].filter((value) => Math.abs(y(value) - y(0)) > 12)];
  const drawing = svg(
    "svg",
    {
      class: "chart",
      viewBox: "0 0 320 160",
      role: "img",
      "aria-label": `Results over ${count(rounds, "round")}`,
    },
    ...levels.flatMap((value) => [
      svg("line", { x1: LEFT, x2: RIGHT, y1: y(value), y2: y(value) }),
      svg("text", { x: LEFT - 5, y: y(value) + 4 }, signed(value)),
    ]),
    svg("text", { x: RIGHT, y: 156 }, `round ${rounds}`),
    ...lines.map((totals, index) => {
      const points = totals.map((value, round) => `${x(round)},${y(value)}`).join(" ");
      return svg("polyline", { class: lineClass(index), points });
    }),
  );
  return el("figure", {}, drawing, el("figcaption", {}, "Hands only, without sales of the bank."));
}
