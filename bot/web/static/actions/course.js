// The handlers of the list of lessons.

import { onButton } from "../dom.js";
import { state } from "../state.js";
import { open } from "./session.js";

/** Forget any lesson that was left, so that each starts from its beginning. */
export function enter() {
  state.lesson = null;
}

onButton("lessons", (target) => open(target));
