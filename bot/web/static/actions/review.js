// The actions of the review panel: stepping through an ended game's moves, or through its solution.

/** @import { OpenReview } from "../state.js" */
import { $ } from "../dom.js";
import { isRefusal } from "../socket.js";
import { reviewedPath, state } from "../state.js";
import { changed, clearTimers, focusOn, setTimer } from "./common.js";
import { socket } from "./session.js";

/** How many milliseconds each move is shown while the review runs by itself. */
const STEP = 450;
/** How many milliseconds to wait before asking again for a review that is not complete. */
const ASK_EVERY = 1000;

const slider = /** @type {HTMLInputElement} */ ($("slider"));

/**
 * Focus the slider of a review that has just opened, and wait for any part that is still missing.
 * @param {OpenReview} review
 */
export function enter(review) {
  focusOn("slider");
  pollWhilePending(review);
}

/**
 * Keep asking for a review until the solver has finished it.
 * @param {OpenReview} review
 */
function pollWhilePending(review) {
  if (!review.data.is_pending) return;
  setTimer("review.poll", ASK_EVERY, async () => {
    const reply = await socket.ask("review", {});
    if (state.review !== review) return;
    if (reply && !isRefusal(reply)) review.data = reply.review;
    pollWhilePending(review);
    changed();
  });
}

/**
 * Show the board after some number of moves, kept within the path's length.
 * @param {OpenReview} review
 * @param {number} at
 * @param {boolean} keepsRunning The review goes on by itself from there, until the path ends.
 */
function goTo(review, at, keepsRunning = false) {
  const { length } = reviewedPath(review).path;
  review.at = Math.max(0, Math.min(at, length));
  review.isRunning = keepsRunning && review.at < length;
  if (review.isRunning) setTimer("review.step", STEP, () => goTo(review, review.at + 1, true));
  else clearTimers("review.step");
  changed();
}

/**
 * Show the start of the player's own path, or of the solution.
 * @param {OpenReview} review
 * @param {boolean} isOwnPath
 */
function choosePath(review, isOwnPath) {
  review.isOwnPath = isOwnPath;
  goTo(review, 0);
}

/**
 * Go to the next slip, or round to the first after the last.
 * @param {OpenReview} review
 */
function goToNextSlip(review) {
  const steps = reviewedPath(review).losses.map(([at]) => at);
  goTo(review, steps.find((at) => at > review.at) ?? steps[0] ?? review.at);
}

/**
 * Pause a review that is running, or else run it. From the path's end it starts over.
 * @param {OpenReview} review
 */
function toggleRunning(review) {
  if (review.isRunning) return goTo(review, review.at);
  const isAtEnd = review.at === reviewedPath(review).path.length;
  goTo(review, isAtEnd ? 0 : review.at + 1, true);
}

/** Close the review, and give the focus back to the button that opened it. */
function close() {
  state.review = null;
  focusOn("open-review");
  changed();
}

/**
 * Return an event handler that runs an action on the review, if one is open.
 * @param {(review: OpenReview) => void} action
 */
const onReview = (action) => () => {
  if (state.review) action(state.review);
};

slider.oninput = onReview((review) => goTo(review, slider.valueAsNumber));
$("own-path").onclick = onReview((review) => choosePath(review, true));
$("par-path").onclick = onReview((review) => choosePath(review, false));
$("step-back").onclick = onReview((review) => goTo(review, review.at - 1));
$("step-on").onclick = onReview((review) => goTo(review, review.at + 1));
$("next-loss").onclick = onReview(goToNextSlip);
$("run").onclick = onReview(toggleRunning);
$("done").onclick = close;
