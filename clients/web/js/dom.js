// Building elements. Strings only ever become text nodes, so nobody's name can become markup.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | EventListener | null | undefined>} Attributes */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
  return fill(dress(document.createElement(tag), attributes), ...children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return fill(dress(element, attributes), ...children);
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
  return element;
}

/** @param {string} selector Of an element that index.html always has. */
export function part(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {Attributes} attributes
 */
export function button(label, onclick, attributes = {}) {
  return el("button", { type: "button", onclick, ...attributes }, label);
}

/**
 * A form whose only button is its last child.
 * @param {string} verb
 * @param {() => unknown} submit
 * @param {Child[]} fields
 */
export function form(verb, submit, ...fields) {
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return el("form", { onsubmit }, ...fields, el("button", {}, verb));
}

/** @param {string} text For screen readers only. */
export function unseen(text) {
  return el("span", { class: "unseen" }, text);
}

/**
 * Words with a shorter form, which the style sheet shows where there is no room for the whole.
 * @param {string} whole A screen reader always has this.
 * @param {string} brief
 */
export function abridged(whole, brief) {
  const shorter = el("span", { class: "brief", "data-words": brief, "aria-hidden": "true" });
  return el("span", {}, el("span", { class: "whole" }, whole), shorter);
}

/**
 * Set an element's CSS variables. The page's policy allows no `style` attribute.
 * @template {HTMLElement} T
 * @param {T} element
 * @param {Record<string, string | number>} variables
 */
export function styled(element, variables) {
  for (const [name, value] of Object.entries(variables))
    element.style.setProperty(`--${name}`, String(value));
  return element;
}

/**
 * Fill an element unless it shows this already. Drawing again would take the focus, and a press.
 * @param {HTMLElement} element
 * @param {Child[]} children Whatever they do when pressed must follow from what they show.
 */
export function refill(element, ...children) {
  const fresh = fill(/** @type {HTMLElement} */ (element.cloneNode()), ...children);
  if (!fresh.isEqualNode(element)) element.replaceChildren(...fresh.childNodes);
}

/** @param {string} id Of the one `main` to show. */
export function showScreen(id) {
  for (const screen of document.querySelectorAll("main")) screen.hidden = screen.id !== id;
}

/**
 * @param {string} name
 * @param {string} text
 */
export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {number} millis */
export function pause(millis) {
  return new Promise((resolve) => setTimeout(resolve, millis));
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 */
function dress(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value || value === 0) element.setAttribute(name, String(value));
  }
  return element;
}
