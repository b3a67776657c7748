// The gallery: a picture to choose, and the ways to the daily and to past games.

/** @import { Gallery } from "./loose-types.js" */
import { $, element, offer, showChoices, write } from "./dom.js";
import { loadPicture } from "./pictures.js";
import { ask, open } from "./session.js";
import { say } from "./words.js";

/** @type {Gallery | null} */
let shown = null;
let chosen = { size: 0, level: "" };

/** @type {Set<HTMLElement>} The pictures that have been scrolled to. An operator may add hundreds. */
const inSight = new Set();
const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (isIntersecting) inSight.add(/** @type {HTMLElement} */ (target));
  }
  fillPictures();
});

/** @param {Gallery} gallery */
export function showGallery(gallery) {
  write("continue", gallery.running !== null && say("Back to my board"));
  write("daily", say("Daily puzzle"));
  write("gallery-title", say("Choose a picture"));
  write("solves-title", gallery.solves.length > 0 && say("Recent solves"));
  write("past-title", say("Past dailies, for practice"));
  fillPictures();
  if (shown === gallery) return;
  shown = gallery;
  chosen = { size: gallery.size, level: gallery.level };
  showChoices($("gallery-choices"), gallery.choices, chosen);
  $("continue").onclick = () => open(`g${gallery.running}`);
  const solves = gallery.solves.map(({ target, name, result }) =>
    element("button", { onclick: () => open(target, "gallery") }, element("bdi", {}, name), result),
  );
  $("solves").replaceChildren(...solves);
  const days = gallery.past_days.map((day, index) =>
    element("button", { onclick: () => open(`past_${index + 1}`, "gallery") }, day),
  );
  $("past").replaceChildren(...days);
  observer.disconnect();
  inSight.clear();
  const buttons = gallery.pictures.map(([name, title]) => {
    const onclick = () => start(name, title);
    return element(
      "button",
      { className: "picture", value: name, onclick },
      element("bdi", {}, title),
    );
  });
  $("pictures").replaceChildren(...buttons);
  for (const button of buttons) observer.observe(button);
}

function fillPictures() {
  for (const button of inSight) {
    const picture = loadPicture("gallery", button.getAttribute("value") ?? "");
    if (picture) button.style.setProperty("--picture", picture.css);
  }
}

/**
 * @param {string} picture
 * @param {string} title
 */
async function start(picture, title, replacing = 0) {
  const reply = await ask({ type: "start", picture, ...chosen, replacing }, "GameHasMoves");
  if (reply?.refusal !== "GameHasMoves") return;
  const accept = () => start(picture, title, reply.game);
  offer(say("A game is going. Give it up for {title}?", { title }), [
    [say("Play this picture"), accept, "primary"],
  ]);
}

$("daily").onclick = () => open("daily", "gallery");
