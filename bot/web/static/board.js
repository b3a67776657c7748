// The code that draws a board's tiles. It knows nothing of the game or the server.

import { placeOf, sizeOf } from "./rules.js";
import { say } from "./words.js";

/**
 * A component that draws a board's tiles as HTML buttons. A tile keeps its button from one move to
 * the next, so that CSS can animate the button to its new cell.
 */
export class Board {
  /** @type {HTMLButtonElement[]} The tiles' buttons, in the order of their numbers. */
  #tiles = [];
  /** @type {number[]} */
  #drawnCells = [];
  #container;

  /** @param {HTMLElement} container */
  constructor(container) {
    this.#container = container;
  }

  /**
   * Replace the buttons of all the tiles with new ones.
   * The new buttons appear in their cells without an animation.
   * @param {number[]} cells
   */
  reset(cells) {
    const size = sizeOf(cells);
    this.#tiles = Array.from({ length: cells.length - 1 }, (_, index) => newTile(index, size));
    this.redraw(cells);
    this.#container.replaceChildren(...this.#tiles);
  }

  /**
   * Move the button of each tile that has changed cells since the last drawing.
   * The button's label for screen readers is updated too.
   * @param {number[]} cells
   */
  draw(cells) {
    cells.forEach((tile, index) => {
      if (tile === 0 || tile === this.#drawnCells[index]) return;
      const [row, column] = placeOf(cells, tile);
      const button = this.#tiles[tile - 1];
      button.style.transform = `translate(${column * 100}%, ${row * 100}%) scale(var(--seam))`;
      const place = { tile, row: row + 1, column: column + 1 };
      button.setAttribute("aria-label", say("{tile}, row {row}, column {column}", place));
    });
    this.#drawnCells = cells;
  }

  /**
   * Set every tile's position and its label for screen readers, even if the tile has not moved.
   * The labels need this after a change of language.
   * @param {number[]} cells
   */
  redraw(cells) {
    this.#drawnCells = [];
    this.draw(cells);
  }

  /**
   * Give a CSS class to the tiles that pass a test, and take it from the others.
   * @param {string} className
   * @param {(tile: number) => boolean} hasClass
   */
  mark(className, hasClass) {
    this.#tiles.forEach((button, index) => button.classList.toggle(className, hasClass(index + 1)));
  }

  /**
   * Put a player's name tag on a tile.
   * The tag is hidden from screen readers, because each move is announced to them separately.
   * @param {number} tile
   * @param {HTMLElement} tag
   */
  addTag(tile, tag) {
    tag.setAttribute("aria-hidden", "true");
    this.#tiles[tile - 1].append(tag);
  }

  removeTag() {
    this.#container.querySelector(".person")?.remove();
  }

  /**
   * Make a tile blink once, to show that it can't move.
   * @param {number} tile
   */
  flash(tile) {
    this.#tiles[tile - 1].animate({ opacity: [1, 0.6, 1] }, 200);
  }
}

/**
 * Make a tile's button, which shows the tile's number and its part of the picture.
 * @param {number} index The tile's number minus one.
 * @param {number} size
 */
function newTile(index, size) {
  const [button, number] = [document.createElement("button"), document.createElement("span")];
  button.className = "tile";
  button.classList.toggle("ends-top-row", index === size - 1);
  button.value = number.textContent = String(index + 1);
  button.append(number);
  const [row, column] = [Math.floor(index / size), index % size];
  const percent = 100 / (size - 1);
  button.style.backgroundPosition = `${column * percent}% ${row * percent}%`;
  return button;
}
