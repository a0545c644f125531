// Countdowns, by the server's clock: this device's may be wrong.

import { el } from "../dom.js";

/** @type {Seat | undefined} */
let clock;

/** @param {Seat} seat It knows the server's time. */
export function setClock(seat) {
  clock = seat;
}

/** @param {string} deadline */
export function countdown(deadline) {
  const element = el("time", { class: "countdown", datetime: deadline, role: "timer" });
  tick(element);
  return element;
}

/** @param {Element} element */
function tick(element) {
  const seconds = Math.ceil(clock?.secondsLeft(element.getAttribute("datetime") ?? "") ?? 0);
  element.textContent = seconds > 120 ? `${Math.round(seconds / 60)} min` : `${seconds} s`;
  element.classList.toggle("urgent", seconds <= 5);
}

setInterval(() => document.querySelectorAll(".countdown").forEach(tick), 250);
