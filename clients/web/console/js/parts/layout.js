// The pieces that screens are made of.

import { button, el } from "../../../js/dom.js";
import { signed } from "../../../js/words/plain.js";

/** @typedef {import("../../../js/dom.js").Child} Child */
/** @typedef {"good" | "bad" | "warn" | "plain"} Tone */

/**
 * @param {Child} title
 * @param {{ above?: Child, below?: Child, controls?: Child }} more
 */
export function heading(title, { above, below, controls } = {}) {
  const words = el(
    "div",
    {},
    above && el("p", { class: "above" }, above),
    el("h2", { tabindex: -1 }, title),
    below && el("div", { class: "below" }, below),
  );
  return el("div", { class: "heading" }, words, controls);
}

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
export const sheet = (title, ...children) =>
  el("section", { class: "sheet", "aria-label": title }, el("h3", {}, title), ...children);

/** @type {(...children: Child[]) => HTMLElement} */
export const row = (...children) => el("div", { class: "row" }, ...children);

/** @type {(...children: Child[]) => HTMLElement} */
export const span = (...children) => el("span", {}, ...children);

/** @type {(...children: Child[]) => HTMLElement} */
export const help = (...children) => el("p", { class: "help" }, ...children);

/** @type {(...children: Child[]) => HTMLElement} */
export const empty = (...children) => el("p", { class: "empty" }, ...children);

/** @type {(href: string, ...children: Child[]) => HTMLElement} */
export const link = (href, ...children) => el("a", { href }, ...children);

/** @type {(words: string, tone?: Tone) => HTMLElement} */
export const pill = (words, tone = "plain") => el("span", { class: `pill ${tone}` }, words);

/** @type {(tone: Tone, ...children: Child[]) => HTMLElement} */
export const banner = (tone, ...children) => el("p", { class: `banner ${tone}` }, ...children);

/** @type {(text: string) => HTMLElement} */
export const code = (text) => el("code", {}, text);

/** @type {(text: string | null) => Child} Someone's own words, which may run right to left. */
export const quoted = (text) => text && el("bdi", {}, text);

/** @type {(main: Child, ...under: Child[]) => HTMLElement} */
export const twoLines = (main, ...under) =>
  el("div", { class: "two-lines" }, span(main), under.some(Boolean) && el("small", {}, ...under));

/** @param {number} net */
export const gain = (net) =>
  el("span", { class: net > 0 ? "gain" : net < 0 && "loss" }, signed(net));

/** @type {(label: string, onclick: () => unknown, grave?: boolean) => HTMLElement} */
export const control = (label, onclick, grave = false) =>
  button(label, onclick, { class: grave ? "quiet grave" : "quiet" });

/** @param {[label: string, figure: Child, note?: Child][]} figures */
export function tiles(...figures) {
  const each = figures.map(([label, figure, note]) =>
    el("div", {}, el("dt", {}, label), el("dd", {}, figure), note && el("dd", {}, note)),
  );
  return el("dl", { class: "tiles" }, ...each);
}

/**
 * Buttons of which one is pressed.
 * @param {string} label
 * @param {Record<string, string>} options Their words, by value.
 * @param {string} first
 * @param {(value: string) => unknown} choose
 */
export function choices(label, options, first, choose) {
  const buttons = Object.entries(options).map(([value, words]) => {
    const press = () => {
      for (const each of buttons) each.ariaPressed = String(each === own);
      choose(value);
    };
    const own = button(words, press, { "aria-pressed": String(value === first) });
    return own;
  });
  return el("div", { class: "choices", role: "group", "aria-label": label }, ...buttons);
}

/**
 * What an address asks for, if that is one of the options, and otherwise the first of them.
 * @param {string | null} asked
 * @param {Record<string, unknown>} options
 */
export const oneOf = (asked, options) =>
  asked && Object.hasOwn(options, asked) ? asked : Object.keys(options)[0];

/** @type {(label: string, input: HTMLElement) => HTMLElement} */
export const field = (label, input) => el("label", {}, label, input);

/** @type {(label: string, input: HTMLElement) => HTMLElement} */
export const tick = (label, input) => el("label", { class: "tick" }, input, span(label));

/**
 * @param {Record<string, string>} options Their words, by value.
 * @param {string | null} [chosen]
 */
export function select(options, chosen) {
  const each = Object.entries(options).map(([value, words]) =>
    el("option", { selected: value === chosen }, words),
  );
  for (const [at, value] of Object.keys(options).entries()) each[at].value = value;
  return el("select", {}, ...each);
}
