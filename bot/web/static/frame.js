// The drawing of the whole page, which happens at most once a frame.
//
// This module draws what all screens share: the notice, the dialog, the toast, the back button and
// the focus. It leaves the rest to the screens that are on show.

import { $, CLOSED_BY_PAGE, dialog, element, hasChanged, write } from "./dom.js";
import { state } from "./state.js";
import { showBackButton } from "./telegram.js";
import { say } from "./words.js";

/** Draw the page in the coming frame. Input is handled before that, so a press shows at once. */
export function requestDraw() {
  if (state.isDrawRequested) return;
  state.isDrawRequested = true;
  requestAnimationFrame(() => {
    state.isDrawRequested = false;
    draw();
  });
}

/** Make the whole page match the state. */
function draw() {
  const { words, toast, focus } = state;
  if (hasChanged("language", words)) {
    document.documentElement.lang = words.language.replace("_", "-");
  }
  if (state.loaded.has("play")) document.getElementById("failure")?.remove();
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

/** Draw the screens that are on show and hide the others. With none on show, draw the notice. */
function drawScreens() {
  const { screen, shown } = state;
  const message = screen && "text" in screen ? screen : null;
  const isConnecting = state.isDisconnected || state.hasLoadFailed;
  // The last screen stays in sight for the moment that the next one's code takes to come.
  const awaitsCode = screen !== null && !message && shown.size === 0;
  if (awaitsCode && !isConnecting) return;
  for (const name of state.loaded.keys()) $(name).toggleAttribute("hidden", !shown.has(name));
  for (const { screen, subject } of shown.values()) screen.draw(subject);
  $("notice").toggleAttribute("hidden", shown.size > 0);
  if (shown.size > 0) return;
  write("notice-text", message?.text ?? (isConnecting && say("Connecting…")));
  write("notice-button", message && (message.type === "goodbye" ? say("Close") : say("Pictures")));
}

/** Open, replace or close the dialog. Each answer's button has the answer's index as its value. */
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
