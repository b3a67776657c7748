// The handlers for taking turns on a shared board: joining, leaving, passing and starting a turn.

/** @import { Game } from "../game.js" */
/** @import { Group } from "../types.js" */
import { $, onSwitch } from "../dom.js";
import { holderOf, isHidden, openGame, serverNow, state } from "../state.js";
import { cue } from "./common.js";
import { ask, socket } from "./session.js";

/** How far the page's reading of the server's clock may lag, in milliseconds. */
const CLOCK_ERROR = 500;

/** Forget the previous shared board's turns, as another board's panel opens. */
export function enter() {
  state.group = { previous: null, reported: null, revision: null, wasDropped: false };
}

/**
 * Vibrate when this player's turn comes on a shared board, and tell the server once the player can
 * see the board. The server starts the turn's clock on that report.
 * @param {Game} game
 */
export function update({ view: { group, revision }, pending }) {
  const { previous, reported } = state.group;
  if (previous && group) noteIfDropped(previous, group, revision);
  state.group.previous = group;
  state.group.revision = revision;
  if (!group || holderOf(group) !== state.player) return;
  if (previous && previous.queue[0] !== state.player) cue("turn");
  if (!group.turn_starts_at && !pending.length && !isHidden() && reported !== group) {
    state.group.reported = group;
    socket.ask("seen", { revision });
  }
}

/**
 * Record whether this player has just lost their place in the turn queue by running out of time.
 * The record lasts until they join the queue again or slide a tile.
 * @param {Group} before
 * @param {Group} after
 * @param {number} revision The game's revision in the view that `after` came from.
 */
function noteIfDropped(before, after, revision) {
  const hasMoved = revision !== state.group.revision && after.mover === state.player;
  const deadline = before.turn_ends_at ?? before.may_skip_at ?? Infinity;
  if (hasMoved || after.queue.includes(state.player)) {
    state.group.wasDropped = false;
  } else if (before.queue[0] === state.player && serverNow() + CLOCK_ERROR >= deadline) {
    state.group.wasDropped = true;
  }
}

$("pass").onclick = () => ask("do", { verb: "pass" });
onSwitch("seat", () => {
  const isSeated = openGame()?.view.group?.queue.includes(state.player);
  ask("do", { verb: isSeated ? "leave" : "join" });
});
