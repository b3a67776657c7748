// The actions that every screen uses: announcing a change, timers, the toast, the dialog, the
// focus, and the device's sound and vibration.

/** @import { Answer, Cue, Device } from "../state.js" */
import { CLOSED_BY_PAGE, dialog, onButton } from "../dom.js";
import { state } from "../state.js";
import { UserStorage } from "../storage.js";
import { vibrate } from "../telegram.js";

/** How long a toast is shown, in milliseconds. */
const TOAST_LIFE = 3500;
/** The entries that all of a device's users share. They go under the id 0, which no user has. */
const deviceStorage = new UserStorage(0);

Object.assign(state.device, ...deviceStorage.readAll("device"));

/**
 * The object that emits a `change` event whenever the app's state changes.
 * The router listens to it.
 */
export const changes = new EventTarget();

/** Announce that the app's state has changed, so that the screens are updated and then drawn. */
export function changed() {
  changes.dispatchEvent(new Event("change"));
}

/**
 * Start a named timer that calls a function after a delay, replacing any timer of that name.
 * @param {string} name A timer named like `lobby.start` is cleared on leaving the `lobby` screen.
 * @param {number} delay The delay in milliseconds.
 * @param {() => unknown} action
 */
export function setTimer(name, delay, action) {
  clearTimeout(state.timers.get(name));
  const timer = setTimeout(() => {
    state.timers.delete(name);
    action();
  }, delay);
  state.timers.set(name, timer);
}

/**
 * Cancel every timer whose name begins with a prefix.
 * @param {string} start
 */
export function clearTimers(start) {
  for (const [name, timer] of state.timers) {
    if (!name.startsWith(start)) continue;
    clearTimeout(timer);
    state.timers.delete(name);
  }
}

/**
 * Show a short message at the top of the page for a few seconds.
 * @param {string} text
 */
export function toast(text) {
  state.toast = { text, isShown: true };
  setTimer("toast", TOAST_LIFE, () => {
    state.toast = { text, isShown: false };
    changed();
  });
  changed();
}

/**
 * Open a dialog with some text, a button for each answer, and a button that cancels.
 * @param {string} text
 * @param {Answer[]} answers
 */
export function openDialog(text, answers) {
  state.dialog = { text, answers };
  changed();
}

export function closeDialog() {
  state.dialog = null;
  changed();
}

/**
 * Move the keyboard's focus to an element the next time that the page is drawn.
 * @param {string} id
 */
export function focusOn(id) {
  state.focus = { id };
}

/**
 * Change some of the preferences that belong to this device, and keep them in its storage.
 * @param {Partial<Device>} preferences
 */
export function setDevice(preferences) {
  state.device = { ...state.device, ...preferences };
  deviceStorage.write("device", state.device);
  changed();
}

/**
 * Play an event's sound and vibration, if it has them and the player has them turned on.
 * @param {Cue} event
 */
export function cue(event) {
  if (state.device.vibrates) vibrate(event);
  if (state.device.hasSound) state.sound?.play(event);
}

onButton("answers", (value) => {
  const answer = state.dialog?.answers[Number(value)];
  closeDialog();
  answer?.action();
});

// A click on the backdrop has the dialog itself as its target.
dialog.addEventListener("click", ({ target }) => {
  if (target === dialog) closeDialog();
});

// The browser closes the dialog by itself on Escape, and the state must follow.
dialog.addEventListener("close", () => {
  if (!dialog.open && dialog.returnValue !== CLOSED_BY_PAGE) closeDialog();
});
