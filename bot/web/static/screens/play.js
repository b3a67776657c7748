// The code that draws the play screen: the board, the header above it and the buttons beside it.

/** @import { Game } from "../game.js" */
/** @import { GameView } from "../types.js" */
import { Board } from "../board.js";
import { $, hasChanged, label, nameTag, setPicture, setTint, write } from "../dom.js";
import { howToMove, input } from "../input.js";
import { finishedRows, hasPocket, isSolved, placed, placeOf, play } from "../rules.js";
import {
  belongsToRival,
  canPlay,
  coachedBoard,
  isOutOfTime,
  reviewedStep,
  serverNow,
  showsNumber,
  state,
} from "../state.js";
import { clockText, countdownText, dotted, say } from "../words.js";

/**
 * The longest time that one tile's movement takes in an animated shuffle or solution, in
 * milliseconds.
 */
const SLOWEST_GLIDE = 200;

/**
 * A line of advice under the board, and the tile that is marked while the line is shown.
 * @typedef {{ text: string, tile?: number }} Advice
 */

const board = new Board($("tiles"));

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
 * game's clock or a race's countdown runs.
 * @param {Game} game
 */
export function hasRunningClock({ view, isPlaying }) {
  const isRaceRunning =
    view.contest && !view.contest.is_daily && view.contest.ends_at > serverNow();
  return Boolean(isRaceRunning || (isPlaying && view.started_at));
}

/**
 * Draw the board's tiles in their cells, each showing its part of the picture. The tiles' buttons
 * are made anew for a new game, and for a new animation of a shuffle or solution. A pressed tile
 * glides at once, before its slide is made. The tiles of a finished row join up.
 * @param {Game} game
 */
function drawTiles(game) {
  const { cells, playback, lastPlayback } = state.play;
  const picture = state.pictures.get(game.view.picture);
  // If a game's picture is replaced, the old one stays until the new one has come.
  const isNewGame = hasChanged("game", game);
  if (isNewGame || picture) setPicture($("play"), picture);
  if (picture) setTint(hasPocket(cells) ? picture : null);
  if (hasChanged("tiles", game, lastPlayback)) {
    $("play").style.setProperty("--size", String(game.view.size));
    board.reset(cells);
  }
  if (hasChanged("tile names", state.words)) board.redraw(cells);
  const drawn = play(cells, input.heldPath) ?? cells;
  board.draw(drawn);
  const joined = finishedRows(drawn) * game.view.size;
  board.mark("is-joined", (tile) => tile <= joined);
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
function drawMarks(game) {
  const { view, position } = game;
  const { blocked, moverTag, lastMove } = state.play;
  board.mark("is-plain", (tile) => !showsNumber(view, tile));
  const betterTile = state.review && reviewedStep(state.review).slip?.betterTile;
  const markedTile = betterTile ?? coachedBoard().step?.tile ?? adviceFor(game)?.tile;
  board.mark("is-hinted", (tile) => tile === markedTile);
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
    "is-over": (view.status !== "playing" || isOutOfTime(view)) && !playback,
    "is-won": view.result !== null && state.shown.has("result"),
    "is-fresh": state.play.isFreshWin,
    "is-stopped": view.status === "stopped" && !isReview,
    "is-review": isReview,
    "has-other-players": view.group !== null || isRace || state.rivals !== null,
    "has-coach": state.shown.has("coach"),
    "has-standings": state.rivals !== null,
  };
  $("play").style.setProperty("--notes", String(view.result?.notes.length ?? 0));
  for (const [name, isOn] of Object.entries(classes)) $("play").classList.toggle(name, isOn);
}

/**
 * Draw the play screen's header: the title, the count of moves and the clock.
 * Once the board is solved, the clock keeps its last value until the server's result arrives. If
 * the result is delayed, the header says that the board is solved, and gives no time.
 * @param {Game} game
 */
function drawHeader({ view, position, pending, isPlaying, isSolved, isOverdue, longestWait }) {
  const awaitsResult = isSolved && !view.result && (isOverdue || state.isDisconnected);
  write("title", awaitsResult ? say("Solved!") : titleOf(view));
  write("subtitle", awaitsResult && pending.length ? say("Not saved yet") : subtitleOf(view));
  write("moves", position.moves);
  write("moves-label", say("Moves"));
  write("time-label", say("Time"));
  if (typeof view.result?.time === "number") {
    write("time", clockText(view.result.time, true));
  } else if (isPlaying && !view.is_time_unknown) {
    // The clock runs from the first slide, even before the server has heard of it.
    write("time", clockText(view.started_at ? serverNow() - view.started_at : longestWait));
  } else if (view.status !== "playing" || view.is_time_unknown || awaitsResult) {
    write("time", "–");
  }
}

