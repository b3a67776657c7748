// The code that draws the play screen: the board, the header above it and the buttons beside it.

/** @import { Game } from "../game.js" */
/** @import { GameView } from "../types.js" */
import { Board } from "../board.js";
import { $, hasChanged, label, nameTag, setPicture, write } from "../dom.js";
import { hasPocket, isSolved, placed, placeOf } from "../rules.js";
import { belongsToRival, canPlay, reviewedStep, serverNow, state } from "../state.js";
import { clockText, countdownText, dotted, say } from "../words.js";

/**
 * How many milliseconds the page waits for the server to confirm a slide before warning the player.
 */
const UNSAVED_AFTER = 1500;
/**
 * The longest time that one tile's movement takes in an animated shuffle or solution, in
 * milliseconds.
 */
const SLOWEST_GLIDE = 200;

const board = new Board($("tiles"), (tile, row, column) =>
  say("{tile}, row {row}, column {column}", { tile, row, column }),
);

/**
 * Draw the play screen: a game's board, the header above it and the buttons around it.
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
 * Tell whether the play screen must be redrawn regularly because time is passing. It must while the
 * game's clock or a race's countdown runs, and while a warning of unsaved slides may become due.
 * @param {Game} game
 */
export function hasRunningClock({ view, pending, isPlaying }) {
  const isRaceRunning =
    view.contest && !view.contest.is_daily && view.contest.ends_at > serverNow();
  return Boolean(isRaceRunning || pending.length || (isPlaying && view.started_at));
}

/**
 * Draw the board's tiles in their cells, each showing its part of the picture. The tiles' buttons
 * are made anew for a new game, and for a new animation of a shuffle or solution.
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
 * Draw the markings on tiles, such as their numbers and the highlight of a hint.
 * A tile that can't move blinks when pressed, and a tile that another player moved carries their
 * name. The last move is also announced to screen readers.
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
 * Tell whether a tile's number should be drawn over its part of the picture.
 * Every tile shows its number until the picture has been downloaded, and a tile that looks like
 * another always does. The classic puzzle needs none, because its picture is made of numbers.
 * @param {GameView} view
 * @param {number} tile
 */
function showsNumber(view, tile) {
  const lookalikes = state.pictures.get(view.picture)?.lookalikes[view.size];
  if (!lookalikes) return true;
  return hasPocket(view.cells) && (view.shows_numbers || lookalikes.includes(tile));
}

/**
 * Set the CSS classes that control the play screen's layout.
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
 * Draw the play screen's header: the title, the count of moves and the clock.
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
 * Return the heading to show above a game's board. That is the picture's title in an ordinary game,
 * the contest's name in a contest, and the rival's name while watching a rival.
 * @param {GameView} view
 */
function titleOf(view) {
  if (!view.contest) return view.title;
  if (belongsToRival(view)) return view.contest.name;
  if (view.contest.is_daily) return say("Daily puzzle");
  return state.rivals?.match?.title ?? say("Race");
}

/**
 * Return the text under a game's heading, such as the board's size or the time left in a race.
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
 * Draw the buttons around the board, the text of any hint or advice, and any warning of unsaved
 * slides.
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
 * Return a tip that tells the player to slide a tile into or out of the board's extra cell.
 * Newcomers don't expect that cell, the pocket. Return null when neither move is due.
 * @param {number[]} cells
 */
function pocketAdvice(cells) {
  if (!hasPocket(cells)) return null;
  const last = cells.length - 1;
  if (cells[last] === 0) return say("Slide {tile} down into the pocket", { tile: cells[last - 1] });
  const isNearlyDone = cells[last] === last && placed(cells) === last - 1;
  return isNearlyDone ? say("Slide {tile} up out of the pocket", { tile: last }) : null;
}
