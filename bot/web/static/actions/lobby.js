// The actions of the lobby: the countdown that ends by asking for a contest's board.
//
// The player's clock starts when the countdown ends, so the countdown runs only while they can see
// the goal picture. A round of a match counts down to its opening, so that all start together.

/** @import { LobbyView } from "../types.js" */
import { isHidden, serverNow, state } from "../state.js";
import { changed, clearTimers, setTimer } from "./common.js";
import { needPictures } from "./pictures.js";
import { openUnasked } from "./session.js";

/** How many milliseconds the player gets to look at the goal picture. */
const COUNTDOWN = 3000;
/** How many milliseconds to wait before asking again for a round that should have opened. */
const ASK_AGAIN = 300;
/** How many milliseconds a view is good for. The server does not keep a lobby up to date. */
const STALE_AFTER = 10_000;

/**
 * Start the countdown for a new view of the lobby, if the player can see the goal.
 * @param {LobbyView} lobby
 */
export function enter(lobby) {
  state.lobby = { startsAt: null, hasEnded: false, isStale: false };
  if (canSeeGoal(lobby)) startCountdown(lobby, lobby.match?.opens_at ? ASK_AGAIN : COUNTDOWN);
  markStaleLater();
}

/**
 * Hold the countdown while the goal is out of sight, and refresh the view during a long wait.
 * @param {LobbyView} lobby
 */
export function update(lobby) {
  needPictures(lobby.target, [lobby.picture]);
  if (state.lobby.hasEnded) return;
  if (!canSeeGoal(lobby)) {
    state.lobby.startsAt = null;
    clearTimers("lobby.start");
  } else if (state.lobby.startsAt === null) {
    startCountdown(lobby, COUNTDOWN);
  }
  if (state.lobby.isStale && !isHidden() && timeToOpening(lobby) > STALE_AFTER) {
    markStaleLater();
    openUnasked({ target: lobby.target, is_resumed: true });
  }
}

/**
 * Tell whether a lobby's goal picture has come and the page is in sight.
 * @param {LobbyView} lobby
 */
const canSeeGoal = (lobby) => Boolean(state.pictures.get(lobby.picture)) && !isHidden();

/**
 * Return the milliseconds until a lobby's round opens. It is 0 or less if there is no wait.
 * @param {LobbyView} lobby
 */
const timeToOpening = ({ match }) => (match?.opens_at ? match.opens_at - serverNow() : 0);

/**
 * Set the timer that asks for the board when the round opens, or after a shortest wait.
 * @param {LobbyView} lobby
 * @param {number} shortestWait The wait in milliseconds.
 */
function startCountdown(lobby, shortestWait) {
  const wait = Math.max(timeToOpening(lobby), shortestWait);
  state.lobby.startsAt = Date.now() + wait;
  setTimer("lobby.start", wait, () => {
    state.lobby.hasEnded = true;
    openUnasked({ target: lobby.target, is_ready: true });
  });
}

/** Count the view as fresh, and set the timer that marks it as stale. */
function markStaleLater() {
  state.lobby.isStale = false;
  setTimer("lobby.stale", STALE_AFTER, () => {
    state.lobby.isStale = true;
    changed();
  });
}
