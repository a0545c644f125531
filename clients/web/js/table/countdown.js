// Countdowns, by the server's clock: this device's may be wrong.

import { el } from "../dom.js";

let serverAhead = 0;

/** @param {string} now From a view that has just arrived. */
export function setClock(now) {
  serverAhead = Date.parse(now) - performance.now();
}

/** @param {string} deadline */
export function countdown(deadline) {
  const element = el("time", { class: "countdown", datetime: deadline, role: "timer" });
  tick(element);
  return element;
}

/** @param {HTMLTimeElement} element */
function tick(element) {
  const millis = Date.parse(element.dateTime) - serverAhead - performance.now();
  const seconds = Math.max(Math.ceil(millis / 1000), 0);
  element.textContent = seconds > 120 ? `${Math.round(seconds / 60)} min` : `${seconds} s`;
  element.classList.toggle("urgent", seconds <= 5);
}

setInterval(() => document.querySelectorAll("time").forEach(tick), 250);
