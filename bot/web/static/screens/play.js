// The drawing of the play screen: the board, the figures above it and the tools beside it.

/** @import { Game } from "../game.js" */
/** @import { GameView } from "../types.js" */
import { Board } from "../board.js";
import { $, hasChanged, label, nameTag, setPicture, write } from "../dom.js";
import { hasPocket, isSolved, placed, placeOf } from "../rules.js";
import { belongsToRival, canPlay, reviewedStep, serverNow, state } from "../state.js";
import { clockText, countdownText, dotted, say } from "../words.js";

/** How many milliseconds a slide may go unconfirmed before the player is told. */
const UNSAVED_AFTER = 1500;
/** The most milliseconds that a tile takes to glide during a playback. */
const SLOWEST_GLIDE = 200;

const board = new Board($("tiles"), (tile, row, column) =>
  say("{tile}, row {row}, column {column}", { tile, row, column }),
);

/**
 * Draw a game's board, header and tools.
 * @param {Game} game
 */
export function draw(game) {
  drawTiles(game);
  drawMarks(game);
  drawLayout(game);
  drawHeader(game);
  drawTools(game);
}

/**
 * Tell whether time alone changes the screen: the game's clock, a race's, or the unsaved count.
 * @param {Game} game
 */
export function hasRunningClock({ view, pending, isPlaying }) {
  const isRaceRunning =
    view.contest && !view.contest.is_daily && view.contest.ends_at > serverNow();
  return Boolean(isRaceRunning || pending.length || (isPlaying && view.started_at));
}

/**
 * Put the tiles in their cells, with their picture. A new game or playback gets new tiles.
 * @param {Game} game
 */
function drawTiles(game) {
  const { cells, playback, lastPlayback } = state.play;
  const picture = state.pictures.get(game.view.picture);
  // If a game's picture is replaced, the old one stays until the new one has come.
  const isNewGame = hasChanged("game", game);
  if (isNewGame || picture) setPicture($("play"), picture);
  if (hasChanged("tiles", game, lastPlayback)) {
    $("play").style.setProperty("--size", String(game.view.size));
    board.reset(cells);
  }
  if (hasChanged("tile names", state.words)) board.redraw(cells);
  board.draw(cells);
  const { style } = $("board");
  if (playback) style.setProperty("--glide", `${Math.min(playback.step * 2, SLOWEST_GLIDE)}ms`);
  else style.removeProperty("--glide");
}

/**
 * Draw what singles tiles out: their numbers, a hint, a blocked press, and who moved what.
 * @param {Game} game
 */
function drawMarks({ view, position }) {
  const { hint, blocked, moverTag, lastMove } = state.play;
  board.mark("is-plain", (tile) => !showsNumber(view, tile));
  const betterTile = state.review && reviewedStep(state.review).slip?.betterTile;
  board.mark("is-hinted", (tile) => tile === (betterTile ?? hint?.tile));
  if (blocked && hasChanged("blocked tile", blocked)) board.flash(blocked.tile);
  if (hasChanged("mover's tag", moverTag)) {
    board.removeTag();
    if (moverTag) board.addTag(moverTag.tile, nameTag(moverTag.player, moverTag.name));
  }
  if (lastMove && hasChanged("last move", lastMove)) {
    const [row, column] = placeOf(position.cells, 0);
    $("spoken").textContent = dotted(
      lastMove.name,
      say("Moved {tiles}", { tiles: lastMove.tiles.join(", ") }),
      say("Gap: row {row}, column {column}", { row: row + 1, column: column + 1 }),
    );
  }
}

/**
 * Tell whether a tile has its number drawn over its picture. Every tile does until the picture has
 * come, and a tile that looks like another always does. The classic puzzle's picture is numbers.
 * @param {GameView} view
 * @param {number} tile
 */
function showsNumber(view, tile) {
  const lookalikes = state.pictures.get(view.picture)?.lookalikes[view.size];
  if (!lookalikes) return true;
  return hasPocket(view.cells) && (view.shows_numbers || lookalikes.includes(tile));
}

/**
 * Set the classes by which the stylesheet lays out the screen.
 * @param {Game} game
 */
