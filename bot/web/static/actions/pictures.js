// The functions that download the puzzles' pictures and cache them.
//
// They use `fetch`, because an <img> could send the sign-in token only in a URL, which proxies log.

/** @import { Picture } from "../state.js" */
import { state } from "../state.js";
import { changed, setTimer } from "./common.js";

// These two are in milliseconds.
const RETRY_AFTER = 2000;
const TIMEOUT = 30_000;
/**
 * How many downloaded pictures stay cached besides those that the current screen needs.
 * The cache makes going back to a screen instant.
 */
const MOST_SPARE = 24;

/**
 * Download and cache the pictures that a screen needs.
 * A full cache evicts the least recently used pictures.
 * A screen calls this on every update, so a failed download is tried again.
 * @param {string} target The screen that shows the pictures, by which the server checks access.
 * @param {string[]} keys Each is a gallery picture's name, or the hash of a deal's picture.
 */
export function needPictures(target, keys) {
  const { pictures } = state;
  // Do nothing if there are no keys. A screen that has just opened names no pictures yet, and the
  // cache must not evict the ones that it is about to show.
  if (!state.token || keys.length === 0) return;
  for (const key of keys) {
    const picture = pictures.get(key);
    // Adding a key again moves it to the end, so the map begins with the longest unused.
    pictures.delete(key);
    pictures.set(key, picture ?? null);
    if (picture === undefined) loadPicture(target, key);
  }
  for (const [key, picture] of [...pictures].slice(0, -(keys.length + MOST_SPARE))) {
    if (!picture) continue;
    URL.revokeObjectURL(picture.url);
    pictures.delete(key);
  }
}

/**
 * Download a picture, and cache it in `state.pictures`.
 * After a failure, allow another attempt in a moment.
 * @param {string} target
 * @param {string} key
 */
async function loadPicture(target, key) {
  try {
    state.pictures.set(key, await fetchPicture(target, key));
    changed();
  } catch {
    setTimer(`picture ${key}`, RETRY_AFTER, () => {
      state.pictures.delete(key);
      changed();
    });
  }
}

/**
 * Fetch a picture and decode it, so that it is ready to be painted.
 * @param {string} target
 * @param {string} key
 * @returns {Promise<Picture>}
 */
async function fetchPicture(target, key) {
  const address = new URL(`../../pictures/${encodeURIComponent(key)}`, import.meta.url);
  const response = await fetch(address, {
    headers: { Authorization: state.token, "X-Target": target },
    signal: AbortSignal.timeout?.(TIMEOUT),
  });
  if (!response.ok) throw new Error(response.statusText);
  const lookalikes = JSON.parse(response.headers.get("X-Lookalikes") ?? "{}");
  const url = URL.createObjectURL(await response.blob());
  try {
    await Object.assign(new Image(), { src: url }).decode();
  } catch (error) {
    URL.revokeObjectURL(url);
    throw error;
  }
  return { url, lookalikes, hue: response.headers.get("X-Hue") ?? "" };
}
