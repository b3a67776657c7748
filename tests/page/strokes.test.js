// A stroke makes only the slides that were meant, whatever its start, angle, length and speed.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  pathOf,
  placeOf,
  play,
  reverse,
  sizeOf,
  solved,
  STEPS,
  tileAt,
} from "../../bot/web/static/rules.js";
import { Strokes } from "../../bot/web/static/strokes.js";

const EXAMPLE = [1, 2, 3, 4, 5, 0, 6, 7, 9, 10, 11, 8, 13, 14, 15, 12];
const ARROWS = Object.keys(STEPS);

/** A board on a screen, which records the slides that strokes make on it. */
class Table {
  slides = [];
  blocked = [];
  isRefusing = false;

  constructor(cells, { width = 360, canDragGap = false, pointerType = "touch" } = {}) {
    Object.assign(this, { cells, pointerType, cell: width / sizeOf(cells) });
    this.bounds = { left: 3, top: 70, width };
    this.strokes = new Strokes({
      cells: () => this.cells,
      canDragGap: () => canDragGap,
      blocked: (tile) => this.blocked.push(tile),
      slide: (path) => {
        if (this.isRefusing) return;
        this.cells = play(this.cells, path) ?? assert.fail(`${path} is impossible.`);
        this.slides.push(path);
      },
    });
  }

  /** Return a pointer inside a tile's cell. The fractions of the cell count from its top left. */
  on(tile, { down = 0.5, right = 0.5, pointerId = 1 } = {}) {
    const [row, column] = placeOf(this.cells, tile);
    const clientX = this.bounds.left + (column + right) * this.cell;
    const clientY = this.bounds.top + (row + down) * this.cell;
    return { pointerId, pointerType: this.pointerType, clientX, clientY };
  }

  press(pointer) {
    this.strokes.press(pointer, this.bounds);
    return pointer;
  }

  /** Press at the first point, move through the others, and release at the last. */
  stroke(first, ...others) {
    this.press(first);
    for (const pointer of others) this.strokes.move(pointer);
    this.strokes.release(others.at(-1) ?? first);
  }
}

/** Return a pointer moved by `pixels`, at `degrees` clockwise from an arrow's direction. */
function gone(pointer, arrow, pixels, degrees = 0) {
  const angle = Math.atan2(...STEPS[arrow]) + (degrees * Math.PI) / 180;
  const clientX = pointer.clientX + pixels * Math.cos(angle);
  return { ...pointer, clientX, clientY: pointer.clientY + pixels * Math.sin(angle) };
}

/** Run a check on seeded boards of every size, with and without a pocket, in both modes. */
function onManyTables(check, options = {}) {
  let seed = 1;
  const between = (low, high) =>
    low + ((high - low) * (seed = (seed * 48271) % 2147483647)) / 2147483647;
  const pick = (items) => items[Math.floor(between(0, items.length))];
  for (let round = 0; round < 4000; round++) {
    let cells = solved(Array(pick([3, 4, 5, 6]) ** 2 + pick([0, 1])).fill(0));
    for (let left = between(-5, 60); left > 0; left--) cells = play(cells, pick(ARROWS)) ?? cells;
    const table = new Table(cells, {
      width: pick([168, 314, 384, 600]),
      canDragGap: pick([false, true]),
      pointerType: pick(["touch", "pen", "mouse"]),
      ...options,
    });
    const anywhereOn = (tile, pointerId) =>
      table.on(tile, { down: between(0.001, 0.999), right: between(0.001, 0.999), pointerId });
    const anyTile = (isInLine) =>
      pick(table.cells.filter((tile) => tile && Boolean(pathOf(table.cells, tile)) === isInLine));
    /** Swipe up to 40° off the arrow's direction, in one to twelve pointer events. */
    const swipe = (tile, arrow) => {
      const start = anywhereOn(tile);
      const shortest = table.pointerType === "mouse" ? Math.max(21, table.cell * 0.35) : 21;
      const [length, degrees] = [between(shortest, 3 * table.cell), between(-40, 40)];
      const count = pick([1, 2, 5, 12]);
      const pointAt = (_, at) => gone(start, arrow, (length * (at + 1)) / count, degrees);
      table.stroke(start, ...Array.from({ length: count }, pointAt));
    };
    check({ table, cells, between, pick, anywhereOn, anyTile, swipe });
    assert.equal(table.strokes.heldPath, "");
  }
}

test("a swipe from a tile's lower right that drifts 30° down is one move", () => {
  const table = new Table(EXAMPLE);
  const start = table.on(6, { down: 0.85, right: 0.85 });
  table.stroke(start, ...[15, 30, 60, 90, 120].map((pixels) => gone(start, "L", pixels, -30)));
  assert.deepEqual(table.slides, ["L"]);
});

test("a swipe towards the gap is one slide, of the pressed tile", () => {
  onManyTables(({ table, cells, anyTile, swipe }) => {
    const tile = anyTile(true);
    swipe(tile, pathOf(cells, tile)[0]);
    assert.deepEqual(table.slides, [pathOf(cells, tile)]);
  });
});

test("a swipe away from the gap, or across its line, makes no slide", () => {
  onManyTables(({ table, cells, pick, anyTile, swipe }) => {
    const tile = anyTile(true);
    swipe(tile, pick(ARROWS.filter((arrow) => arrow !== pathOf(cells, tile)[0])));
    assert.deepEqual(table.slides, []);
  });
});

test("a swipe on a tile that is out of line with the gap only makes the tile blink", () => {
  onManyTables(({ table, pick, anyTile, swipe }) => {
    const tile = anyTile(false);
    swipe(tile, pick(ARROWS));
    assert.deepEqual([table.slides, table.blocked], [[], [tile]]);
  });
});

