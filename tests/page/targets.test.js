// The page knows every form of target that released links have, and no other.

import assert from "node:assert/strict";
import { test } from "node:test";
import { screenOf } from "../../bot/web/static/targets.js";

const CARD = "p_Ab-_09Ab-_09Ab-_09Ab-_09Ab-_09Ab-_09wxyz";
const TARGETS = {
  home: ["", "gallery"],
  settings: ["settings"],
  progress: ["me_5_120"],
  table: ["top_7_week_50", "table_c_5f3a_50", `table_${CARD}_50`],
  course: ["learn"],
  lesson: ["learn_whole_3"],
  lobby: ["daily", "c_5f3a", CARD],
  play: ["g12", "past_3"],
};

test("every kind of target leads to its screen", () => {
  for (const [screen, targets] of Object.entries(TARGETS)) {
    for (const target of targets) assert.equal(screenOf(target), screen, target);
  }
});

test("any other string is not a target", () => {
  for (const text of ["g", "t12", "g12x", "past_", "past_100", "c_", "c_XYZ", "Gallery"]) {
    assert.equal(screenOf(text), undefined, text);
  }
});
