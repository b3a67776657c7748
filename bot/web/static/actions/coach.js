// The action that keeps the coach up with a game. A lesson asks for its own steps.

/** @import { Game } from "../game.js" */
/** @import { Coaching } from "../state.js" */
/** @import { LessonView } from "../types.js" */
import { nextMove } from "../rules.js";
import { isRefusal } from "../socket.js";
import { state } from "../state.js";
import { changed, setTimer } from "./common.js";
import { flushSlides, socket } from "./session.js";

/** Requests are at least this many milliseconds apart, to stay within the limit on taps. */
const REST = 250;

/**
 * Ask for another step if the player has finished the last one, or has left it.
 * @param {Game | LessonView} subject
 */
export function update(subject) {
  const { coaching } = state.play;
  if (subject.type !== "game" || !coaching || nextMove(coaching.step, subject.position.cells))
    return;
  if (!coaching.isAsking && !state.isDisconnected && !state.timers.has("coach.rest")) {
    askForStep(coaching);
  }
}

/**
 * Ask for the step on the board as the server has it. If slides are still on their way, that step
 * won't fit the page's board, and the next update asks again.
 * @param {Coaching} coaching
 */
async function askForStep(coaching) {
  coaching.isAsking = true;
  // Sending slides changes the state, which an update must not do.
  await Promise.resolve();
  flushSlides();
  const reply = await socket.ask("hint", { is_sure: true });
  coaching.isAsking = false;
  setTimer("coach.rest", REST, changed);
  if (reply && !isRefusal(reply) && reply.step) coaching.step = reply.step;
  // Hints may have been set to the shortest path meanwhile, or the game may have ended.
  else if (reply && state.play.coaching === coaching) state.play.coaching = null;
  changed();
}
