// The page counts a row as finished only if it need not be disturbed again. It shows the next move
// of a coach's step only while the board is on that step's path.

import assert from "node:assert/strict";
import { test } from "node:test";
import { finishedRows, nextMove, play } from "../../bot/web/static/rules.js";

test("the last row but one is finished only if the tiles under it are in order", () => {
  const above = Array.from({ length: 12 }, (_, index) => index + 1);
  assert.equal(finishedRows([...above, 0, 13, 14, 15]), 3);
  assert.equal(finishedRows([...above, 14, 15, 13, 0]), 2);
});

test("a step gives a move on each board of its path, but none at its end or off it", () => {
  const step = { start: [1, 2, 3, 4, 0, 5, 7, 8, 6], path: "LU" };
  const moves = ["", "L", "LU", "D"].map((path) => nextMove(step, play(step.start, path)));
  assert.deepEqual(moves, ["L", "U", "", ""]);
});
