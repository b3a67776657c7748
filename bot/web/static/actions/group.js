// The handlers for taking turns on a shared board: joining, leaving, passing and starting a turn.

/** @import { Game } from "../game.js" */
import { $ } from "../dom.js";
import { holderOf, isHidden, openGame, state } from "../state.js";
import { vibrate } from "../telegram.js";
import { ask, socket } from "./session.js";

/**
 * Vibrate when this player's turn comes on a shared board, and tell the server once the player can
 * see the board. The server starts the turn's clock on that report.
 * @param {Game} game
 */
export function update({ view: { group, revision }, pending }) {
  const { previous, reported } = state.group;
  state.group.previous = group;
  if (!group || holderOf(group) !== state.player) return;
  if (previous && previous.queue[0] !== state.player) vibrate("success");
  if (!group.turn_starts_at && !pending.length && !isHidden() && reported !== group) {
    state.group.reported = group;
    socket.ask("seen", { revision });
  }
}

$("pass").onclick = () => ask("do", { verb: "pass" });
$("seat").onclick = () => {
  const isSeated = openGame()?.view.group?.queue.includes(state.player);
  ask("do", { verb: isSeated ? "leave" : "join" });
};
