// The actions that download pictures and release them.
//
// They use `fetch`, because an <img> could send the token only in its address, which proxies log.

/** @import { Picture } from "../state.js" */
import { state } from "../state.js";
import { changed, setTimer } from "./common.js";

// These two are in milliseconds.
const RETRY_AFTER = 2000;
const TIMEOUT = 30_000;
/** How many pictures are kept besides those on the screen, so that going back is instant. */
const MOST_SPARE = 24;

/**
 * Download the pictures that the screen needs, and release the oldest of the others.
 * A screen calls this on every update, which is how a failed download comes to be tried again.
 * @param {string} target The target that gives the player the right to see the pictures.
 * @param {string[]} keys Each is a gallery picture's name, or the hash of a deal's picture.
 */
export function needPictures(target, keys) {
  const { pictures } = state;
  if (!state.token) return;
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
 * Download a picture into the state. After a failure, allow another attempt in a moment.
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
  return { url, lookalikes };
}
