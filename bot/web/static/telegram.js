// The bridge to the Telegram client. Nothing here waits for an answer, as some clients give none.

/** @typedef {{ top?: number, bottom?: number, left?: number, right?: number }} Insets */

const fragment = new URLSearchParams(location.hash.slice(1));
const query = new URLSearchParams(location.search);
const host = /** @type {Window & Record<string, any>} */ (/** @type {unknown} */ (window));
const root = document.documentElement;
/** @type {Map<string, (data: any) => void>} */
const handlers = new Map();
/** @type {Record<string, Insets>} */
const insets = { device: {}, content: {} };

const version = parseFloat(fragment.get("tgWebAppVersion") ?? "") || 6;

export const launchData = fragment.get("tgWebAppData") ?? "";
const launch = new URLSearchParams(launchData);
/** @type {{ id?: number, language_code?: string }} Unchecked: it only names what we store. */
export const user = parse(launch.get("user"));
export const firstTarget =
  query.get("open") ?? query.get("tgWebAppStartParam") ?? launch.get("start_param") ?? "";

/**
 * @param {string} eventType
 * @param {object} eventData
 * @param {number} since The version of the client that first knew it.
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
 * @param {string} eventType
 * @param {(data: any) => void} handler
 */
export function on(eventType, handler) {
  handlers.set(eventType, handler);
}

export function connect() {
  /** @type {(eventType: string, data: unknown) => void} */
  const receiveEvent = (eventType, data) => handlers.get(eventType)?.(data ?? {});
  host.Telegram = { WebView: { receiveEvent } };
  host.TelegramGameProxy = { receiveEvent };
  addEventListener("message", ({ source, data }) => {
    const { eventType, eventData } = parse(data);
    if (source === parent) receiveEvent(eventType, eventData);
  });
  on("theme_changed", (data) => setTheme(data.theme_params ?? {}));
  on("safe_area_changed", (data) => setInsets("device", data));
  on("content_safe_area_changed", (data) => setInsets("content", data));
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

let isMinimised = false;

/** A minimised app's document need not be hidden. */
export const isHidden = () => isMinimised || document.hidden;

/** @param {() => void} handler */
export function onVisibility(handler) {
  document.addEventListener("visibilitychange", handler);
  on("visibility_changed", ({ is_visible }) => {
    isMinimised = is_visible === false;
    handler();
  });
}

export const close = () => post("web_app_close");

/** @param {string} url On t.me. */
export function openLink(url) {
  const { pathname, search } = new URL(url);
  if (version < 6.1) open(url);
  else post("web_app_open_tg_link", { path_full: pathname + search });
}

let hasBackButton = false;

/** @param {boolean} isVisible */
export function showBackButton(isVisible) {
  if (isVisible === hasBackButton) return;
  hasBackButton = isVisible;
  post("web_app_setup_back_button", { is_visible: isVisible }, 6.1);
}

/** @param {"slide" | "success" | "warning"} kind */
export function vibrate(kind) {
  const data =
    kind === "slide"
      ? { type: "impact", impact_style: "light" }
      : { type: "notification", notification_type: kind };
  post("web_app_trigger_haptic_feedback", data, 6.1);
}

/** @param {Record<string, string>} theme */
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
 * @param {string} kind
 * @param {Insets} sizes
 */
function setInsets(kind, sizes) {
  insets[kind] = sizes;
  for (const side of /** @type {const} */ (["top", "bottom", "left", "right"])) {
    const sum = (insets.device[side] ?? 0) + (insets.content[side] ?? 0);
    root.style.setProperty(`--${side}`, `${sum}px`);
  }
}

/** @param {unknown} json */
function parse(json) {
  try {
    return JSON.parse(String(json)) ?? {};
  } catch {
    return {};
  }
}
