// The handlers of a lesson, which is watched, then played with help, and then played alone.
//
// The server judges the moves. It is asked only when the player finishes the coach's step, or moves
// off the step's path.

/** @import { Lesson, Round } from "../state.js" */
/** @import { LessonView } from "../types.js" */
import { $, onButton } from "../dom.js";
import { UNDO } from "../game.js";
import { input, listen } from "../input.js";
import { nextMove, play } from "../rules.js";
import { isRefusal } from "../socket.js";
import { lessonCells, state } from "../state.js";
import { HOME } from "../targets.js";
import { changed, clearTimers, cue, focusOn, setTimer, toast } from "./common.js";
import { open, socket } from "./session.js";

/** Each move that is shown takes this many milliseconds. */
const SHOWN_MOVE = 550;
/** Requests are at least this many milliseconds apart, to stay within the limit on taps. */
const REST = 150;

/**
 * Begin a lesson. If the same lesson is already open, as after a reconnection, only replace its
 * view and keep the player's progress.
 * @param {LessonView} view
 */
export function enter(view) {
  if (state.lesson?.view.name === view.name) state.lesson.view = view;
  else beginRound(view, "watch");
}

/** Ask the server to judge the moves, if they finish the coach's step or depart from it. */
export function update() {
  const { lesson } = state;
  input.heldPath = strokes.heldPath;
  if (!lesson || lesson.round === "watch" || lesson.isDone) return;
  if (nextMove(lesson.step, lessonCells(lesson))) {
    lesson.judged = lesson.path.length;
  } else if (!lesson.isAsking && !state.isDisconnected && !state.timers.has("lesson.rest")) {
    askForJudgement(lesson);
  }
}

export function leave() {
  strokes.drop();
}

/**
 * @param {LessonView} view
 * @param {Round} round
 */
function beginRound(view, round) {
  const isAlone = round === "alone";
  clearTimers("lesson.");
  state.lesson = {
    view,
    round,
    position: isAlone ? view.fresh : 0,
    start: [...(isAlone ? view.fresh_cells : view.steps[0].start)],
    path: "",
    judged: 0,
    step: isAlone ? null : view.steps[0],
    mistake: null,
    hasHelp: !isAlone,
    isAsking: false,
    isDone: false,
  };
}

/**
 * Send the moves so far, and take in the coach's next step, a mistake or the end of the round.
 * @param {Lesson} lesson
 */
async function askForJudgement(lesson) {
  const { view, position, path, judged } = lesson;
  lesson.isAsking = true;
  const reply = await socket.ask("lesson", { name: view.name, position, path, judged });
  lesson.isAsking = false;
  if (state.lesson !== lesson) return;
  setTimer("lesson.rest", REST, changed);
  if (isRefusal(reply)) {
    toast(reply.text);
    beginRound(view, "watch");
  } else if (reply && !reply.step) {
    // Any slides that were made while the reply was on its way are dropped.
    lesson.path = path;
    finishRound(lesson);
  } else if (reply && lesson.path.startsWith(path)) {
    lesson.step = reply.step;
    lesson.judged = path.length;
    lesson.mistake ??= reply.mistake;
    if (reply.mistake) cue("loss");
  }
  changed();
}

/** @param {Lesson} lesson */
function finishRound(lesson) {
  lesson.isDone = true;
  lesson.mistake = null;
  cue(lesson.round === "alone" ? "win" : "row");
  focusOn("lesson-on");
}

/**
 * Play the rest of the step that is being watched, one move at a time, and then show the next.
 * @param {Lesson} lesson
 */
function showStep(lesson) {
  const move = nextMove(lesson.step, lessonCells(lesson));
  if (move) {
    lesson.path += move;
    cue("slide");
    setTimer("lesson.show", SHOWN_MOVE, () => showStep(lesson));
  } else {
    const next = lesson.view.steps.find(({ start }) => `${start}` === `${lessonCells(lesson)}`);
    if (next) lesson.step = next;
    else finishRound(lesson);
  }
  changed();
}

/**
 * Make a slide, or take the last move back. Sliding during the "watch" round ends the
 * demonstration, and lets the player play.
 * @param {string} moves A string of moves such as "RR", or UNDO.
 */
function slide(moves) {
  const lesson = playableLesson();
  if (!lesson) return;
  if (moves === UNDO) return rewind(lesson, Math.max(0, lesson.path.length - 1));
  if (!play(lessonCells(lesson), moves)) return;
  if (lesson.round === "watch") {
    clearTimers("lesson.show");
    lesson.round = "help";
    lesson.judged = lesson.path.length;
  }
  lesson.path += moves;
  lesson.mistake = null;
  cue("slide");
  changed();
}

/**
 * Take back every move but the first `count`.
 * @param {Lesson} lesson
 * @param {number} count
 */
function rewind(lesson, count) {
  if (lesson.round === "watch") return;
  lesson.path = lesson.path.slice(0, count);
  lesson.judged = Math.min(lesson.judged, count);
  lesson.mistake = null;
  changed();
}

/** Handle a press of the lesson's main button. */
function goOn() {
  const { lesson } = state;
  if (!lesson) return;
  const { view, round, isDone, mistake } = lesson;
  if (mistake) rewind(lesson, mistake.at);
  else if (!isDone) return showStep(lesson);
  else if (round === "alone") return open(view.next?.target ?? HOME);
  else beginRound(view, round === "watch" ? "help" : "alone");
  focusOn("lesson-board");
  changed();
}

/** Return the lesson on screen if its board can be played, and otherwise null. */
function playableLesson() {
  return state.shown.has("lesson") && !state.lesson?.isDone ? state.lesson : null;
}

const strokes = listen($("lesson-board"), {
  cells() {
    const lesson = playableLesson();
    return lesson && lessonCells(lesson);
  },
  canDragGap: () => state.device.pointer === "draw",
  changed,
  isCovered: () => false,
  uncover: () => false,
  slide,
  blocked() {},
});
$("lesson-on").onclick = goOn;
$("lesson-undo").onclick = () => slide(UNDO);
$("lesson-hint").onclick = () => {
  if (state.lesson) state.lesson.hasHelp = !state.lesson.hasHelp;
  changed();
};
onButton("rounds", (round) => {
  if (state.lesson) beginRound(state.lesson.view, /** @type {Round} */ (round));
  changed();
});
