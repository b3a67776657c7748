// The handlers of the settings screen. The server keeps the chat's settings, and the browser keeps
// the device's.

/** @import { SettingsView } from "../types.js" */
import { $ } from "../dom.js";
import { state } from "../state.js";
import { on } from "../telegram.js";
import { cue, setDevice, setTimer } from "./common.js";
import { changeSetting, loadWords, refresh, remindAt } from "./session.js";

/** Telegram tells the bot of a consent to write within about this many milliseconds. */
const CONSENT_ARRIVES_IN = 1500;

/**
 * Put the page into the chat's language, which the player may just have changed.
 * @param {SettingsView} view
 */
export function enter({ settings }) {
  const language = settings.find(({ name }) => name === "language")?.chosen;
  if (language && language !== state.language) loadWords(language);
}

// The player has answered whether the bot may write, which the note on the reminder depends on.
on("write_access_requested", () => {
  if (state.screen?.type === "settings") setTimer("settings.refresh", CONSENT_ARRIVES_IN, refresh);
});

$("chat-settings").onchange = ({ target }) => {
  const { name, type, value, checked } = /** @type {HTMLInputElement} */ (target);
  const switched = checked ? "on" : "off";
  if (name !== "reminder")
    changeSetting("set", { name, choice: type === "checkbox" ? switched : value });
  else if (value === "off") changeSetting("remind", { is_on: false });
  else remindAt(Number(value));
};

$("device-settings").onchange = ({ target }) => {
  const { name, type, value, checked } = /** @type {HTMLInputElement} */ (target);
  setDevice({ [name]: type === "checkbox" ? checked : value });
  // A switch that has been turned on gives a sample.
  if (checked) cue("slide");
};
