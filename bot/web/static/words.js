// The page's wording: its times, and its texts, which come from the same .po files as the chat's.

import { state } from "./state.js";

/**
 * Return a text in the player's language, with a value in place of each `{name}`.
 * @param {string} text It must be a literal in double quotes, or it won't be found for translation.
 * @param {Record<string, string | number>} values
 */
export function say(text, values = {}) {
  const template = state.words.translations[text] ?? text;
  return template.replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
}

/**
 * Join texts with dots between them, leaving out any that is empty, null, false or 0.
 * @param {(string | null | undefined | false | 0)[]} parts
 */
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

/**
 * Return a duration as a stopwatch shows it, such as 1:05 or 1:05.3. A negative one shows as 0:00.
 * @param {number} milliseconds
 */
export function clockText(milliseconds, hasTenths = false) {
  const time = Math.max(0, milliseconds);
  const hours = Math.floor(time / 3_600_000);
  const rest = new Date(time).toISOString().slice(14, hasTenths && !hours ? 21 : 19);
  return hours ? `${hours}:${rest}` : rest.replace(/^0/, "");
}

/**
 * Return the time that is left as a countdown shows it, rounded up to a whole second.
 * @param {number} milliseconds
 */
export const countdownText = (milliseconds) => clockText(milliseconds + 999);
