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
    askForStep(coaching, subject.view.id);
  }
}

/** Drop the step, since the language or the kind of hint may change before the game is back. */
export function leave() {
  if (state.play.coaching) state.play.coaching.step = null;
}

/**
 * Ask for the step on the board as the server has it. If slides are still on their way, that step
 * won't fit the page's board, and the next update asks again.
 * @param {Coaching} coaching
 * @param {number} gameId
 */
async function askForStep(coaching, gameId) {
  coaching.isAsking = true;
  // Sending slides changes the state, which an update must not do.
  await Promise.resolve();
  flushSlides();
  const reply = await socket.ask("hint", { coached_game: gameId });
  coaching.isAsking = false;
  setTimer("coach.rest", REST, changed);
  if (reply && !isRefusal(reply) && reply.step) coaching.step = reply.step;
  // The coach may have been turned off in the chat or the settings, or the game may have ended.
  else if (reply && state.play.coaching === coaching) state.play.coaching = null;
  changed();
}
