// The action that fetches the coach's next step as a game is played. In a lesson, `lesson.js`
// fetches the steps instead.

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
 * Ask for another step if the player has finished the last one, or has moved off its path.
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

/**
 * Forget the coach's step when its panel closes, since the player may change the language or the
 * kind of hint before returning to the game.
 */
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
  // Wait until the calling `update` has returned. Sending slides announces a change of state, which
  // is not allowed during an `update`.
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
