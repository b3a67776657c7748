// The code that draws the result panel, which says how a game ended and offers what to do next.
//
// The panel is also shown under a rival's game, where it leads back to the player's own game.

/** @import { Game } from "../game.js" */
/** @import { GameView } from "../types.js" */
import { $, element, hasChanged, starRow, write } from "../dom.js";
import { belongsToRival, isOutOfTime, serverNow, state, stepAfter, whyDropped } from "../state.js";
import { clockText, countdownText, dotted, say } from "../words.js";

const PIECES_OF_CONFETTI = 28;

/**
 * Draw the panel that says how a game ended, with buttons such as "Next".
 * @param {Game} game
 */
export function draw(game) {
  const { view } = game;
  write("outcome", outcomeOf(view));
  write("notes", notesOf(view));
  drawScore(game);
  drawButtons(view);
  if (view.status !== "playing" && hasChanged("spoken result", view.id, view.result?.stars)) {
    const stars = view.result?.stars && say("Stars: {count} of 3", { count: view.result.stars });
    $("spoken").textContent = dotted(outcomeOf(view), stars, notesOf(view));
  }
}

/**
 * Draw a win's stars, moves and time. The styles animate them if the win is fresh.
 * The stars of a large board come once the solver has found its par, which may take a moment.
 * @param {Game} game
 */
function drawScore({ view: { id, result, moves } }) {
  $("figures").hidden = !result;
  $("stars").hidden = !result;
  if (!result) return;
  if (hasChanged("stars", id, result.stars, state.words)) {
    $("stars").replaceChildren(result.stars ? starRow(result.stars) : "");
  }
  write("won-moves", moves);
  write("won-par", dotted(say("Moves"), result.par && say("Par {par}", { par: result.par })));
  write("won-time", result.time === null ? "–" : clockText(result.time, true));
  write("won-time-label", say("Time"));
  if (hasChanged("confetti", id)) $("confetti").replaceChildren(...newConfetti());
}

/** Make the pieces of confetti, each with a colour and a flight of its own. */
function newConfetti() {
  return Array.from({ length: PIECES_OF_CONFETTI }, (_, index) => {
    const piece = element("i");
    piece.style.setProperty("--hue", String(index * 47));
    piece.style.setProperty("--across", String(Math.random() * 2 - 1));
    piece.style.setProperty("--up", String(Math.random()));
    return piece;
  });
}

/**
 * Draw the result panel's main button, and the lesser ones under it.
 * @param {GameView} view
 */
function drawButtons(view) {
  const { status, result, contest } = view;
  const [text, detail] = mainButtonTexts(view);
  $("again").hidden = !text;
  write("again-text", text);
  write("again-detail", detail);
  const { match, may_end: mayEnd } = state.rivals ?? {};
  const isOwn = !belongsToRival(view);
  const hasOtherButtons = isOwn && stepAfter(view) !== "next_round";
  const hasReview = status !== "playing" && (status !== "stopped" || contest !== null);
  const repeatText = contest ? say("Practise") : result?.has_upload && say("Play again");
  write("share", hasOtherButtons && result?.sharing);
  write("open-review", hasOtherButtons && hasReview && say("Review"));
  write("repeat", hasOtherButtons && result && repeatText);
  write("end-race", isOwn && mayEnd && say("🏆 End the race"));
  write("leave-match", isOwn && match?.is_joined && !match.is_over && say("Leave the match"));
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
      return view.result?.is_best ? say("Your best yet!") : say("Solved!");
    case "stopped":
      return contest ? say("Gave up") : say("That game is over.");
    case "given_up":
      return solution ? say("The solution") : say("Thinking…");
  }
}

/**
 * Return the server's notes on a won game, such as the records that it holds.
 * For an unsolved game whose race has ended, the text says what that means for the player.
 * @param {GameView} view
 */
function notesOf(view) {
  const { result } = view;
  if (isOutOfTime(view) && !belongsToRival(view)) {
    return whyDropped() || say("You can finish this board, but it won’t rank.");
  }
  return result?.notes.join("\n") ?? "";
}

/**
 * Return the label of the result panel's main button, and any smaller line under it.
 * @param {GameView} view
 * @returns {[text: string, detail?: string]}
 */
function mainButtonTexts(view) {
  switch (stepAfter(view)) {
    case null:
      return [""];
    case "rejoin":
      return [say("Join again")];
    case "rematch":
      return [say("🔁 Rematch")];
    case "own_board":
      return [say("Back to my board")];
    case "next_round": {
      const opensAt = state.rivals?.match?.opens_at ?? 0;
      return [say("Next round in {time}", { time: countdownText(opensAt - serverNow()) })];
    }
    case "practise":
      return [say("Practise")];
    case "again":
      return [isReplaced(view) ? say("Open the new game") : say("Play again")];
    case "next": {
      const { game, title, detail } = view.result?.next ?? {};
      if (isReplaced(view) && state.nextGame !== game) return [say("Open the new game")];
      return [title ? say("Next: {title}", { title }) : say("Next"), detail];
    }
  }
}

/**
 * Tell whether another game has been started in this game's chat.
 * @param {GameView} view
 */
const isReplaced = ({ id }) => state.nextGame !== null && state.nextGame !== id;
