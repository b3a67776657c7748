// Fetches pictures. An <img> could not send the token, except in an address that proxies log.

import { render, session } from "./session.js";

/** @typedef {{ css: string, lookalikes: Record<number, number[]> }} Picture */

const RETRY_AFTER = 2000;
const TIMEOUT = 30_000;

/** @type {Map<string, Picture | null>} */
const pictures = new Map();

/**
 * @param {string} target What gives the right to see it.
 * @param {string} key
 * @returns {Picture | null} Null until it has come; the page is then drawn again.
 */
export function loadPicture(target, key) {
  if (!pictures.has(key) && session.token) {
    pictures.set(key, null);
    fetchPicture(target, key).then(render, () =>
      setTimeout(() => pictures.delete(key), RETRY_AFTER),
    );
  }
  return pictures.get(key) ?? null;
}

/**
 * @param {string} target
 * @param {string} key
 */
async function fetchPicture(target, key) {
  const response = await fetch(new URL(`../pictures/${encodeURIComponent(key)}`, import.meta.url), {
    headers: { Authorization: session.token, "X-Target": target },
    signal: AbortSignal.timeout?.(TIMEOUT),
  });
  if (!response.ok) throw new Error(response.statusText);
  const image = new Image();
  image.src = URL.createObjectURL(await response.blob());
  await image.decode();
  const lookalikes = JSON.parse(response.headers.get("X-Lookalikes") ?? "{}");
  pictures.set(key, { css: `url("${image.src}")`, lookalikes });
}
