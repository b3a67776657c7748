// The rules for sliding tiles, which let the page show a slide before the server confirms it.
//
// A board is an array of cells: the tiles in reading order, then the pocket (an extra cell under
// the last column), with 0 for the gap. A path is a string of the arrows L, U, D and R, each the
// direction in which one tile moves. The server checks every slide again, in bot/puzzle/board.py.

/**
 * A map from each direction's letter to the change in row and column of one step that way.
 * @type {Record<string, [down: number, right: number]>}
 */
export const STEPS = { L: [0, -1], U: [-1, 0], D: [1, 0], R: [0, 1] };
/** @type {Record<string, string>} */
export const ARROWS = { L: "←", U: "↑", D: "↓", R: "→" };
/** @type {Record<string, string>} */
const OPPOSITES = { L: "R", U: "D", D: "U", R: "L" };

/**
 * Return the number of tiles along a board's side.
 * @param {number[]} cells
 */
export const sizeOf = (cells) => Math.floor(Math.sqrt(cells.length));

/**
 * Tell whether a board has a pocket, which is an extra cell under its last column.
 * The classic puzzle has no pocket.
 * @param {number[]} cells
 */
export const hasPocket = (cells) => cells.length > sizeOf(cells) ** 2;

/**
 * Return the solved arrangement of a board's tiles.
 * @param {number[]} cells
 */
export const solved = (cells) => cells.map((_, index) => (index + 1) % cells.length);

/**
 * Count the tiles that are in their solved positions.
 * @param {number[]} cells
 */
export const placed = (cells) => cells.filter((tile, index) => tile === index + 1).length;

/**
 * Count a board's finished rows. A row is finished when it and all the rows above it are in place.
 * The last row but one counts only if the tiles under it are in order too, since it would
 * otherwise have to be broken up again.
 * @param {number[]} cells
 */
export function finishedRows(cells) {
  const size = sizeOf(cells);
  const rows = Math.floor(cells.findIndex((tile, index) => tile !== index + 1) / size);
  const tiles = cells.filter(Boolean);
  return tiles.every((tile, index) => tile === index + 1) ? rows : Math.min(rows, size - 2);
}

/** @param {number[]} cells */
export const isSolved = (cells) => placed(cells) === cells.length - 1;

/**
 * Return the moves that undo a series of moves: "RD" gives "UL".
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
 * Return the number of the tile at a row and column.
 * The gap gives 0, and a place off the board gives undefined.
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
 * Return the moves that pressing a tile makes, as a string such as "RR".
 * The string is empty if the tile is not in the gap's row or column.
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
 * Return the board after a series of moves, or null if one of the moves is impossible.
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
 * Return the starting board, followed by the board after each of a series of moves.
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
 * Return the next move of a coach's step from the board `cells`. Return "" if the step is finished,
 * or if the board is not one that the step's path passes through.
 * @param {{ start: number[], path: string } | null} step
 * @param {number[]} cells
 */
export function nextMove(step, cells) {
  if (!step) return "";
  const boards = positionsOn(step.start, step.path).map(String);
  return step.path[boards.indexOf(String(cells))] ?? "";
}

/**
 * Return a series of boards that leads from one board to another by swapping two cells at a time.
 * The page animates these boards as the shuffle when a deal was not made by sliding tiles.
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
