// The sheet that shows a Mini App, and the client's side of Telegram's postMessage bridge.
//
// Where Telegram's clients differ, the sheet does what is hardest on an app.

/** @typedef {Record<string, string>} Theme */
/** @typedef {{ is_visible?: boolean, color?: string, color_key?: string, path_full?: string, id?: string, query?: string }} EventData */
/**
 * @typedef {object} App
 * @property {HTMLIFrameElement} frame
 * @property {string} origin The launch origin, the only one that may use the bridge.
 * @property {boolean} hasBackButton
 * @property {EventData} header The colour, or the theme's key, that the app chose for the header.
 */

/** @type {Record<string, [light: string, dark: string]>} */
const COLORS = {
  bg_color: ["#ffffff", "#1a232e"],
  secondary_bg_color: ["#eff3f7", "#10171f"],
  section_bg_color: ["#ffffff", "#1a232e"],
  header_bg_color: ["#ffffff", "#1a232e"],
  bottom_bar_bg_color: ["#eff3f7", "#10171f"],
  section_separator_color: ["#e1e6ec", "#10171f"],
  text_color: ["#16202a", "#eef2f6"],
  hint_color: ["#64727f", "#94a3b3"],
  subtitle_text_color: ["#64727f", "#94a3b3"],
  section_header_text_color: ["#1f70c9", "#6cb4f8"],
  accent_text_color: ["#1f70c9", "#6cb4f8"],
  link_color: ["#1f70c9", "#6cb4f8"],
  button_color: ["#2478d2", "#2c6cb0"],
  button_text_color: ["#ffffff", "#ffffff"],
  destructive_text_color: ["#cf4039", "#f2726b"],
};
const NO_INSETS = { top: 0, bottom: 0, left: 0, right: 0 };
// The app keeps its own origin, which differs from the chat's, so it can't reach into this page.
const SANDBOX = "allow-scripts allow-same-origin allow-forms allow-modals allow-popups";

const dialog = /** @type {HTMLDialogElement} */ (find(".sheet-layer"));
const header = find(".sheet-header");
const headerButton = find(".sheet-button");
const content = find(".sheet-content");
const tab = find(".sheet-tab");
const darkScheme = matchMedia("(prefers-color-scheme: dark)");

/** @type {App | null} */
let app = null;

/** @returns {Theme} */
export function themeParams() {
  const index = darkScheme.matches ? 1 : 0;
  return Object.fromEntries(Object.entries(COLORS).map(([key, pair]) => [key, pair[index]]));
}

/**
 * Open an app. One that is already open is only raised, and the new address is dropped, as in
 * Telegram Desktop, Web K and Telegram for macOS.
 * @param {string} url A launch URL, with the launch data in its fragment.
 * @param {string} title
 */
export function openMiniApp(url, title) {
  if (app) return raise();
  const frame = document.createElement("iframe");
  frame.className = "mini-app";
  frame.title = title;
  frame.setAttribute("sandbox", SANDBOX);
  frame.src = url;
  frame.onload = () => {
    content.ariaBusy = "false";
    sendViewport();
    frame.focus();
  };
  app = { frame, origin: new URL(url).origin, hasBackButton: false, header: {} };
  find(".sheet-title").textContent = title;
  drawHeader(app);
  content.ariaBusy = "true";
  content.append(frame);
  setSheetShown(true);
}

/** Put the app out of sight, and leave it running. */
export function minimiseMiniApp() {
  if (!app) return;
  setSheetShown(false);
  sendVisibility();
}

export function closeMiniApp() {
  if (!app) return;
  setSheetShown(false);
  app.frame.remove();
  app = null;
  tab.hidden = true;
}

function raise() {
  setSheetShown(true);
  sendVisibility();
}

/** @param {boolean} isShown */
function setSheetShown(isShown) {
  // Closing returns the focus to the chat, which must not be inert by then.
  if (isShown) dialog.show();
  setChatInert(isShown);
  if (isShown) app?.frame.focus();
  else dialog.close();
  tab.hidden = isShown;
}

/**
 * @param {App} app
 * @param {unknown} type
 * @param {EventData} data
 */
