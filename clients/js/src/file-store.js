// The store for Node: a file for each name, which only its owner can read.

import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { pause } from "./http.js";

// A lock is held for one read and one write, so one that is this old has outlived its process.
const ABANDONED_MILLIS = 5000;

/** @returns {import("../types.js").Store} */
export function fileStore(folder = defaultFolder()) {
  return {
    async update(name, change) {
      const file = join(folder, `${createHash("sha256").update(name).digest("hex")}.json`);
      fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
      while (!tryLock(`${file}.lock`)) await pause(1 + Math.random() * 4);
      try {
        const old = read(file);
        const value = change(old);
        if (value === undefined) fs.rmSync(file, { force: true });
        else if (value !== old) write(file, JSON.stringify({ name, value }));
        return value;
      } finally {
        fs.rmSync(`${file}.lock`, { force: true });
      }
    },
  };
}

function defaultFolder() {
  const { XDG_STATE_HOME, LOCALAPPDATA } = process.env;
  return join(XDG_STATE_HOME || LOCALAPPDATA || join(homedir(), ".local/state"), "vingtun/js");
}

/** @param {string} lock */
function tryLock(lock) {
  try {
    fs.writeFileSync(lock, "", { flag: "wx", mode: 0o600 });
    return true;
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code !== "EEXIST") throw error;
    const held = fs.statSync(lock, { throwIfNoEntry: false });
    if (held && Math.abs(Date.now() - held.mtimeMs) > ABANDONED_MILLIS)
      fs.rmSync(lock, { force: true });
    return false;
  }
}

/** @param {string} file */
function read(file) {
  if (!fs.existsSync(file)) return;
  const text = fs.readFileSync(file, "utf8");
  try {
    return JSON.parse(text).value;
  } catch {
    // The parser's own message would quote the file, which may hold a key.
    throw new Error(`${file} is damaged. Restore it, or delete it and lose what it held.`);
  }
}

/**
 * @param {string} file
 * @param {string} text
 */
function write(file, text) {
  fs.writeFileSync(`${file}.draft`, text, { mode: 0o600, flush: true });
  fs.renameSync(`${file}.draft`, file);
}
