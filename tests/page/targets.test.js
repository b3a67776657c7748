// Targets are read and written in the forms that released links have.

import assert from "node:assert/strict";
import { test } from "node:test";
import { readTarget, writeTarget } from "../../bot/web/static/targets.js";

const CARD = "p_Ab-_09Ab-_09Ab-_09Ab-_09Ab-_09Ab-_09wxyz";
const TARGETS = {
  "": { type: "current" },
  gallery: { type: "home" },
  settings: { type: "settings" },
  me_5_120: { type: "progress", weeks_ago: 5, before: 120 },
  top_7_week_50: { type: "leaders", chat_id: 7, period: "week", start: 50 },
  table_c_5f3a_50: { type: "standings", token: "c_5f3a", start: 50 },
  learn: { type: "course" },
  learn_whole_3: { type: "lesson", name: "whole_3" },
  daily: { type: "daily" },
  past_3: { type: "past_daily", days_ago: 3 },
  g12: { type: "game", game_id: 12 },
  c_5f3a: { type: "scoreboard", token: "c_5f3a" },
  [CARD]: { type: "scoreboard", token: CARD },
  [`table_${CARD}_50`]: { type: "standings", token: CARD, start: 50 },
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
