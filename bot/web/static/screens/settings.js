// The code that draws the settings: those of the player's chat, and those of this device.

/** @import { Setting, SettingsView } from "../types.js" */
import { $, drawChoices, element, hasChanged, write } from "../dom.js";
import { howToMove } from "../input.js";
import { state } from "../state.js";
import { say } from "../words.js";

/**
 * Draw the settings screen. The controls are redrawn only when their data changes, so that a
 * control which the player has just set doesn't return to its old value before the server replies.
 * @param {SettingsView} view
 */
export function draw(view) {
  if (hasChanged("settings", view, state.words)) {
    write("settings-heading", say("Settings"));
    write("chat-title", say("Here and in the chat"));
    for (const setting of [...view.settings, view.reminder]) drawSetting("chat-settings", setting);
    write("reminder-note", view.reminder_note);
  }
  if (hasChanged("device", state.device, state.words)) {
    write("device-title", say("On this device"));
    for (const setting of deviceSettings()) drawSetting("device-settings", setting);
    const keys = say("On a keyboard, use the arrows or WASD, and Z to undo.");
    write(
      "pointer-note",
      matchMedia("(any-pointer: fine)").matches ? `${howToMove()} ${keys}` : howToMove(),
    );
  }
}

/**
 * Describe the device's preferences in the form that the chat's settings have.
 * @returns {Setting[]}
 */
function deviceSettings() {
  const { hasSound, vibrates, pointer, keys } = state.device;
  /** @type {(name: string, title: string, isOn: boolean) => Setting} */
  const asSwitch = (name, title, isOn) => ({
    name,
    title,
    choices: [],
    chosen: isOn ? "on" : "off",
  });
  return [
    asSwitch("hasSound", say("Sound"), hasSound),
    asSwitch("vibrates", say("Vibration"), vibrates),
    {
      name: "pointer",
      title: say("Controls"),
      choices: [
        ["tap", say("Tap")],
        ["draw", say("Draw")],
        ["hover", say("Mouse hover")],
      ],
      chosen: pointer,
    },
    {
      name: "keys",
      title: say("Arrow keys move"),
      choices: [
        ["tile", say("a tile")],
        ["gap", say("the gap")],
      ],
      chosen: keys,
    },
  ];
}

/**
 * Draw a setting's row in a list, adding the row if it is new.
 * A setting that is only on or off is a switch, and any other is a drop-down list.
 * @param {string} listId
 * @param {Setting} setting
 */
function drawSetting(listId, setting) {
  const { name, title, choices, chosen } = setting;
  const id = `setting-${name}`;
  const isSwitch = choices.every(([value]) => value === "on" || value === "off");
  if (!$(id)) {
    const control = isSwitch
      ? element("input", { id, name, type: "checkbox" })
      : element("select", { id });
    if (isSwitch) control.setAttribute("role", "switch");
    $(listId).append(element("div", {}, element("label", { htmlFor: id }), control));
  }
  write(/** @type {Element} */ ($(id).previousElementSibling), title);
  if (isSwitch) Object.assign($(id), { checked: chosen === "on" });
  else drawChoices($(id), setting);
}
