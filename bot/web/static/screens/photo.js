// The code that draws a player's own photo, with the square of it that is to be played.
/** @import { Photo } from "../state.js" */

import { $, label, write } from "../dom.js";
import { say } from "../words.js";

/**
 * Draw the photo, dimmed outside its square, and the buttons that play or send it.
 * @param {Photo} photo
 */
export function draw(photo) {
  const { shape, position, isBusy, isForSending } = photo;
  write("photo-heading", say("My photo"));
  write("photo-note", noteOn(photo));
  $("photo-frame").hidden = !shape;
  $("photo-frame").style.setProperty("--shape", String(shape || 1));
  $("photo-frame").style.setProperty("--position", String(position / 1000));
  Object.assign($("photo-position"), { hidden: !shape || shape === 1, value: position });
  label("photo-position", say("The square’s position"));
  write("photo-play", say("🧩 Play this photo"));
  write("photo-send", say("Send as a surprise"));
  $("photo-play").classList.toggle("primary", !isForSending);
  $("photo-send").classList.toggle("primary", isForSending);
  $("photo").setAttribute("aria-busy", String(isBusy));
}

/**
 * Return the line under the photo, which says what to do or what is happening.
 * @param {Photo} photo
 */
function noteOn({ shape, isBusy }) {
  if (isBusy) return say("Uploading…");
  if (shape === 0) return say("I can’t show this file here, so I’ll use its middle.");
  return shape && shape !== 1 ? say("Drag the square to choose a part.") : "";
}
