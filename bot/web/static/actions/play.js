// The handlers of the play screen: slides, hints, the menu, and animating a shuffle or a solution.

/** @import { Game } from "../game.js" */
/** @import { Answer } from "../state.js" */
import { $, onSwitch } from "../dom.js";
import { UNDO } from "../game.js";
import { howToMove, input, listen } from "../input.js";
import { finishedRows, positionsOn, solved, swapsTo } from "../rules.js";
import { isRefusal } from "../socket.js";
import { canPlay, newPlay, openGame, reviewedStep, state } from "../state.js";
import { HOME, SETTINGS } from "../targets.js";
import { say } from "../words.js";
import {
  changed,
  clearTimers,
  cue,
  focusOn,
  openDialog,
  setDevice,
  setTimer,
  toast,
} from "./common.js";
import { needPictures } from "./pictures.js";
import { ask, open, socket } from "./session.js";

// These are all in milliseconds.
const PAUSE_BEFORE_PLAYBACK = 700;
const SHUFFLE_TIME = 2000;
const SLOWEST_SHUFFLE_STEP = 160;
const SOLUTION_STEP = 280;
const MOVER_TAG_LIFE = 1500;
const HINT_RETRY = 400;

/**
 * Set up the play screen for a game that has been opened.
 * Coming back to the same game keeps the screen's state, so that the shuffle is not animated twice.
 * @param {Game} game
 */
export function enter(game) {
  if (state.play.game === game) return;
  state.play = newPlay(game);
  focusOn("board");
}

/**
 * Update the play screen's state after any change, choosing the arrangement of tiles to show.
 * Also start any animation, announcement of a move, sound or vibration that the change calls for.
 * @param {Game} game
 */
export function update(game) {
  const { play } = state;
  needPictures(game.view.target, [game.view.picture]);
  if (play.hint?.revision !== game.position.revision) play.hint = null;
  updatePlayback(game);
  const cells = cellsToShow(game);
  const moved = cells.filter((tile, index) => tile !== 0 && tile !== play.cells[index]);
  play.cells = cells;
  input.heldPath = game.isWaiting ? "" : strokes.heldPath;
  if (moved.length && !state.review && !play.playback) announceMove(game, moved);
  markProgress(game);
}

/**
 * Give the cue for a win, or else for a row, if one has been finished since the last update.
 * @param {Game} game
 */
function markProgress({ position, isSolved }) {
  const { play } = state;
  const rows = finishedRows(position.cells);
  if (isSolved && !play.wasSolved) {
    play.isFreshWin = true;
    cue("win");
  } else if (rows > play.finishedRows) {
    cue("row");
  }
  play.finishedRows = rows;
  play.wasSolved = isSolved;
}

/**
 * Clean up when the player leaves the play screen, ending any animation of a shuffle or solution.
 * Also remove the name tag from the last moved tile. Both are normally ended by timers, but the
 * router has cleared those.
 * A press that is still held makes no slide, since its release may never reach the hidden board.
 */
export function leave() {
  state.play.playback = null;
  state.play.moverTag = null;
  state.play.isFreshWin = false;
  strokes.drop();
}

/**
 * Return the arrangement of tiles that the play screen should show now.
 * That is the game's own, unless a review is open or a shuffle or solution is being animated. After
 * a solution, the board stays solved.
 * @param {Game} game
 */
function cellsToShow(game) {
  const { playback, lastPlayback } = state.play;
  if (state.review) return reviewedStep(state.review).cells;
  if (playback) return playback.frames[0];
  return lastPlayback === "solution" ? solved(game.view.cells) : game.position.cells;
}

/**
 * Record the latest move, so that the next drawing announces it to screen readers.
 * If another player made the move, the moved tile also carries that player's name for a moment.
 * @param {Game} game
 * @param {number[]} tiles The tiles that have moved.
 */
function announceMove({ view, position, pending }, tiles) {
  const { play } = state;
  const showsServersBoard = !pending.length && position.revision === view.revision;
  const player = showsServersBoard ? view.group?.mover : null;
  const name = player && player !== state.player ? view.group?.names[player] : null;
  play.lastMove = { tiles, name: name ?? null };
  if (!player || !name) return;
  play.moverTag = { tile: tiles[0], player, name };
  setTimer("play.tag", MOVER_TAG_LIFE, () => {
    play.moverTag = null;
    changed();
  });
}

// The playback, which animates a shuffle or a solution

/**
 * Start or stop the animation that shows a new game's shuffle or a given-up game's solution.
 * The animation stays on its first board until the picture has been downloaded.
 * @param {Game} game
 */
function updatePlayback({ view, position }) {
  const { play } = state;
  const shuffle = position.revision === 0 ? view.shuffle : null;
  if (view.solution && play.lastPlayback !== "solution") {
    beginPlayback("solution", positionsOn(position.cells, view.solution), SOLUTION_STEP);
  } else if (shuffle !== null && !play.lastPlayback && !prefersReducedMotion()) {
    const start = solved(view.cells);
    const frames = shuffle ? positionsOn(start, shuffle) : swapsTo(start, position.cells);
    beginPlayback("shuffle", frames, Math.min(SHUFFLE_TIME / frames.length, SLOWEST_SHUFFLE_STEP));
  } else if (shuffle === null && play.lastPlayback === "shuffle") {
    // Someone else has made the first move.
    stopPlayback();
  }
  if (state.review) stopPlayback();
  if (play.playback && state.pictures.get(view.picture) && !state.timers.has("play.playback")) {
    setTimer("play.playback", PAUSE_BEFORE_PLAYBACK, advancePlayback);
  }
}

