// The rules that turn strokes into slides. A stroke is what one finger, pen or mouse button does on
// the board, from its press to its release. A hovering mouse's stroke begins at the gap instead.
//
// At the moment of a press, the page can't know whether a tap or a swipe in the wrong direction
// will follow, and undoing a slide has a cost. So a press only "holds" its slide: the page draws
// the slide at once, but makes it only when the stroke proves to be a tap, or a swipe towards the
// gap.
//
// A press is matched to a cell, not to a drawn tile, so no animation can delay it or make it miss.
// This module uses no DOM, so it also runs in Node.

import { pathOf, placeOf, play, reverse, sizeOf, STEPS, tileAt } from "./rules.js";

/** How far a pointer must travel for its stroke to be a swipe and not a tap, in pixels. */
const SWIPE = 20;
/**
 * How far a mouse must also travel to make a swipe, in cell widths. A mouse needs more distance
 * because quick players click while it is still moving.
 */
const MOUSE_SWIPE = 1 / 3;
/** How far a pointer must pass the gap's edge for the gap to follow it, in cell widths. */
const SLACK = 0.15;

/** @typedef {Pick<PointerEvent, "pointerId" | "pointerType" | "clientX" | "clientY">} Pointer */
/** @typedef {Pick<DOMRect, "left" | "top" | "width">} Bounds */

/**
 * A stroke that may still make a slide.
 * @typedef {object} Stroke
 * @property {Pointer} start The pointer at the press.
 * @property {Bounds} bounds The board's place on the screen at the press.
 * @property {number[]} cells The board that the stroke's next slide is meant for.
 * @property {number} tile The pressed tile, or 0 if the stroke drags the gap.
 * @property {boolean} isSwipe The pointer has been too far from the press for a tap.
 */

/**
 * The callbacks through which strokes read the board and make slides.
 * @typedef {object} Controls
 * @property {() => number[] | null} cells Returns the board, or null while it can't be played.
 * @property {() => boolean} canDragGap Tells whether a stroke from the gap makes slides.
 * @property {(slide: string) => void} slide
 * @property {(tile: number) => void} blocked Is called with a pressed tile that can't move.
 */

/** The reader of the strokes on one board. Only the latest stroke can make a slide. */
export class Strokes {
  /** @type {Stroke | null} */
  #stroke = null;
  /** Whether a hovering mouse was over the gap when it last moved. */
  #isOverGap = false;
  #controls;

  /** @param {Controls} controls */
  constructor(controls) {
    this.#controls = controls;
  }

  /** Return the slide that a press is holding, as a string such as "RR", or "" if there is none. */
  get heldPath() {
    const stroke = this.#stroke;
    const isHeld = stroke?.tile && !stroke.isSwipe && this.#isCurrent(stroke);
    return isHeld ? pathOf(stroke.cells, stroke.tile) : "";
  }

  /**
   * Begin a stroke. An earlier stroke is finished first, because quick thumbs overlap.
   * @param {Pointer} pointer
   * @param {Bounds} bounds
   */
  press(pointer, bounds) {
    this.finish();
    const cells = this.#controls.cells();
    if (!cells) return;
    const [row, column] = pointOf(pointer, bounds, cells).map(Math.floor);
    const tile = tileAt(cells, row, column);
    if (tile === undefined) return;
    if (tile ? pathOf(cells, tile) : this.#controls.canDragGap()) {
      this.#stroke = { start: pointer, bounds, cells, tile, isSwipe: false };
    } else if (tile) {
      this.#controls.blocked(tile);
    }
  }

