// Turns presses, swipes and keys into slides. It goes by cells, never by where a tile is drawn, so
// no animation can delay it or make it miss.

import { $, dialog } from "./dom.js";
import { UNDO } from "./game.js";
import { pathOf, sizeOf, STEPS, tileAt } from "./rules.js";

/** @type {Record<string, string>} By the key's place, so that they work in any layout. */
const KEYS = {
  ...{ ArrowLeft: "L", ArrowUp: "U", ArrowDown: "D", ArrowRight: "R" },
  ...{ KeyA: "L", KeyW: "U", KeyS: "D", KeyD: "R", KeyZ: UNDO, Backspace: UNDO },
};
const SLACK = 0.15; // of a cell: how far past its edge a finger has left it

/**
 * @typedef {object} Finger
 * @property {DOMRect} bounds
 * @property {number} row
 * @property {number} column
 * @property {string} arrow The way that its press sent a tile, until it leaves that cell.
 */

/**
 * @typedef {object} InputTarget
 * @property {() => number[] | null} cells Null while the board can't be played.
 * @property {() => boolean} skip Ends whatever hides the position, and says if there was any.
 * @property {(slide: string) => void} slide
 * @property {(tile: number) => void} stuck
 */

/** @param {InputTarget} player */
export function listen(player) {
  const board = $("board");
  /** @type {Map<number, Finger>} */
  const fingers = new Map();

  /** @param {number | undefined} tile */
  function choose(tile) {
    const cells = player.cells();
    const path = cells && tile ? pathOf(cells, tile) : "";
    if (path) player.slide(path);
    return path;
  }

  let isVoiceOver = false;
  board.onpointerdown = (event) => {
    // VoiceOver's press has no size and a wrong place, so the click that follows it must do.
    isVoiceOver = event.width === 0 && event.height === 0;
    const cells = isVoiceOver || event.button || player.skip() ? null : player.cells();
    if (!cells) return;
    const bounds = board.getBoundingClientRect();
    const [row, column] = pointOf(event, bounds, cells).map(Math.floor);
    const tile = tileAt(cells, row, column);
    const path = choose(tile);
    if (tile && !path) player.stuck(tile);
    fingers.set(event.pointerId, { bounds, row, column, arrow: path.charAt(0) });
    board.setPointerCapture(event.pointerId);
  };

  board.onpointermove = (event) => {
    const finger = fingers.get(event.pointerId);
    for (let cells; finger && (cells = player.cells());) {
      const [y, x] = pointOf(event, finger.bounds, cells);
      const [down, right] = [y - finger.row - 0.5, x - finger.column - 0.5];
      if (Math.max(Math.abs(down), Math.abs(right)) < 0.5 + SLACK) return;
      const across = right < 0 ? "L" : "R";
      const arrow = Math.abs(right) > Math.abs(down) ? across : down < 0 ? "U" : "D";
      // A finger that follows its tile is swiping it, and the press has done that already.
      if (arrow === finger.arrow) return void fingers.delete(event.pointerId);
      finger.row += STEPS[arrow][0];
      finger.column += STEPS[arrow][1];
      finger.arrow = "";
      choose(tileAt(cells, finger.row, finger.column));
    }
  };

  board.onpointerup = board.onpointercancel = ({ pointerId }) => fingers.delete(pointerId);
  // Older clients take a drag that isn't claimed as a wish to close the app.
  board.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
  board.oncontextmenu = (event) => event.preventDefault();

  // A keyboard or a screen reader clicks with no pointer.
  let pressedAt = -Infinity;
  board.addEventListener("pointerup", (event) => (pressedAt = event.timeStamp));
  board.onclick = ({ target, detail, timeStamp }) => {
    const tile = Number(/** @type {Element} */ (target).closest("button")?.value);
    if (!tile || (detail && !isVoiceOver && timeStamp - pressedAt < 500)) return;
    player.skip();
    if (!choose(tile)) player.stuck(tile);
  };

  addEventListener("keydown", (event) => {
    const slide = KEYS[event.code];
    const isShortcut = event.altKey || ((event.ctrlKey || event.metaKey) && event.code !== "KeyZ");
    if (!slide || isShortcut || dialog.open || !player.cells()) return;
    event.preventDefault();
    player.skip();
    player.slide(slide);
  });
}

/**
 * @param {PointerEvent} event
 * @param {DOMRect} bounds
 * @param {number[]} cells
 * @returns {number[]} Down and across, in cells.
 */
function pointOf({ clientX, clientY }, { left, top, width }, cells) {
  return [clientY - top, clientX - left].map((pixels) => (pixels / width) * sizeOf(cells));
}
