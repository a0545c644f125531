// A bar for each day. Its widths are percentages, so that its words keep their size on any screen.

import { svg } from "../../../js/dom.js";
import { chips } from "../../../js/words/plain.js";

const [TOP, BOTTOM, HEIGHT] = [18, 104, 140];

/** @param {string} day In UTC, as the daily report has it. */
export const dayName = (day) =>
  new Date(day).toLocaleDateString(undefined, { day: "numeric", month: "short", timeZone: "UTC" });

/**
 * @param {string} name
 * @param {{ day: string, value: number }[]} days The last is today.
 */
export function barChart(name, days) {
  const values = days.map(({ value }) => value);
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  /** @param {number} value */
  const y = (value) => BOTTOM - ((BOTTOM - TOP) * (value - low)) / (high - low || 1);
  const width = 100 / days.length;
  const bars = days.map(({ day, value }, at) => {
    const height = value && Math.max(Math.abs(y(value) - y(0)), 1.5);
    const shape = {
      x: `${(at + 0.14) * width}%`,
      width: `${width * 0.72}%`,
      height,
      y: value > 0 ? y(0) - height : y(0),
      rx: 1.5,
    };
    const kind = `${value < 0 ? "below-zero" : ""} ${at === days.length - 1 ? "latest" : ""}`;
    return svg(
      "rect",
      { ...shape, class: kind },
      svg("title", {}, `${dayName(day)}: ${chips(value)}`),
    );
  });
  /** @param {number} value */
  const level = (value) =>
    svg("line", { x1: 0, x2: "100%", y1: y(value), y2: y(value), class: value !== 0 && "limit" });
  /** @param {number} value */
  const when = (value) => `${chips(value)} on ${dayName(days[values.indexOf(value)].day)}`;
  const range =
    low || high
      ? `highest ${when(Math.max(...values))}, lowest ${when(Math.min(...values))}`
      : "0 on every day";
  return svg(
    "svg",
    {
      class: "bars",
      height: HEIGHT,
      role: "img",
      "aria-label": `${name}, over ${days.length} days: ${range}.`,
    },
    ...[...new Set([0, low, high])].map(level),
    ...bars,
    high > 0 && svg("text", { x: 0, y: TOP - 5 }, chips(high)),
    low < 0 && svg("text", { x: 0, y: BOTTOM + 14 }, chips(low)),
    svg("text", { x: 0, y: HEIGHT - 4 }, dayName(days[0].day)),
    svg("text", { x: "100%", y: HEIGHT - 4, "text-anchor": "end" }, "Today"),
  );
}
