// Single keys for the moves and the chips. They work only while the focus is in the panel of moves,
// so they take nothing from a screen reader or a field.

/** @type {Record<string, string>} Only for a hand: a stray key must not answer another prompt. */
export const KEYS = { hit: "H", stand: "S", double_down: "D", split: "P" };

/** @param {HTMLElement} box */
export function listenForKeys(box) {
  box.addEventListener("keydown", (event) => {
    const { key, target, repeat, ctrlKey, metaKey, altKey } = event;
    const typing = target instanceof Element && target.matches("input, select");
    if (typing || repeat || ctrlKey || metaKey || altKey) return;
    const pressed = [...box.querySelectorAll("button")].find(
      (each) => each.getAttribute("aria-keyshortcuts") === key.toUpperCase(),
    );
    if (!pressed) return;
    event.preventDefault();
    pressed.click();
    // After a chip, Enter sends the amount.
    /** @type {HTMLElement | null | undefined} */ (pressed.form?.lastElementChild)?.focus();
  });
}
