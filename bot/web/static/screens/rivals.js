// The code that draws a contest's standings, with each player's progress or result.

/** @import { GameView, Rival, RivalsView } from "../types.js" */
import { $, element, write } from "../dom.js";
import { belongsToRival, openGame, state } from "../state.js";
import { clockText, dotted, placeText, say } from "../words.js";

/**
 * Draw the standings of a race or a daily puzzle, with a row for each player listed. Each row's
 * element is reused between updates, so that it keeps the focus and a press on it isn't lost.
 * @param {RivalsView} table
 */
export function draw(table) {
  const view = openGame()?.view;
  if (!view) return;
  write("rivals-title", titleOf(table, view));
  write("rivals-moves", say("Moves"));
  const drawn = [...$("rows").querySelectorAll("button")];
  const rows = table.rows.map((rival, at) => {
    const row = drawn.find(({ value }) => value === String(rival.game)) ?? newRow(rival.game);
    fillRow(row, rival, view);
    const previousIndex = at === 0 ? -1 : table.rows[at - 1].index;
    row.classList.toggle("is-after-gap", rival.index !== previousIndex + 1);
    return row;
  });
  if (rows.length !== drawn.length || rows.some((row, at) => row !== drawn[at])) {
    $("rows").replaceChildren(...rows);
  }
}

/**
 * Return the heading above a contest's standings, which usually gives the number of players.
 * Once a match is over, the heading names its top three instead.
 * @param {RivalsView} table
 * @param {GameView} view The game that is open.
 */
function titleOf({ match, count, rows }, view) {
  if (match?.is_over && match.standings.length) return dotted(...match.standings.slice(0, 3));
  const mayWatch = view.status !== "playing" && rows.some((row) => row.status === "playing");
  return dotted(say("Players: {count}", { count }), mayWatch && say("tap one to watch"));
}

/**
 * Make an empty row for one player in a contest's standings.
 * The row has cells for the place, the name, the progress or time, and the moves.
 * @param {number} gameId
 */
function newRow(gameId) {
  const cells = [element("span"), element("bdi"), element("span"), element("span")];
  return element("button", { value: String(gameId) }, ...cells);
}

/**
 * Fill a row of a contest's standings with one player's place, name, progress and moves.
 * @param {HTMLButtonElement} row
 * @param {Rival} rival
 * @param {GameView} view The game that is open.
 */
function fillRow(row, { game, player, name, status, placed, moves, place, time }, view) {
  const tiles = view.cells.length - 1;
  const outcome = status === "won" ? say("Solved!") : say("Gave up");
  const progress = status === "playing" ? `${placed}/${tiles}` : outcome;
  // A row with no place has a space there, since an empty cell would be hidden.
  const mark = place ? placeText(place) : " ";
  const texts = [mark, name, time === null ? progress : clockText(time, true), moves];
  texts.forEach((text, at) => write(row.children[at], text));
  row.style.setProperty("--progress", `${status === "playing" ? (placed / tiles) * 100 : 0}%`);
  row.classList.toggle("is-own", player === state.player);
  row.setAttribute("aria-current", String(game === view.id && belongsToRival(view)));
}
