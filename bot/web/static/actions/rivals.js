// The handlers of a contest's standings, which open a rival's game or a match's next round.

/** @import { RivalsView } from "../types.js" */
import { onButton } from "../dom.js";
import { belongsToRival, openGame, serverNow, state } from "../state.js";
import { gameTarget } from "../targets.js";
import { setTimer } from "./common.js";
import { open, openUnasked } from "./session.js";

/**
 * How long a player spends on the waiting screen before a match's next round, in milliseconds.
 * The last round's result is shown until then, so this must be shorter than the server's break
 * between rounds.
 */
const LOBBY_TIME = 14_000;

/**
 * Let the page try again to open a match's next round automatically.
 * This runs whenever the server sends new standings.
 * An earlier attempt may have failed.
 */
export function enter() {
  state.hasFollowedMatch = false;
}

/**
 * Set the timer that takes the player to the waiting screen of a match's next round.
 * A player who is out of the match stays where they are. The timer is set again on each update,
 * because timers stand still while a phone sleeps.
 * @param {RivalsView} table
 */
export function update({ match }) {
  if (!match?.next || !match.is_joined || state.hasFollowedMatch) return;
  const target = match.next;
  const wait = Math.max(0, (match.opens_at ?? 0) - LOBBY_TIME - serverNow());
  setTimer("rivals.follow", wait, () => {
    state.hasFollowedMatch = true;
    openUnasked({ target, is_resumed: true });
  });
}

/**
 * Open the game of the player whose row was pressed in a contest's standings.
 * From a rival's game, the back button leads to this player's own game.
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