function drawLayout({ view }) {
  const { cells, playback, isPeeking } = state.play;
  const isClassic = !hasPocket(view.cells);
  const isReview = state.review !== null;
  const canShowWhole = Boolean(state.pictures.get(view.picture)) && !isClassic && !isReview;
  const isRace = view.contest !== null && !view.contest.is_daily;
  const classes = {
    "is-classic": isClassic,
    "is-whole": canShowWhole && (isPeeking || isSolved(cells)),
    "is-over": view.status !== "playing" && !playback,
    "is-stopped": view.status === "stopped" && !isReview,
    "is-review": isReview,
    "has-other-players": view.group !== null || isRace || state.rivals !== null,
  };
  for (const [name, isOn] of Object.entries(classes)) $("play").classList.toggle(name, isOn);
}

/**
 * Draw the title, the count of moves and the clock.
 * A board that is solved but not yet confirmed keeps the last time that was drawn.
 * @param {Game} game
 */
function drawHeader({ view, position, pending, isPlaying }) {
  write("title", titleOf(view));
  write("subtitle", subtitleOf(view));
  write("moves", position.moves);
  write("moves-label", say("Moves"));
  write("time-label", say("Time"));
  if (typeof view.result?.time === "number") {
    write("time", clockText(view.result.time, true));
  } else if (isPlaying) {
    // The clock runs from the first slide, even before the server has heard of it.
    const sinceFirstSlide = pending.length ? Date.now() - pending[0].at : 0;
    write("time", clockText(view.started_at ? serverNow() - view.started_at : sinceFirstSlide));
  } else if (view.status !== "playing") {
    write("time", "–");
  }
}

/**
 * Return a game's heading: its picture's title, its contest's name, or the watched rival's name.
 * @param {GameView} view
 */
function titleOf(view) {
  if (!view.contest) return view.title;
  if (belongsToRival(view)) return view.contest.name;
  if (view.contest.is_daily) return say("Daily puzzle");
  return state.rivals?.match?.title ?? say("Race");
}

/**
 * Return the line under a game's heading, such as its size and level, or a race's time left.
 * @param {GameView} view
 */
function subtitleOf({ to_beat, contest, size, level_name }) {
  if (to_beat) return say("To beat: {moves}", { moves: to_beat });
  if (contest?.earns_nothing) return say("Practice");
  if (!contest || contest.is_daily) return dotted(`${size}×${size}`, level_name);
  const left = contest.ends_at - serverNow();
  return left > 0 ? say("{time} left", { time: countdownText(left) }) : say("Finished");
}

/**
 * Draw the buttons around the board, the line of advice, and the word about unsaved slides.
 * @param {Game} game
 */
function drawTools(game) {
  const { view, position, pending } = game;
  const { hint, isPeeking, playback } = state.play;
  const isPlayable = canPlay(game);
  label("board", say("Puzzle"));
  label("more", say("More"));
  label("goal", say("The goal"));
  label("undo", say("Undo"));
  label("hint", say("Hint"));
  $("goal").setAttribute("aria-pressed", String(isPeeking));
  $("more").hidden = $("undo").hidden = !isPlayable;
  $("hint").hidden = !isPlayable || view.contest !== null;
  $("undo").setAttribute("aria-disabled", String(!position.undo.length));
  write("advice", isPlayable && !playback && (hint?.text ?? pocketAdvice(position.cells)));
  const isLate = pending.length > 0 && Date.now() - pending[0].at > UNSAVED_AFTER;
  const unsaved = isLate && say("Not saved yet: {count}", { count: pending.length });
  write("unsaved", dotted(state.isDisconnected && say("Connecting…"), unsaved));
}

/**
 * Return advice for the move into or out of the pocket, or null when neither is due.
 * Newcomers don't expect the pocket.
 * @param {number[]} cells
 */
function pocketAdvice(cells) {
  if (!hasPocket(cells)) return null;
  const last = cells.length - 1;
  if (cells[last] === 0) return say("Slide {tile} down into the pocket", { tile: cells[last - 1] });
  const isNearlyDone = cells[last] === last && placed(cells) === last - 1;
  return isNearlyDone ? say("Slide {tile} up out of the pocket", { tile: last }) : null;
}
