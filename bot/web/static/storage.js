// The page's access to the browser's storage, for values that must outlast a reload.
//
// docs/app.md lists the values, because later releases must still read them.

/**
 * One user's entries in the browser's `localStorage`. A browser may deny its storage to a frame, or
 * the storage may be full. Nothing is kept then, and the page goes on without storage.
 */
export class UserStorage {
  #prefix;

  /** @param {number | undefined} userId */
  constructor(userId) {
    this.#prefix = `slidebot ${userId} `;
  }

  /**
   * Store a value as JSON under a key. A null value removes the key.
   * @param {string} key
   * @param {unknown} value
   * @returns {boolean} Whether the browser allowed that.
   */
  write(key, value) {
    try {
      if (value === null) localStorage.removeItem(this.#prefix + key);
      else localStorage.setItem(this.#prefix + key, JSON.stringify(value));
      return true;
    } catch {
      // The storage is denied or full.
      return false;
    }
  }

  /**
   * Return the stored value of every key that begins with a prefix.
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
