// The board's input, which turns presses, swipes and keys into slides.
//
// It goes by cells, never by where a tile is drawn, so no animation can delay it or make it miss.

import { UNDO } from "./game.js";
import { pathOf, sizeOf, STEPS, tileAt } from "./rules.js";

/** @type {Record<string, string>} The slide for each key's place, so that any layout works. */
const KEYS = {
  ...{ ArrowLeft: "L", ArrowUp: "U", ArrowDown: "D", ArrowRight: "R" },
  ...{ KeyA: "L", KeyW: "U", KeyS: "D", KeyD: "R", KeyZ: UNDO, Backspace: UNDO },
};
/** How far past a cell's edge a finger must go to have left it, as a share of the cell's width. */
const SLACK = 0.15;
/** A click belongs to the press that ended less than this many milliseconds before it. */
const CLICK_DELAY = 500;

/**
 * A finger or mouse that is down on the board.
 * @typedef {object} Finger
 * @property {DOMRect} bounds The board's place on the screen at the press.
 * @property {number} row
 * @property {number} column
 * @property {string} arrow The way that the press sent a tile. It is empty after leaving that cell.
 */

/**
 * The functions by which input reads the board and acts on it.
 * @typedef {object} Controls
 * @property {() => number[] | null} cells Returns the board, or null while it can't be played.
 * @property {() => boolean} uncover Ends whatever hides the position. It is true if anything did.
 * @property {(slide: string) => void} slide
 * @property {(tile: number) => void} blocked Is called with a pressed tile that can't move.
 */

/**
 * Listen for presses, swipes and clicks on a board's element, and for keys anywhere on the page.
 * @param {HTMLElement} board
 * @param {Controls} controls
 */
export function listen(board, controls) {
  /** @type {Map<number, Finger>} */
  const fingers = new Map();
  let isVoiceOver = false;
  let releasedAt = -Infinity;

  /**
   * Slide a tile towards the gap, and return the path. It is empty if the tile can't move.
   * @param {number | undefined} tile
   */
  function slideTile(tile) {
    const cells = controls.cells();
    const path = cells && tile ? pathOf(cells, tile) : "";
    if (path) controls.slide(path);
    return path;
  }

  board.onpointerdown = (event) => {
    // VoiceOver's press has no size and a wrong place, so the click that follows is used instead.
    isVoiceOver = event.width === 0 && event.height === 0;
    if (isVoiceOver || event.button || controls.uncover()) return;
    const cells = controls.cells();
    if (!cells) return;
    const bounds = board.getBoundingClientRect();
    const [row, column] = pointOf(event, bounds, cells).map(Math.floor);
    const tile = tileAt(cells, row, column);
    const path = slideTile(tile);
    if (tile && !path) controls.blocked(tile);
    fingers.set(event.pointerId, { bounds, row, column, arrow: path.charAt(0) });
    board.setPointerCapture(event.pointerId);
  };

  board.onpointermove = (event) => {
    const finger = fingers.get(event.pointerId);
    if (!finger) return;
    // A quick finger crosses several cells between two events, so it is followed a cell at a time.
    for (let cells = controls.cells(); cells; cells = controls.cells()) {
      const arrow = wayOut(finger, pointOf(event, finger.bounds, cells));
      if (!arrow) return;
      // A finger that follows its tile is swiping that tile, which the press has already moved.
      if (arrow === finger.arrow) {
        fingers.delete(event.pointerId);
        return;
      }
      finger.row += STEPS[arrow][0];
      finger.column += STEPS[arrow][1];
      finger.arrow = "";
      slideTile(tileAt(cells, finger.row, finger.column));
    }
  };

  board.onpointerup = board.onpointercancel = ({ pointerId }) => fingers.delete(pointerId);
  // Older clients close the app on a downward drag, unless the page claims the drag.
  board.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
  board.oncontextmenu = (event) => event.preventDefault();

  // A keyboard or a screen reader clicks a tile with no press before the click.
  board.addEventListener("pointerup", (event) => (releasedAt = event.timeStamp));
  board.onclick = ({ target, detail, timeStamp }) => {
    const tile = Number(/** @type {Element} */ (target).closest("button")?.value);
    const followsPress = detail > 0 && !isVoiceOver && timeStamp - releasedAt < CLICK_DELAY;
    if (!tile || followsPress) return;
    controls.uncover();
    if (!slideTile(tile)) controls.blocked(tile);
  };

  addEventListener("keydown", (event) => {
    const slide = KEYS[event.code];
    const isShortcut = event.altKey || ((event.ctrlKey || event.metaKey) && event.code !== "KeyZ");
    if (!slide || isShortcut || !controls.cells()) return;
    event.preventDefault();
    controls.uncover();
    controls.slide(slide);
  });
}

/**
 * Return the arrow for the side by which a finger has left its cell, or null if it is still there.
 * @param {Finger} finger
 * @param {number[]} point The finger's place, as `pointOf` gives it.
 */
function wayOut({ row, column }, [y, x]) {
  const [down, right] = [y - row - 0.5, x - column - 0.5];
  if (Math.max(Math.abs(down), Math.abs(right)) < 0.5 + SLACK) return null;
  if (Math.abs(right) > Math.abs(down)) return right < 0 ? "L" : "R";
  return down < 0 ? "U" : "D";
}

/**
 * Return how far down and across the board a pointer is, measured in cells.
 * @param {PointerEvent} event
 * @param {DOMRect} bounds
 * @param {number[]} cells
 * @returns {number[]}
 */
function pointOf({ clientX, clientY }, { left, top, width }, cells) {
  return [clientY - top, clientX - left].map((pixels) => (pixels / width) * sizeOf(cells));
}
