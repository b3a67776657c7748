// A key does what its label says in every layout, and other shortcuts are left to the browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { slideOf } from "../../bot/web/static/keys.js";

const POSITIONS = [..."QWERTYUIOPASDFGHJKLZXCVBNM"].map((letter) => `Key${letter}`);
POSITIONS.push("Semicolon", "Comma", "Period", "Slash", "BracketLeft");
/** What each layout types at `POSITIONS`, and its keys for up, left, down, right and undo. */
const LAYOUTS = {
  American: ["qwertyuiopasdfghjklzxcvbnm;,./[", "wasdz"],
  French: ["azertyuiopqsdfghjklwxcvbn,m;:!^", "wasdz"],
  German: ["qwertzuiopasdfghjklyxcvbnmö,.-ü", "wasdz"],
  Dvorak: ["',.pyfgcrlaoeuidhtn;qjkxbmswvz/", "wasdz"],
  Colemak: ["qwfpgjluy;arstdhneizxcvbkmo,./[", "wasdz"],
  Bépo: ["bépoè^vdljauie,ctsràyx.k'qnghfz", "asdz"],
  Russian: ["йцукенгшщзфывапролдячсмитьжбю.х", "цфывя"],
  Greek: [";ςερτυθιοπασδφγηξκλζχψωβνμ´,./[", "ςασδζ"],
  Hebrew: ["/'קראטוןםפשדגכעיחלךזסבהנמצףתץ.]", "'שדגז"],
};
const SLIDES = ["U", "L", "D", "R", "undo"];

/** Return each key of a layout that does something, with what it does. */
function meanings(typed, modifiers = {}) {
  const keys = [...typed].map((key, at) => [
    key,
    slideOf({ key, code: POSITIONS[at], ...modifiers }),
  ]);
  return keys.filter(([, slide]) => slide);
}

for (const [name, [typed, keys]] of Object.entries(LAYOUTS)) {
  test(`in the ${name} layout, only WASD and Z play, and only Ctrl+Z and Cmd+Z undo`, () => {
    assert.equal(typed.length, POSITIONS.length);
    const slides = SLIDES.slice(-keys.length);
    assert.deepEqual(meanings(typed).sort(), slides.map((slide, at) => [keys[at], slide]).sort());
    const capitals = meanings(typed).map(([key, slide]) => [key.toUpperCase(), slide]);
    assert.deepEqual(meanings(typed.toUpperCase()), capitals);
    for (const held of ["ctrlKey", "metaKey"]) {
      assert.deepEqual(meanings(typed, { [held]: true }), [[keys.at(-1), "undo"]]);
      assert.deepEqual(meanings(typed, { [held]: true, shiftKey: true }), []);
      assert.deepEqual(meanings(typed, { [held]: true, altKey: true }), []);
    }
    assert.deepEqual(meanings(typed, { altKey: true }), []);
  });
}

test("the number pad's arrows work with NumLock on or off, and other digits do nothing", () => {
  for (const [digit, way] of Object.entries({ 8: "Up", 4: "Left", 2: "Down", 6: "Right" })) {
    const arrow = `Arrow${way}`;
    assert.equal(slideOf({ code: `Numpad${digit}`, key: digit }), way[0]);
    assert.equal(slideOf({ code: `Numpad${digit}`, key: arrow }), way[0]);
    assert.equal(slideOf({ code: arrow, key: arrow }), way[0]);
    assert.equal(slideOf({ code: arrow, key: arrow, metaKey: true }), undefined);
    assert.equal(slideOf({ code: `Digit${digit}`, key: digit }), undefined);
  }
});

test("keys work through an input method, when remapped, and with no position", () => {
  assert.equal(slideOf({ code: "KeyW", key: "Process" }), "U");
  assert.equal(slideOf({ code: "CapsLock", key: "Backspace" }), "undo");
  assert.equal(slideOf({ code: "", key: "z" }), "undo");
  assert.equal(slideOf({ code: "KeyW", key: "Dead" }), undefined);
});

test("the arrows can move the gap, which leaves undo as it is", () => {
  assert.equal(slideOf({ code: "ArrowLeft", key: "ArrowLeft" }, "gap"), "R");
  assert.equal(slideOf({ code: "KeyW", key: "w" }, "gap"), "D");
  assert.equal(slideOf({ code: "KeyZ", key: "z" }, "gap"), "undo");
});
