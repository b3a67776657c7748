// The listeners that turn the browser's pointer, click and key events into slides.
//
// `strokes.js` decides what a press or a swipe means, and `keys.js` what a key means.

/** @import { Controls } from "./strokes.js" */
import { slideOf } from "./keys.js";
import { pathOf } from "./rules.js";
import { state } from "./state.js";
import { Strokes } from "./strokes.js";
import { say } from "./words.js";

/**
 * How long to ignore click events after the player releases a tile, in milliseconds.
 * Such a click is part of the same press, which has already moved the tile.
 */
const CLICK_DELAY = 500;

/** The state of the board's input, which the play screen reads. */
export const input = {
  /** The slide that a press is holding. The board is drawn as if the slide had been made. */
  heldPath: "",
};

/** Return the sentence that says how to move tiles with the controls that this device has. */
export function howToMove() {
  switch (state.device.pointer) {
    case "draw":
      return say("Put a finger on the gap, and draw across the tiles. Taps work too.");
    case "hover":
      return say("Move the mouse onto the gap, and the gap follows it. Click to let go.");
    default:
      return say("Tap a tile in line with the gap, or swipe it towards the gap.");
  }
}

/**
 * The callbacks that the listeners need in addition to `Controls`.
 * @typedef {object} Display
 * @property {() => boolean} uncover Ends any animation or preview that hides the board, and tells
 *   whether there was one.
 * @property {() => boolean} isCovered Tells whether an animation or a preview hides the board.
 * @property {() => void} changed Is called when a slide is held or let go.
 */

/**
 * Listen for presses, swipes and clicks on a board's element, and for keys anywhere on the page.
 * @param {HTMLElement} board
 * @param {Controls & Display} controls
 * @returns {Strokes} The reader of the board's strokes.
 */
export function listen(board, controls) {
  const strokes = new Strokes(controls);
  let isVoiceOver = false;
  let releasedAt = -Infinity;

  /**
   * Run `step`, which updates the stroke, and call `changed` if the held slide is now different.
   * @param {() => void} step
   */
  function follow(step) {
    const before = strokes.heldPath;
    step();
    if (strokes.heldPath !== before) controls.changed();
  }

  board.onpointerdown = (event) => {
    // VoiceOver's press has no size and a wrong place, so the click that follows is used instead.
    isVoiceOver = event.width === 0 && event.height === 0;
    if (isVoiceOver || event.button || controls.uncover() || !controls.cells()) return;
    follow(() => strokes.press(event, board.getBoundingClientRect()));
    board.setPointerCapture(event.pointerId);
  };
  board.onpointermove = (event) => {
    // Read the mouse's buttons, since no release event comes if it is released over another window.
    const isReleased = event.pointerType === "mouse" && !event.buttons;
    if (isReleased && state.device.pointer === "hover") {
      if (!controls.isCovered()) follow(() => strokes.hover(event, board.getBoundingClientRect()));
    } else {
      follow(() => (isReleased ? strokes.release(event) : strokes.move(event)));
    }
  };
  board.onpointerleave = () => strokes.leave();
  board.onpointerup = (event) => {
    releasedAt = event.timeStamp;
    follow(() => strokes.release(event));
  };
  board.onpointercancel = (event) => follow(() => strokes.cancel(event));
  // Older clients close the app on a downward drag, unless the page claims the drag.
  board.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
  board.oncontextmenu = (event) => event.preventDefault();

  // A keyboard or a screen reader clicks a tile with no press before the click.
  board.onclick = ({ target, detail, timeStamp }) => {
    const tile = Number(/** @type {Element} */ (target).closest("button")?.value);
    const followsPress = detail > 0 && !isVoiceOver && timeStamp - releasedAt < CLICK_DELAY;
    if (!tile || followsPress) return;
    controls.uncover();
    strokes.finish();
    const cells = controls.cells();
    const path = cells && pathOf(cells, tile);
    if (path) controls.slide(path);
    else controls.blocked(tile);
  };

  addEventListener("keydown", (event) => {
    if (!controls.cells()) return;
    const slide = slideOf(event, state.device.keys);
    // A key that is held down makes only one slide. Repeats of Enter are cancelled too, since each
    // would click the focused tile.
    if (slide || (event.repeat && event.key === "Enter")) event.preventDefault();
    if (!slide || event.repeat) return;
    controls.uncover();
    strokes.finish();
    controls.slide(slide);
  });
  return strokes;
}
