// Draws a position. Tiles are lasting buttons, and CSS glides each to wherever it is put.

import { $, element } from "./dom.js";
import { isSolved, placeOf, sizeOf } from "./rules.js";
import { render } from "./session.js";
import { say } from "./words.js";

const LOOK_FIRST = 700; // at the position from which a path is played out

/** @type {HTMLButtonElement[]} By their number less one. */
let tiles = [];
/** @type {number[]} */
let shown = [];
let language = ""; // of the tiles' names
/** @type {{ frames: number[][], step: number, timer: number } | null} */
let playback = null;

/**
 * New tiles, which appear in place and don't glide there.
 * @param {number[]} cells
 */
export function reset(cells) {
  stopPlayback();
  const size = sizeOf(cells);
  $("play").style.setProperty("--size", String(size));
  tiles = Array.from({ length: cells.length - 1 }, (_, index) => {
    const number = String(index + 1);
    const tile = element(
      "button",
      { className: "tile", value: number },
      element("span", {}, number),
    );
    const share = 100 / (size - 1);
    tile.style.backgroundPosition = `${(index % size) * share}% ${Math.floor(index / size) * share}%`;
    return tile;
  });
  shown = [];
  draw(cells);
  $("tiles").replaceChildren(...tiles);
}

/**
 * @param {number[]} cells
 * @returns {number[]} The tiles that moved.
 */
export function draw(cells) {
  const moved = cells.filter((tile, index) => tile && shown[index] !== tile);
  const { lang } = document.documentElement;
  const stale = lang === language ? moved : cells.filter(Boolean);
  [shown, language] = [cells, lang];
  for (const tile of stale) {
    const [row, column] = placeOf(cells, tile);
    const name = say("{tile}, row {row}, column {column}", {
      tile,
      row: row + 1,
      column: column + 1,
    });
    tiles[tile - 1].style.transform = `translate(${column}00%, ${row}00%) scale(var(--seam))`;
    tiles[tile - 1].setAttribute("aria-label", name);
  }
  return moved;
}

/**
 * @param {string} className
 * @param {(tile: number) => boolean} hasIt
 */
export function mark(className, hasIt) {
  tiles.forEach((tile, index) => tile.classList.toggle(className, hasIt(index + 1)));
}

/**
 * Show for a moment who moved a tile.
 * @param {number} tile
 * @param {HTMLElement} tag
 */
export function tagTile(tile, tag) {
  $("tiles").querySelector(".person")?.remove();
  tag.setAttribute("aria-hidden", "true");
  tiles[tile - 1].append(tag);
  setTimeout(() => tag.remove(), 1500);
}

/** @param {number} tile One that can't move. */
export function flashBlocked(tile) {
  tiles[tile - 1].animate({ opacity: [1, 0.6, 1] }, 200);
}

export const isPlayingBack = () => playback !== null;
export const isWhole = () => isSolved(shown);

/**
 * Show the first of some positions. The rest wait for `startPlayback`.
 * @param {number[][]} positions
 * @param {number} step Milliseconds for each.
 */
export function preparePlayback([first, ...frames], step) {
  reset(first);
  $("board").style.setProperty("--glide", `${Math.min(step * 2, 200)}ms`);
  playback = { frames, step, timer: 0 };
}

export function startPlayback() {
  if (playback && !playback.timer) playback.timer = setTimeout(showFrame, LOOK_FIRST);
}

export function stopPlayback() {
  clearTimeout(playback?.timer);
  playback = null;
  $("board").style.removeProperty("--glide");
}

function showFrame() {
  const frame = playback?.frames.shift();
  if (!playback || !frame) return stopPlayback();
  draw(frame);
  playback.timer = setTimeout(showFrame, playback.step);
  render();
}
