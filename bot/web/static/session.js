// The page's one state, and the requests that change it. Screens only read it.

/** @import { Closed, Gallery, GameState, Goodbye, Lobby, Push, Reply, Request, Rivals } from "./loose-types.js" */
import { dialog, toast } from "./dom.js";
import { Game } from "./game.js";
import { Socket } from "./socket.js";
import { store, stored } from "./storage.js";
import { firstTarget, launchData, user, vibrate } from "./telegram.js";
import { loadWords, say } from "./words.js";

const VERSION = import.meta.url.split("/").at(-2);
const RELOAD_GAP = 10_000; // during an upgrade, workers of two versions may answer in turn

export const session = {
  /** @type {Game | Gallery | Lobby | Closed | Goodbye | null} */
  screen: null,
  /** @type {Rivals | null} */
  rivals: null,
  /** @type {number | null} The game that is going, in the chat of the one that is shown. */
  next: null,
  /** @type {string | null} The target that the back button leads to. */
  back: null,
  target: firstTarget,
  player: 0,
  token: "",
  hasFailed: false, // since it was last signed in
};

let language = user.language_code ?? "en";
/** Draws the page, once its screens and words have come. */
export let render = () => {};
/** @type {Game[]} */
let games = [];

const url = new URL(`../socket?language=${encodeURIComponent(language)}`, import.meta.url);
export const socket = new Socket(url, { opened, pushed, lost });
const listener = {
  changed: () => render(),
  /** @param {string} why */
  refused(why) {
    vibrate("warning");
    toast(why);
  },
};

/** @param {Promise<{ render(): void }>} screens Drawn after every change. */
export async function start(screens) {
  const [kept] = stored("launch");
  if (kept?.signature === signature()) session.token = kept.token;
  games = Game.unsaved(socket, listener);
  session.screen = games.find((game) => game.state.target === session.target) ?? null;
  socket.wake();
  [{ render }] = await Promise.all([screens, loadWords(language)]);
  render();
}

/** @param {GameState} state */
export const isRivals = ({ contest }) =>
  Boolean(contest && session.player && contest.player !== session.player);

export function flush() {
  for (const game of games) game.flush();
}

/**
 * A refusal is shown, unless it is the one that is `expected`.
 * @param {Request} request
 * @param {string} [expected]
 * @returns {Promise<Reply | null>}
 */
export async function ask(request, expected) {
  flush(); // slides that were made earlier must not be overtaken
  const reply = await socket.ask(request);
  if (!reply) toast(say("No connection. Try again in a moment."));
  else if (reply.refusal && reply.refusal !== expected) toast(reply.text ?? "");
  if (reply?.target) arrive(reply);
  return reply;
}

/**
 * @param {string} target
 * @param {string | null} back
 */
export async function open(target, back = null) {
  if ((await ask({ type: "open", target }))?.target) session.back = back;
}

/**
 * Open what has no screen to fall back on, so that a refusal takes its place.
 * @param {{ target: string, is_ready?: boolean, is_resumed?: boolean }} request
 */
export async function enter(request) {
  const reply = await socket.ask({ type: "open", ...request });
  if (reply?.target) arrive(reply);
  else if (reply) pushed({ type: "closed", target: request.target, text: reply.text ?? "" });
}

async function opened() {
  const { token, target } = session;
  const welcome = socket.ask({
    type: "hello",
    version: VERSION,
    ...(token ? { token } : { launch: launchData }),
  });
  games = games.filter((game) => game.pending.length || game === session.screen);
  for (const game of games) game.resume();
  enter({ target, is_resumed: session.player > 0 });
  const reply = await welcome;
  if (!reply) return;
  session.token = reply.token ?? "";
  session.hasFailed = false;
  store("launch", { signature: signature(), token: session.token });
  if (reply.language && reply.language !== language) await loadWords((language = reply.language));
  render();
}

/** @param {Reply} reply */
function arrive({ target = "", player = 0 }) {
  if (target !== session.target) {
    Object.assign(session, { rivals: null, next: null, back: null });
    dialog.close(); // its answers were for the last screen
  }
  Object.assign(session, { target, player });
  history.replaceState(null, "", `?open=${target}${location.hash}`); // for a reload
}

/** @param {Push} message */
function pushed(message) {
  if (message.type === "goodbye") {
    if (message.refusal === "Outdated") return upgrade();
    session.back = null;
    socket.stop();
  }
  if (message.type === "rivals") session.rivals = message;
  else if (message.type === "next") session.next = message.game;
  else if (message.type !== "game") session.screen = message;
  else {
    const known = games.find((game) => game.state.id === message.id);
    const game = known ?? new Game(message, socket, listener);
    games = [...games.filter((other) => other !== game && other.pending.length), game];
    session.screen = game;
    return game.receive(message);
  }
  render();
}

function lost() {
  session.hasFailed = true;
  render();
}

function upgrade() {
  const [reloadedAt = 0] = stored("reloaded");
  if (Date.now() - reloadedAt < RELOAD_GAP) return socket.drop();
  store("reloaded", Date.now());
  location.reload();
}

/** Tells this launch from the next, whose name and language may be newer. */
function signature() {
  return launchData.slice(-12);
}
