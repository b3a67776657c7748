// As much of bot/puzzle/board.py as it takes to predict a slide. The server checks each again.

/** @type {Record<string, [down: number, right: number]>} */
export const STEPS = { L: [0, -1], U: [-1, 0], D: [1, 0], R: [0, 1] };
/** @type {Record<string, string>} */
const OPPOSITES = { L: "R", U: "D", D: "U", R: "L" };

/** @param {number[]} cells */
export const sizeOf = (cells) => Math.floor(Math.sqrt(cells.length));

/**
 * The classic puzzle has none.
 * @param {number[]} cells
 */
export const hasPocket = (cells) => cells.length > sizeOf(cells) ** 2;

/** @param {number[]} cells */
export const solved = (cells) => cells.map((_, index) => (index + 1) % cells.length);

/** @param {number[]} cells */
export const placed = (cells) => cells.filter((tile, index) => tile === index + 1).length;

/** @param {number[]} cells */
export const isSolved = (cells) => placed(cells) === cells.length - 1;

/** @param {string} path */
export const reverse = (path) =>
  Array.from(path, (arrow) => OPPOSITES[arrow])
    .reverse()
    .join("");

/**
 * @param {number[]} cells
 * @param {number} tile 0 for the gap.
 * @returns {[row: number, column: number]}
 */
export function placeOf(cells, tile) {
  const size = sizeOf(cells);
  const index = cells.indexOf(tile);
  return index === size ** 2 ? [size, size - 1] : [Math.floor(index / size), index % size];
}

/**
 * @param {number[]} cells
 * @param {number} row
 * @param {number} column
 * @returns {number | undefined} Nothing, off the board.
 */
export function tileAt(cells, row, column) {
  const size = sizeOf(cells);
  if (row === size && column === size - 1) return cells[size ** 2];
  const isInGrid = Math.min(row, column) >= 0 && Math.max(row, column) < size;
  return isInGrid ? cells[row * size + column] : undefined;
}

/**
 * The moves that choosing a tile makes; none if it is not in line with the gap.
 * @param {number[]} cells
 * @param {number} tile
 */
export function pathOf(cells, tile) {
  const [row, column] = placeOf(cells, tile);
  const [gapRow, gapColumn] = placeOf(cells, 0);
  if (row === gapRow) return (column < gapColumn ? "R" : "L").repeat(Math.abs(column - gapColumn));
  return column === gapColumn ? (row < gapRow ? "D" : "U").repeat(Math.abs(row - gapRow)) : "";
}

/**
 * @param {number[]} cells
 * @param {string} path
 * @returns {number[] | null} Null if some move has no tile to slide.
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
 * Each position on a path, the start first.
 * @param {number[]} cells
 * @param {string} path
 */
export function positionsOn(cells, path) {
  return [cells, ...Array.from(path, (arrow) => (cells = play(cells, arrow) ?? cells))];
}

/**
 * The same for a deal that was not made by sliding: tiles change places, two at a time.
 * @param {number[]} cells
 * @param {number[]} end
 */
export function swapsTo(cells, end) {
  const positions = [cells];
  end.forEach((tile, index) => {
    const other = cells[index];
    cells = cells.map((each) => (each === tile ? other : each === other ? tile : each));
    if (tile !== other) positions.push(cells);
  });
  return positions;
}
