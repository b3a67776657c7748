// The handlers of the review panel, which steps through an ended game's moves or its solution.

/** @import { OpenReview } from "../state.js" */
import { $, onButton } from "../dom.js";
import { isRefusal } from "../socket.js";
import { reviewedPath, state } from "../state.js";
import { changed, clearTimers, focusOn, setTimer } from "./common.js";
import { open, socket } from "./session.js";

/** How many milliseconds each move is shown while a game's review plays automatically. */
const STEP = 450;
/**
 * How often to poll the server while the solver is still reviewing a game, in milliseconds.
 */
const ASK_EVERY = 1000;

const slider = /** @type {HTMLInputElement} */ ($("slider"));

/**
 * Focus the slider when a game's review opens, and poll the server if the review is unfinished.
 * @param {OpenReview} review
 */
export function enter(review) {
  focusOn("slider");
  pollWhilePending(review);
}

/**
 * Poll the server for a game's review until the solver has finished analysing the moves.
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
 * Jump to a given move number in a game's review.
 * A number that is out of range goes to the start or the end.
 * @param {OpenReview} review
 * @param {number} at
 * @param {boolean} keepsRunning The review plays on automatically from there to the last move.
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
 * Switch a game's review to either the player's own moves or the solution, and rewind to the start.
 * @param {OpenReview} review
 * @param {boolean} isOwnPath
 */
function choosePath(review, isOwnPath) {
  review.isOwnPath = isOwnPath;
  goTo(review, 0);
}

/**
 * Jump to the player's next mistake in a game's review. After the last mistake comes the first.
 * @param {OpenReview} review
 */
function goToNextSlip(review) {
  const steps = reviewedPath(review).losses.map(([at]) => at);
  goTo(review, steps.find((at) => at > review.at) ?? steps[0] ?? review.at);
}

/**
 * Start or pause the automatic playing of the moves in a game's review.
 * Starting at the last move goes back to the beginning.
 * @param {OpenReview} review
 */
function toggleRunning(review) {
  if (review.isRunning) return goTo(review, review.at);
  const isAtEnd = review.at === reviewedPath(review).path.length;
  goTo(review, isAtEnd ? 0 : review.at + 1, true);
}

/** Close the review panel, and give the focus back to the button that opened it. */
function close() {
  state.review = null;
  focusOn("open-review");
  changed();
}

/**
 * Return an event handler that calls a function with the game review that is open.
 * The handler does nothing if no review is open.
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
onButton("splits", (at) => state.review && goTo(state.review, Number(at)));
$("review-lesson").onclick = onReview(({ data }) => open(data.lesson?.target ?? "", state.target));
$("done").onclick = close;
