// The code that draws the player's own page: their totals, streak, records, groups and past solves.

/** @import { Bests, Calendar, ProgressView, Solve } from "../types.js" */
import {
  $,
  dayMark,
  drawPageButton,
  drawThumbnails,
  element,
  hasChanged,
  listRow,
  starRow,
  write,
} from "../dom.js";
import { state } from "../state.js";
import { say } from "../words.js";

/**
 * Draw the player's own page, with those of its pictures that have been downloaded.
 * @param {ProgressView} view
 */
export function draw(view) {
  if (hasChanged("progress", view, state.words)) {
    write("progress-heading", say("My progress"));
    drawTotals(view);
    drawCalendar(view.calendar);
    drawLists(view);
  }
  drawThumbnails("progress", state.pictures);
}

/** @param {ProgressView} view */
function drawTotals({ solves, stars, streak, longest_streak: longest }) {
  /** @type {[string, number][]} */
  const totals = [
    [say("Solves"), solves],
    [say("Stars"), stars],
    [say("Streak"), streak],
    [say("Longest streak"), longest],
  ];
  const figures = totals.map(([name, count]) =>
    element(
      "p",
      { className: "figure" },
      element("b", {}, count.toLocaleString(language())),
      element("span", {}, name),
    ),
  );
  $("totals").replaceChildren(...figures);
}

/**
 * Draw some weeks of the streak's calendar.
 * @param {Calendar} calendar
 */
function drawCalendar({ title, weekdays, days, earlier, later }) {
  write("calendar-title", title);
  write("calendar-note", say("Tap one of the last 30 days to practise its puzzle."));
  drawPageButton("calendar-earlier", say("Earlier weeks"), earlier);
  drawPageButton("calendar-later", say("Later weeks"), later);
  $("weekdays").replaceChildren(...weekdays.map((initial) => element("span", {}, initial)));
  $("days").replaceChildren(...days.map((day) => dayMark(day, day.target)));
}

/**
 * Draw the player's groups, their records, and one page of their past solves.
 * @param {ProgressView} view
 */
function drawLists({ groups, bests, footnote, wins, newer, older }) {
  write("groups-title", groups.length > 0 && say("My groups"));
  const links = groups.map(({ target, title }) =>
    element("button", { className: "row", value: target }, element("bdi", {}, title)),
  );
  $("groups").replaceChildren(...links);
  write("bests-title", bests.length > 0 && say("Records"));
  $("bests").replaceChildren(...bests.map(newBests));
  const inApp = say("📱 marks times in the app.");
  write("bests-note", bests.length > 0 && `${footnote} ${inApp}`);
  write("wins-title", say("Past solves"));
  write("wins-note", wins.length === 0 && say("Your first solve will appear here."));
  $("wins").replaceChildren(...wins.map(newSolve));
  $("wins-pages").hidden = !newer && !older;
  drawPageButton("wins-newer", say("Newer solves"), newer);
  drawPageButton("wins-older", say("Older solves"), older);
}

/**
 * Make the card of the player's records on one kind of board.
 * @param {Bests} bests
 */
function newBests({ title, solves, lines }) {
  const heading = element("h3", {}, title, element("small", {}, solves));
  return element(
    "div",
    { className: "card" },
    heading,
    ...lines.map((line) => element("p", {}, line)),
  );
}

/**
 * Make the row of one past solve, with its date in the device's time zone.
 * @param {Solve} solve
 */
function newSolve(solve) {
  const when = new Date(solve.at);
  const year = when.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const date = when.toLocaleDateString(language(), { year, month: "short", day: "numeric" });
  const stars = solve.stars ? starRow(solve.stars) : "";
  return listRow(solve, element("span", { className: "end" }, stars, element("small", {}, date)));
}

/** Return the page's locale, with the calendar and the digits that the server's texts have. */
const language = () => `${document.documentElement.lang}-u-ca-gregory-nu-latn`;
