// The code that draws home: today's puzzle, the waiting games, other ways to play and the gallery.

/** @import { Daily, GalleryPicture, HomeView, Waiting } from "../types.js" */
import {
  $,
  dayMark,
  drawChoices,
  drawThumbnails,
  element,
  hasChanged,
  label,
  listRow,
  starRow,
  write,
} from "../dom.js";
import { isDailyOver, patchworkOn, serverNow, state, suggestionOn } from "../state.js";
import { countdownText, say } from "../words.js";

/**
 * Draw home, with those of its pictures that have been downloaded.
 * @param {HomeView} home
 */
export function draw(home) {
  if (hasChanged("home", home, state.words)) {
    label("to-progress", say("My progress"));
    label("to-settings", say("Settings"));
    drawDaily(home.daily);
    drawPatchwork(patchworkOn(home));
    write("waiting-title", home.waiting.length > 0 && say("Waiting for you"));
    $("waiting").replaceChildren(...home.waiting.map((each) => listRow(each, element("time"))));
    $("waiting").classList.toggle("is-next", isDailyOver(home.daily));
    write("suggested", suggestionText(home));
    write($("with-friend").children[1], say("With a friend"));
    write($("my-photo").children[1], say("My photo"));
    write($("learn").children[1], say("Learn"));
    write($("learn").children[2], `${home.lessons_done}/${home.lessons}`);
    drawGallery(home);
  }
  const { status, offers_reminder: offersReminder } = home.daily;
  write("remind", offersReminder && say("⏰ Remind me"));
  write("shortcut", status === "won" && state.home.mayAddShortcut && say("Add to home screen"));
  $("waiting")
    .querySelectorAll("time")
    .forEach((clock, at) => write(clock, timeLeft(home.waiting[at])));
  drawSending();
  drawThumbnails("home", state.pictures);
}

/** @param {HomeView} home */
export const hasRunningClock = ({ waiting }) => waiting.some(timeLeft);

/** Draw the line that asks for a picture to send, while the gallery is all that home shows. */
function drawSending() {
  const { sending } = state.home;
  $("home").classList.toggle("is-sending", sending !== null);
  const isRace = sending === "race";
  write(
    "sending-text",
    isRace ? say("Choose a picture to race on") : say("Choose a picture to solve together"),
  );
  write("stop-sending", say("Cancel"));
}

/**
 * Draw the card of today's puzzle. Its button is the screen's main one until the puzzle is over.
 * @param {Daily} daily
 */
function drawDaily(daily) {
  const { day, status, picture, detail, stars, streak, week } = daily;
  write("daily-title", say("Today’s puzzle"));
  write("daily-day", streak ?? day);
  $("daily-detail").replaceChildren(stars ? starRow(stars) : "", detail);
  $("daily-picture").dataset.picture = picture ?? "";
  $("week").replaceChildren(...week.map((day) => dayMark(day, null)));
  const labels = {
    playing: say("Continue"),
    won: say("Result"),
    stopped: say("Practise"),
    given_up: say("Practise"),
  };
  write("daily", status ? labels[status] : say("Play today’s"));
  $("daily").classList.toggle("primary", !isDailyOver(daily));
}

/**
 * Draw a piece of each of some pictures around a question mark, in place of today's picture.
 * @param {string[]} names
 */
function drawPatchwork(names) {
  const pieces = names.map((name) => {
    const piece = element("i");
    piece.dataset.picture = name;
    return piece;
  });
  $("daily-picture").replaceChildren(...pieces, ...(names.length ? [element("b", {}, "?")] : []));
}

/**
 * Return the label of the main button that home has when nothing is waiting, or else "".
 * @param {HomeView} home
 */
function suggestionText(home) {
  const suggested = suggestionOn(home);
  return suggested ? say("Next: {title}", { title: suggested.title }) : "";
}

/**
 * Draw the gallery's heading, its size and level, and a button for each picture.
 * @param {HomeView} home
 */
function drawGallery({ stars, settings, pictures }) {
  write("gallery-title", say("Pictures"));
  write("gallery-stars", stars > 0 && `★ ${stars}`);
  for (const setting of settings) {
    drawChoices($(`home-${setting.name}`), setting);
    label(`home-${setting.name}`, setting.title);
  }
  // The buttons are rebuilt only when they change, since that loses the focus and any held press.
  if (hasChanged("gallery", JSON.stringify(pictures), state.words)) {
    $("pictures").replaceChildren(...pictures.map(newPicture));
  }
}

/**
 * Make the button that starts a game on a picture, and has the picture's name as its value.
 * @param {GalleryPicture} picture
 */
function newPicture({ name, title, stars, size }) {
  const best = element("span", { className: "best" }, starRow(stars), `${size}×${size}`);
  const thumbnail = element("span", { className: "picture" }, stars ? best : "");
  thumbnail.dataset.picture = name;
  return element("button", { value: name }, element("bdi", {}, title), thumbnail);
}

/**
 * Return the text that says when a waiting race starts or ends, or "" if it is no race.
 * @param {Waiting} waiting
 */
function timeLeft({ opens_at: opensAt, ends_at: endsAt }) {
  if (opensAt) return say("In {time}", { time: countdownText(opensAt - serverNow()) });
  return endsAt ? say("{time} left", { time: countdownText(endsAt - serverNow()) }) : "";
}
