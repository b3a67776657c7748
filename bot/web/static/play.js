// The screen of a game: the board, its figures and its tools.

/** @import { GameState } from "./loose-types.js" */
import * as board from "./board.js";
import { $, prefersReducedMotion, label, offer, write } from "./dom.js";
import { UNDO } from "./game.js";
/** @import { Game } from "./game.js" */
import { listen } from "./input.js";
import { showReview } from "./review.js";
import { person, showGroup, showRivals } from "./people.js";
import { loadPicture } from "./pictures.js";
import { showResult } from "./result.js";
import { hasPocket, isSolved, placed, placeOf, positionsOn, solved, swapsTo } from "./rules.js";
import { ask, isRivals, open, session, socket } from "./session.js";
import { vibrate } from "./telegram.js";
import { clockText, dotted, say } from "./words.js";

const SHUFFLE_TIME = 2000;
const SLOWEST_SHUFFLE_STEP = 160;
const SOLUTION_STEP = 280;
const UNSAVED_AFTER = 1500;
const HINT_RETRY = 400;

/**
 * What is on the screen, beside the game itself.
 * @typedef {object} View
 * @property {Game} game
 * @property {number[] | null} lookalikes Null until the picture has come.
 * @property {"shuffle" | "solution" | null} playback The latest that was begun.
 * @property {{ revision: number, tile?: number, text?: string } | null} hint
 * @property {boolean} isPeeking
 * @property {boolean} wasSolved
 */

/** @type {View | null} */
let view = null;

/** @param {Game} game */
export function showGame(game) {
  const { state, position } = game;
  if (view?.game !== game) {
    const wasSolved = isSolved(position.cells);
    view = { game, lookalikes: null, playback: null, hint: null, isPeeking: false, wasSolved };
    $("play").style.removeProperty("--picture");
    board.reset(position.cells);
    $("board").focus({ preventScroll: true });
  }
  if (view.hint?.revision !== position.revision) view.hint = null;
  showBoard(view);
  showHeader(game);
  showTools(view);
  showResult(state);
  showGroup(game);
  showRivals(state);
}

/** @param {View} view */
function showBoard(view) {
  const { state, position } = view.game;
  const picture = loadPicture(state.target, state.picture);
  if (picture) $("play").style.setProperty("--picture", picture.css);
  view.lookalikes = picture?.lookalikes[state.size] ?? null;
  showPlayback(view, picture !== null);
  const isClassic = !hasPocket(state.cells);
  const review = showReview(state);
  if (review) board.stopPlayback();
  const cells =
    review?.cells ?? (view.playback === "solution" ? solved(state.cells) : position.cells);
  if (review) board.draw(cells);
  else if (!board.isPlayingBack()) announce(view.game, board.draw(cells));
  board.mark(
    "is-plain",
    (tile) =>
      view.lookalikes !== null &&
      (isClassic || !(state.shows_numbers || view.lookalikes.includes(tile))),
  );
  board.mark("is-hinted", (tile) => (review?.better ?? view.hint?.tile) === tile);
  if (isSolved(position.cells) && !view.wasSolved) vibrate("success");
  view.wasSolved = isSolved(position.cells);
  const isRace = state.contest && !state.contest.is_daily;
  const classes = {
    "is-classic": isClassic,
    "is-whole": Boolean(picture) && !isClassic && !review && (view.isPeeking || board.isWhole()),
    "is-over": state.status !== "playing" && !board.isPlayingBack(),
    "is-stopped": state.status === "stopped" && !review,
    "is-review": review !== null,
    "has-other-players": Boolean(state.group || isRace || session.rivals),
  };
  for (const [name, isOn] of Object.entries(classes)) $("play").classList.toggle(name, isOn);
}

/**
 * @param {View} view
 * @param {boolean} hasPicture
 */
function showPlayback(view, hasPicture) {
  const { state, position } = view.game;
  const path = position.revision === 0 ? state.shuffle : null;
  if (state.solution && view.playback !== "solution") {
    view.playback = "solution";
    board.preparePlayback(positionsOn(position.cells, state.solution), SOLUTION_STEP);
  } else if (path !== null && !view.playback && !prefersReducedMotion()) {
    view.playback = "shuffle";
    const start = solved(state.cells);
    const frames = path ? positionsOn(start, path) : swapsTo(start, position.cells);
    board.preparePlayback(frames, Math.min(SHUFFLE_TIME / frames.length, SLOWEST_SHUFFLE_STEP));
  } else if (path === null && view.playback === "shuffle") {
    board.stopPlayback(); // someone else has begun
  }
  if (hasPicture) board.startPlayback();
}

/**
 * @param {Game} game
 * @param {number[]} moved
 */
function announce({ state: { group, revision }, position, pending }, moved) {
  if (!moved.length) return;
  const mover = !pending.length && position.revision === revision && group?.mover;
  const name = mover && mover !== session.player && group.names[mover];
  if (name) board.tagTile(moved[0], person(mover, name));
  const [row, column] = placeOf(position.cells, 0);
  const gap = say("Gap: row {row}, column {column}", { row: row + 1, column: column + 1 });
  $("spoken").textContent = dotted(name, say("Moved {tiles}", { tiles: moved.join(", ") }), gap);
}

