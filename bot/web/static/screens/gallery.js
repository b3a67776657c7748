// The code that draws the gallery: the pictures to choose from, daily puzzles and recent wins.

/** @import { GalleryView } from "../types.js" */
import { $, drawChoices, element, hasChanged, setPicture, write } from "../dom.js";
import { state } from "../state.js";
import { writeTarget } from "../targets.js";
import { say } from "../words.js";

/**
 * Draw the gallery's headings and buttons, and the pictures that have been downloaded.
 * @param {GalleryView} gallery
 */
export function draw(gallery) {
  write("continue", gallery.running !== null && say("Back to my board"));
  write("daily", say("Daily puzzle"));
  write("gallery-title", say("Choose a picture"));
  write("solves-title", gallery.solves.length > 0 && say("Recent solves"));
  write("past-title", say("Past dailies, for practice"));
  if (hasChanged("gallery", gallery)) replaceButtons(gallery);
  for (const button of $("pictures").querySelectorAll("button")) {
    setPicture(button, state.pictures.get(button.value));
  }
}

/**
 * Rebuild the gallery's buttons for sizes, levels, pictures, recent wins and past daily puzzles.
 * A picture's button has the picture's name as its value. A win's or a day's button has the target
 * that it opens.
 * @param {GalleryView} gallery
 */
function replaceButtons(gallery) {
  drawChoices("gallery-choices", gallery.choices, state.gallery.chosen);
  const pictures = gallery.pictures.map(([name, title]) =>
    element("button", { className: "picture", value: name }, element("bdi", {}, title)),
  );
  const solves = gallery.solves.map(({ target, name, result }) =>
    element("button", { value: target }, element("bdi", {}, name), result),
  );
  const days = gallery.past_days.map((day, index) =>
    element("button", { value: writeTarget({ type: "past_daily", days_ago: index + 1 }) }, day),
  );
  $("pictures").replaceChildren(...pictures);
  $("solves").replaceChildren(...solves);
  $("past").replaceChildren(...days);
}
