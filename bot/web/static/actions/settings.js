// The handlers of the settings screen. The server keeps the chat's settings, and the browser keeps
// the device's.

/** @import { SettingsView } from "../types.js" */
import { $ } from "../dom.js";
import { state } from "../state.js";
import { on } from "../telegram.js";
import { cue, setDevice, setTimer } from "./common.js";
import { changeSetting, loadWords, refresh, remindAt } from "./session.js";

/**
 * After a player lets the bot write to them, Telegram tells the bot within about this many
 * milliseconds.
 */
const CONSENT_ARRIVES_IN = 1500;

/**
 * Put the page into the chat's language, which the player may just have changed.
 * @param {SettingsView} view
 */
export function enter({ settings }) {
  const language = settings.find(({ name }) => name === "language")?.chosen;
  if (language && language !== state.language) loadWords(language);
}

// Refresh the settings after the player has answered whether the bot may write to them, since the
// note under the reminder depends on the answer.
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
  // When a switch is turned on, play a slide's sound and vibration as a sample.
  if (checked) cue("slide");
};
