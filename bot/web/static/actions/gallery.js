// The handlers of the gallery's screen, which start games, open other screens and load pictures.

/** @import { GalleryView } from "../types.js" */
import { $, onButton, onChoice } from "../dom.js";
import { isRefusal } from "../socket.js";
import { state } from "../state.js";
import { DAILY, GALLERY, gameTarget } from "../targets.js";
import { say } from "../words.js";
import { changed, openDialog } from "./common.js";
import { needPictures } from "./pictures.js";
import { ask, open } from "./session.js";

/**
 * Reset the gallery's screen as it opens, preselecting the chat's usual board size and difficulty.
 * @param {GalleryView} gallery
 */
export function enter({ size, level }) {
  state.gallery = { chosen: { size, level }, inSight: new Set() };
}

/**
 * Download the gallery's pictures that have been scrolled into view.
 * The others wait, because an operator may have added hundreds.
 */
export function update() {
  needPictures(GALLERY, [...state.gallery.inSight]);
}

/** Return the data of the gallery's screen, or null if the current screen is not the gallery. */
const openGallery = () => (state.screen?.type === "gallery" ? state.screen : null);

/**
 * Start a game with one of the gallery's pictures. If the player has already made moves in an
 * unfinished game, ask first whether to give that game up.
 * @param {string} picture The picture's name.
 * @param {number} replacing The id of the game that the player has agreed to give up, or 0.
 */
async function startGame(picture, replacing = 0) {
  const [, title = ""] = openGallery()?.pictures.find(([name]) => name === picture) ?? [];
  const { size, level } = state.gallery.chosen;
  const reply = await ask("start", { picture, size, level, replacing }, "GameHasMoves");
  if (!isRefusal(reply) || reply.refusal !== "GameHasMoves") return;
  const action = () => startGame(picture, reply.game);
  openDialog(say("A game is going. Give it up for {title}?", { title }), [
    { text: say("Play this picture"), action, style: "primary" },
  ]);
}

const sightObserver = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (isIntersecting) state.gallery.inSight.add(/** @type {HTMLButtonElement} */ (target).value);
  }
  changed();
});

// Drawing makes new buttons for each view of the gallery, and each set must be observed.
new MutationObserver(() => {
  sightObserver.disconnect();
  for (const button of $("pictures").children) sightObserver.observe(button);
}).observe($("pictures"), { childList: true });

onChoice("gallery-choices", (picked) => Object.assign(state.gallery.chosen, picked));
onButton("pictures", startGame);
onButton("solves", (target) => open(target, GALLERY));
onButton("past", (target) => open(target, GALLERY));
$("daily").onclick = () => open(DAILY, GALLERY);
$("continue").onclick = () => {
  const running = openGallery()?.running;
  if (running) open(gameTarget(running));
};
