// The handlers of an ended game's buttons: going on to the next, reviewing, and sharing.

/** @import { Game } from "../game.js" */
import { $ } from "../dom.js";
import { loadScreen } from "../router.js";
import { isRefusal } from "../socket.js";
import { openGame, state, stepAfter } from "../state.js";
import { CURRENT, gameTarget, HOME } from "../targets.js";
import { openLink } from "../telegram.js";
import { say } from "../words.js";
import { changed, focusOn, openDialog, toast } from "./common.js";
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

/** Open the game that follows a win. The back button goes on leading home, if it did. */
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

/**
 * Open Telegram's dialog for sending a won game to a friend, as a challenge or as a result.
 * If the link would share the player's photo, warn the player first.
 * @param {boolean} isSure The player has accepted the warning.
 */
async function share(isSure) {
  const reply = await ask("share", { is_sure: isSure });
  if (!reply || isRefusal(reply)) return;
  if (reply.url) {
    openLink(reply.url);
  } else if (reply.text) {
    const action = () => share(true);
    openDialog(reply.text, [{ text: say("Share my photo"), action, style: "primary" }]);
  }
}

$("again").onclick = takeNextStep;
$("repeat").onclick = () =>
  openGame()?.view.contest ? ask("do", { verb: "practise" }) : ask("again", {});
$("open-review").onclick = openReview;
$("share").onclick = () => share(false);
$("end-race").onclick = () => ask("do", { verb: "end_race" });
$("leave-match").onclick = () => ask("leave_match", { match: state.rivals?.match?.id ?? 0 });
