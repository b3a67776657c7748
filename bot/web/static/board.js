// The drawing of a board's tiles. It knows only the cells that it is given.

import { placeOf, sizeOf } from "./rules.js";

/** The tiles on the page. Each is a button that lasts, and CSS glides it to wherever it is put. */
export class Board {
  /** @type {HTMLButtonElement[]} The button of tile 1 comes first. */
  #tiles = [];
  /** @type {number[]} */
  #drawnCells = [];
  #container;
  #nameOf;

  /**
   * @param {HTMLElement} container
   * @param {(tile: number, row: number, column: number) => string} nameOf Returns what a screen
   *   reader calls a tile. Rows and columns count from 1.
   */
  constructor(container, nameOf) {
    this.#container = container;
    this.#nameOf = nameOf;
  }

  /**
   * Replace all the tiles with new ones, which appear in their cells and don't glide there.
   * @param {number[]} cells
   */
  reset(cells) {
    const size = sizeOf(cells);
    this.#tiles = Array.from({ length: cells.length - 1 }, (_, index) => newTile(index, size));
    this.redraw(cells);
    this.#container.replaceChildren(...this.#tiles);
  }

  /**
   * Move and rename the tiles whose cells differ from those that were last drawn.
   * @param {number[]} cells
   */
  draw(cells) {
    cells.forEach((tile, index) => {
      if (tile === 0 || tile === this.#drawnCells[index]) return;
      const [row, column] = placeOf(cells, tile);
      const button = this.#tiles[tile - 1];
      button.style.transform = `translate(${column * 100}%, ${row * 100}%) scale(var(--seam))`;
      button.setAttribute("aria-label", this.#nameOf(tile, row + 1, column + 1));
    });
    this.#drawnCells = cells;
  }

  /**
   * Place and name every tile, as is needed after a change of language.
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
   * Put a player's name tag on a tile. A screen reader skips it, as it is told of the move anyway.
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
 * @param {number} index The tile's number less one.
 * @param {number} size
 */
function newTile(index, size) {
  const [button, number] = [document.createElement("button"), document.createElement("span")];
  button.className = "tile";
  button.value = number.textContent = String(index + 1);
  button.append(number);
  const [row, column] = [Math.floor(index / size), index % size];
  const percent = 100 / (size - 1);
  button.style.backgroundPosition = `${column * percent}% ${row * percent}%`;
  return button;
}
