// The code that draws the whole page, at most once in each animation frame.
//
// This module draws what all screens share: the notice, the dialog, the toast, the banner, the
// connection's bar, the back button and the focus. It leaves the rest to the screens on show.

/** @import { Banner } from "./state.js" */
/** @import { Call } from "./types.js" */
import { $, CLOSED_BY_PAGE, dialog, element, hasChanged, label, write } from "./dom.js";
import { callToShow, hasLayer, offerToShow, openGame, serverNow, state, wayBack } from "./state.js";
import { showBackButton } from "./telegram.js";
import { countdownText, dotted, say } from "./words.js";

/** @type {Map<string, number>} How far down each screen was when the player last left it. */
const scrolledTo = new Map();

// The footer lies over the screen, so the styles need its height to leave room for scrolling.
new ResizeObserver(([{ contentRect }]) => {
  document.documentElement.style.setProperty("--footer", `${contentRect.height}px`);
}).observe($("footer"));

/**
 * Schedule one drawing of the page for the browser's next animation frame.
 * The browser handles input before that frame, so a press shows at once.
 */
export function requestDraw() {
  if (state.isDrawRequested) return;
  state.isDrawRequested = true;
  requestAnimationFrame(() => {
    state.isDrawRequested = false;
    draw();
  });
}

/** Draw the whole page from the current contents of `state`. */
function draw() {
  const { words, toast, focus } = state;
  if (hasChanged("language", words)) {
    document.documentElement.lang = words.language.replace("_", "-");
    document.dir = words.direction;
    for (const button of document.querySelectorAll(".back")) label(button, say("Back"));
  }
  drawDialog();
  drawScreens();
  drawBanner();
  write("connection", connectionText());
  if (hasChanged("toast", toast)) {
    if (toast.isShown) $("toast").textContent = toast.text;
    $("toast").classList.toggle("shown", toast.isShown);
  }
  const canGoBack = state.dialog !== null || hasLayer() || wayBack() !== null;
  if (hasChanged("back button", canGoBack)) showBackButton(canGoBack);
  if (focus && hasChanged("focus", focus)) $(focus.id).focus({ preventScroll: true });
}

/**
 * Draw the app's active screens and hide the others.
 * If no screen is active, show a notice instead, such as "Connecting…".
 */
function drawScreens() {
  const { screen, shown } = state;
  const message = screen && "text" in screen ? screen : null;
  const isConnecting = state.isDisconnected || state.isCodeOverdue;
  // The previous screen stays visible while the next screen's code is loading.
  const awaitsCode = screen !== null && !message && shown.size === 0;
  if (awaitsCode && !isConnecting) return;
  const [main] = shown.keys();
  const isNewScreen = hasChanged("main screen", main);
  const left = isNewScreen && document.querySelector("main:not([hidden])");
  if (left && left.id !== "play") scrolledTo.set(left.id, scrollY);
  $("notice").toggleAttribute("hidden", shown.size > 0);
  for (const name of state.loaded.keys()) $(name).toggleAttribute("hidden", !shown.has(name));
  for (const { screen, subject } of shown.values()) screen.draw(subject);
  if (isNewScreen) scrollTo(0, scrolledTo.get(main) ?? 0);
  if (shown.size > 0) return;
  write("notice-text", message?.text ?? (isConnecting && say("Connecting…")));
  write("notice-button", message && (message.type === "goodbye" ? say("Close") : say("Home")));
}

/** Draw the news that stays over every screen until it is dismissed, if there is any. */
function drawBanner() {
  const texts = bannerTexts();
  $("banner").hidden = !texts;
  if (!texts) return;
  write("banner-text", texts[0]);
  write("banner-open", texts[1]);
  write("banner-close", texts[2]);
}

/**
 * Return the banner's text and the labels of its two buttons, or null if there is no news.
 * A call from the player's match comes first, then the oldest news of unsaved slides, then the
 * offer of another game, and last the offer of a newcomer's first lesson.
 * @returns {(string | null)[] | null}
 */
function bannerTexts() {
  const [call, [banner], offer] = [callToShow(), state.banners, offerToShow()];
  if (call) return [...callTexts(call), call.target ? say("Not now") : say("OK")];
  if (banner) return [...slidesTexts(banner), say("OK")];
  if (offer) return [offer.text, say("Open"), say("Not now")];
  if (!state.offersCourse) return null;
  return [say("New here? Learn the idea in a minute."), say("Show me"), say("Not now")];
}

/**
 * Return the text of a banner about the player's match, and the label of its main button, if any.
 * @param {Call} call
 * @returns {[string, string | null]}
 */
function callTexts({ part, text, opens_at, last_call_at }) {
  if (part === "waiting") {
    const time = countdownText((opens_at ?? 0) - serverNow());
    return [say("🏁 {round} starts in {time}", { round: text, time }), say("Go to the start")];
  }
  if (last_call_at) {
    const time = countdownText(last_call_at - serverNow());
    return [say("⏳ Move within {time}, or the round ends", { time }), say("Go to my board")];
  }
  if (part === "playing")
    return [say("🏁 {round} has begun", { round: text }), say("Go to my board")];
  return [text, part === "dropped" ? say("Join again") : null];
}

/**
 * Return the text of a banner about unsaved slides, and the label of its main button, if any.
 * @param {Banner} banner
 * @returns {[string, string | null]}
 */
function slidesTexts({ title, loss }) {
  if (!loss) {
    return [say("You solved “{title}”, and your win is saved.", { title }), say("See the result")];
  }
  const heading = say("Slides lost in “{title}”: {count}", { title, count: loss.count });
  return [`${heading}\n${loss.reason}`, null];
}

/**
 * Return the warning that every screen shows while the connection is lost or slides are unsaved.
 * The warning is empty when all is well.
 */
function connectionText() {
  const { games, screen, isDisconnected } = state;
  const unsaved = games.filter((game) => game.isOverdue);
  const count = unsaved.reduce((sum, game) => sum + game.pending.length, 0);
  const isWaiting = openGame()?.isWaiting;
  // "No connection" is left out where the notice already explains it: with no screen the notice
  // says "Connecting…", and after a goodbye it gives the server's reason.
  const isOffline = isDisconnected && screen !== null && screen.type !== "goodbye";
  return dotted(
    isOffline && say("No connection"),
    isWaiting && say("Waiting for your moves to save…"),
    !isWaiting && count && say("Not saved yet: {count}", { count }),
    unsaved.some((game) => !game.isStored) && say("Keep the app open"),
  );
}

/**
 * Open, replace or close the page's dialog, so that it matches `state.dialog`.
 * Each answer's button has the answer's index as its value.
 */
function drawDialog() {
  if (!hasChanged("dialog", state.dialog)) return;
  dialog.close(CLOSED_BY_PAGE);
  if (!state.dialog) return;
  write("question", state.dialog.text);
  const buttons = state.dialog.answers.map(({ text, style = "" }, index) =>
    element("button", { className: style, value: String(index) }, text),
  );
  const cancel = element("button", { autofocus: true, value: "cancel" }, say("Cancel"));
  $("answers").replaceChildren(...buttons, cancel);
  dialog.returnValue = "";
  dialog.showModal();
}
