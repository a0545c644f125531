// A button in a panel that says, beside itself, why it failed, until it is next pressed.

import { button } from "../dom.js";
import { VingtunError } from "../library.js";
import { refusalWords } from "../words/troubles.js";

/**
 * @param {string} label
 * @param {() => Promise<unknown>} work
 * @param {HTMLElement} trouble
 * @param {import("../dom.js").Attributes} [attributes]
 */
export function tryingButton(label, work, trouble, attributes) {
  const press = async () => {
    trouble.textContent = "";
    try {
      await work();
    } catch (error) {
      if (!(error instanceof VingtunError)) throw error;
      trouble.textContent = `That did not work. ${refusalWords(error)}`;
    }
  };
  return button(label, press, attributes);
}