  /**
   * Follow a pointer, and slide the pressed tile once the pointer has swiped towards the gap.
   * @param {Pointer} pointer
   */
  move(pointer) {
    const stroke = this.#strokeOf(pointer);
    if (!stroke || !this.#isCurrent(stroke)) return;
    const arrow = swipeOf(stroke, pointer);
    if (arrow) stroke.isSwipe = true;
    if (!stroke.tile) {
      if (stroke.isSwipe) this.#dragGap(stroke, pointer);
      return;
    }
    const path = pathOf(stroke.cells, stroke.tile);
    if (arrow !== path[0]) return;
    this.drop();
    this.#controls.slide(path);
  }

  /**
   * Follow a mouse that has no button down. It picks the gap up as it comes onto it, and drags the
   * gap until it clicks or leaves the board. Crossing other tiles on the way there moves nothing.
   * @param {Pointer} pointer
   * @param {Bounds} bounds
   */
  hover(pointer, bounds) {
    const cells = this.#controls.cells();
    if (this.#stroke && (this.#stroke.tile || !this.#isCurrent(this.#stroke))) this.finish();
    if (!cells || this.#stroke) return this.move(pointer);
    const [row, column] = pointOf(pointer, bounds, cells).map(Math.floor);
    const wasOverGap = this.#isOverGap;
    this.#isOverGap = tileAt(cells, row, column) === 0;
    if (this.#isOverGap && !wasOverGap) {
      this.#stroke = { start: pointer, bounds, cells, tile: 0, isSwipe: true };
    }
  }

  /** Let go of the gap, because the pointer has left the board. */
  leave() {
    if (this.#isOverGap) this.drop();
    this.#isOverGap = false;
  }

  /**
   * End a pointer's stroke, and make its slide if the stroke was a tap.
   * @param {Pointer} pointer
   */
  release(pointer) {
    this.move(pointer);
    if (this.#strokeOf(pointer)) this.finish();
  }

  /**
   * End a pointer's stroke with no slide, because the system has taken the pointer over.
   * @param {Pointer} pointer
   */
  cancel(pointer) {
    if (this.#strokeOf(pointer)) this.drop();
  }

  /** End any stroke with no slide. */
  drop() {
    this.#stroke = null;
  }

  /** End any stroke, and make the slide that it holds, which the player has already seen. */
  finish() {
    const path = this.heldPath;
    this.drop();
    if (path) this.#controls.slide(path);
  }

  /** @param {Pointer} pointer */
  #strokeOf({ pointerId }) {
    return this.#stroke?.start.pointerId === pointerId ? this.#stroke : null;
  }

  /**
   * Tell whether the board is as a stroke expects. Another player may have moved, for example.
   * @param {Stroke} stroke
   */
  #isCurrent({ cells }) {
    return String(cells) === String(this.#controls.cells());
  }

  /**
   * Bring the gap to a pointer one cell at a time, since a quick pointer skips cells.
   * A refused slide ends the stroke. Otherwise the gap would later catch up with the pointer along
   * a route that the player never drew.
   * @param {Stroke} stroke
   * @param {Pointer} pointer
   */
  #dragGap(stroke, pointer) {
    const point = pointOf(pointer, stroke.bounds, stroke.cells);
    while (this.#isCurrent(stroke)) {
      const arrow = moveTowards(stroke.cells, point);
      if (!arrow) return;
      stroke.cells = play(stroke.cells, arrow) ?? stroke.cells;
      this.#controls.slide(arrow);
    }
    this.drop();
  }
}

/**
 * Return the direction in which a pointer has gone since its press: "L", "R", "U" or "D".
 * Return null if the pointer is still near enough for a tap.
 * @param {Stroke} stroke
 * @param {Pointer} pointer
 */
function swipeOf({ start, bounds, cells }, { clientX, clientY }) {
  const [down, right] = [clientY - start.clientY, clientX - start.clientX];
  const forMouse = start.pointerType === "mouse" ? (MOUSE_SWIPE * bounds.width) / sizeOf(cells) : 0;
  if (Math.hypot(down, right) < Math.max(SWIPE, forMouse)) return null;
  if (Math.abs(right) > Math.abs(down)) return right < 0 ? "L" : "R";
  return down < 0 ? "U" : "D";
}

/**
 * Return the move that brings the gap nearest to a point, or null if the gap should stay.
 * @param {number[]} cells
 * @param {number[]} point A pointer's place, as `pointOf` gives it.
 */
function moveTowards(cells, [y, x]) {
  const [row, column] = placeOf(cells, 0);
  let best = null;
  let farthest = 0.5 + SLACK;
  for (const [arrow, [down, right]] of Object.entries(STEPS)) {
    const distance = down * (y - row - 0.5) + right * (x - column - 0.5);
    if (distance > farthest && tileAt(cells, row + down, column + right)) {
      [best, farthest] = [reverse(arrow), distance];
    }
  }
  return best;
}

/**
 * Return a pointer's distance from the board's top and left edges, measured in cells.
 * @param {Pointer} pointer
 * @param {Bounds} bounds
 * @param {number[]} cells
 */
function pointOf({ clientX, clientY }, { left, top, width }, cells) {
  return [clientY - top, clientX - left].map((pixels) => (pixels / width) * sizeOf(cells));
}
