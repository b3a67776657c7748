// The countdown on the lobby, which is the waiting screen before a race or a daily puzzle.
//
// The player's clock starts when the countdown ends, so the countdown runs only while they can see
// the goal picture and the page is connected. A round of a match counts down to its opening, so
// that all start together.

/** @import { LobbyView } from "../types.js" */
import { onSwitch } from "../dom.js";
import { isHidden, serverNow, state } from "../state.js";
import { askToWrite } from "../telegram.js";
import { changed, clearTimers, setTimer } from "./common.js";
import { needPictures } from "./pictures.js";
import { ask, open, openUnasked, refresh } from "./session.js";

/**
 * How many milliseconds the player may look at the finished picture before a contest's board opens.
 */
const COUNTDOWN = 3000;
/** How many milliseconds to wait before asking again for a match's round that is late to open. */
const ASK_AGAIN = 300;
/**
 * How many milliseconds pass before the data on a contest's waiting screen counts as stale.
 * The server sends no updates for that screen.
 */
const STALE_AFTER = 10_000;

/**
 * Start the countdown on a contest's waiting screen, if it may run.
 * This runs again each time that the server sends the screen's data, as it does on reconnecting.
 * @param {LobbyView} lobby
 */
export function enter(lobby) {
  state.lobby = { startsAt: null, hasEnded: false, isStale: false };
  if (mayCountDown(lobby)) startCountdown(lobby, lobby.match?.opens_at ? ASK_AGAIN : COUNTDOWN);
  markStaleLater();
  // Ask now for permission to message the player, which the bot needs to call them to each round.
  // Asking after the round has opened would cost the player time.
  if (lobby.match?.is_joined && lobby.match.opens_at && !state.hasAskedToWrite) {
    state.hasAskedToWrite = true;
    askToWrite();
  }
}

/**
 * Start the countdown to a contest when it may run, and cancel it when not.
 * During a long wait for a round, also fetch the waiting screen's data again.
 * @param {LobbyView} lobby
 */
export function update(lobby) {
  needPictures(lobby.target, [lobby.picture]);
  if (state.lobby.hasEnded) return;
  // If the match has ended, fetch the screen again. The server then sends a notice that says so,
  // with a button that leads home.
  if (state.call?.part === "over" && state.call.match === lobby.match?.id) {
    state.lobby.hasEnded = true;
    clearTimers("lobby.");
    return void refresh();
  }
  if (!mayCountDown(lobby)) {
    state.lobby.startsAt = null;
    clearTimers("lobby.start");
  } else if (state.lobby.startsAt === null) {
    startCountdown(lobby, COUNTDOWN);
  }
  const isLongWait = timeToOpening(lobby) > STALE_AFTER || lobby.match?.is_joined === false;
  if (state.lobby.isStale && !isHidden() && isLongWait) {
    markStaleLater();
    refresh();
  }
}

/**
 * Tell whether the countdown on a contest's waiting screen may run.
 * The picture must have been downloaded, and the page must be visible and connected. In a match,
 * the player must have joined.
 * @param {LobbyView} lobby
 */
const mayCountDown = (lobby) =>
  Boolean(state.pictures.get(lobby.picture)) &&
  !isHidden() &&
  !state.isDisconnected &&
  lobby.match?.is_joined !== false;

/**
 * Return the milliseconds until a match's round opens, or 0 or less if there is nothing to wait
 * for.
 * @param {LobbyView} lobby
 */
const timeToOpening = ({ match }) => (match?.opens_at ? match.opens_at - serverNow() : 0);

/**
 * Start the countdown to a contest, and ask the server for the board when the countdown ends.
 * The countdown lasts until the match's round opens, if there is one, and at least `shortestWait`.
 * @param {LobbyView} lobby
 * @param {number} shortestWait The wait in milliseconds.
 */
function startCountdown(lobby, shortestWait) {
  const wait = Math.max(timeToOpening(lobby), shortestWait);
  state.lobby.startsAt = serverNow() + wait;
  askWhenDue(lobby, state.lobby.startsAt);
}

/**
 * Ask the server for a contest's board once the server's clock reaches a given time.
 * The clock is read every second, because one long timer would stand still while a phone sleeps.
 * @param {LobbyView} lobby
 * @param {number} dueAt
 */
function askWhenDue(lobby, dueAt) {
  setTimer("lobby.start", Math.min(dueAt - serverNow(), 1000), () => {
    if (serverNow() < dueAt) return askWhenDue(lobby, dueAt);
    state.lobby.hasEnded = true;
    return openUnasked({ target: lobby.target, is_ready: true, is_resumed: true });
  });
}

/** Mark the waiting screen's data as fresh, and set a timer that will mark it as stale. */
function markStaleLater() {
  state.lobby.isStale = false;
  setTimer("lobby.stale", STALE_AFTER, () => {
    state.lobby.isStale = true;
    changed();
  });
}

/** Leave the match whose waiting screen is open, or join it if the player is not in it. */
async function joinOrLeave() {
  const lobby = state.screen;
  if (lobby?.type !== "lobby" || !lobby.match) return;
  if (!lobby.match.is_joined) return open(lobby.target, state.backTarget);
  await ask("leave_match", { match: lobby.match.id });
  refresh();
}

onSwitch("lobby-seat", joinOrLeave);
