// Small helpers that find, make and fill the page's elements.

/** @import { Picture } from "./state.js" */
/** @import { Day, Setting } from "./types.js" */
import { dotted, say } from "./words.js";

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
 * @param {string | Element} which The element, or its id.
 * @param {string} name
 */
export function label(which, name) {
  const target = typeof which === "string" ? $(which) : which;
  if (target.getAttribute("title") === name) return;
  target.setAttribute("aria-label", name);
  target.setAttribute("title", name);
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
 * Tint the page with a picture's strongest hue. With no picture, the tint is the tray's navy.
 * @param {Picture | null | undefined} picture
 */
export function setTint(picture) {
  $("tint").style.setProperty("--hue", picture?.hue ?? "");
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
 * Make a drop-down list show a setting's choices, with the chosen one selected.
 * The list's element is kept between updates, so that it keeps the focus.
 * @param {Element} list
 * @param {Setting} setting
 */
export function drawChoices(list, { name, choices, chosen }) {
  if (hasChanged(`choices in ${list.id}`, String(choices))) {
    list.replaceChildren(...choices.map(([value, text]) => new Option(text, value)));
  }
  Object.assign(list, { name, value: chosen });
}

/**
 * Make a row of three stars, of which some are lit.
 * @param {number} count
 */
export function starRow(count) {
  const stars = [1, 2, 3].map((star) => element("i", { className: star <= count ? "is-lit" : "" }));
  const row = element("span", { className: "stars" }, ...stars);
  row.setAttribute("role", "img");
  row.setAttribute("aria-label", say("Stars: {count} of 3", { count }));
  return row;
}

/**
 * Make the mark for one day of the streak. It is a button if it is given a screen to open.
 * @param {Day} day
 * @param {string | null} target
 */
export function dayMark({ label: text, name, is_solved: isSolved, is_today: isToday }, target) {
  const mark = target ? element("button", { value: target }, text) : element("span", {}, text);
  if (!target) mark.setAttribute("role", "img");
  mark.className = "day";
  mark.classList.toggle("is-solved", isSolved);
  mark.classList.toggle("is-today", isToday);
  label(mark, dotted(name, isSolved ? say("Solved!") : say("Not solved")));
  return mark;
}

/**
 * Make a list row that opens a screen when pressed. It holds a thumbnail, a title, a line of
 * detail, and then the elements in `rest`.
 * @param {{ target: string, picture: string | null, title: string, detail: string }} entry
 * @param {Node[]} rest
 */
export function listRow({ target, picture, title, detail }, ...rest) {
  const thumbnail = element("span", { className: "picture" });
  thumbnail.dataset.picture = picture ?? "";
  const lines = element("span", {}, element("bdi", {}, title), element("small", {}, detail));
  return element("button", { className: "row", value: target }, thumbnail, lines, ...rest);
}

/**
 * Paint each element inside a screen that names a gallery picture in its `data-picture`.
 * @param {string} id
 * @param {Map<string, Picture | null>} pictures
 */
export function drawThumbnails(id, pictures) {
  for (const each of $(id).querySelectorAll("[data-picture]")) {
    const target = /** @type {HTMLElement} */ (each);
    setPicture(target, pictures.get(target.dataset.picture ?? ""));
  }
}

/**
 * Make a button lead to another page of its screen, or dim it if there is no such page.
 * The button is not disabled, since that would take the focus from it.
 * @param {string} id
 * @param {string} name
 * @param {string | null} target
 */
export function drawPageButton(id, name, target) {
  label(id, name);
  $(id).setAttribute("value", target ?? "");
  $(id).setAttribute("aria-disabled", String(!target));
}
