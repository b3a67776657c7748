// The code that draws the coach's step: its sentence, its target cell and the next slide's arrow.
//
// A game and a lesson each have a board, so the coach's elements move to whichever is on show.

/** @import { Step } from "../types.js" */
import { $, element, hasChanged, write } from "../dom.js";
import { ARROWS, nextMove, placeOf, play, solved, tileAt } from "../rules.js";
import { coachedBoard, state } from "../state.js";
import { dotted, say } from "../words.js";

const number = element("span");
const target = element("b", { id: "coach-target" }, number);
const arrow = element("i", { id: "coach-arrow" });
const marks = element("div", { id: "coach-marks", className: "tiles" }, target, arrow);
marks.setAttribute("aria-hidden", "true");

/** Draw the coach's panel and its marks on the board, or hide both if it has nothing to say. */
export function draw() {
  const [main] = state.shown.keys();
  if (hasChanged("coach's screen", main)) {
    $(main).querySelector(".board")?.append(marks);
    $(main).querySelector(".side")?.prepend($("coach"));
  }
  const { step, cells } = coachedBoard();
  $("coach").hidden = marks.hidden = !step;
  if (!step) return;
  write("coach-stage", step.stage);
  write("coach-text", step.text);
  write("coach-spoken", dotted(drawArrow(step, cells), drawTarget(step, cells)));
}

/**
 * Draw the arrow of the next move, and return what a screen reader is to say of it.
 * If the player moves off the step's path, the arrow is hidden until the server sends a new step.
 * @param {Step} step
 * @param {number[]} cells
 */
function drawArrow(step, cells) {
  const way = nextMove(step, cells);
  arrow.hidden = !way;
  if (!way) return "";
  const [row, column] = placeOf(play(cells, way) ?? cells, 0);
  arrow.dataset.way = way;
  putAt(arrow, row, column);
  const tile = tileAt(cells, row, column) ?? 0;
  return say("💡 Move {tile} {arrow}", { tile, arrow: ARROWS[way] });
}

/**
 * Outline the cell that the step's tile is going to, and return what a screen reader is to say.
 * @param {Step} step
 * @param {number[]} cells
 */
function drawTarget({ tile, cell }, cells) {
  const goal = solved(cells);
  const [row, column] = placeOf(goal, goal[cell]);
  putAt(target, row, column);
  write(number, tile);
  target.hidden = cells[cell] === tile;
  return say("Marked cell: row {row}, column {column}", { row: row + 1, column: column + 1 });
}

/**
 * @param {HTMLElement} mark
 * @param {number} row
 * @param {number} column
 */
function putAt(mark, row, column) {
  mark.style.transform = `translate(${column * 100}%, ${row * 100}%)`;
}