function handleEvent(app, type, data) {
  switch (type) {
    case "web_app_ready":
      content.ariaBusy = "false";
      return;
    case "web_app_close":
      return closeMiniApp();
    case "web_app_open_tg_link":
      closeMiniApp();
      return void dispatchEvent(
        new CustomEvent("openlink", { detail: `https://t.me${data.path_full}` }),
      );
    case "web_app_send_prepared_message":
      return void dispatchEvent(
        new CustomEvent("sendprepared", { detail: { id: data.id, answer: answerPrepared } }),
      );
    case "web_app_switch_inline_query":
      closeMiniApp();
      return void dispatchEvent(new CustomEvent("switchinline", { detail: data.query }));
    case "web_app_request_write_access":
      if (!confirm("Allow the bot to message you?")) {
        return send("write_access_requested", { status: "cancelled" });
      }
      dispatchEvent(new Event("allowwriting"));
      return send("write_access_requested", { status: "allowed" });
    case "web_app_request_theme":
      return sendTheme();
    // Web K ignores `web_app_request_viewport`, and keeps the back button after `iframe_ready`.
    case "web_app_request_safe_area":
      return send("safe_area_changed", NO_INSETS);
    case "web_app_request_content_safe_area":
      return send("content_safe_area_changed", NO_INSETS);
    case "web_app_setup_back_button":
      app.hasBackButton = Boolean(data.is_visible);
      return drawHeader(app);
    case "web_app_set_header_color":
      app.header = data;
      return drawHeader(app);
  }
}

/**
 * @param {string} eventType
 * @param {object} [eventData]
 */
function send(eventType, eventData) {
  app?.frame.contentWindow?.postMessage(JSON.stringify({ eventType, eventData }), app.origin);
}

/**
 * Tell the app whether its prepared message was sent. Web K closes the app if it was.
 * @param {boolean} wasSent
 */
function answerPrepared(wasSent) {
  if (wasSent) closeMiniApp();
  else send("prepared_message_failed", { error: "USER_DECLINED" });
}

function sendTheme() {
  send("theme_changed", { theme_params: themeParams() });
}

function sendVisibility() {
  send("visibility_changed", { is_visible: dialog.open && !document.hidden });
}

function sendViewport() {
  if (!dialog.open) return;
  const height = content.clientHeight;
  send("viewport_changed", { height, is_expanded: true, is_state_stable: true });
}

/** @param {App} app */
function drawHeader({ hasBackButton, header: { color = "", color_key = "header_bg_color" } }) {
  headerButton.ariaLabel = hasBackButton ? "Back" : "Close";
  const background = /^#[0-9a-f]{6}$/i.test(color) ? color : themeParams()[color_key];
  header.style.setProperty("--header", background ?? "");
}

function goBackOrClose() {
  if (!app?.hasBackButton) return closeMiniApp();
  send("back_button_pressed");
  app.frame.focus();
}

/**
 * The dialog is not modal, so that the chats and players beside it stay within reach.
 * @param {boolean} isInert
 */
function setChatInert(isInert) {
  for (const part of document.querySelectorAll(".chat > :not(.sheet-layer)")) {
    part.toggleAttribute("inert", isInert);
  }
}

/** @param {string} selector */
function find(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/**
 * @param {unknown} message
 * @returns {{ eventType?: unknown, eventData?: EventData } | null}
 */
function parseEvent(message) {
  try {
    return typeof message === "string" ? JSON.parse(message) : null;
  } catch {
    return null;
  }
}

window.addEventListener("message", ({ source, origin, data }) => {
  if (!app || source !== app.frame.contentWindow || origin !== app.origin) return;
  const event = parseEvent(data);
  if (event) handleEvent(app, event.eventType, event.eventData ?? {});
});
document.addEventListener("visibilitychange", sendVisibility);
darkScheme.addEventListener("change", () => {
  if (app) drawHeader(app);
  sendTheme();
});
// A frame that is still loading has no origin to post to.
new ResizeObserver(() => content.ariaBusy === "false" && sendViewport()).observe(content);
headerButton.onclick = goBackOrClose;
find(".sheet-reload").onclick = () => send("reload_iframe");
find(".sheet-minimise").onclick = minimiseMiniApp;
tab.onclick = raise;
dialog.addEventListener("keydown", ({ key }) => key === "Escape" && goBackOrClose());
