// The handlers of an ended game's buttons: going on to the next, reviewing, and sharing.

/** @import { Game } from "../game.js" */
import { $ } from "../dom.js";
import { loadScreen, loadSharing } from "../router.js";
import { isRefusal } from "../socket.js";
import { openGame, state, stepAfter } from "../state.js";
import { CURRENT, gameTarget, HOME } from "../targets.js";
import { say } from "../words.js";
import { changed, focusOn, toast } from "./common.js";
import { ask, open, setBackTarget } from "./session.js";

/**
 * Move the focus to the main button, once for each game that has ended.
 * @param {Game} game
 */
export function update({ view: { id, status } }) {
  if (status === "playing" || state.focusedResult === id) return;
  state.focusedResult = id;
  focusOn("again");
}

/** Handle a press of the result panel's main button, such as "Next". */
function takeNextStep() {
  const game = openGame();
  if (!game) return;
  switch (stepAfter(game.view)) {
    case "own_board": {
      const own = state.rivals?.rows.find((row) => row.player === state.player);
      return open(own ? gameTarget(own.game) : CURRENT);
    }
    case "rematch":
      return ask("do", { verb: "rematch" });
    case "next_round":
    case "rejoin":
      return open(state.rivals?.match?.next ?? CURRENT);
    case "practise":
      return ask("do", { verb: "practise" });
    // If another game is already going in the chat, the server opens that one instead.
    case "again":
      return ask("again", {});
    case "next":
      return playNext();
  }
}

/** Open the game that follows a win. If the back button led home, it still does. */
async function playNext() {
  const { backTarget } = state;
  await ask("next", {});
  if (backTarget === HOME) setBackTarget(HOME);
}

/**
 * Open the review of an ended game's moves, after fetching its data and the review panel's code.
 */
async function openReview() {
  const game = openGame();
  const [reply, hasCode] = await Promise.all([ask("review", {}), loadScreen("review")]);
  if (!reply || isRefusal(reply) || game !== openGame()) return;
  if (!hasCode) return toast(say("No connection. Try again in a moment."));
  state.review = { data: reply.review, isOwnPath: true, at: 0, isRunning: false };
  changed();
}

/** Send the open game on to a friend, as a card. */
async function share() {
  const subject = openGame()?.view.id;
  (await loadSharing())?.share({ kind: "game", subject });
}

$("again").onclick = takeNextStep;
$("repeat").onclick = () =>
  openGame()?.view.contest ? ask("do", { verb: "practise" }) : ask("again", {});
$("open-review").onclick = openReview;
$("share").onclick = share;
$("end-race").onclick = () => ask("do", { verb: "end_race" });
$("leave-match").onclick = () => ask("leave_match", { match: state.rivals?.match?.id ?? 0 });
