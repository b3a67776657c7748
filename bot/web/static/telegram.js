// The bridge to the Telegram client. Nothing here waits for an answer, as some clients give none.

/**
 * How many pixels at each edge of the page are covered, as by a notch or by the client's buttons.
 * @typedef {{ top?: number, bottom?: number, left?: number, right?: number }} Insets
 */

const fragment = new URLSearchParams(location.hash.slice(1));
const query = new URLSearchParams(location.search);
const host = /** @type {Window & Record<string, any>} */ (/** @type {unknown} */ (window));
const root = document.documentElement;
/** @type {Map<string, (data: any) => void>} */
const handlers = new Map();

/** The version of the Mini App interface that the client has. */
const version = parseFloat(fragment.get("tgWebAppVersion") ?? "") || 6;

/** The signed text by which Telegram says who has opened the app. */
export const launchData = fragment.get("tgWebAppData") ?? "";
const launch = new URLSearchParams(launchData);
/** @type {{ id?: number, language_code?: string }} The page does not verify this user. */
export const user = parse(launch.get("user"));
/** The target that the app was opened on, or that it showed before a reload. */
export const firstTarget =
  query.get("open") ?? query.get("tgWebAppStartParam") ?? launch.get("start_param") ?? "";

/**
 * Send an event to the client, unless the client is too old to know it.
 * @param {string} eventType
 * @param {object} eventData
 * @param {number} since The first version that has the event.
 */
function post(eventType, eventData = {}, since = 6) {
  if (version < since) return;
  if (host.TelegramWebviewProxy) {
    host.TelegramWebviewProxy.postEvent(eventType, JSON.stringify(eventData));
  } else if (parent !== window) {
    parent.postMessage(JSON.stringify({ eventType, eventData }), "*");
  }
}

/**
 * Set the one handler for a type of event from the client.
 * @param {string} eventType
 * @param {(data: any) => void} handler
 */
export function on(eventType, handler) {
  handlers.set(eventType, handler);
}

/** Listen to the client, tell it that the page is ready, and follow its theme and its size. */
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
  post("web_app_request_theme");
  post("web_app_request_viewport");
  post("web_app_setup_swipe_behavior", { allow_vertical_swipe: false }, 7.7);
  post("web_app_request_safe_area", {}, 8);
  post("web_app_request_content_safe_area", {}, 8);
}

/** Ask the client to close the app. */
export const close = () => post("web_app_close");

/**
 * Have the client open a link to t.me.
 * @param {string} url
 */
export function openLink(url) {
  const { pathname, search } = new URL(url);
  if (version < 6.1) open(url);
  else post("web_app_open_tg_link", { path_full: pathname + search });
}

/**
 * Show or hide the back button in the client's header.
 * @param {boolean} isVisible
 */
export function showBackButton(isVisible) {
  post("web_app_setup_back_button", { is_visible: isVisible }, 6.1);
}

/**
 * Ask the client for a short vibration.
 * @param {"slide" | "success" | "warning"} kind
 */
export function vibrate(kind) {
  const data =
    kind === "slide"
      ? { type: "impact", impact_style: "light" }
      : { type: "notification", notification_type: kind };
  post("web_app_trigger_haptic_feedback", data, 6.1);
}

/**
 * Give the stylesheet the client's colours, and have the client's header match the page.
 * @param {Record<string, string>} theme
 */
function setTheme(theme) {
  for (const [name, color] of Object.entries(theme)) {
    if (/^#[0-9a-f]{6}$/i.test(color)) root.style.setProperty(`--${name}`, color);
  }
  if (!theme.bg_color) return;
  const green = parseInt(theme.bg_color.slice(3, 5), 16);
  root.style.colorScheme = green < 128 ? "dark" : "light";
  post("web_app_set_header_color", { color_key: "bg_color" }, 6.1);
  post("web_app_set_background_color", { color: theme.bg_color }, 6.1);
}

/**
 * Tell the stylesheet how much of each edge the device and the client cover between them.
 * @param {{ device: Insets, content: Insets }} insets
 */
function setInsets(insets) {
  for (const side of /** @type {const} */ (["top", "bottom", "left", "right"])) {
    const sum = (insets.device[side] ?? 0) + (insets.content[side] ?? 0);
    root.style.setProperty(`--${side}`, `${sum}px`);
  }
}

/**
 * Return the value of some JSON, or an empty object if it is missing or malformed.
 * @param {unknown} json
 */
function parse(json) {
  try {
    return JSON.parse(String(json)) ?? {};
  } catch {
    return {};
  }
}
