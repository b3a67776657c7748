// What outlasts a reload. A browser may deny its storage to a frame, and the game goes on without.

import { user } from "./telegram.js";

const PREFIX = `slidebot ${user.id} `;

/**
 * @param {string} key
 * @param {unknown} value Null removes it.
 */
export function store(key, value) {
  try {
    if (value === null) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, JSON.stringify(value));
  } catch {
    // Denied or full.
  }
}

/**
 * @param {string} start Of the keys that are wanted.
 * @returns {any[]}
 */
export function stored(start) {
  try {
    const entries = Object.entries(localStorage).filter(([key]) => key.startsWith(PREFIX + start));
    return entries.map(([, json]) => JSON.parse(json));
  } catch {
    return [];
  }
}
