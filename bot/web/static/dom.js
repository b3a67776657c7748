// Small helpers that find, make and fill the page's elements.

/** @import { Chosen, Picture } from "./state.js" */
/** @import { Choices } from "./types.js" */
import { say } from "./words.js";

/**
 * The `returnValue` that marks the dialog as closed by the page's own code.
 * The dialog lacks this value when the player closes it with Escape.
 */
export const CLOSED_BY_PAGE = "page";

/** Two presses that are closer together than this many milliseconds are one double tap. */
const DOUBLE_TAP = 500;

/** @type {Map<string, unknown[]>} The values from which each part of the page was last drawn. */
const drawnFrom = new Map();

/**
 * Return the element that has an id.
 * @param {string} id
 */
export const $ = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

export const dialog = /** @type {HTMLDialogElement} */ ($("dialog"));

/**
 * Tell whether a part of the page needs redrawing, because its values differ from the last call's.
 * The first call for a part returns true. Use this to guard drawing that must not be repeated, such
 * as replacing buttons or starting an animation.
 * @param {string} part Any name that no other caller uses.
 * @param {unknown[]} values The values, which are compared by identity.
 */
export function hasChanged(part, ...values) {
  const before = drawnFrom.get(part);
  drawnFrom.set(part, values);
  return !before || values.some((value, index) => value !== before[index]);
}

/**
 * Make an element with some properties and children.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * Set an element's text, and hide the element if the text is empty, null or false.
 * Unchanged text is left alone, so that it costs no layout and is not read aloud again.
 * @param {string | Element} which The element, or its id.
 * @param {string | number | null | undefined | false} text
 */
export function write(which, text) {
  const target = typeof which === "string" ? $(which) : which;
  const wanted = text || text === 0 ? String(text) : "";
  if (target.textContent !== wanted) target.textContent = wanted;
  target.toggleAttribute("hidden", !wanted);
}

/**
 * Set an element's tooltip and its label for screen readers to the same text.
 * @param {string} id
 * @param {string} name
 */
export function label(id, name) {
  if ($(id).title === name) return;
  $(id).setAttribute("aria-label", name);
  $(id).title = name;
}

/**
 * Set an element's CSS variable `--picture` to a downloaded picture.
 * The stylesheet paints that picture on the element and its children. Null removes the variable.
 * @param {HTMLElement} target
 * @param {Picture | null | undefined} picture
 */
export function setPicture(target, picture) {
  if (picture) target.style.setProperty("--picture", `url("${picture.url}")`);
  else target.style.removeProperty("--picture");
}

/**
 * Make a coloured tag that shows a player's name.
 * The colour comes from the player's id, so everyone sees the same colour.
 * @param {number} player
 * @param {string} name
 */
export function nameTag(player, name) {
  const tag = element("bdi", { className: "person" }, name);
  tag.style.setProperty("--hue", String((player * 137) % 360));
  return tag;
}

/**
 * Listen for clicks on the buttons inside an element, and pass each clicked button's value to a
 * handler. Drawing code can then replace the buttons without attaching handlers to them.
 * @param {string} id
 * @param {(value: string) => unknown} handler
 */
export function onButton(id, handler) {
  $(id).addEventListener("click", (event) => {
    const button = /** @type {Element} */ (event.target).closest("button");
    if (!button) return;
    event.preventDefault();
    handler(button.value);
  });
}

/**
 * Listen for clicks on a button that switches something, such as between joining and leaving.
 * A double tap counts once, since its second half would switch the thing back.
 * @param {string} id
 * @param {() => unknown} handler
 */
export function onSwitch(id, handler) {
  let pressedAt = -Infinity;
  $(id).addEventListener("click", ({ timeStamp }) => {
    if (timeStamp - pressedAt < DOUBLE_TAP) return;
    pressedAt = timeStamp;
    handler();
  });
}

/**
 * Fill an element with the radio buttons that choose a new game's board size and difficulty level.
 * @param {string} id
 * @param {Choices} choices
 * @param {Chosen} chosen
 */
export function drawChoices(id, { sizes, levels }, chosen) {
  /** @type {(key: keyof Chosen, title: string, options: [number | string, string][]) => Node} */
  const row = (key, title, options) => {
    const radios = options.map(([value, text]) => {
      const input = element("input", {
        type: "radio",
        name: `${id} ${key}`,
        value: JSON.stringify({ [key]: value }),
        checked: chosen[key] === value,
      });
      return element("label", {}, input, element("span", {}, text));
    });
    return element("fieldset", {}, element("legend", {}, title), ...radios);
  };
  $(id).replaceChildren(row("size", say("Size"), sizes), row("level", say("Level"), levels));
}

/**
 * Call a handler whenever the player picks a board size or a difficulty level inside an element.
 * The element's radio buttons must have been made by `drawChoices`.
 * @param {string} id
 * @param {(picked: Partial<Chosen>) => unknown} handler
 */
export function onChoice(id, handler) {
  $(id).addEventListener("change", ({ target }) => {
    handler(JSON.parse(/** @type {HTMLInputElement} */ (target).value));
  });
}
