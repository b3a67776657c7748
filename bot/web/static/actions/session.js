// The page's session with the server: signing in, sending requests and receiving screens' data.

/** @import { Surroundings } from "../game.js" */
/** @import { Fields, Outcome } from "../socket.js" */
/** @import { Banner, ScreenContent } from "../state.js" */
/** @import { CallView, GameView, Goodbye, OpenReply, Push, Reply, Request } from "../types.js" */
import { allowSleep, jumps, steadyNow } from "../clock.js";
import { Game } from "../game.js";
import { isRefusal, Socket } from "../socket.js";
import { isHidden, openGame, state } from "../state.js";
import { UserStorage } from "../storage.js";
import { CURRENT, screenOf } from "../targets.js";
import { askToWrite, firstTarget, launchData, mayDropAddress, on, user } from "../telegram.js";
import { say } from "../words.js";
import { changed, cue, toast } from "./common.js";

/** The page's version, which is the name of the folder that its files are served from. */
const VERSION = import.meta.url.split("/").at(-3) ?? "";
/**
 * The shortest time between two reloads of the page for an upgrade, in milliseconds.
 * During an upgrade, old and new servers may answer in turn, and each would ask for a reload.
 */
const RELOAD_GAP = 10_000;
/**
 * The screens reset their timers if the server corrects the page's clock by more than this many
 * milliseconds.
 */
const LARGE_CORRECTION = 1000;
/**
 * The last characters of Telegram's launch data, which identify this opening of the app.
 * A stored token is reused only within one opening, because the user's name or language may have
 * changed by the next.
 */
const LAUNCH_SIGNATURE = launchData.slice(-12);
const TELEGRAM_LANGUAGE = user.language_code ?? "en";

const storage = new UserStorage(user.id);

export const socket = new Socket(
  new URL(`../../socket?language=${encodeURIComponent(TELEGRAM_LANGUAGE)}`, import.meta.url),
  {
    opened: signIn,
    pushed: receive,
    lost() {
      state.isDisconnected = true;
      changed();
    },
    timed(now) {
      const before = state.clockOffset;
      state.clockOffset = now - steadyNow();
      if (Math.abs(state.clockOffset - before) > LARGE_CORRECTION) changed();
    },
  },
);

/** @type {Surroundings} */
const surroundings = {
  socket,
  storage,
  changed() {
    if (openGame()?.pending.length) notePlaying();
    changed();
  },
  lost({ view: { title, target } }, { count, reason, isRoutine }) {
    cue("loss");
    if (isRoutine) toast(reason);
    else setBanners([...state.banners, { title, target, loss: { count, reason } }]);
  },
  won(game) {
    const { title, target } = game.view;
    if (game !== state.screen) setBanners([...state.banners, { title, target }]);
  },
};

/**
 * Start the app's session by connecting to the server and loading the page's translations.
 * First restore the sign-in token, any unsaved slides and any banners from the browser's storage.
 */
export async function startSession() {
  const [launch] = storage.readAll("launch");
  if (launch?.signature === LAUNCH_SIGNATURE) state.token = launch.token;
  const isKnownTarget = screenOf(firstTarget) !== undefined;
  state.target = state.requestedTarget = isKnownTarget ? firstTarget : CURRENT;
  state.backTarget = history.state?.backTarget ?? null;
  state.banners = storage.readAll("banners").flat();
  state.games = Game.restoreUnsaved(surroundings);
  state.screen = state.games.find((game) => game.view.target === firstTarget) ?? null;
  addEventListener("online", handleVisibility);
  addEventListener("offline", handleVisibility);
  document.addEventListener("visibilitychange", handleVisibility);
  addEventListener("blur", () => noteAttention(false));
  addEventListener("focus", () => noteAttention(true));
  document.addEventListener("visibilitychange", () => noteAttention(!isHidden()));
  on("visibility_changed", ({ is_visible }) => {
    state.isMinimised = is_visible === false;
    handleVisibility();
    noteAttention(!isHidden());
  });
  // When the device's clock jumps, ping the server. The page can't tell whether time has really
  // passed, and the reply carries the server's time.
  jumps.addEventListener("jump", () => socket.wake());
  allowSleep(isHidden());
  socket.wake();
  await loadWords(TELEGRAM_LANGUAGE);
  state.hasWords = true;
  if (!isKnownTarget) toast(say("I don’t know that link."));
  changed();
}

/**
 * Send the server a request on the player's behalf, and return the reply. A refusal or a lost
 * connection is shown in a toast. If the reply names a screen, the page goes to that screen.
 * @template {Request["type"]} Type
 * @param {Type} type
 * @param {Fields<Type>} fields
 * @param {string} [expectedRefusal] The name of a refusal that the caller handles, with no toast.
 * @returns {Promise<Outcome<Type>>}
 */
export async function ask(type, fields, expectedRefusal) {
  // The request must not overtake slides that were made before it.
  flushSlides();
  const outcome = await socket.ask(type, fields);
  const reply = /** @type {Reply | null} */ (outcome);
  if (!reply) toast(say("No connection. Try again in a moment."));
  else if ("target" in reply) arrive(reply);
  else if (isRefusal(reply) && reply.refusal !== expectedRefusal) toast(reply.text);
  return outcome;
}

