// The meaning of each key of a keyboard, in any layout. This module uses no DOM.

/** @import { Device } from "./state.js" */
import { UNDO } from "./game.js";
import { reverse } from "./rules.js";

/**
 * A map from the names of keys to what they do: slide a tile in one direction, or undo.
 * @type {Record<string, string | undefined>}
 */
const KEYS = {
  ...{ ArrowLeft: "L", ArrowUp: "U", ArrowDown: "D", ArrowRight: "R", Backspace: UNDO },
  ...{ Numpad4: "L", Numpad8: "U", Numpad2: "D", Numpad6: "R" },
  ...{ KeyA: "L", KeyW: "U", KeyS: "D", KeyD: "R", KeyZ: UNDO },
};
/** This matches what the keys of a Latin layout type: a letter, a sign or a dead key's accent. */
const LATIN = /^([\p{Script=Latin}!-~]|Dead)$/u;

/**
 * Return the slide that a key asks for: a move such as "L", UNDO, or undefined if there is none.
 * Ctrl+Z and Cmd+Z undo, and every other shortcut is left to the browser.
 * @param {KeyboardEvent} event
 * @param {Device["keys"]} moved What an arrow moves in its direction: a tile, or the gap.
 */
export function slideOf(event, moved = "tile") {
  const name = nameOf(event);
  if (event.altKey) return undefined;
  if (event.ctrlKey || event.metaKey) return name === "KeyZ" && !event.shiftKey ? UNDO : undefined;
  const slide = KEYS[event.key] ?? KEYS[name];
  return slide && slide !== UNDO && moved === "gap" ? reverse(slide) : slide;
}

/**
 * Return a key's name, such as "KeyZ" or "Numpad4".
 * In a Latin layout a letter is named by its label, so Z is Z wherever the layout puts it. Other
 * alphabets' keyboards also carry the American labels, so their keys are named by position.
 * @param {KeyboardEvent} event
 */
function nameOf({ key, code }) {
  // The Hebrew layout has an apostrophe on the key that is also labelled W.
  const isHebrewW = code === "KeyW" && key === "'";
  const isByLabel = LATIN.test(key) && !code.startsWith("Numpad") && !isHebrewW;
  return isByLabel ? `Key${key.toUpperCase()}` : code;
}
