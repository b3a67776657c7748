// The code that exchanges events with the Telegram client in which the page runs.
//
// Nothing here waits for an answer, because some clients give none.

/** @import { Cue } from "./state.js" */

/**
 * How many pixels are covered at each edge of the page, such as by a notch or Telegram's buttons.
 * @typedef {{ top?: number, bottom?: number, left?: number, right?: number }} Insets
 */

const fragment = new URLSearchParams(location.hash.slice(1));
const query = new URLSearchParams(location.search);
const host = /** @type {Window & Record<string, any>} */ (/** @type {unknown} */ (window));
const root = document.documentElement;
/** @type {Map<string, (data: any) => void>} */
const handlers = new Map();

/** The version of the Mini App interface that the user's Telegram client supports. */
const version = fragment.get("tgWebAppVersion") ?? "";

/**
 * Whether a tap on a link may only bring the already open app to the front, without loading the
 * link's address. The clients in the pattern are known to load the address.
 */
export const mayDropAddress = !/^(android|ios|weba)/.test(fragment.get("tgWebAppPlatform") ?? "");

/** The signed text in which Telegram says who has opened the app. */
export const launchData = fragment.get("tgWebAppData") ?? "";
const launch = new URLSearchParams(launchData);
/**
 * The Telegram user who opened the app. The page does not verify these details.
 * @type {{ id?: number, language_code?: string, allows_write_to_pm?: boolean }}
 */
export const user = parse(launch.get("user"));
/**
 * The string that names the first screen to open, taken from the link that launched the app.
 * After a reload, it names the screen that the page was showing.
 */
export const firstTarget =
  query.get("open") ?? query.get("tgWebAppStartParam") ?? launch.get("start_param") ?? "";

/**
 * Tell whether the Telegram client supports a version of the Mini App interface.
 * Versions are not decimals: 7.10 comes after 7.9. A client that names none is taken for 6.0.
 * @param {string} wanted
 */
export function supports(wanted) {
  const [major, minor = 0] = (/^\d/.test(version) ? version : "6.0").split(".").map(Number);
  const [wantedMajor, wantedMinor] = wanted.split(".").map(Number);
  return major === wantedMajor ? minor >= wantedMinor : major > wantedMajor;
}

/**
 * Send an event to the Telegram client, unless the client is too old to support that event.
 * @param {string} eventType
 * @param {object} eventData
 * @param {string} since The first version of the Mini App interface that has the event.
 */
export function post(eventType, eventData = {}, since = "6.0") {
  if (!supports(since)) return;
  if (host.TelegramWebviewProxy) {
    host.TelegramWebviewProxy.postEvent(eventType, JSON.stringify(eventData));
  } else if (parent !== window) {
    parent.postMessage(JSON.stringify({ eventType, eventData }), "*");
  }
}

/**
 * Set the handler for a type of event from the Telegram client, replacing any earlier handler.
 * @param {string} eventType
 * @param {(data: any) => void} handler
 */
export function on(eventType, handler) {
  handlers.set(eventType, handler);
}

/**
 * Start exchanging events with the Telegram client, and tell the client that the page is ready.
 * From then on, the page follows the client's theme and size.
 */