/**
 * Ask the server to open one of the app's screens, such as home or a game.
 * If the server refuses, the current screen stays.
 * @param {string} target
 * @param {string | null} backTarget The screen that the back button will open. Null hides it.
 * @param {boolean} isResumed The player is only going back, so the request must not join a match.
 */
export async function open(target, backTarget = null, isResumed = false) {
  state.requestedTarget = target;
  changed();
  const reply = await ask("open", { target, is_resumed: isResumed });
  if (reply && !isRefusal(reply)) setBackTarget(backTarget);
}

/**
 * Set the screen that the back button opens. The browser's history keeps it across a reload.
 * @param {string | null} backTarget
 */
export function setBackTarget(backTarget) {
  state.backTarget = backTarget;
  history.replaceState({ ...history.state, backTarget }, "");
  changed();
}

/**
 * Open a screen automatically, such as after connecting to the server or when a countdown ends.
 * There is no other screen to stay on, so a refusal is shown in place of the screen.
 * @param {Fields<"open">} fields
 */
export async function openUnasked(fields) {
  const reply = await socket.ask("open", fields);
  if (isRefusal(reply)) receive({ type: "closed", target: fields.target, text: reply.text });
  else if (reply) arrive(reply);
}

/** Ask for the current screen's data again. This is for a screen that gets no updates. */
export const refresh = () => openUnasked({ target: state.target, is_resumed: true });

/**
 * Ask the server to change one of the chat's settings, and refresh the current screen. The refresh
 * is sent without waiting for the first reply. If it were sent later, it could reopen this screen
 * after the player had moved to another.
 * @template {"set" | "remind"} Type
 * @param {Type} type
 * @param {Fields<Type>} fields
 */
export async function changeSetting(type, fields) {
  const [reply] = await Promise.all([ask(type, fields), refresh()]);
  // If there is no reply, copy the screen's data to force a redraw, which puts the controls back to
  // their saved values.
  if (!reply && state.screen && state.screen.type !== "game") state.screen = { ...state.screen };
  changed();
  return reply;
}

/**
 * Turn on the reminder of the daily puzzle, in the device's time zone unless the chat has its own.
 * @param {number | null} minute Minutes after midnight, or null for the chat's last time.
 */
export function remindAt(minute) {
  askToWrite();
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return changeSetting("remind", { is_on: true, minute, zone });
}

/**
 * Replace the list of banners, and store it so that closing the app loses none that is unread.
 * @param {Banner[]} banners
 */
export function setBanners(banners) {
  state.banners = banners;
  storage.write("banners", banners.length ? banners : null);
  changed();
}

/** Sign in on a new connection, send any unsaved slides, and reopen the current screen. */
async function signIn() {
  const { token, target } = state;
  const credentials = token ? { token } : { launch: launchData };
  // The requests that follow don't wait for this reply, which saves a round trip.
  const welcome = socket.ask("hello", { version: VERSION, ...credentials });
  state.games = state.games.filter((game) => game.pending.length || game === state.screen);
  for (const game of state.games) game.resume();
  // A reloaded lobby is opened as resumed, so that the reload doesn't put the player back into a
  // match that they have left.
  const isReloadedLobby = history.state?.isOpened && screenOf(target) === "lobby";
  openUnasked({ target, is_resumed: state.player !== 0 || Boolean(isReloadedLobby) });
  const reply = await welcome;
  if (!reply || isRefusal(reply)) return;
  state.token = reply.token;
  state.hasMainApp = reply.has_main_app;
  state.hasInlineMode = reply.has_inline_mode;
  state.isDisconnected = false;
  storage.write("launch", { signature: LAUNCH_SIGNATURE, token: reply.token });
  changed();
  // The player's chat may be set to another language than their Telegram is.
  if (reply.language !== state.language) await loadWords(reply.language);
}

/**
 * Record which screen the server has opened, and clear the state left by the previous screen.
 * @param {OpenReply} reply
 */
function arrive({ target, player, offers_course: offersCourse }) {
  state.offersCourse = offersCourse || (state.offersCourse && target === state.target);
  if (target !== state.target) {
    state.rivals = state.nextGame = state.backTarget = state.dialog = state.lesson = null;
    Object.assign(state.offers, { all: [], old: null, leftTarget: state.target, player: "here" });
  }
  state.target = target;
  state.player = player;
  // The address keeps the target, so that a reload comes back to this screen.
  const { backTarget } = state;
  history.replaceState({ isOpened: true, backTarget }, "", `?open=${target}${location.hash}`);
  changed();
}

/**
 * Update the app's state from a message that the server has pushed, such as a screen's new data.
 * @param {Push} message
 */
function receive(message) {
  switch (message.type) {
    case "game":
      return receiveGame(message);
    case "rivals":
      state.rivals = message;
      break;
    case "call":
      receiveCall(message);
      receiveOffers(message);
      break;
    case "next":
      state.nextGame = message.game;
      break;
    case "goodbye":
      return receiveGoodbye(message);
    default:
      setScreen(message);
  }
  changed();
}

