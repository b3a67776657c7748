// The handlers of an ended game's buttons: playing again, reviewing, and challenging a friend.

/** @import { Game } from "../game.js" */
import { $, onChoice } from "../dom.js";
import { loadScreen } from "../router.js";
import { isRefusal } from "../socket.js";
import { openGame, state, stepAfter } from "../state.js";
import { CURRENT, GALLERY, gameTarget } from "../targets.js";
import { openLink } from "../telegram.js";
import { say } from "../words.js";
import { changed, focusOn, openDialog, toast } from "./common.js";
import { ask, open } from "./session.js";

/**
 * Preselect an ended game's board size and difficulty as the choices for the next game.
 * This happens once for each game, and also moves the focus to the main button.
 * @param {Game} game
 */
export function update({ view: { id, size, level, choices } }) {
  if (!choices || state.result.gameId === id) return;
  state.result = { gameId: id, chosen: { size, level } };
  focusOn("again");
}

/** Handle a press of the result panel's main button, such as "Play again". */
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
    case "again":
      // If another game is already going in the chat, the server opens that one instead.
      return ask("again", state.result.chosen);
  }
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

/**
 * Open Telegram's dialog for sharing a link that challenges a friend to the same puzzle.
 * If the link would share the player's photo, warn the player first.
 * @param {boolean} isSure The player has accepted the warning.
 */
async function challenge(isSure) {
  const reply = await ask("challenge", { is_sure: isSure });
  if (!reply || isRefusal(reply)) return;
  if (reply.url) {
    openLink(reply.url);
  } else if (reply.text) {
    const action = () => challenge(true);
    openDialog(reply.text, [{ text: say("Share my photo"), action, style: "primary" }]);
  }
}

onChoice("result-choices", (picked) => Object.assign(state.result.chosen, picked));
$("again").onclick = takeNextStep;
$("other").onclick = () => open(GALLERY, openGame()?.view.target);
$("open-review").onclick = openReview;
$("challenge").onclick = () => challenge(false);
$("end-race").onclick = () => ask("do", { verb: "end_race" });
$("leave-match").onclick = () => ask("leave_match", { match: state.rivals?.match?.id ?? 0 });