test("by default a swipe from the gap makes no slide", () => {
  const check = ({ table, pick, swipe }) => {
    swipe(0, pick(ARROWS));
    assert.deepEqual(table.slides, []);
  };
  onManyTables(check, { canDragGap: false });
});

test("a tap shows its slide from the press, and makes it even if the pointer skids", () => {
  onManyTables(({ table, cells, between, anywhereOn, anyTile }) => {
    const tile = anyTile(true);
    const start = table.press(anywhereOn(tile));
    const end = gone(start, "L", between(0, 19), between(0, 360));
    table.strokes.move(end);
    assert.deepEqual([table.strokes.heldPath, table.slides], [pathOf(cells, tile), []]);
    table.strokes.release(end);
    assert.deepEqual(table.slides, [pathOf(cells, tile)]);
  });
});

test("two thumbs' taps count once each and in order, however they overlap", () => {
  onManyTables(({ table, cells, pick }) => {
    const [meant, down] = [[], []];
    for (let pointerId = 0; pointerId < 8; pointerId++) {
      const tile = pick(cells.filter((tile) => tile && pathOf(cells, tile)));
      const seen = new Table(cells, { width: table.bounds.width });
      down.push(table.press(seen.on(tile, { pointerId })));
      meant.push(pathOf(cells, tile));
      cells = play(cells, meant.at(-1));
      while (down.length > pick([0, 1]))
        table.strokes.release(pick([true, false]) ? down.pop() : down.shift());
    }
    for (const pointer of down) table.strokes.release(pointer);
    assert.deepEqual(table.slides, meant);
  });
});

test("a swipe counts before its release, and then nothing more does", () => {
  const table = new Table(EXAMPLE);
  const start = table.press(table.on(7));
  table.strokes.move(gone(start, "L", 25));
  assert.deepEqual(table.slides, ["LL"]);
  table.strokes.move(gone(start, "R", 90));
  table.strokes.release(start);
  assert.deepEqual(table.slides, ["LL"]);
});

test("a finger that has gone the wrong way is no tap, but may still swipe the right way", () => {
  const table = new Table(EXAMPLE);
  const start = table.on(6);
  table.stroke(start, gone(start, "R", 30), start);
  assert.deepEqual(table.slides, []);
  table.stroke(start, gone(start, "D", 25), gone(start, "L", 80, -20));
  assert.deepEqual(table.slides, ["L"]);
});

test("a mouse may click while it is moving", () => {
  const table = new Table(EXAMPLE, { width: 600, pointerType: "mouse" });
  table.stroke(table.on(6), gone(table.on(6), "R", 45));
  assert.deepEqual(table.slides, ["L"]);
});

test("a cancelled press makes no slide, and spares another finger's", () => {
  const table = new Table(EXAMPLE);
  table.strokes.cancel(table.press(table.on(6)));
  const palm = table.press(table.on(1, { pointerId: 2 }));
  const finger = table.press(table.on(5));
  table.strokes.cancel(palm);
  table.strokes.release(finger);
  assert.deepEqual(table.slides, ["R"]);
});

test("a press makes no slide on a board that has changed or closed under it", () => {
  for (const cells of [play(EXAMPLE, "R"), null]) {
    const table = new Table(EXAMPLE);
    const start = table.press(table.on(6));
    table.cells = cells;
    assert.equal(table.strokes.heldPath, "");
    table.strokes.release(gone(start, "L", 50));
    assert.deepEqual(table.slides, []);
  }
});

test("a dragged gap follows the finger through each cell, and makes no other move", () => {
  const check = ({ table, pick, anywhereOn }) => {
    const meant = [];
    let pointer = table.press(table.on(0));
    for (let left = 10; left > 0; left--) {
      const [row, column] = placeOf(table.cells, 0);
      const arrow = pick(ARROWS);
      const tile = tileAt(table.cells, row + STEPS[arrow][0], column + STEPS[arrow][1]);
      if (!tile) continue;
      meant.push(reverse(arrow));
      table.strokes.move(table.on(tile));
      table.strokes.move((pointer = anywhereOn(0)));
    }
    table.strokes.release(pointer);
    assert.deepEqual(table.slides, meant);
  };
  onManyTables(check, { canDragGap: true });
});

test("a dragged gap keeps up with a quick finger, and stops at the board's edge", () => {
  const table = new Table(EXAMPLE, { canDragGap: true });
  const outside = gone(table.on(0), "R", 500);
  table.stroke(table.on(0), outside, gone(outside, "D", 90));
  assert.deepEqual(table.slides, ["L", "L", "U"]);
});

test("a refused slide ends the dragging of the gap", () => {
  const table = new Table(EXAMPLE, { canDragGap: true });
  table.press(table.on(0));
  table.isRefusing = true;
  table.strokes.move(table.on(6));
  table.isRefusing = false;
  table.strokes.release(table.on(12));
  assert.deepEqual(table.slides, []);
});

test("a hovering mouse moves nothing until it meets the gap, or once it has left the board", () => {
  const table = new Table(EXAMPLE, { pointerType: "mouse" });
  const hover = (...tiles) =>
    tiles.forEach((tile) => table.strokes.hover(table.on(tile), table.bounds));
  hover(7, 6, 2);
  assert.deepEqual(table.slides, []);
  hover(0, 14);
  assert.deepEqual(table.slides, ["U", "U"]);
  table.strokes.leave();
  hover(13, 9);
  assert.deepEqual(table.slides, ["U", "U"]);
});
