// The buttons that hand out links. Each is offered only while its link would work, and a token is
// tried just before it is shown.

import { button, el, part, refill } from "../dom.js";
import { copyLink, onlyHere } from "../home/copying.js";
import { Guest } from "../home/guest.js";
import { VingtunError } from "../library.js";
import { dismiss, notify } from "../notices.js";
import { ONCE } from "../service.js";
import { refusalWords } from "../words/troubles.js";
import { isFull } from "./door.js";

export class Sharing {
  /** @type {View | undefined} */
  #view;
  #inviteShown = false;

  /** @param {import("../api.js").Api} api */
  constructor(api) {
    this.api = api;
    this.session = api.session;
  }

  /** @param {View} view */
  follow(view) {
    const joined = view.seats.length > (this.#view ?? view).seats.length;
    this.#view = view;
    const mayInvite = this.#mayInvite(view);
    // The link lies over the far seat, where the friend has just sat down.
    if (this.#inviteShown && (joined || !mayInvite)) dismiss("share");
    refill(
      part("#sharing"),
      mayInvite && button("Invite a friend", () => this.invite(), { class: "quiet" }),
      this.session.tokens.watch &&
        button("Watch link", () => this.#share("watch"), { class: "quiet" }),
    );
  }

  async invite() {
    const [view, { home }] = [this.#view, this.session.kept];
    if (!view || !this.#mayInvite(view)) return;
    const { room, id } = view;
    if (!room || !home) return this.#share("invite");
    const guest = new Guest(home);
    try {
      const table = await guest.lookAt({ room, tableId: id }).catch((error) => {
        // The page's key has been withdrawn, so it would let no friend in.
        if (error.status !== 401) throw error;
      });
      if (!table)
        return notify("share", "This table takes nobody new, so there is no link to send.");
      this.session.change((kept) => {
        kept.friends ??= { host: true, bots: table.bots };
      });
      await this.#show(guest.link({ room, tableId: id }), true);
    } catch (error) {
      notify("share", refusalWords(error));
    }
  }

  /** @param {View} view */
  #mayInvite(view) {
    if (isFull(view) || ["closing", "closed"].includes(view.status)) return false;
    // A room's table closes when its last person has gone.
    if (view.room) return Boolean(this.session.kept.home && view.you);
    return view.invite_open && Boolean(this.session.tokens.invite);
  }

  /** @param {"invite" | "watch"} kind */
  async #share(kind) {
    try {
      const watch = await this.#working("watch");
      const invite = kind === "invite" ? await this.#working("invite") : undefined;
      if ({ invite, watch }[kind])
        return this.#show(this.session.link({ invite, watch }), Boolean(invite));
      notify("share", `Your ${kind} link no longer works. Ask the host for a new one to pass on.`);
    } catch (error) {
      notify("share", refusalWords(error));
    }
  }

  /** @param {"invite" | "watch"} kind The session's token, if the server still takes it. */
  async #working(kind) {
    const token = this.session.tokens[kind];
    try {
      if (token) await this.api.view({ token, ...ONCE });
      return token;
    } catch (error) {
      if (!token || !(error instanceof VingtunError) || error.transient) throw error;
      this.session.drop(token, { forGood: true });
      if (this.#view) this.follow(this.#view);
    }
  }

  /**
   * @param {string} link
   * @param {boolean} invites
   */
  async #show(link, invites) {
    this.#inviteShown = invites;
    const field = el("input", { readonly: true, value: link, "aria-label": "The link" });
    const words = el("span", {}, "Send this link:");
    dismiss("share");
    notify("share", words, field, onlyHere());
    if (await copyLink(field)) words.replaceChildren("Copied. Send this link:");
  }
}
