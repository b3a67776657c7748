// The router, which decides from the state which screens are on show, and loads their code.
//
// A screen is three files of the same name: `screens/NAME.js` draws it, `screens/NAME.css` styles
// it, and `actions/NAME.js` handles its input and its timers. Its element in index.html has that
// name as its id. A panel under the board, such as the result, is a screen in the same sense.

/** @import { FixedView, Offer } from "./types.js" */
import {
  changes,
  changed,
  clearTimers,
  closeDialog,
  focusOn,
  setTimer,
  toast,
} from "./actions/common.js";
import { ask, loadWords, open, setBackTarget, setBanners } from "./actions/session.js";
import { $, element } from "./dom.js";
import { requestDraw } from "./frame.js";
import { isRefusal } from "./socket.js";
import {
  belongsToRival,
  callToShow,
  canPlay,
  hasLayer,
  isOutOfTime,
  offerToShow,
  state,
  wayBack,
} from "./state.js";
import { FIRST_LESSON, HOME, screenOf } from "./targets.js";
import * as telegram from "./telegram.js";
import { say } from "./words.js";

/** The interval between redraws while the page shows a running clock, in milliseconds. */
const TICK = 250;
/** How long to wait before loading a screen's code again after a failure, in milliseconds. */
const RETRY_AFTER = 2000;
/** How long a screen's code may take before the page says "Connecting…", in milliseconds. */
const LATE_AFTER = 2000;
/** Setting up the audio takes a while, so it waits this many milliseconds for the first screen. */
const SOUND_AFTER = 500;

/**
 * @typedef {FixedView["type"] | "photo" | "play" | "coach" | "result" | "review" | "group" | "rivals"} ScreenName
 */

/**
 * The functions that a screen's drawing module and its actions module export between them.
 * `subject` is the view or game that the screen shows. `enter`, `update` and `leave` must not call
 * `changed`, because they run as a result of `changed`.
 * @typedef {object} Screen
 * @property {(subject: any) => void} draw Makes the screen's elements match the state.
 * @property {(subject: any) => boolean} [hasRunningClock] Tells whether a clock needs redrawing.
 * @property {(subject: any) => void} [enter] Runs when the screen appears, or gets a new subject.
 * @property {(subject: any) => void} [update] Runs after `enter`, and after each change of state.
 * @property {() => void} [leave] Runs when the screen disappears, and before a new subject.
 */

/**
 * Start the router, which shows the right screens whenever the app's state changes.
 * Also load the code of the play screen and of the result panel.
 */
export function startRouter() {
  changes.addEventListener("change", route);
  telegram.on("back_button_pressed", goBack);
  $("notice-button").onclick = () => {
    if (state.screen?.type === "goodbye") telegram.close();
    else open(HOME);
  };
  $("banner-close").onclick = dismissBanner;
  $("banner-open").onclick = followBanner;
  for (const button of document.querySelectorAll(".back")) button.addEventListener("click", goBack);
  route();
  // The page may be offline by the time that a game ends, so the result's code is loaded early.
  // That code is requested once the board's has come, so that it doesn't hold up the first screen.
  loadScreen("play")
    .then(() => loadScreen("result"))
    .then(() => setTimer("load sound", SOUND_AFTER, loadSound));
}

/** Load the module that plays sounds. The game is silent until it has come. */
async function loadSound() {
  state.sound = await importFile("./sound.js").catch(() => null);
  if (!state.sound) setTimer("load sound", RETRY_AFTER, loadSound);
}

/**
 * Return the screens that should be shown now, each with the game or data that it displays.
 * The main screen comes first, and its panels follow.
 * @returns {Map<ScreenName, object>}
 */
