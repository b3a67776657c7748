// The actions of the rivals panel: watching a rival, and following a match to its next round.

/** @import { RivalsView } from "../types.js" */
import { onButton } from "../dom.js";
import { belongsToRival, openGame, serverNow, state } from "../state.js";
import { gameTarget } from "../targets.js";
import { setTimer } from "./common.js";
import { open } from "./session.js";

/**
 * How many milliseconds of the break between two rounds are spent in the next round's lobby.
 * The result is shown for the part before that, so this must be shorter than the server's break.
 */
const LOBBY_TIME = 14_000;

/** Let a new table lead on to the next round, even if an earlier one tried and failed. */
export function enter() {
  state.hasFollowedMatch = false;
}

/**
 * Set the timer that opens the lobby of a match's next round, which also joins that round.
 * It is set anew on each update, because a timer stands still while a phone sleeps.
 * @param {RivalsView} table
 */
export function update({ match }) {
  if (!match?.next || state.hasFollowedMatch) return;
  const target = match.next;
  const wait = Math.max(0, (match.opens_at ?? 0) - LOBBY_TIME - serverNow());
  setTimer("rivals.follow", wait, () => {
    state.hasFollowedMatch = true;
    open(target);
  });
}

/**
 * Open the game in one row of the table. From a rival's game, Back leads to the player's own.
 * @param {number} gameId
 */
function openRow(gameId) {
  const view = openGame()?.view;
  const rival = state.rivals?.rows.find((row) => row.game === gameId);
  if (!view || !rival || gameId === view.id) return;
  const ownTarget = belongsToRival(view) ? state.backTarget : view.target;
  open(gameTarget(gameId), rival.player === state.player ? null : ownTarget);
}

onButton("rows", (gameId) => openRow(Number(gameId)));
