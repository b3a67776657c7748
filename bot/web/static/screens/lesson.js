// The code that draws a lesson: a board on which only some tiles are lit, and the buttons under it.

/** @import { Lesson, Round } from "../state.js" */
import { Board } from "../board.js";
import { $, hasChanged, label, write } from "../dom.js";
import { input } from "../input.js";
import { hasPocket, placeOf, play, sizeOf } from "../rules.js";
import { coachedBoard, state } from "../state.js";
import { say } from "../words.js";

const board = new Board($("lesson-tiles"));

export function draw() {
  const { lesson } = state;
  if (!lesson) return;
  write("lesson-heading", lesson.view.title);
  drawBoard(lesson);
  drawRounds(lesson.round);
  drawPanel(lesson);
}

/**
 * Draw the board. The tiles that don't matter yet are blank, and the settled ones are green.
 * @param {Lesson} lesson
 */
function drawBoard({ view, start, step, isDone, path }) {
  const { cells, step: shownStep } = coachedBoard();
  if (hasChanged("lesson's tiles", start, state.words)) {
    $("lesson").style.setProperty("--size", String(sizeOf(cells)));
    $("lesson").classList.toggle("is-classic", !hasPocket(cells));
    label("lesson-board", say("Puzzle"));
    board.reset(cells);
  }
  $("lesson").classList.toggle("is-finished", isDone);
  board.draw(play(cells, input.heldPath) ?? cells);
  const settled = [...(step ?? view.steps[0]).settled, ...(isDone ? view.lit : [])];
  board.mark("is-lit", (tile) => view.lit.includes(tile) || view.steps[0].settled.includes(tile));
  board.mark("is-settled", (tile) => settled.includes(tile) && cells[tile - 1] === tile);
  board.mark("is-hinted", (tile) => tile === shownStep?.tile);
  if (hasChanged("lesson's moves", path) && path) {
    const [row, column] = placeOf(cells, 0).map((index) => index + 1);
    $("spoken").textContent = say("Gap: row {row}, column {column}", { row, column });
  }
}

/**
 * Draw the three buttons that show which round the lesson is in, and lead to any other.
 * @param {Round} round
 */
function drawRounds(round) {
  const names = [say("Watch"), say("With help"), say("Alone")];
  $("rounds")
    .querySelectorAll("button")
    .forEach((button, at) => {
      write(button, names[at]);
      button.setAttribute("aria-pressed", String(button.value === round));
    });
}

/**
 * Draw the lesson's buttons, and the message that replaces the coach's panel: the lesson's aim, a
 * mistake or congratulations.
 * @param {Lesson} lesson
 */
function drawPanel(lesson) {
  const { view, round, isDone, mistake, hasHelp, path } = lesson;
  const cheer = round === "alone" ? say("🎓 Lesson done!") : say("Solved!");
  const news = isDone ? cheer : (mistake?.text ?? (!coachedBoard().step && view.aim));
  write("lesson-news", news);
  $("lesson-news").className = isDone ? "card is-done" : mistake ? "card is-wrong" : "card";
  write("lesson-on", mainButtonText(lesson));
  label("lesson-undo", say("Undo"));
  label("lesson-hint", say("Hint"));
  const hasTools = round !== "watch" && !isDone && !mistake;
  $("lesson-undo").hidden = !hasTools;
  $("lesson-undo").setAttribute("aria-disabled", String(!path));
  $("lesson-hint").hidden = !hasTools || round !== "alone";
  $("lesson-hint").setAttribute("aria-pressed", String(hasHelp));
}

/**
 * Return the label of the lesson's main button, or "" while the player should just make moves.
 * @param {Lesson} lesson
 */
function mainButtonText({ view: { next }, round, isDone, mistake }) {
  if (mistake) return say("Take it back");
  if (round === "watch") return isDone ? say("My turn") : say("Show me");
  if (!isDone) return "";
  if (round === "help") return say("Now on my own");
  return next ? say("Next: {title}", { title: next.title }) : say("Choose a picture");
}