function wantedScreens() {
  const { screen, review, rivals } = state;
  /** @type {Map<ScreenName, object>} */
  const wanted = new Map();
  if (!screen || screen.type === "closed" || screen.type === "goodbye") return wanted;
  if (state.photo) {
    wanted.set("photo", state.photo);
  } else if (screen.type !== "game") {
    wanted.set(screen.type, screen);
    if (screen.type === "lesson") wanted.set("coach", screen);
  } else {
    const { view } = screen;
    wanted.set("play", screen);
    const hasResult = view.status !== "playing" || belongsToRival(view) || isOutOfTime(view);
    if (review) wanted.set("review", review);
    else if (hasResult) wanted.set("result", screen);
    const isCoached = state.play.game === screen ? state.play.coaching : view.is_coached;
    if (isCoached && canPlay(screen)) wanted.set("coach", screen);
    if (view.group && view.status === "playing") wanted.set("group", screen);
    if (view.contest && rivals) wanted.set("rivals", rivals);
  }
  return wanted;
}

/**
 * Start loading the code of the screen that will probably open next, before the server answers.
 * @param {string} target The string that the page has asked the server to open.
 */
function loadAhead(target) {
  const name = screenOf(target);
  if (name) loadScreen(name);
  if (name === "lesson") loadScreen("coach");
}

/** Switch to the screens that should be shown now, update them, and schedule a redraw. */
function route() {
  const wanted = wantedScreens();
  for (const name of wanted.keys()) loadScreen(name);
  loadScreen("play");
  if (state.requestedTarget !== null) loadAhead(state.requestedTarget);
  state.requestedTarget = null;
  if (!state.hasWords) return;
  const [main] = wanted.keys();
  // Every screen waits for the board's code, or a lobby could start a clock with no board to show.
  if (!state.loaded.has(main) || !state.loaded.has("play")) wanted.clear();
  switchScreens(wanted);
  for (const { screen, subject } of state.shown.values()) screen.update?.(subject);
  requestDraw();
  keepClocksTicking();
}

/**
 * Switch to the given screens, calling `leave` on those that close and `enter` on those that open.
 * A screen whose code has not loaded yet is skipped. Leaving a screen clears its timers, whose
 * names begin with the screen's name and a dot.
 * @param {Map<ScreenName, object>} wanted
 */
function switchScreens(wanted) {
  const before = state.shown;
  for (const [name, { screen, subject }] of before) {
    if (wanted.get(name) === subject) continue;
    clearTimers(`${name}.`);
    screen.leave?.();
  }
  state.shown = new Map();
  for (const [name, subject] of wanted) {
    const screen = state.loaded.get(name);
    if (!screen) continue;
    state.shown.set(name, { screen, subject });
    // A screen reader starts a new screen at its heading.
    if (!before.has(name) && $(`${name}-heading`)) focusOn(`${name}-heading`);
    if (before.get(name)?.subject !== subject) screen.enter?.(subject);
  }
}

/**
 * Redraw the page at short intervals for as long as it shows a running clock, or a warning of
 * unsaved slides may become due. These redraws don't call the screens' `update`.
 */
function keepClocksTicking() {
  const shown = [...state.shown.values()];
  const call = callToShow();
  const isRunning =
    state.games.some((game) => game.pending.length) ||
    Boolean(call?.target && (call.opens_at ?? call.last_call_at)) ||
    shown.some(({ screen, subject }) => screen.hasRunningClock?.(subject));
  if (!isRunning || state.timers.has("tick")) return;
  setTimer("tick", TICK, () => {
    requestDraw();
    keepClocksTicking();
  });
}

/**
 * Load a screen's code, unless it is already loaded or loading.
 * A failed load is tried again shortly, if the screen is still wanted by then.
 * @param {ScreenName} name
 * @returns {Promise<boolean>} Whether the code has been loaded.
 */
export function loadScreen(name) {
  const load = state.loads.get(name) ?? importScreen(name);
  state.loads.set(name, load);
  return load;
}

/**
 * Import the modules that draw a screen and handle its input, and tell whether both loaded.
 * @param {ScreenName} name
 */
