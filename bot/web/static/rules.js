// The rules of sliding: as much of bot/puzzle/board.py as the page needs to predict a slide.
//
// A board is its cells: the tiles in reading order, then the pocket, with 0 for the gap. A path is
// a string of the arrows L, U, D and R, each the way that one tile moves. The server checks every
// slide again.

/** @type {Record<string, [down: number, right: number]>} How each arrow moves a tile. */
export const STEPS = { L: [0, -1], U: [-1, 0], D: [1, 0], R: [0, 1] };
/** @type {Record<string, string>} */
const OPPOSITES = { L: "R", U: "D", D: "U", R: "L" };

/**
 * Return the number of tiles along a board's side.
 * @param {number[]} cells
 */
export const sizeOf = (cells) => Math.floor(Math.sqrt(cells.length));

/**
 * Tell whether a board has the extra cell under its last column. The classic puzzle does not.
 * @param {number[]} cells
 */
export const hasPocket = (cells) => cells.length > sizeOf(cells) ** 2;

/**
 * Return the solved board of the same shape as a board.
 * @param {number[]} cells
 */
export const solved = (cells) => cells.map((_, index) => (index + 1) % cells.length);

/**
 * Count the tiles that are where they belong.
 * @param {number[]} cells
 */
export const placed = (cells) => cells.filter((tile, index) => tile === index + 1).length;

/** @param {number[]} cells */
export const isSolved = (cells) => placed(cells) === cells.length - 1;

/**
 * Return the path that takes back a path.
 * @param {string} path
 */
export const reverse = (path) =>
  Array.from(path, (arrow) => OPPOSITES[arrow])
    .reverse()
    .join("");

/**
 * Return the row and column of a tile, counted from 0.
 * @param {number[]} cells
 * @param {number} tile A tile's number, or 0 for the gap.
 * @returns {[row: number, column: number]}
 */
export function placeOf(cells, tile) {
  const size = sizeOf(cells);
  const index = cells.indexOf(tile);
  return index === size ** 2 ? [size, size - 1] : [Math.floor(index / size), index % size];
}

/**
 * Return the tile in a cell: 0 for the gap, and undefined for a place off the board.
 * @param {number[]} cells
 * @param {number} row
 * @param {number} column
 * @returns {number | undefined}
 */
export function tileAt(cells, row, column) {
  const size = sizeOf(cells);
  if (row === size && column === size - 1) return cells[size ** 2];
  const isInGrid = Math.min(row, column) >= 0 && Math.max(row, column) < size;
  return isInGrid ? cells[row * size + column] : undefined;
}

/**
 * Return the path that pressing a tile makes. It is empty if the tile is not in line with the gap.
 * @param {number[]} cells
 * @param {number} tile
 */
export function pathOf(cells, tile) {
  const [row, column] = placeOf(cells, tile);
  const [gapRow, gapColumn] = placeOf(cells, 0);
  if (row === gapRow) return (column < gapColumn ? "R" : "L").repeat(Math.abs(column - gapColumn));
  if (column === gapColumn) return (row < gapRow ? "D" : "U").repeat(Math.abs(row - gapRow));
  return "";
}

/**
 * Return the board after a path, or null if one of its moves has no tile to slide.
 * @param {number[]} cells
 * @param {string} path
 * @returns {number[] | null}
 */
export function play(cells, path) {
  const after = [...cells];
  for (const arrow of path) {
    const [row, column] = placeOf(after, 0);
    const [down, right] = STEPS[arrow];
    const tile = tileAt(after, row - down, column - right);
    if (!tile) return null;
    const from = after.indexOf(tile);
    after[after.indexOf(0)] = tile;
    after[from] = 0;
  }
  return after;
}

/**
 * Return every board along a path, beginning with the starting board.
 * @param {number[]} cells
 * @param {string} path
 */
export function positionsOn(cells, path) {
  const positions = [cells];
  for (const arrow of path) {
    cells = play(cells, arrow) ?? cells;
    positions.push(cells);
  }
  return positions;
}

/**
 * Return a series of boards that leads from one board to another by swapping two cells at a time.
 * It stands in for the shuffle of a deal that was not made by sliding.
 * @param {number[]} cells
 * @param {number[]} end
 */
export function swapsTo(cells, end) {
  const positions = [cells];
  end.forEach((tile, index) => {
    const other = cells[index];
    if (tile === other) return;
    cells = [...cells];
    cells[cells.indexOf(tile)] = other;
    cells[index] = tile;
    positions.push(cells);
  });
  return positions;
}
