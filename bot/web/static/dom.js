// Small helpers for the page's elements, and the toast and the dialog that every screen shares.

/** @import { Choices } from "./loose-types.js" */
import { say } from "./words.js";

const TOAST_LIFE = 3500;
let toastTimer = 0;

/** @param {string} id */
export const $ = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

export const dialog = /** @type {HTMLDialogElement} */ ($("dialog"));
export const prefersReducedMotion = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/**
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
 * An element with no text is hidden. One that is unchanged costs no layout, and is not read aloud.
 * @param {string | Element} which
 * @param {string | number | null | undefined | false} text
 */
export function write(which, text) {
  const target = typeof which === "string" ? $(which) : which;
  const wanted = text || text === 0 ? String(text) : "";
  if (target.textContent !== wanted) target.textContent = wanted;
  target.toggleAttribute("hidden", !wanted);
}

/**
 * @param {string} id
 * @param {string} name
 */
export function label(id, name) {
  if ($(id).title === name) return;
  $(id).setAttribute("aria-label", name);
  $(id).title = name;
}

/** @param {string} text */
export function toast(text) {
  $("toast").textContent = text;
  $("toast").classList.add("shown");
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => $("toast").classList.remove("shown"), TOAST_LIFE);
}

/**
 * @param {string} question
 * @param {[text: string, action: () => unknown, className?: string][]} answers
 */
export function offer(question, answers) {
  write("question", question);
  const buttons = answers.map(([text, action, className = ""]) => {
    const onclick = (/** @type {Event} */ event) => {
      event.preventDefault();
      dialog.close();
      action();
    };
    return element("button", { className, onclick }, text);
  });
  $("answers").replaceChildren(...buttons, element("button", { autofocus: true }, say("Cancel")));
  dialog.showModal();
}

dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());

/**
 * Rows of sizes and levels, which change `chosen`.
 * @param {HTMLElement} parent
 * @param {Choices} choices
 * @param {{ size: number, level: string }} chosen
 */
export function showChoices(parent, { sizes, levels }, chosen) {
  /** @type {(key: "size" | "level", title: string, options: [number | string, string][]) => Node} */
  const row = (key, title, options) => {
    const radios = options.map(([value, text]) => {
      const onchange = () => Object.assign(chosen, { [key]: value });
      const name = `${parent.id} ${key}`;
      const input = element("input", {
        type: "radio",
        name,
        checked: chosen[key] === value,
        onchange,
      });
      return element("label", {}, input, element("span", {}, text));
    });
    return element("fieldset", {}, element("legend", {}, title), ...radios);
  };
  parent.replaceChildren(row("size", say("Size"), sizes), row("level", say("Level"), levels));
}
