// The code that draws the whole page, at most once in each animation frame.
//
// This module draws what all screens share: the notice, the dialog, the toast, the back button and
// the focus. It leaves the rest to the screens that are on show.

import { $, CLOSED_BY_PAGE, dialog, element, hasChanged, write } from "./dom.js";
import { state } from "./state.js";
import { showBackButton } from "./telegram.js";
import { say } from "./words.js";

/**
 * Schedule one drawing of the page for the browser's next animation frame.
 * The browser handles input before that frame, so a press shows at once.
 */
export function requestDraw() {
  if (state.isDrawRequested) return;
  state.isDrawRequested = true;
  requestAnimationFrame(() => {
    state.isDrawRequested = false;
    draw();
  });
}

/** Draw the whole page from the current contents of `state`. */
function draw() {
  const { words, toast, focus } = state;
  if (hasChanged("language", words)) {
    document.documentElement.lang = words.language.replace("_", "-");
  }
  drawDialog();
  drawScreens();
  if (hasChanged("toast", toast)) {
    if (toast.isShown) $("toast").textContent = toast.text;
    $("toast").classList.toggle("shown", toast.isShown);
  }
  const canGoBack = state.dialog !== null || state.review !== null || state.backTarget !== null;
  if (hasChanged("back button", canGoBack)) showBackButton(canGoBack);
  if (focus && hasChanged("focus", focus)) $(focus.id).focus({ preventScroll: true });
}

/**
 * Draw the app's active screens and hide the others.
 * If no screen is active, show a notice instead, such as "Connecting…".
 */
function drawScreens() {
  const { screen, shown } = state;
  const message = screen && "text" in screen ? screen : null;
  const isConnecting = state.isDisconnected || state.isCodeOverdue;
  // The previous screen stays visible while the next screen's code is loading.
  const awaitsCode = screen !== null && !message && shown.size === 0;
  if (awaitsCode && !isConnecting) return;
  for (const name of state.loaded.keys()) $(name).toggleAttribute("hidden", !shown.has(name));
  for (const { screen, subject } of shown.values()) screen.draw(subject);
  $("notice").toggleAttribute("hidden", shown.size > 0);
  if (shown.size > 0) return;
  write("notice-text", message?.text ?? (isConnecting && say("Connecting…")));
  write("notice-button", message && (message.type === "goodbye" ? say("Close") : say("Pictures")));
}

/**
 * Open, replace or close the page's dialog, so that it matches `state.dialog`.
 * Each answer's button has the answer's index as its value.
 */
function drawDialog() {
  if (!hasChanged("dialog", state.dialog)) return;
  dialog.close(CLOSED_BY_PAGE);
  if (!state.dialog) return;
  write("question", state.dialog.text);
  const buttons = state.dialog.answers.map(({ text, style = "" }, index) =>
    element("button", { className: style, value: String(index) }, text),
  );
  const cancel = element("button", { autofocus: true, value: "cancel" }, say("Cancel"));
  $("answers").replaceChildren(...buttons, cancel);
  dialog.returnValue = "";
  dialog.showModal();
}
