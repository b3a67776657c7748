// Small helpers that find, make and fill the page's elements.

/** @import { Chosen, Picture } from "./state.js" */
/** @import { Choices } from "./types.js" */
import { say } from "./words.js";

/** The dialog's `returnValue` when the page closed it, and not the player by pressing Escape. */
export const CLOSED_BY_PAGE = "page";

/** @type {Map<string, unknown[]>} What each part of the page was last drawn from. */
const drawnFrom = new Map();

/**
 * Return the element that has an id.
 * @param {string} id
 */
export const $ = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

export const dialog = /** @type {HTMLDialogElement} */ ($("dialog"));

/**
 * Tell whether a part of the page was last drawn from other values than these, and remember these.
 * It guards drawing that must not be repeated, such as replacing buttons or starting an animation.
 * @param {string} part Any name that no other caller uses.
 * @param {unknown[]} values They are compared by identity.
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
 * Give an element the name that a screen reader says and a tooltip shows.
 * @param {string} id
 * @param {string} name
 */
export function label(id, name) {
  if ($(id).title === name) return;
  $(id).setAttribute("aria-label", name);
  $(id).title = name;
}

/**
 * Set the picture that the stylesheet paints on an element and its children. Null removes it.
 * @param {HTMLElement} target
 * @param {Picture | null | undefined} picture
 */
export function setPicture(target, picture) {
  if (picture) target.style.setProperty("--picture", `url("${picture.url}")`);
  else target.style.removeProperty("--picture");
}

/**
 * Make a tag with a player's name. Its colour comes from their id, so it is the same for everyone.
 * @param {number} player
 * @param {string} name
 */
export function nameTag(player, name) {
  const tag = element("bdi", { className: "person" }, name);
  tag.style.setProperty("--hue", String((player * 137) % 360));
  return tag;
}

/**
 * Call a handler with the value of whichever button inside an element is pressed.
 * Drawing can then replace the buttons without knowing what they do.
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
 * Fill an element with a row of radio buttons for the size, and another for the level.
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
 * Call a handler with the size or the level that is picked in the rows that `drawChoices` made.
 * @param {string} id
 * @param {(picked: Partial<Chosen>) => unknown} handler
 */
export function onChoice(id, handler) {
  $(id).addEventListener("change", ({ target }) => {
    handler(JSON.parse(/** @type {HTMLInputElement} */ (target).value));
  });
}