/** @param {Game} game */
function showHeader({ state, position, pending, isPlaying }) {
  const { contest, size, result } = state;
  const left = contest ? contest.ends_at - socket.now : 0;
  const kind = contest?.is_daily
    ? say("Daily puzzle")
    : (session.rivals?.match?.title ?? say("Race"));
  write("title", contest ? (isRivals(state) ? contest.name : kind) : state.title);
  if (state.to_beat) write("subtitle", say("To beat: {moves}", { moves: state.to_beat }));
  else if (contest?.earns_nothing) write("subtitle", say("Practice"));
  else if (!contest || contest.is_daily)
    write("subtitle", dotted(`${size}×${size}`, state.level_name));
  else
    write(
      "subtitle",
      left > 0 ? say("{time} left", { time: clockText(left + 999) }) : say("Finished"),
    );
  write("moves", position.moves);
  write("moves-label", say("Moves"));
  write("time-label", say("Time"));
  const sinceFirst = pending.length ? Date.now() - pending[0].at : 0;
  if (typeof result?.time === "number") write("time", clockText(result.time, true));
  else if (isPlaying)
    write("time", clockText(state.started_at ? socket.now - state.started_at : sinceFirst));
  else if (state.status !== "playing") write("time", "–");
}

/** @param {View} view */
function showTools({ game, hint, isPeeking }) {
  const { state, position, pending } = game;
  const canPlay = game.isPlaying && !isRivals(state);
  label("board", say("Puzzle"));
  label("more", say("More"));
  label("goal", say("The goal"));
  label("undo", say("Undo"));
  label("hint", say("Hint"));
  $("goal").setAttribute("aria-pressed", String(isPeeking));
  $("more").hidden = $("undo").hidden = !canPlay;
  $("hint").hidden = !canPlay || state.contest !== null;
  $("undo").setAttribute("aria-disabled", String(!position.undo.length));
  write("advice", canPlay && !board.isPlayingBack() && (hint?.text ?? advice(position.cells)));
  const isLate = pending.length > 0 && Date.now() - pending[0].at > UNSAVED_AFTER;
  const unsaved = isLate && say("Not saved yet: {count}", { count: pending.length });
  write("unsaved", dotted(session.hasFailed && say("Connecting…"), unsaved));
}

/**
 * The pocket is what newcomers don't expect.
 * @param {number[]} cells
 */
function advice(cells) {
  if (!hasPocket(cells)) return false;
  const last = cells.length - 1;
  if (cells[last] === 0) return say("Slide {tile} down into the pocket", { tile: cells[last - 1] });
  const isNearlyDone = cells[last] === last && placed(cells) === last - 1;
  return isNearlyDone && say("Slide {tile} up out of the pocket", { tile: last });
}

/** The game that is shown, if this player may move in it. */
function playable() {
  const game = view?.game;
  return game === session.screen && game?.isPlaying && !isRivals(game.state) ? game : null;
}

/** @param {string} path */
function slide(path) {
  if (playable()?.slide(path)) vibrate("slide");
}

function skip() {
  if (!view || !(view.isPeeking || board.isPlayingBack())) return false;
  view.isPeeking = false;
  board.stopPlayback();
  showGame(view.game);
  return true;
}

async function takeHint(isSure = false) {
  const asker = view;
  if (!asker || !playable()) return;
  const { revision } = asker.game.position;
  const reply = await ask({ type: "hint", is_sure: isSure }, "HintCosts");
  if (!reply?.tile) asker.hint = null;
  if (!reply || view !== asker || asker.game.position.revision !== revision) return;
  if (reply.refusal === "HintCosts") {
    offer(reply.text ?? "", [[say("Show a hint"), () => takeHint(true), "primary"]]);
  } else if (!reply.refusal) {
    const hint = (asker.hint = {
      revision,
      tile: reply.tile,
      text: reply.text ?? say("Thinking…"),
    });
    if (!reply.tile) setTimeout(() => asker.hint === hint && takeHint(true), HINT_RETRY);
    skip();
    showGame(asker.game);
  }
}

/** @param {GameState} state */
function showMenu({ contest, group, target }) {
  /** @type {Parameters<typeof offer>[1]} */
  const answers = [];
  /** @param {string} verb */
  const asking = (verb) => () => ask({ type: "do", verb });
  if (!group) answers.push([say("Pictures"), () => open("gallery", target)]);
  if (!contest && playable()?.position.revision)
    answers.push([say("Start over, for no points"), asking("restart")]);
  const ranked = contest?.earns_nothing ? say("Give up") : say("Give up and lose my place");
  answers.push([
    contest ? ranked : say("Give up and see the solution"),
    asking("give_up"),
    "danger",
  ]);
  offer(
    say(
      "Press any tile in line with the gap, or draw a finger across the tiles. On a keyboard, use the arrows or WASD, and Z to undo.",
    ),
    answers,
  );
}

listen({ cells: () => playable()?.position.cells ?? null, skip, slide, stuck: board.flashBlocked });
$("more").onclick = () => view && showMenu(view.game.state);
$("hint").onclick = () => takeHint();
$("undo").onclick = () => {
  skip();
  slide(UNDO);
};
$("goal").onclick = () => {
  if (!view || skip()) return;
  view.isPeeking = true;
  showGame(view.game);
};
