// The code that draws the review panel, in which a player steps through an ended game's moves.

/** @import { OpenReview } from "../state.js" */
/** @import { Review } from "../types.js" */
import { $, element, hasChanged, label, write } from "../dom.js";
import { ARROWS, sizeOf } from "../rules.js";
import { openGame, reviewedPath, reviewedStep, showsNumber } from "../state.js";
import { clockText, dotted, say } from "../words.js";

const slider = /** @type {HTMLInputElement} */ ($("slider"));

/**
 * Draw the panel for reviewing a game's moves: its controls, a comment, and a mark for each
 * mistake.
 * @param {OpenReview} review
 */
export function draw(review) {
  const { data, isOwnPath, at, isRunning } = review;
  const { path, losses } = reviewedPath(review);
  const par = { moves: data.solution?.length ?? 0 };
  const parText = data.is_fewest ? say("Fewest: {moves}", par) : say("Par: {moves}", par);
  write("own-path", say("Played: {moves}", { moves: data.own.length }));
  write("par-path", Boolean(data.solution) && parText);
  $("own-path").setAttribute("aria-pressed", String(isOwnPath));
  $("par-path").setAttribute("aria-pressed", String(!isOwnPath));
  label("slider", say("Moves"));
  label("step-back", say("Step back"));
  label("step-on", say("Step forward"));
  label("run", isRunning ? say("Pause") : say("Play"));
  $("run").classList.toggle("is-running", isRunning);
  write("next-loss", losses.length > 0 && say("Next shortcut"));
  write("done", say("Done"));
  write("comment", commentOn(review));
  slider.max = String(path.length);
  slider.value = String(at);
  if (hasChanged("slip marks", data, isOwnPath)) {
    $("marks").replaceChildren(...losses.map(([step]) => newMark(step / path.length)));
  }
  if (hasChanged("splits", String(data.splits), String(data.start))) drawSplits(data);
  $("splits").classList.toggle("is-unseen", !isOwnPath);
  write("review-lesson", data.lesson && say("🎓 A lesson to help: {title}", data.lesson));
}

/**
 * Draw a button for each row that was finished, with the moves and the time that it took.
 * Each button has as its value the count of moves at which its row was begun.
 * @param {Review} review
 */
function drawSplits({ start, splits }) {
  let begun = 0;
  const buttons = splits.map(([moves, time], at) => {
    const name = at < sizeOf(start) - 2 ? say("Row {row}", { row: at + 1 }) : say("Last two rows");
    const figures = [say("Moves: {moves}", { moves }), time === null ? "" : clockText(time)];
    const value = String(begun);
    begun += moves;
    return element("button", { value }, name, ...figures.map((text) => element("small", {}, text)));
  });
  $("splits").replaceChildren(...buttons);
}

/**
 * Make the mark above the review's slider that shows where the player made one mistake.
 * @param {number} share How far through the game's moves the mistake is, from 0 to 1.
 */
function newMark(share) {
  const mark = element("i");
  mark.style.left = `${share * 100}%`;
  return mark;
}

/**
 * Return the comment on the current step of a game's review. At a mistake, the comment says how
 * many moves were lost and names a better move. Elsewhere it gives the move's number.
 * @param {OpenReview} review
 */
function commentOn(review) {
  const { slip } = reviewedStep(review);
  if (slip) {
    const { movesLost, betterTile = 0, betterArrow } = slip;
    const [view, arrow] = [openGame()?.view, ARROWS[betterArrow]];
    // The better tile is marked, so the arrow is enough where the tile's number is hidden.
    const move = view && showsNumber(view, betterTile) ? `${betterTile} ${arrow}` : arrow;
    const values = { moves: movesLost, move };
    return review.data.is_exact
      ? say("Shorter by {moves} from here: slide {move}", values)
      : say("Shorter by about {moves} from here: slide {move}", values);
  }
  const step = say("Move {at} of {all}", { at: review.at, all: reviewedPath(review).path.length });
  return dotted(step, review.isOwnPath && slipSummary(review));
}

/**
 * Return the text that says how many mistakes the player made in a game, or why that is not known
 * yet.
 * @param {OpenReview} review
 */
function slipSummary({ data: { losses, is_pending } }) {
  if (losses?.length === 0) return say("No wasted moves");
  if (losses) return say("Shortcuts: {count}", { count: losses.length });
  return is_pending ? say("Thinking…") : say("More once it is over for everyone");
}
