// Stepping through an ended game, and through the way to par.

/** @import { GameState, Review } from "./loose-types.js" */
import { $, element, label, write } from "./dom.js";
import { placeOf, play, positionsOn, tileAt } from "./rules.js";
import { ask, render, socket } from "./session.js";
import { dotted, say } from "./words.js";

const STEP = 450;
const ASK_EVERY = 1000;
/** @type {Record<string, string>} */
const ARROWS = { L: "←", U: "↑", D: "↓", R: "→" };

const slider = /** @type {HTMLInputElement} */ ($("slider"));

/**
 * @typedef {object} Open
 * @property {number} game
 * @property {Review} review
 * @property {boolean} isOwn Which of the two paths is shown.
 * @property {number[][]} positions
 * @property {number} at
 * @property {number} timer While it plays by itself.
 */

/** @type {Open | null} */
let open = null;

/** @param {GameState} state */
export async function openReview({ id }) {
  const { review } = (await ask({ type: "review" })) ?? {};
  if (!review) return;
  const mine = (open = { game: id, review, isOwn: true, positions: [], at: 0, timer: 0 });
  choosePath(true);
  slider.focus({ preventScroll: true });
  while (mine.review.is_pending) {
    await new Promise((resolve) => setTimeout(resolve, ASK_EVERY));
    if (open !== mine) return;
    const reply = await socket.ask({ type: "review" });
    mine.review = reply?.review ?? mine.review;
    showMarks();
  }
}

/** @returns {boolean} Whether one was open. */
export function closeReview() {
  const wasOpen = hasReview();
  clearInterval(open?.timer);
  open = null;
  return wasOpen;
}

export const hasReview = () => open !== null;

/**
 * @param {GameState} state
 * @returns {{ cells: number[], better?: number } | null} What the board is to show instead.
 */
export function showReview(state) {
  if (open?.game !== state.id) closeReview();
  $("review").hidden = !open;
  if (!open) return null;
  const { review, isOwn, positions, at, timer } = open;
  const par = { moves: review.solution?.length ?? 0 };
  write("own-path", say("Played: {moves}", { moves: review.own.length }));
  write(
    "par-path",
    review.solution && (review.is_fewest ? say("Best: {moves}", par) : say("Par: {moves}", par)),
  );
  $("own-path").setAttribute("aria-pressed", String(isOwn));
  $("par-path").setAttribute("aria-pressed", String(!isOwn));
  label("slider", say("Moves"));
  label("step-back", say("Step back"));
  label("step-on", say("Step forward"));
  label("run", timer ? say("Pause") : say("Play"));
  $("run").classList.toggle("is-running", timer > 0);
  write("next-loss", losses().length > 0 && say("Next slip"));
  write("done", say("Done"));
  slider.max = String(positions.length - 1);
  slider.value = String(at);
  const [cells, loss] = [positions[at], losses().find(([index]) => index === at)];
  const step = say("Move {at} of {all}", { at, all: positions.length - 1 });
  if (!loss) {
    write("comment", dotted(step, isOwn && summary(review)));
    return { cells };
  }
  const better = tileAt(cells, ...placeOf(play(cells, loss[2]) ?? cells, 0));
  const values = { moves: loss[1], move: `${better} ${ARROWS[loss[2]]}` };
  const exact = say("Moves lost here: {moves}. Best: {move}", values);
  write(
    "comment",
    review.is_exact ? exact : say("Moves lost: about {moves}. Better: {move}", values),
  );
  return { cells, better };
}

/** @param {Review} review */
function summary({ losses, is_pending }) {
  if (!losses) return is_pending ? say("Thinking…") : say("More once it is over for everyone");
  return say("Slips: {count}", { count: losses.length });
}

const losses = () => (open?.isOwn && open.review.losses) || [];

/** @param {boolean} isOwn */
function choosePath(isOwn) {
  if (!open) return;
  const { start, own, solution } = open.review;
  Object.assign(open, { isOwn, positions: positionsOn(start, isOwn ? own : (solution ?? "")) });
  showMarks();
  goTo(0);
}

function showMarks() {
  const last = (open?.positions.length ?? 0) - 1;
  const marks = losses().map(([at]) => {
    const mark = element("i");
    mark.style.left = `${(at / last) * 100}%`;
    return mark;
  });
  $("marks").replaceChildren(...marks);
}

/** @param {number} at */
function goTo(at, isRunning = false) {
  if (!open) return;
  open.at = Math.max(0, Math.min(at, open.positions.length - 1));
  if (!isRunning || open.at === open.positions.length - 1) {
    clearInterval(open.timer);
    open.timer = 0;
  }
  render();
}

slider.oninput = () => goTo(slider.valueAsNumber);
$("own-path").onclick = () => choosePath(true);
$("par-path").onclick = () => choosePath(false);
$("step-back").onclick = () => open && goTo(open.at - 1);
$("step-on").onclick = () => open && goTo(open.at + 1);
$("next-loss").onclick = () =>
  goTo((losses().find(([at]) => open && at > open.at) ?? losses()[0])[0]);
$("run").onclick = () => {
  if (!open || open.timer) return goTo(open?.at ?? 0);
  open.timer = setInterval(() => open && goTo(open.at + 1, true), STEP);
  goTo((open.at + 1) % open.positions.length, true);
};
$("done").onclick = () => {
  closeReview();
  render();
  $("open-review").focus({ preventScroll: true });
};