/**
 * Store the news from the player's match.
 * A match that vanishes while the player is in it has been deleted with its starter's data. The
 * server then has no record from which to build a call, so the page itself tells the player, once.
 * @param {CallView} view
 */
function receiveCall({ call, matches, going }) {
  const gone = state.matchesGoing.find((id) => !matches.includes(id));
  state.matchesGoing = going;
  state.call = call;
  if (!gone || call) return;
  const text = say("The match has been called off.");
  const nothingNext = { opens_at: null, last_call_at: null, target: null };
  state.call = { match: gone, part: "over", text, ...nothingNext };
}

/**
 * Store the games that the page may offer.
 * The first offers after a change of screen are marked as old, so they are not shown unprompted.
 * The offer of the game that the player has just left is dismissed.
 * @param {CallView} view
 */
function receiveOffers({ offers: all }) {
  const { offers } = state;
  offers.all = all;
  if (offers.old) return;
  offers.old = all.map(({ key }) => key);
  for (const { key, target } of all) if (target === offers.leftTarget) offers.dismissed.add(key);
}

/** Record that the player is sliding tiles, which hides the offer of a game or of a lesson. */
function notePlaying() {
  const { offers } = state;
  state.offersCourse = false;
  const unnoted = offers.all.filter(({ key, is_own }) => is_own && !offers.old?.includes(key));
  offers.old?.push(...unnoted.map(({ key }) => key));
  offers.player = "here";
}

/**
 * Record that the player has turned away from the page, or has come back to it.
 * A player who comes back may have tapped a game's button, so the page asks what to offer.
 * @param {boolean} isHere
 */
function noteAttention(isHere) {
  const { offers } = state;
  if (!isHere) {
    offers.player = "away";
  } else if (offers.player === "away" && mayDropAddress) {
    offers.player = "raised";
    socket.ask("offers", {});
  }
  changed();
}

/**
 * End the connection for good and show the server's reason, or reload the page if it is outdated.
 * Unsaved slides wait in the browser's storage for the next page. Those that could not be stored
 * are reported as lost, and the page then doesn't reload, since that would hide the report.
 * @param {Goodbye} goodbye
 */
function receiveGoodbye(goodbye) {
  const isForgotten = goodbye.refusal === "PlayerUnknown";
  const lost = state.games.filter((game) => isForgotten || !game.isStored);
  if (goodbye.refusal === "Outdated" && !lost.length) return reloadForUpgrade();
  state.backTarget = null;
  setScreen(goodbye);
  socket.stop();
  for (const game of lost) game.takeBack(goodbye.text);
  changed();
}

/**
 * Show a game whose latest state the server has just sent.
 * If the page already has that game, its unconfirmed slides are kept.
 * @param {GameView} view
 */
function receiveGame(view) {
  const game = state.games.find((each) => each.view.id === view.id) ?? new Game(view, surroundings);
  state.games = [...state.games.filter((other) => other !== game && other.pending.length), game];
  setScreen(game);
  game.receive(view);
}

/**
 * Set what the current screen displays, such as a game or home.
 * A change of screen closes any open review, and leaving home closes the photo screen and cancels
 * the choice of a picture for a card.
 * @param {ScreenContent} screen
 */
function setScreen(screen) {
  if (screen !== state.screen) state.review = null;
  if (screen.type !== "home") state.photo = state.home.sending = null;
  state.screen = screen;
}

/**
 * Reload the page to get the version that the server runs.
 * If the page has only just reloaded for that reason, reconnect instead.
 */
function reloadForUpgrade() {
  const [reloadedAt = 0] = storage.readAll("reloaded");
  if (Math.abs(Date.now() - reloadedAt) < RELOAD_GAP) return socket.drop();
  storage.write("reloaded", Date.now());
  location.reload();
}

/**
 * Handle a change in the page's visibility, or the loss or return of the network.
 * A hidden page sends its unsaved slides, and a visible page tests its connection.
 */
function handleVisibility() {
  allowSleep(isHidden());
  if (isHidden()) flushSlides();
  else socket.wake();
  changed();
}

/** Send every game's unsaved slides to the server without delay. */
export function flushSlides() {
  for (const game of state.games) game.flush();
}

/**
 * Download the translations of the page's texts into a language.
 * If the download fails, the texts stay as they are.
 * @param {string} language
 * @param {boolean} areAll Every screen's texts are needed, and not only those of a board.
 */
export async function loadWords(language, areAll = state.allWords !== null) {
  state.language = language;
  const url = new URL(
    `../words/${encodeURIComponent(language)}${areAll ? "?all" : ""}`,
    import.meta.url,
  );
  const loaded = await fetch(url)
    .then((response) => response.json())
    .catch(() => null);
  if (!loaded && areAll) state.allWords = null;
  if (!loaded || language !== state.language) return;
  // Merge with the texts already loaded, since the download of only a board's texts may finish
  // after the download of all the texts.
  const known = state.words.language === language && state.words.translations;
  state.words = { ...loaded, language, translations: { ...known, ...loaded.translations } };
  changed();
}
