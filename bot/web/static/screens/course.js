// The code that draws the list of lessons.

/** @import { CourseView } from "../types.js" */
import { $, element, hasChanged, listRow, write } from "../dom.js";
import { state } from "../state.js";
import { say } from "../words.js";

/**
 * Draw the lessons in order. Those that are done have a tick, and the first that isn't stands out.
 * @param {CourseView} view
 */
export function draw(view) {
  if (!hasChanged("course", view, state.words)) return;
  write("course-heading", say("Learn to solve"));
  write("course-note", say("One method solves every board, of any size."));
  const next = view.lessons.find((each) => !each.is_done);
  const rows = view.lessons.map((each, at) => {
    const done = element("span", { className: "spoken" }, each.is_done ? say("Done") : "");
    const row = listRow({ ...each, picture: null }, done);
    row.firstElementChild?.setAttribute("aria-hidden", "true");
    row.firstElementChild?.append(each.is_done ? "✓" : String(at + 1));
    row.classList.toggle("is-done", each.is_done);
    row.classList.toggle("is-next", each === next);
    return row;
  });
  $("lessons").replaceChildren(...rows);
}