/**
 * Set up the animation of a shuffle or a solution at its first frame, replacing any other
 * animation.
 * @param {"shuffle" | "solution"} kind
 * @param {number[][]} frames
 * @param {number} step How long each board is shown, in milliseconds.
 */
function beginPlayback(kind, frames, step) {
  stopPlayback();
  state.play.lastPlayback = kind;
  state.play.playback = { frames, step };
}

/** Show the next frame of an animated shuffle or solution, or end the animation if none is left. */
function advancePlayback() {
  const { playback } = state.play;
  playback?.frames.shift();
  if (playback?.frames.length) setTimer("play.playback", playback.step, advancePlayback);
  else stopPlayback();
  changed();
}

function stopPlayback() {
  clearTimers("play.playback");
  state.play.playback = null;
}

const prefersReducedMotion = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

// What the player does

/** Return the displayed game if this player can slide tiles in it, and otherwise null. */
function playableGame() {
  const game = openGame();
  return game && game === state.play.game && canPlay(game) ? game : null;
}

/**
 * Make a player's slide in the displayed game, with its cue. An impossible slide does nothing.
 * An undo in a contest is followed by a note that says why the count of moves went up.
 * @param {string} path A string of moves such as "RR", or UNDO.
 */
function slide(path) {
  const game = playableGame();
  if (!game?.slide(path)) return;
  cue("slide");
  if (path !== UNDO || !game.view.contest) return;
  const text = say("In a race or the daily, undo adds moves.");
  state.play.hint = { revision: game.position.revision, text };
  changed();
}

const isCovered = () => state.play.isPeeking || state.play.playback !== null;

/**
 * Reveal the game's real board by ending any animation or preview of the finished picture.
 * Return true if either was hiding the board.
 */
function uncover() {
  if (!isCovered()) return false;
  state.play.isPeeking = false;
  stopPlayback();
  changed();
  return true;
}

/**
 * Ask for a hint and show it, asking again for as long as the solver is still working.
 * A hint that is the coach's step turns the coach on.
 * @param {boolean} isSure The player has accepted that the hint costs points or records.
 */
async function takeHint(isSure) {
  const { play } = state;
  const game = playableGame();
  if (!game) return;
  const { revision } = game.position;
  const reply = await ask("hint", { is_sure: isSure }, "HintCosts");
  if (state.play !== play) return;
  if (reply && !isRefusal(reply) && reply.step) {
    play.coaching = { step: reply.step, isAsking: false };
    uncover();
  } else if (game.position.revision !== revision) {
    return;
  } else if (reply && !isRefusal(reply)) {
    const hint = { revision, tile: reply.tile, text: reply.text ?? say("Thinking…") };
    play.hint = hint;
    if (!reply.tile) {
      setTimer("play.hint", HINT_RETRY, () => {
        if (play.hint === hint) takeHint(true);
      });
    }
    uncover();
  } else {
    play.hint = null;
    if (reply?.refusal === "HintCosts") {
      const action = () => takeHint(true);
      openDialog(reply.text, [{ text: say("Show a hint"), action, style: "primary" }]);
    }
  }
  changed();
}

function stopCoach() {
  state.play.coaching = null;
  changed();
  socket.ask("do", { verb: "stop_coach" });
}

/** Open the game's menu, which explains the controls and offers actions such as giving up. */
function openMenu() {
  const game = openGame();
  if (!game) return;
  const { contest, group, target } = game.view;
  const { hasSound } = state.device;
  /** @type {Answer[]} */
  const answers = [
    { text: say("Home"), action: () => open(HOME, target) },
    {
      text: hasSound ? say("Turn the sound off") : say("Turn the sound on"),
      action: () => setDevice({ hasSound: !hasSound }),
    },
    { text: say("Settings"), action: () => open(SETTINGS, target) },
  ];
  if (!group) answers.push({ text: say("Show in the chat"), action: showInChat });
  if (!contest && canPlay(game) && game.position.revision > 0) {
    const text = group ? say("Start over, for no points") : say("Start over, as practice");
    answers.push({ text, action: () => ask("do", { verb: "restart" }) });
  }
  const giveUp = () => ask("do", { verb: "give_up" });
  answers.push({ text: giveUpText(game), action: giveUp, style: "danger" });
  openDialog(howToMove(), answers);
}

/** Have the bot post the open game's board in the player's chat, and say so. */
async function showInChat() {
  const reply = await ask("do", { verb: "show_in_chat" });
  if (reply && !isRefusal(reply)) toast(say("The board is in our chat."));
}

/**
 * Return the label for a game's "Give up" button.
 * The label names any consequence, such as losing a place in a race.
 * @param {Game} game
 */
function giveUpText({ view: { contest } }) {
  if (!contest) return say("Give up and see the solution");
  return contest.earns_nothing ? say("Give up") : say("Give up and lose my place");
}

const strokes = listen($("board"), {
  cells: () => (state.dialog ? null : (playableGame()?.position.cells ?? null)),
  canDragGap: () => state.device.pointer === "draw",
  changed,
  isCovered,
  uncover,
  slide,
  blocked(tile) {
    state.play.blocked = { tile };
    changed();
  },
});
$("more").onclick = openMenu;
$("to-home").onclick = () => open(HOME, openGame()?.view.target);
onSwitch("hint", () => (state.play.coaching ? stopCoach() : takeHint(false)));
$("undo").onclick = () => {
  uncover();
  strokes.finish();
  slide(UNDO);
};
$("goal").onclick = () => {
  if (uncover()) return;
  state.play.isPeeking = true;
  changed();
};