async function importScreen(name) {
  setTimer(`load ${name}`, LATE_AFTER, () => {
    state.isCodeOverdue = true;
    changed();
  });
  try {
    const paths = [`./screens/${name}.js`, `./actions/${name}.js`];
    const words = name === "play" || name === "result" ? null : loadAllWords();
    const loads = [...paths.map(importFile), loadStyles(name), words];
    const [drawing, actions] = await Promise.all(loads);
    state.loaded.set(name, { ...drawing, ...actions });
    clearTimers(`load ${name}`);
    // Remove the "can't start" message, which would otherwise appear after a few seconds.
    if (name === "play") document.getElementById("failure")?.remove();
  } catch (error) {
    console.error(error);
    setTimer(`load ${name}`, RETRY_AFTER, () => {
      state.loads.delete(name);
      changed();
    });
  }
  state.isCodeOverdue = !state.loaded.has(name);
  changed();
  return state.loaded.has(name);
}

/** Start downloading every screen's texts, once. At first the page loads only a board's texts. */
const loadAllWords = () => (state.allWords ??= loadWords(state.language, true));

/**
 * Load the module that sends cards, or return null after saying that it can't be loaded.
 * @returns {Promise<typeof import("./actions/sharing.js") | null>}
 */
export async function loadSharing() {
  const loads = [importFile("./actions/sharing.js").catch(() => null), loadAllWords()];
  const [sharing] = await Promise.all(loads);
  if (!sharing) toast(say("No connection. Try again in a moment."));
  return sharing;
}

/**
 * Load a screen's stylesheet. The play screen's came with the page.
 * @param {ScreenName} name
 */
async function loadStyles(name) {
  if (name === "play") return;
  const { href } = new URL(`./screens/${name}.css`, import.meta.url);
  const link = document.head.appendChild(element("link", { rel: "stylesheet", href }));
  await new Promise((onload, onerror) => Object.assign(link, { onload, onerror })).catch(() => {
    link.remove();
    throw new Error(`${href} did not load`);
  });
}

/**
 * Import a JavaScript module, using a new URL for each retry.
 * A browser may remember that a URL failed. The module's own imports can't be retried in this way,
 * so a screen imports only preloaded modules.
 * @param {string} path
 */
async function importFile(path) {
  const failures = state.failedImports.get(path) ?? 0;
  try {
    return await import(failures ? `${path}?retry=${failures}` : path);
  } catch (error) {
    state.failedImports.set(path, failures + 1);
    throw error;
  }
}

/**
 * Handle a press of a back button. A dialog is closed first, then any layer, such as a review.
 * With neither open, the page returns to the previous screen.
 */
function goBack() {
  const target = wayBack();
  if (state.dialog) {
    closeDialog();
  } else if (hasLayer()) {
    state.review = state.photo = state.home.sending = null;
    changed();
  } else if (target !== null) {
    open(target, null, true);
  }
}

/** Dismiss the banner that is on show. A call or an offer stays away until it changes. */
function dismissBanner() {
  const [call, offer] = [callToShow(), offerToShow()];
  if (call) state.dismissedCall = JSON.stringify(call);
  else if (state.banners.length) setBanners(state.banners.slice(1));
  else if (offer) state.offers.dismissed.add(offer.key);
  else state.offersCourse = false;
  changed();
}

/** Open the screen that the banner on show is about. */
function followBanner() {
  const [call, offer] = [callToShow(), offerToShow()];
  if (call?.target) return open(call.target);
  if (!state.banners.length) return offer ? followOffer(offer) : open(FIRST_LESSON, state.target);
  open(state.banners[0].target, state.target);
  dismissBanner();
}

/**
 * Open the game that is offered, with a way back to the current screen.
 * The offer stays if there is no connection.
 * @param {Offer} offer
 */
async function followOffer({ key, target, race }) {
  const backTarget = state.target;
  const reply = await (race ? ask("open_race", { race }) : ask("open", { target: target ?? "" }));
  if (!reply) return;
  state.offers.dismissed.add(key);
  if (isRefusal(reply)) changed();
  else setBackTarget(backTarget);
}
