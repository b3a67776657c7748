// The page's texts, from the same .po files as the chat's.

/** @type {Record<string, string>} */
let translations = {};
let wanted = ""; // the chat may have another language than Telegram, which is asked for first

/**
 * English stays if they can't be fetched.
 * @param {string} tag
 */
export async function loadWords(tag) {
  wanted = tag;
  const loaded = await fetch(new URL(`words/${encodeURIComponent(tag)}`, import.meta.url))
    .then((response) => response.json())
    .catch(() => null);
  if (!loaded || tag !== wanted) return;
  translations = loaded;
  document.documentElement.lang = tag.replace("_", "-");
}

/**
 * @param {string} text A literal in double quotes, which is how it is found for translation.
 * @param {Record<string, string | number>} values
 */
export function say(text, values = {}) {
  return (translations[text] ?? text).replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
}

/** @param {(string | null | undefined | false | 0)[]} parts */
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

/**
 * As a stopwatch shows it: 1:05, or 1:05.3.
 * @param {number} milliseconds
 */
export function clockText(milliseconds, hasTenths = false) {
  const time = Math.max(0, milliseconds);
  const hours = Math.floor(time / 3_600_000);
  const rest = new Date(time).toISOString().slice(14, hasTenths && !hours ? 21 : 19);
  return hours ? `${hours}:${rest}` : rest.replace(/^0/, "");
}
