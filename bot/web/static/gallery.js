// The screens before a game: the gallery, and a contest's countdown.

/** @import { Gallery, Lobby } from "./types.js" */
import { $, element, offer, showChoices, write } from "./dom.js";
import { loadPicture } from "./pictures.js";
import { ask, enter, open, socket } from "./session.js";
import { clockText, dotted, say } from "./words.js";

const COUNTDOWN = 3000;
const ASK_AGAIN = 300; // for a round that should have opened by now
const REFRESH = 10_000; // a lobby is not kept up to date by the server

/** @type {Gallery | Lobby | null} */
let shown = null;
let chosen = { size: 0, level: "" };
let startsAt = 0;
let staleAt = 0;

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

/**
 * The count runs only while the goal can be seen, as the clock starts at its end. A round of a
 * match counts down to its opening, so that those who wait for it start together.
 * @param {Lobby} lobby
 */
export function showLobby(lobby) {
  const { contest, size, match } = lobby;
  const picture = loadPicture(lobby.target, lobby.picture);
  const opensIn = match?.opens_at ? match.opens_at - socket.now : null;
  const isUnseen = startsAt < Infinity && (!picture || document.hidden);
  if (shown !== lobby || isUnseen) {
    const least = opensIn === null || isUnseen ? COUNTDOWN : ASK_AGAIN;
    startsAt = Date.now() + Math.max(opensIn ?? 0, least);
    if (shown !== lobby) staleAt = Date.now() + REFRESH;
    shown = lobby;
  }
  const left = say("{time} left", { time: clockText(contest.ends_at - socket.now) });
  const joined = match && opensIn !== null && say("Joined: {count}", { count: match.joined });
  write("lobby-title", match?.title ?? (contest.is_daily ? say("Daily puzzle") : say("Race")));
  write(
    "lobby-rule",
    contest.is_daily ? say("Fewest moves wins") : dotted(say("Fastest wins"), joined || left),
  );
  const note = dotted(lobby.title, `${size}×${size}`, lobby.level_name);
  write("lobby-note", [note, ...(match?.standings ?? [])].join("\n"));
  $("lobby-picture").style.setProperty("--picture", picture?.css ?? "none");
  if (startsAt === Infinity) return;
  const wait = startsAt - Date.now();
  const seconds = Math.max(1, Math.ceil(wait / 1000));
  write("countdown", picture && (seconds < 60 ? seconds : clockText(seconds * 1000)));
  if (wait > REFRESH && Date.now() > staleAt && !document.hidden) {
    staleAt = Date.now() + REFRESH;
    enter({ target: lobby.target, is_resumed: true });
  }
  if (wait > 0) return;
  startsAt = Infinity;
  enter({ target: lobby.target, is_ready: true });
}

$("daily").onclick = () => open("daily", "gallery");
