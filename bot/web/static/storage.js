// The values that outlast a reload. docs/app.md lists them, since later releases must read them.

/**
 * One user's part of `localStorage`. A browser may deny its storage to a frame, or the storage may
 * be full. Nothing is kept then, and the page goes on without it.
 */
export class UserStorage {
  #prefix;

  /** @param {number | undefined} userId */
  constructor(userId) {
    this.#prefix = `slidebot ${userId} `;
  }

  /**
   * Keep a value as JSON under a key. Null removes the key.
   * @param {string} key
   * @param {unknown} value
   */
  write(key, value) {
    try {
      if (value === null) localStorage.removeItem(this.#prefix + key);
      else localStorage.setItem(this.#prefix + key, JSON.stringify(value));
    } catch {
      // The storage is denied or full.
    }
  }

  /**
   * Return the value of every key that begins with some text.
   * @param {string} start
   * @returns {any[]}
   */
  readAll(start) {
    try {
      return Object.entries(localStorage)
        .filter(([key]) => key.startsWith(this.#prefix + start))
        .map(([, json]) => JSON.parse(json));
    } catch {
      return [];
    }
  }
}