export function connect() {
  /** @type {{ device: Insets, content: Insets }} */
  const insets = { device: {}, content: {} };
  /** @type {(eventType: string, data: unknown) => void} */
  const receiveEvent = (eventType, data) => handlers.get(eventType)?.(data ?? {});
  // Android calls the first of these, and other native clients the second.
  host.Telegram = { WebView: { receiveEvent } };
  host.TelegramGameProxy = { receiveEvent };
  // Web clients post their events as messages.
  addEventListener("message", ({ source, data }) => {
    const { eventType, eventData } = parse(data);
    if (source === parent) receiveEvent(eventType, eventData);
  });
  on("theme_changed", (data) => setTheme(data.theme_params ?? {}));
  on("safe_area_changed", (data) => setInsets(Object.assign(insets, { device: data })));
  on("content_safe_area_changed", (data) => setInsets(Object.assign(insets, { content: data })));
  on("viewport_changed", ({ height, is_state_stable }) => {
    if (height && is_state_stable) root.style.setProperty("--viewport", `${height}px`);
  });
  on("reload_iframe", () => {
    post("iframe_will_reload");
    location.reload();
  });
  if (parent !== window) post("iframe_ready", { reload_supported: true });
  setTheme(parse(fragment.get("tgWebAppThemeParams")));
  post("web_app_ready");
  post("web_app_expand");
  // Hide the back button, since clients keep it across a reload and nothing handles its presses
  // until the router starts.
  showBackButton(false);
  post("web_app_request_theme");
  post("web_app_request_viewport");
  post("web_app_setup_swipe_behavior", { allow_vertical_swipe: false }, "7.7");
  post("web_app_request_safe_area", {}, "8.0");
  post("web_app_request_content_safe_area", {}, "8.0");
}

/** Ask the Telegram client to close the app. */
export const close = () => post("web_app_close");

/** Have the Telegram client ask the user to let the bot write to them, if the bot can't yet. */
export function askToWrite() {
  if (!user.allows_write_to_pm) post("web_app_request_write_access", {}, "6.9");
}

/**
 * Ask the Telegram client to open a t.me link.
 * @param {string} url
 */
export function openLink(url) {
  const { pathname, search } = new URL(url);
  if (!supports("6.1")) open(url);
  else post("web_app_open_tg_link", { path_full: pathname + search });
}

/**
 * Show or hide the back button in the Telegram client's header.
 * @param {boolean} isVisible
 */
export function showBackButton(isVisible) {
  post("web_app_setup_back_button", { is_visible: isVisible }, "6.1");
}

/**
 * Ask the Telegram client to vibrate the device briefly.
 * A finished row has no vibration of its own, since its slide has just had one.
 * @param {Cue} event
 */
export function vibrate(event) {
  if (event === "row") return;
  const data =
    event === "slide"
      ? { type: "impact", impact_style: "light" }
      : { type: "notification", notification_type: event === "loss" ? "warning" : "success" };
  post("web_app_trigger_haptic_feedback", data, "6.1");
}

/** Ask the client about the app's shortcut. It may answer with `home_screen_checked`. */
export const checkShortcut = () => post("web_app_check_home_screen", {}, "8.0");

/** Have the client offer to put a shortcut to the app on the device's home screen. */
export const addShortcut = () => post("web_app_add_to_home_screen", {}, "8.0");

/**
 * Apply the colours of the Telegram client's theme to the page.
 * The client's header and background are set to match the page.
 * @param {Record<string, string>} theme
 */
function setTheme(theme) {
  for (const [name, color] of Object.entries(theme)) {
    if (/^#[0-9a-f]{6}$/i.test(color)) root.style.setProperty(`--${name}`, color);
  }
  const isDark = theme.bg_color
    ? parseInt(theme.bg_color.slice(3, 5), 16) < 128
    : matchMedia("(prefers-color-scheme: dark)").matches;
  root.classList.toggle("is-dark", isDark);
  if (!theme.bg_color) return;
  post("web_app_set_header_color", { color_key: "bg_color" }, "6.1");
  post("web_app_set_background_color", { color: theme.bg_color }, "6.1");
}

/**
 * Set the CSS variables that say how many pixels are covered at each edge of the page.
 * Each is the sum of what the device covers, as with a notch, and what Telegram's buttons cover.
 * @param {{ device: Insets, content: Insets }} insets
 */
function setInsets(insets) {
  for (const side of /** @type {const} */ (["top", "bottom", "left", "right"])) {
    const sum = (insets.device[side] ?? 0) + (insets.content[side] ?? 0);
    root.style.setProperty(`--${side}`, `${sum}px`);
  }
}

/**
 * Parse a JSON string, returning an empty object if the string is missing or malformed.
 * @param {unknown} json
 */
function parse(json) {
  try {
    return JSON.parse(String(json)) ?? {};
  } catch {
    return {};
  }
}
