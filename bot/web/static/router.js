// The router, which decides from the state which screens are on show, and loads their code.
//
// A screen is two modules of the same name: `screens/NAME.js` draws it, and `actions/NAME.js`
// handles its input and its timers. Its element in index.html has that name as its id. A panel
// under the board, such as the result, is a screen in the same sense.

import { changes, changed, clearTimers, closeDialog, setTimer } from "./actions/common.js";
import { open } from "./actions/session.js";
import { $ } from "./dom.js";
import { requestDraw } from "./frame.js";
import { belongsToRival, state } from "./state.js";
import { GALLERY, readTarget } from "./targets.js";
import * as telegram from "./telegram.js";

/** How often a running clock is drawn again, in milliseconds. */
const TICK = 250;
/** How long to wait before loading a screen's code again after a failure, in milliseconds. */
const RETRY_AFTER = 2000;

/** @typedef {"gallery" | "lobby" | "play" | "result" | "review" | "group" | "rivals"} ScreenName */

/**
 * What a screen's two modules export. The subject is the view or game that the screen is about.
 * The three actions must not call `changed`, because they run as a result of it.
 * @typedef {object} Screen
 * @property {(subject: any) => void} draw Makes the screen's elements match the state.
 * @property {(subject: any) => boolean} [hasRunningClock] Tells whether to draw on every tick.
 * @property {(subject: any) => void} [enter] Runs when the screen appears, or gets a new subject.
 * @property {(subject: any) => void} [update] Runs after `enter`, and after each change of state.
 * @property {() => void} [leave] Runs when the screen disappears, and before a new subject.
 */

/** Begin to follow the state, and load the code for a board and its result. */
export function startRouter() {
  changes.addEventListener("change", route);
  telegram.on("back_button_pressed", goBack);
  $("notice-button").onclick = () => {
    if (state.screen?.type === "goodbye") telegram.close();
    else open(GALLERY);
  };
  loadScreen("play");
  route();
  // The page may be offline by the time that a game ends, so the result's code is loaded early.
  // It is asked for last, so that it doesn't hold up the first screen.
  loadScreen("result");
}

/**
 * Return the screens that the state calls for, each with its subject. Panels follow their screen.
 * @returns {Map<ScreenName, object>}
 */
function wantedScreens() {
  const { screen, review, rivals } = state;
  /** @type {Map<ScreenName, object>} */
  const wanted = new Map();
  if (screen?.type === "gallery" || screen?.type === "lobby") wanted.set(screen.type, screen);
  if (screen?.type === "game") {
    const { view } = screen;
    wanted.set("play", screen);
    if (review) wanted.set("review", review);
    else if (view.status !== "playing" || belongsToRival(view)) wanted.set("result", screen);
    if (view.group && view.status === "playing") wanted.set("group", screen);
    if (view.contest && rivals) wanted.set("rivals", rivals);
  }
  return wanted;
}

/**
 * Load the screen that a target may lead to, while the server is still answering.
 * @param {string} target
 */
function loadAhead(target) {
  const type = readTarget(target)?.type;
  if (type === "gallery" || type === "current") loadScreen("gallery");
  if (type === "daily" || type === "scoreboard") loadScreen("lobby");
}

/** Show the screens that the state calls for, run their actions, and ask for a drawing. */
function route() {
  const wanted = wantedScreens();
  for (const name of wanted.keys()) loadScreen(name);
  if (state.requestedTarget !== null) loadAhead(state.requestedTarget);
  state.requestedTarget = null;
  if (!state.hasWords) return;
  const [main] = wanted.keys();
  if (!state.loaded.has(main)) wanted.clear();
  switchScreens(wanted);
  for (const { screen, subject } of state.shown.values()) screen.update?.(subject);
  requestDraw();
  keepClocksTicking();
}

/**
 * Leave the screens that are not wanted, and enter those that are wanted and have their code.
 * Leaving a screen clears its timers, whose names begin with the screen's name and a dot.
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
    if (before.get(name)?.subject !== subject) screen.enter?.(subject);
  }
}

/** Draw again on each tick for as long as a running clock is on show. A tick runs no action. */
function keepClocksTicking() {
  const shown = [...state.shown.values()];
  const isRunning = shown.some(({ screen, subject }) => screen.hasRunningClock?.(subject));
  if (!isRunning || state.timers.has("tick")) return;
  setTimer("tick", TICK, () => {
    requestDraw();
    keepClocksTicking();
  });
}

/**
 * Load a screen's code, unless it is loaded or on its way. A failed load is tried again shortly,
 * if the screen is still wanted by then.
 * @param {ScreenName} name
 * @returns {Promise<boolean>} Whether the code has been loaded.
 */
export function loadScreen(name) {
  const load = state.loads.get(name) ?? importScreen(name);
  state.loads.set(name, load);
  return load;
}

/**
 * Import a screen's two modules, and tell whether both came.
 * @param {ScreenName} name
 */
async function importScreen(name) {
  try {
    const paths = [`./screens/${name}.js`, `./actions/${name}.js`];
    const [drawing, actions] = await Promise.all(paths.map(importFile));
    state.loaded.set(name, { ...drawing, ...actions });
  } catch (error) {
    console.error(error);
    setTimer(`load ${name}`, RETRY_AFTER, () => {
      state.loads.delete(name);
      changed();
    });
  }
  state.hasLoadFailed = !state.loaded.has(name);
  changed();
  return state.loaded.has(name);
}

/**
 * Import one module. A browser may remember that an address failed, so each retry has a new one.
 * That can't help with the module's own imports, so a screen imports only what is preloaded.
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

/** Close the dialog, or else close the review, or else return to the previous screen. */
function goBack() {
  if (state.dialog) {
    closeDialog();
  } else if (state.review) {
    state.review = null;
    changed();
  } else if (state.backTarget !== null) {
    open(state.backTarget);
  }
}
