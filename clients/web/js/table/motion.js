// What moves on the felt. Each movement is only an ornament on a table that is already drawn, so
// any may be skipped, and all are under `prefers-reduced-motion`.

import { el, part, styled } from "../dom.js";
import { fan } from "./cards.js";
import { pile } from "./chips.js";

const EASE = "cubic-bezier(0.2, 0.7, 0.3, 1)";
const SPARKS = 18;

export const calm = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * @param {Element | null} card
 * @param {boolean} turningOver Otherwise it flies from the pack.
 * @param {number} duration
 */
export function moveCard(card, turningOver, duration) {
  if (!card) return;
  const [from, to] = [part(".stock .fan"), card].map(centre);
  const size = from.width / to.width;
  const flight = `translate(${from.x - to.x}px, ${from.y - to.y}px) rotate(-25deg) scale(${size})`;
  const transform = [turningOver ? "scaleX(0) scaleY(1.1)" : flight, "none"];
  card.animate({ transform }, { duration, easing: EASE });
}

/**
 * @param {Element | null} from
 * @param {Element | null} to
 * @param {number} amount
 * @param {number} duration
 */
export function slideChips(from, to, amount, duration) {
  if (!from || !to || calm.matches) return;
  const [start, end] = [from, to].map(place);
  const frames = { translate: [start, end, end], opacity: [1, 1, 0], offset: [0, 0.8, 1] };
  fly(
    el("div", { class: "sliding" }, pile(amount)),
    { ...frames, easing: "ease-in-out" },
    duration,
  );
}

/**
 * @param {Element | null} from The spot that the bank's marker has left, if it had one.
 * @param {number} duration
 */
export function moveMarker(from, duration) {
  const marker = part(".marker");
  if (!marker) return;
  const [start, end] = [from ?? part(".middle"), marker].map(centre);
  const transform = [`translate(${start.x - end.x}px, ${start.y - end.y}px) scale(1.3)`, "none"];
  marker.animate({ transform }, { duration, easing: "ease-in-out" });
}

/**
 * The pack comes to the middle and parts, and its halves change places.
 * @param {number} share How much of it is lifted off, from 0 to 1.
 * @param {number} duration
 */
export function cutPack(share, duration) {
  const [stock, middle] = [part(".stock .fan"), part(".middle")].map(place);
  const halves = [1 - share, share].map((thickness) => styled(fan([null]), { thickness }));
  const offset = [0, 0.2, 0.85, 1];
  const frames = { translate: [stock, middle, middle, stock], scale: [0.4, 1, 1, 0.4], offset };
  fly(el("div", { class: "cutting" }, ...halves), frames, duration);
  for (const [lifted, half] of halves.entries()) {
    const apart = lifted ? "62% -6%" : "-62% 6%";
    half.animate(
      {
        translate: ["0 0", "0 0", apart, apart, "0 0", "0 0"],
        zIndex: [lifted, lifted, lifted, 1 - lifted, 1 - lifted, 1 - lifted],
        offset: [0, 0.2, 0.42, 0.58, 0.8, 1],
        easing: "ease-in-out",
      },
      duration,
    );
  }
}

/**
 * Sparks fly from a seat, and the words in the middle swell.
 * @param {Element | null} seat
 * @param {number} duration
 */
export function celebrate(seat, duration) {
  const swell = { scale: [0.4, 1.15, 1], opacity: [0, 1, 1] };
  part(".moment")?.animate(swell, { duration: duration / 2, easing: EASE });
  if (!seat) return;
  const [origin, reach] = [place(seat), Math.min(centre(seat).width, 260) * 0.7];
  for (let spark = 0; spark < SPARKS; spark++) {
    const turn = `rotate(${spark / SPARKS}turn)`;
    const transform = [turn, `${turn} translateX(${reach * (0.6 + (spark % 3) * 0.2)}px)`];
    const frames = {
      translate: [origin, origin],
      transform,
      opacity: [1, 1, 0],
      easing: "ease-out",
    };
    fly(el("i", { class: "spark" }), frames, duration);
  }
}

/**
 * Show something above the table for as long as it moves. Drawing the table leaves it alone.
 * @param {HTMLElement} thing
 * @param {PropertyIndexedKeyframes} frames
 * @param {number} duration
 */
function fly(thing, frames, duration) {
  const flight = part("#felt .air").appendChild(thing).animate(frames, duration);
  flight.onfinish = flight.oncancel = () => thing.remove();
}

/** @param {Element} element Its centre within the felt, as a `translate`. */
function place(element) {
  const [{ x, y }, felt] = [centre(element), part("#felt").getBoundingClientRect()];
  return `${x - felt.x}px ${y - felt.y}px`;
}

/** @param {Element} element */
function centre(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: x + width / 2, y: y + height / 2, width };
}
