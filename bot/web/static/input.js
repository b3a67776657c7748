// The input handlers that turn presses, swipes and keys into slides of the board's tiles.
//
// A press is matched to a cell, not to a drawn tile, so no animation can delay it or make it miss.

import { UNDO } from "./game.js";
import { pathOf, sizeOf, STEPS, tileAt } from "./rules.js";

/**
 * A map from keyboard keys to what they do: slide a tile in one direction, or undo.
 * Keys are named by physical position, so the keyboard's layout doesn't matter.
 * @type {Record<string, string>}
 */
const KEYS = {
  ...{ ArrowLeft: "L", ArrowUp: "U", ArrowDown: "D", ArrowRight: "R" },
  ...{ KeyA: "L", KeyW: "U", KeyS: "D", KeyD: "R", KeyZ: UNDO, Backspace: UNDO },
};
/** How far a finger must move past a cell's edge to count as outside the cell, in cell widths. */
const SLACK = 0.15;
/**
 * How long to ignore click events after the player releases a tile, in milliseconds.
 * Such a click is part of the same press, which has already moved the tile.
 */
const CLICK_DELAY = 500;

/**
 * A finger or mouse button that is being held down on the board.
 * @typedef {object} Finger
 * @property {DOMRect} bounds The board's place on the screen at the press.
 * @property {number} row
 * @property {number} column
 * @property {string} arrow The direction in which the press moved a tile. It is empty once the
 *   finger has left that cell.
 */

/**
 * The callbacks through which the input handlers read the board and make slides.
 * @typedef {object} Controls
 * @property {() => number[] | null} cells Returns the board, or null while it can't be played.
 * @property {() => boolean} uncover Ends any animation or preview that hides the board, and tells
 *   whether there was one.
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
   * Slide a tile towards the gap, and return the moves made, as a string such as "RR".
   * The string is empty if the tile can't move.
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
 * Return the direction in which a dragging finger has left its cell: "L", "R", "U" or "D".
 * Return null if the finger is still in the cell.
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
 * Return a pointer's distance from the board's top and left edges, measured in cells.
 * @param {PointerEvent} event
 * @param {DOMRect} bounds
 * @param {number[]} cells
 * @returns {number[]}
 */
function pointOf({ clientX, clientY }, { left, top, width }, cells) {
  return [clientY - top, clientX - left].map((pixels) => (pixels / width) * sizeOf(cells));
}
