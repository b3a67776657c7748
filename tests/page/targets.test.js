// Targets are read and written in the forms that released links have.

import assert from "node:assert/strict";
import { test } from "node:test";
import { readTarget, writeTarget } from "../../bot/web/static/targets.js";

const TARGETS = {
  "": { type: "current" },
  gallery: { type: "gallery" },
  daily: { type: "daily" },
  past_3: { type: "past_daily", days_ago: 3 },
  g12: { type: "game", game_id: 12 },
  c_5f3a: { type: "scoreboard", token: "c_5f3a" },
};

test("every kind of target is read, and written back as it was", () => {
  for (const [text, target] of Object.entries(TARGETS)) {
    assert.deepEqual(readTarget(text), target);
    assert.equal(writeTarget(target), text);
  }
});

test("any other string is not a target", () => {
  for (const text of ["g", "t12", "g12x", "past_", "past_100", "c_", "c_XYZ", "Gallery"]) {
    assert.equal(readTarget(text), null, text);
  }
});
