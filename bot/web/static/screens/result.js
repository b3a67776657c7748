// The code that draws the result panel, which says how a game ended and offers what to do next.
//
// The panel is also shown under a rival's game, where it leads back to the player's own game.

/** @import { Game } from "../game.js" */
/** @import { GameView } from "../types.js" */
import { $, drawChoices, hasChanged, label, write } from "../dom.js";
import { belongsToRival, isOutOfTime, serverNow, state, stepAfter, whyDropped } from "../state.js";
import { countdownText, dotted, say } from "../words.js";

/**
 * Draw the panel that says how a game ended, with buttons such as "Play again".
 * @param {Game} game
 */
export function draw({ view }) {
  const { status, result, choices, contest } = view;
  const stars = result?.stars ?? 0;
  write("stars", stars > 0 && "★".repeat(stars).padEnd(3, "☆"));
  label("stars", say("Stars: {count} of 3", { count: stars }));
  write("outcome", outcomeOf(view));
  write("notes", notesOf(view));
  $("result-choices").hidden = contest !== null || isReplaced(view);
  write("again", mainButtonText(view));
  const { match, may_end: mayEnd } = state.rivals ?? {};
  const isOwn = !belongsToRival(view);
  const hasOtherButtons = isOwn && stepAfter(view) !== "next_round";
  const hasReview = status !== "playing" && (status !== "stopped" || contest !== null);
  write("end-race", isOwn && mayEnd && say("🏆 End the race"));
  write("other", hasOtherButtons && !view.group && say("Pictures"));
  write("open-review", hasOtherButtons && hasReview && say("Review"));
  write("challenge", hasOtherButtons && result?.may_challenge && say("Challenge a friend"));
  write("leave-match", isOwn && match?.is_joined && !match.is_over && say("Leave the match"));
  if (choices && hasChanged("result", state.result)) {
    drawChoices("result-choices", choices, state.result.chosen);
    $("spoken").textContent = dotted(outcomeOf(view), notesOf(view));
  }
}

/**
 * Tell whether the result panel's main button is showing a countdown to a match's next round.
 * @param {Game} game
 */
export const hasRunningClock = ({ view }) => stepAfter(view) === "next_round";

/**
 * Return the heading that says how a game ended. It is empty for a game that can still rank.
 * @param {GameView} view
 * @returns {string}
 */
function outcomeOf(view) {
  const { status, contest, solution } = view;
  switch (status) {
    case "playing":
      if (!isOutOfTime(view)) return "";
      return state.rivals?.match ? say("⏰ This round is over") : say("⏰ The race is over");
    case "won":
      return say("Solved!");
    case "stopped":
      return contest ? say("Gave up") : say("That game is over.");
    case "given_up":
      return solution ? say("The solution") : say("Thinking…");
  }
}

/**
 * Return the text that gives a won game's par and the server's notes on records and points.
 * Par is the number of moves in the best known solution. For an unsolved game whose race has ended,
 * the text says what that means for the player.
 * @param {GameView} view
 */
function notesOf(view) {
  const { result } = view;
  if (isOutOfTime(view) && !belongsToRival(view)) {
    return whyDropped() || say("You can finish this board, but it won’t rank.");
  }
  const par = result?.par ? say("Par {par}", { par: result.par }) : "";
  const [first, ...rest] = result?.notes ?? [];
  return [dotted(par, first), ...rest].join("\n");
}

/**
 * Return the label of the result panel's main button, such as "Play again".
 * @param {GameView} view
 * @returns {string}
 */
function mainButtonText(view) {
  switch (stepAfter(view)) {
    case null:
      return "";
    case "rejoin":
      return say("Join again");
    case "rematch":
      return say("🔁 Rematch");
    case "own_board":
      return say("Back to my board");
    case "next_round": {
      const opensAt = state.rivals?.match?.opens_at ?? 0;
      return say("Next round in {time}", { time: countdownText(opensAt - serverNow()) });
    }
    case "practise":
      return say("Practise");
    case "again":
      return isReplaced(view) ? say("Open the new game") : say("Play again");
  }
}

/**
 * Tell whether another game has been started in this game's chat.
 * @param {GameView} view
 */
const isReplaced = ({ id }) => state.nextGame !== null && state.nextGame !== id;
