// The functions that translate the page's texts and format its times.
//
// The translations come from the same .po files as those of the bot's chat messages.

import { state } from "./state.js";

/**
 * Translate a text into the player's language, and fill in its `{name}` placeholders.
 * In a right-to-left language, each inserted text is wrapped in Unicode isolates, so that a name or
 * a move keeps its own direction.
 * @param {string} text The English text. Only a literal in double quotes is found for translation.
 * @param {Record<string, string | number>} values
 */
export function say(text, values = {}) {
  const { translations, direction } = state.words;
  return (translations[text] ?? text).replace(/\{(\w+)\}/g, (_, name) => {
    const value = values[name];
    return direction === "rtl" && typeof value === "string" ? `\u2068${value}\u2069` : `${value}`;
  });
}

/**
 * Join texts with " · " between them, leaving out any that is empty, null, false or 0.
 * @param {(string | null | undefined | false | 0)[]} parts
 */
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

/**
 * Format a duration as a stopwatch shows it, such as 1:05 or 1:05.3.
 * A negative duration shows as 0:00.
 * @param {number} milliseconds
 */
export function clockText(milliseconds, hasTenths = false) {
  const time = Math.max(0, milliseconds);
  const hours = Math.floor(time / 3_600_000);
  const rest = new Date(time).toISOString().slice(14, hasTenths && !hours ? 21 : 19);
  return hours ? `${hours}:${rest}` : rest.replace(/^0/, "");
}

/**
 * Format a countdown's remaining time, such as 1:05, rounded up to a whole second.
 * @param {number} milliseconds
 */
export const countdownText = (milliseconds) => clockText(milliseconds + 999);

/**
 * Format a place in a table, which is a medal for the first three.
 * @param {number} place
 */
export const placeText = (place) => ["🥇", "🥈", "🥉"][place - 1] ?? String(place);
