// The handlers of home, which start games, send cards, open other screens and load pictures.

/** @import { HomeView } from "../types.js" */
import { $, onButton } from "../dom.js";
import { loadScreen, loadSharing } from "../router.js";
import { isRefusal } from "../socket.js";
import { isHidden, patchworkOn, serverNow, state, suggestionOn } from "../state.js";
import { COURSE, DAILY, HOME, PROGRESS, SETTINGS } from "../targets.js";
import { addShortcut, checkShortcut, on } from "../telegram.js";
import { say } from "../words.js";
import { changed, focusOn, openDialog, setTimer, toast } from "./common.js";
import { needPictures } from "./pictures.js";
import { ask, changeSetting, open, refresh, remindAt, setBackTarget } from "./session.js";

/** Home's data is fetched again this many milliseconds after one of its clocks has run out. */
const REFRESH_AFTER = 2000;

/**
 * Arrange for home's data to be fetched again when the day ends, or a waiting race opens or ends.
 * Once today's puzzle is solved, also ask the client whether it can add a shortcut.
 * @param {HomeView} home
 */
export function enter({ daily, waiting }) {
  state.home.isStale = false;
  const moments = waiting.map((each) => each.opens_at ?? each.ends_at ?? Infinity);
  const wait = Math.max(0, Math.min(daily.ends_at, ...moments) - serverNow());
  setTimer("home.refresh", wait + REFRESH_AFTER, refresh);
  if (daily.status === "won") checkShortcut();
}

/**
 * Download the pictures that home shows. Gallery pictures are downloaded only once they are
 * scrolled into view, because an operator may have added hundreds. Also fetch home's data again if
 * the player has returned after the page was hidden.
 * @param {HomeView} home
 */
export function update(home) {
  const above = [home.daily, ...home.waiting].flatMap(({ picture }) => picture ?? []);
  needPictures(HOME, [...above, ...patchworkOn(home), ...state.home.inSight]);
  if (state.home.isStale && !isHidden()) refresh();
  state.home.isStale = isHidden();
}

/**
 * Start a game with one of the gallery's pictures. If the player has already made moves in an
 * unfinished game, ask first whether to give that game up.
 * @param {string} picture The picture's name.
 * @param {number} replacing The id of the game that the player has agreed to give up, or 0.
 */
async function startGame(picture, replacing = 0) {
  const pictures = state.screen?.type === "home" ? state.screen.pictures : [];
  const title = pictures.find(({ name }) => name === picture)?.title ?? "";
  const reply = await ask("start", { picture, replacing }, "GameHasMoves");
  if (reply && !isRefusal(reply)) return setBackTarget(HOME);
  if (reply?.refusal !== "GameHasMoves") return;
  const action = () => startGame(picture, reply.game);
  openDialog(say("A game is going. Give it up for {title}?", { title }), [
    { text: say("Play this picture"), action, style: "primary" },
  ]);
}

/**
 * Play a picture of the gallery, or send it if the player is choosing one for a card.
 * @param {string} picture
 */
async function choosePicture(picture) {
  const kind = state.home.sending;
  if (!kind) return startGame(picture);
  (await loadSharing())?.share({ kind, picture }, () => setSending(null));
}

/** @param {"race" | "together" | null} kind */
function setSending(kind) {
  state.home.sending = kind;
  focusOn(kind ? "sending-text" : "with-friend");
  changed();
}

/** Ask what kind of card the player wants to send. Only inline mode can send a Together card. */
function offerCards() {
  const loading = loadSharing();
  const together = {
    text: say("🤝 Together: you share one board"),
    action: () => setSending("together"),
  };
  openDialog(say("📨 Send a puzzle to anyone"), [
    { text: say("🏁 Race: each gets the same board"), action: () => setSending("race") },
    ...(state.hasInlineMode ? [together] : []),
    {
      text: say("🎁 Surprise: your photo, hidden until it’s solved"),
      action: () => pickPhoto(true),
    },
    {
      text: `📅 ${say("Today’s puzzle")}`,
      action: async () => (await loading)?.share({ kind: "daily" }),
    },
    { text: say("📋 Cards I’ve sent"), action: async () => (await loading)?.listCards() },
  ]);
}

/**
 * Open the device's file picker, and show the chosen photo on the photo screen.
 * @param {boolean} isForSending
 */
function pickPhoto(isForSending) {
  const picker = /** @type {HTMLInputElement} */ ($("photo-file"));
  loadScreen("photo");
  picker.onchange = () => {
    const file = picker.files?.[0];
    if (file && state.screen?.type === "home") {
      state.photo = { file, isForSending, shape: null, position: 500, isBusy: false };
    }
    // Clear the picker, so that choosing the same file again still fires `change`.
    picker.value = "";
    changed();
  };
  picker.click();
}

/** Start a game on the picture that home suggests. */
function followSuggestion() {
  const suggested = state.screen?.type === "home" && suggestionOn(state.screen);
  if (suggested) startGame(suggested.name);
}

/** Turn on the reminder of the daily puzzle, and say when it will come. */
async function remind() {
  const reply = await remindAt(null);
  if (reply && !isRefusal(reply)) toast(reply.text);
}

const sightObserver = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (isIntersecting) state.home.inSight.add(/** @type {HTMLButtonElement} */ (target).value);
  }
  changed();
});

// Drawing makes new buttons when the gallery changes, and each set must be observed.
new MutationObserver(() => {
  sightObserver.disconnect();
  for (const button of $("pictures").children) sightObserver.observe(button);
}).observe($("pictures"), { childList: true });

// Offer the shortcut if it is missing. An iPhone always reports "unknown", and can add a shortcut
// only for a bot's main app, so "unknown" counts as missing only for a main app.
on("home_screen_checked", ({ status }) => {
  state.home.mayAddShortcut = status === "missed" || (status === "unknown" && state.hasMainApp);
  changed();
});
on("home_screen_added", () => {
  state.home.mayAddShortcut = false;
  changed();
});

$("gallery").onchange = ({ target }) => {
  const { name, value } = /** @type {HTMLSelectElement} */ (target);
  changeSetting("set", { name, choice: value });
};
onButton("pictures", choosePicture);
onButton("waiting", (target) => open(target, HOME));
$("daily").onclick = () => open(DAILY, HOME);
$("with-friend").onclick = offerCards;
$("my-photo").onclick = () => pickPhoto(false);
$("stop-sending").onclick = () => setSending(null);
$("learn").onclick = () => open(COURSE);
$("suggested").onclick = followSuggestion;
$("remind").onclick = remind;
$("shortcut").onclick = addShortcut;
$("to-progress").onclick = () => open(PROGRESS);
$("to-settings").onclick = () => open(SETTINGS);
