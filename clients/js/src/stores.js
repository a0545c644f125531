// The stores that need nothing of Node.

/** @typedef {import("../types.js").Store} Store */

/** @returns {Store} */
export function memoryStore() {
  const values = new Map();
  return {
    async update(name, change) {
      const value = change(structuredClone(values.get(name)));
      if (value === undefined) values.delete(name);
      else values.set(name, structuredClone(value));
      return value;
    },
  };
}

/**
 * IndexedDB, since one tab sees another's writes to localStorage only after a moment.
 * @returns {Store}
 */
export function browserStore() {
  /** @type {Promise<IDBDatabase> | undefined} */
  let opened;
  const forget = () => {
    opened = undefined;
  };
  return {
    async update(name, change) {
      opened ??= openDatabase(forget);
      const transaction = (await opened).transaction("state", "readwrite");
      const values = transaction.objectStore("state");
      const read = values.get(name);
      return new Promise((resolve, reject) => {
        transaction.onabort = () => reject(transaction.error);
        read.onsuccess = () => {
          try {
            const value = change(read.result);
            if (value === undefined) values.delete(name);
            else if (value !== read.result) values.put(value, name);
            transaction.oncomplete = () => resolve(value);
          } catch (error) {
            reject(error);
          }
        };
      });
    },
  };
}

/**
 * @param {() => void} closed Called if it cannot be used, as after the site's data is cleared.
 * @returns {Promise<IDBDatabase>}
 */
function openDatabase(closed) {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open("vingtun", 1);
    request.onupgradeneeded = () => request.result.createObjectStore("state");
    request.onerror = () => {
      closed();
      reject(request.error);
    };
    request.onsuccess = () => {
      const database = request.result;
      database.onclose = database.onversionchange = () => {
        database.close();
        closed();
      };
      resolve(database);
    };
  });
}