/**
 * Return the heading to show above a game's board. That is the picture's title in an ordinary game,
 * the contest's name in a contest, and the rival's name while watching a rival. A past daily
 * puzzle's date comes first, because a narrow screen cuts off the heading's end.
 * @param {GameView} view
 */
function titleOf(view) {
  if (!view.contest) return view.title;
  if (belongsToRival(view)) return view.contest.name;
  if (view.contest.card) return view.contest.card.heading;
  if (view.contest.is_daily) return dotted(view.contest.past_day, say("Daily puzzle"));
  return state.rivals?.match?.title ?? say("Race");
}

/**
 * Return the text under a game's heading, such as the board's size or the time left in a race.
 * @param {GameView} view
 */
function subtitleOf({ to_beat, contest, size, level_name }) {
  if (to_beat) return say("To beat: {moves}", { moves: to_beat });
  if (contest?.earns_nothing) return say("Practice");
  if (contest?.card) return contest.card.aim;
  if (!contest || contest.is_daily) return dotted(`${size}×${size}`, level_name);
  const left = contest.ends_at - serverNow();
  return left > 0 ? say("{time} left", { time: countdownText(left) }) : say("Finished");
}

/**
 * Draw the buttons around the board, and the text of any hint or advice.
 * @param {Game} game
 */
function drawTools(game) {
  const { view, position } = game;
  const { isPeeking } = state.play;
  const isPlayable = canPlay(game);
  label("board", say("Puzzle"));
  label("more", say("More"));
  label("to-home", say("Home"));
  label("goal", say("The goal"));
  label("undo", say("Undo"));
  label("hint", say("Hint"));
  $("goal").setAttribute("aria-pressed", String(isPeeking));
  $("hint").setAttribute("aria-pressed", String(state.play.coaching !== null));
  $("more").hidden = $("undo").hidden = !isPlayable;
  $("to-home").hidden = isPlayable;
  $("goal").hidden = view.hides_goal;
  $("hint").hidden = !isPlayable || (view.contest !== null && !view.contest.has_hints);
  $("undo").setAttribute("aria-disabled", String(!position.undo.length));
  if (game.isRankedByMoves) $("board").setAttribute("aria-busy", String(game.isWaiting));
  else $("board").removeAttribute("aria-busy");
  write("advice", adviceFor(game)?.text);
}

/**
 * Return the advice to show under a game's board, or null if there is none.
 * @param {Game} game
 * @returns {Advice | null}
 */
function adviceFor(game) {
  const { hint, playback, coaching } = state.play;
  if (!canPlay(game) || playback || coaching || isOutOfTime(game.view)) return null;
  const lastCallAt = game.position.revision === 0 && game.view.contest?.last_call_at;
  if (lastCallAt) {
    const time = countdownText(lastCallAt - serverNow());
    return { text: say("⏳ Move within {time}, or the round ends", { time }) };
  }
  const isStuck = game.position.revision < (game.view.offers_coach_until ?? 0);
  const tip = pocketAdvice(game);
  // Explain the controls before the first slide, since a card's recipient may be new to the game.
  if (game.view.contest?.card && !game.position.revision) {
    return { ...tip, text: `${howToMove()} ${tip?.text ?? ""}` };
  }
  return hint ?? tip ?? (isStuck ? { text: say("Stuck? 💡 shows the way") } : null);
}

/**
 * Return a tip that tells the player to slide a tile into or out of the board's extra cell.
 * Newcomers don't expect that cell, the pocket. Return null when neither move is due. A tile whose
 * number is hidden is described and marked instead.
 * @param {Game} game
 * @returns {Advice | null}
 */
function pocketAdvice({ view, position: { cells } }) {
  if (!hasPocket(cells)) return null;
  const last = cells.length - 1;
  if (cells[last] === 0) {
    const tile = cells[last - 1];
    if (showsNumber(view, tile))
      return { text: say("Slide {tile} down into the pocket", { tile }) };
    return { tile, text: say("Slide the marked tile down into the pocket") };
  }
  const tile = cells[last];
  if (tile !== last || placed(cells) !== last - 1) return null;
  if (showsNumber(view, tile)) return { text: say("Slide {tile} up out of the pocket", { tile }) };
  return { tile, text: say("Slide the marked tile up out of the pocket") };
}
