// Following a table: by its socket, else by its stream, else by asking every second.

import { isOurs } from "./errors.js";
import { chunksOf, pause, watched } from "./http.js";

const CONNECT_MILLIS = 5000;
// A page cannot see pings, so it cannot tell a quiet table from a dead link.
const SOCKET_SILENCE_MILLIS = 60_000;
// Heartbeats come every 15 seconds.
const STREAM_SILENCE_MILLIS = 40_000;
const POLL_MILLIS = 1000;
const POLLS_BETWEEN_CONNECTIONS = 10;

/** @typedef {(events: LogEvent[], view: View) => void} Receive */

/**
 * Keep a witness up to date until the signal comes. It throws only what will not pass.
 * @param {import("./witness.js").Witness} witness
 * @param {AbortSignal} signal
 * @param {() => void} resumed Called at first and after each break, even if the table is unchanged.
 * @returns {Promise<never>}
 */
export async function follow(witness, signal, resumed) {
  for (let polls = 0; ; polls = Math.max(polls - 1, 0)) {
    resumed();
    if (!polls && !(await listen(witness, signal))) polls = POLLS_BETWEEN_CONNECTIONS;
    await pause(polls ? POLL_MILLIS : (Math.random() * POLL_MILLIS) / 2, signal);
    await witness.http.persist(() => witness.refresh(signal), { attempts: Infinity, signal });
  }
}

/**
 * Pass on updates until a connection ends, and say whether it gave any.
 * @param {import("./witness.js").Witness} witness
 * @param {AbortSignal} signal
 */
async function listen(witness, signal) {
  const connection = new AbortController();
  const drop = () => connection.abort();
  /** @type {Promise<unknown> | undefined} */
  let last;
  /** @type {Receive} */
  const receive = (events, view) => {
    // The view that is asked for next meets the same failure, if it lasts.
    last = witness.take(events, view).catch(drop);
  };
  const until = { signal: connection.signal };
  signal.addEventListener("abort", drop, until);
  globalThis.addEventListener?.("offline", drop, until);
  try {
    if (globalThis.WebSocket) await overSocket(witness, receive, connection.signal).catch(ended);
    // A browser has six connections to an HTTP/1.1 server, so tabs that are out of sight hold none.
    if (!last && !globalThis.document?.hidden) {
      globalThis.document?.addEventListener("visibilitychange", drop, until);
      await overStream(witness, receive, connection.signal).catch(ended);
    }
  } catch (error) {
    if (!connection.signal.aborted) throw error;
  } finally {
    drop();
  }
  await last;
  return Boolean(last);
}

/** @param {unknown} error */
function ended(error) {
  if (!isOurs(error)) throw error;
}

/** @type {(witness: import("./witness.js").Witness, receive: Receive, signal: AbortSignal) => Promise<void>} */
function overSocket({ http, path, token, head }, receive, signal) {
  return watched(CONNECT_MILLIS, signal, (stop, heard) => {
    const socket = new WebSocket(`${http.url.replace(/^http/, "ws")}${path}/socket`);
    /** @type {LogEvent[]} */
    const batch = [];
    return new Promise((resolve) => {
      stop.onabort = () => {
        socket.onopen = socket.onmessage = null;
        socket.close();
        resolve();
      };
      socket.onclose = socket.onerror = () => resolve();
      socket.onopen = () => socket.send(JSON.stringify({ type: "hello", token, after: head }));
      socket.onmessage = ({ data }) => {
        const message = JSON.parse(data);
        heard(SOCKET_SILENCE_MILLIS);
        if (message.type === "end" || message.type === "problem") resolve();
        if (message.type !== "update") return;
        batch.push(...message.events);
        if (message.table) receive(batch.splice(0), message.table);
      };
    });
  });
}

/**
 * Not by EventSource, which Node lacks, and which would put the token in the address.
 * @type {typeof overSocket}
 */
function overStream({ http, path, token, head }, receive, signal) {
  return watched(STREAM_SILENCE_MILLIS, signal, async (stop, heard) => {
    const query = { view: true, after: head };
    const reply = await http.send(`${path}/stream`, { token, query }, { signal: stop });
    /** @type {LogEvent[]} */
    const batch = [];
    let unread = "";
    for await (const chunk of chunksOf(reply)) {
      heard();
      const messages = (unread + chunk).split("\n\n");
      unread = messages.pop() ?? "";
      for (const message of messages) {
        const [name, data] = [/^event: (.*)/m, /^data: ([^\n]*)/m].map(
          (it) => it.exec(message)?.[1],
        );
        if (name === "end") return;
        if (data && !name) batch.push(JSON.parse(data));
        if (data && name === "view") receive(batch.splice(0), JSON.parse(data));
      }
    }
  });
}
