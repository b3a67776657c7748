// Inline mode in the local chat: the list of results over the composer, and the list of chats.

/**
 * @typedef {{ id: string, title: string, description: string, thumbnail_url: string | null }} Result
 * @typedef {{ text: string, start_parameter: string }} TopButton
 * @typedef {{ text: string, results: Result[], button: TopButton | null }} Query
 */

const list = /** @type {HTMLElement} */ (document.querySelector(".results"));
const picker = /** @type {HTMLDialogElement} */ (document.querySelector(".chat-picker"));

/**
 * Show the results of an inline query, or hide the list if there is none.
 * @param {Query | null} query
 * @param {(resultId: string) => void} onChoose
 * @param {(startParameter: string) => void} onStart This handles the button over the results.
 */
export function drawResults(query, onChoose, onStart) {
  const state = JSON.stringify(query);
  if (list.dataset.state === state) return;
  list.dataset.state = state;
  list.hidden = !query?.button;
  if (!query?.button) return;
  const { text, start_parameter: parameter } = query.button;
  const rows = query.results.map((result) =>
    button("result", rowOf(result), () => onChoose(result.id)),
  );
  list.replaceChildren(
    button("top-button", [text], () => onStart(parameter)),
    ...rows,
  );
}

/**
 * Ask which chat something is to be sent to.
 * @param {Record<string, string>} names The name of each chat on offer, by its kind.
 * @returns {Promise<string | null>} The chosen chat's kind, or null if the player cancelled.
 */
export function pickChat(names) {
  const choices = Object.entries(names).map(([kind, name]) =>
    button("", [name], () => picker.close(kind)),
  );
  picker.querySelector(".choices")?.replaceChildren(...choices);
  picker.returnValue = "";
  picker.showModal();
  return new Promise((resolve) => (picker.onclose = () => resolve(picker.returnValue || null)));
}

/** @param {Result} result */
function rowOf({ title, description, thumbnail_url: address }) {
  const about = document.createElement("span");
  about.append(
    Object.assign(document.createElement("b"), { textContent: title }),
    Object.assign(document.createElement("small"), { textContent: description }),
  );
  if (!address) return [about];
  // Telegram shows results that are photos in a grid, without their words.
  const src = `/thumbnail?url=${encodeURIComponent(address)}`;
  return [Object.assign(new Image(), { loading: "lazy", alt: `${title}, ${description}`, src })];
}

/**
 * @param {string} className
 * @param {(Node | string)[]} children
 * @param {() => void} onclick
 */
function button(className, children, onclick) {
  const made = Object.assign(document.createElement("button"), { className, onclick });
  made.append(...children);
  return made;
}
