// The code that draws one page of a group's leaderboard, or of the table of a contest or a match.

/** @import { Link, TableRow, TableView } from "../types.js" */
import { $, drawPageButton, element, hasChanged, write } from "../dom.js";
import { state } from "../state.js";
import { placeText, say } from "../words.js";

/**
 * Draw a table's heading, its tabs and its rows. The player's own row is always among them.
 * @param {TableView} view
 */
export function draw(view) {
  if (!hasChanged("table", view, state.words)) return;
  const { title, subtitle, tabs, tab, rows, own, previous, next } = view;
  write("table-heading", title);
  write("table-subtitle", rows.length || own ? subtitle : say("Nobody is in this table yet."));
  drawTabs(tabs, tab);
  const isOwnAbove = own && previous && own.place <= (rows[0]?.place ?? Infinity);
  const shown = isOwnAbove ? [own, ...rows] : [...rows, ...(own ? [own] : [])];
  $("places").replaceChildren(...shown.map((row) => newRow(row, row === own)));
  $("table-pages").hidden = !previous && !next;
  drawPageButton("table-previous", say("Previous page"), previous);
  drawPageButton("table-next", say("Next page"), next);
  if (hasChanged("table's page", view.target)) scrollTo(0, 0);
}

/**
 * Draw the tabs that lead to the group's other tables. They are made anew only if they change, so
 * that the one that was pressed keeps the focus.
 * @param {Link[]} tabs
 * @param {string} openTarget
 */
function drawTabs(tabs, openTarget) {
  if (hasChanged("tabs", JSON.stringify(tabs))) {
    $("tabs").replaceChildren(
      ...tabs.map(({ target, title }) => element("button", { value: target }, title)),
    );
  }
  for (const button of $("tabs").querySelectorAll("button")) {
    button.setAttribute("aria-pressed", String(button.value === openTarget));
  }
}

/**
 * Make one player's row.
 * @param {TableRow} row
 * @param {boolean} isApart This is the viewer's own row, added here from another page.
 */
function newRow({ place, name, result, is_own: isOwn }, isApart) {
  const cells = [
    element("span", {}, placeText(place)),
    element("bdi", {}, name),
    element("span", {}, result),
  ];
  const row = element("li", {}, ...cells);
  row.classList.toggle("is-own", isOwn);
  row.classList.toggle("is-apart", isApart);
  return row;
}
