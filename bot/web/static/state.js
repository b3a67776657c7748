// The page's one state, and the questions that both actions and screens ask of it.
//
// Only actions change the state: those are `router.js` and the modules in `actions/`. The modules
// in `screens/` read it and draw it.

/** @import { Game } from "./game.js" */
/** @import { Screen, ScreenName } from "./router.js" */
/** @import * as wire from "./types.js" */
import { placeOf, play, tileAt } from "./rules.js";

/**
 * What the open screen is about: a game, or else the last message that the server sent for it.
 * @typedef {Game | wire.GalleryView | wire.LobbyView | wire.ClosedView | wire.Goodbye
 * } ScreenContent
 */

/**
 * The size and level that the player has picked for a new game.
 * @typedef {{ size: wire.Size, level: wire.Level }} Chosen
 */

/**
 * A picture that has been downloaded.
 * @typedef {object} Picture
 * @property {string} url An object URL, which must be released when the picture is dropped.
 * @property {Record<number, number[]>} lookalikes For each size, the tiles that look like another.
 */

/**
 * One of a dialog's buttons.
 * @typedef {{ text: string, action: () => unknown, style?: "primary" | "danger" }} Answer
 */

/**
 * What the play screen shows besides the game itself.
 * @typedef {object} Play
 * @property {Game | null} game The game that the other fields are about.
 * @property {number[]} cells The board on show. In a playback or a review it is not the game's.
 * @property {{ frames: number[][], step: number } | null} playback The boards left to play out,
 *   beginning with the one on show, and the milliseconds for each.
 * @property {"shuffle" | "solution" | null} lastPlayback The playback that was begun last.
 * @property {{ revision: number, tile?: number, text: string } | null} hint
 * @property {boolean} isPeeking The goal picture is laid over the board.
 * @property {boolean} wasSolved The board was solved at the last update.
 * @property {{ tiles: number[], name: string | null } | null} lastMove The tiles that moved last,
 *   and the mover's name if it was someone else. A screen reader is told of them.
 * @property {{ tile: number, player: number, name: string } | null} moverTag The tile that
 *   another player has just moved, which carries their name for a moment.
 * @property {{ tile: number } | null} blocked The last tile that was pressed and could not move.
 */

/**
 * A review that is open.
 * @typedef {object} OpenReview
 * @property {wire.Review} data
 * @property {boolean} isOwnPath The player's path is on show, and not the solution.
 * @property {number} at How many moves of that path have been made.
 * @property {boolean} isRunning The review is stepping forward by itself.
 */

export const state = {
  // What the server has said

  /** @type {ScreenContent | null} */
  screen: null,
  /** @type {wire.RivalsView | null} */
  rivals: null,
  /** @type {number | null} The id of the game that is going in the open game's chat. */
  nextGame: null,
  /** @type {Game[]} The latest game that was open, and every other that has unsaved slides. */
  games: [],

  // The session

  /** The target of the open screen, which is opened again on each new connection. */
  target: "",
  /** @type {string | null} A target that was just asked for, so that its code can load early. */
  requestedTarget: null,
  /** @type {string | null} The target that the back button leads to. */
  backTarget: null,
  /** The player id of whoever is at the page, or 0 until a screen has been opened. */
  player: 0,
  token: "",
  /** The connection has been lost, and the page has not signed in again yet. */
  isDisconnected: false,
  /** How many milliseconds the server's clock is ahead of the device's. */
  clockOffset: 0,
  isMinimised: false,
  /** The language tag whose words were asked for last. */
  language: "en",
  /** @type {{ language: string, translations: Record<string, string> }} */
  words: { language: "en", translations: {} },
  /** The first words have come, or have failed to. Nothing is drawn before that. */
  hasWords: false,
  /** @type {Map<string, Picture | null>} Each picture by its key, or null while it is loading. */
  pictures: new Map(),
  /** @type {Map<string, ReturnType<typeof setTimeout>>} */
  timers: new Map(),

  // The screens and their code

  /** @type {Map<ScreenName, Screen>} The screens whose code has been loaded. */
  loaded: new Map(),
  /** @type {Map<ScreenName, Promise<boolean>>} The latest attempt to load each screen. */
  loads: new Map(),
  /** @type {Map<string, number>} How many times each file has failed to load. */
  failedImports: new Map(),
  /** The last attempt to load a screen's code failed. */
  hasLoadFailed: false,
  /** @type {Map<ScreenName, { screen: Screen, subject: object }>} The screens on show. */
  shown: new Map(),
  isDrawRequested: false,

  // What lies over every screen

  toast: { text: "", isShown: false },
  /** @type {{ text: string, answers: Answer[] } | null} */
  dialog: null,
  /** @type {{ id: string } | null} The element that was last told to take the focus. */
  focus: null,

  // What each screen keeps

  gallery: {
    /** @type {Chosen} */
    chosen: { size: 3, level: "easy" },
    /** @type {Set<string>} The names of the pictures that have been scrolled into view. */
    inSight: new Set(),
  },
  lobby: {
    /** @type {number | null} The countdown's end by the device's clock, or null while held. */
    startsAt: null,
    /** The countdown has ended, and the server has been asked for the board. */
    hasEnded: false,
    /** The lobby's view is old enough to be asked for again. */
    isStale: false,
  },
  play: newPlay(null),
  result: {
    /** The id of the ended game that `chosen` was set up for. */
    gameId: 0,
    /** @type {Chosen} */
    chosen: { size: 3, level: "easy" },
  },
  /** @type {OpenReview | null} */
  review: null,
  group: {
    /** @type {wire.Group | null} The group as it was at the last update. */
    previous: null,
    /** @type {wire.Group | null} The group as it was when the server was last told `seen`. */
    reported: null,
  },
  /** The table in `rivals` has already led the page on to the match's next round. */
  hasFollowedMatch: false,
};

/**
 * Return the play screen's state for a game that has just been opened.
 * @param {Game | null} game
 * @returns {Play}
 */
export function newPlay(game) {
  return {
    game,
    cells: game?.position.cells ?? [],
    playback: null,
    lastPlayback: null,
    hint: null,
    isPeeking: false,
    wasSolved: game?.isSolved ?? false,
    lastMove: null,
    moverTag: null,
    blocked: null,
  };
}

/** Return the time by the server's clock. */
export const serverNow = () => Date.now() + state.clockOffset;

/** Tell whether the page is out of sight. A minimised app's document need not be hidden. */
export const isHidden = () => state.isMinimised || document.hidden;

/** Return the game that is open, or null if the screen is not a game. */
export const openGame = () => (state.screen?.type === "game" ? state.screen : null);

/**
 * Tell whether a game is another contestant's, which this player can only watch.
 * @param {wire.GameView} view
 */
export function belongsToRival({ contest }) {
  return contest !== null && state.player !== 0 && contest.player !== state.player;
}

/**
 * Tell whether this player can slide tiles in a game.
 * @param {Game} game
 */
export const canPlay = (game) => game.isPlaying && !belongsToRival(game.view);

/**
 * Return the player id of whoever is up on a shared board, or null if anyone may move.
 * @param {wire.Group} group
 */
export const holderOf = (group) => (group.is_paused ? null : (group.queue[0] ?? null));

/**
 * Return what the main button under an ended or watched game does.
 * @param {wire.GameView} view
 * @returns {"own_board" | "next_round" | "practise" | "again"}
 */
export function stepAfter(view) {
  if (belongsToRival(view)) return "own_board";
  if (state.rivals?.match?.next) return "next_round";
  return view.contest ? "practise" : "again";
}

/**
 * Return the path that a review is showing, and the slips on that path.
 * @param {OpenReview} review
 */
export function reviewedPath({ data, isOwnPath }) {
  if (isOwnPath) return { path: data.own, losses: data.losses ?? [] };
  return { path: data.solution ?? "", losses: [] };
}

/**
 * Return the board at a review's current step, and the slip that was made there, if any.
 * @param {OpenReview} review
 */
export function reviewedStep(review) {
  const { path, losses } = reviewedPath(review);
  const cells = play(review.data.start, path.slice(0, review.at)) ?? review.data.start;
  const loss = losses.find(([at]) => at === review.at);
  if (!loss) return { cells, slip: null };
  const [, movesLost, betterArrow] = loss;
  // The better move's tile is the one that stands where that move would leave the gap.
  const betterTile = tileAt(cells, ...placeOf(play(cells, betterArrow) ?? cells, 0));
  return { cells, slip: { movesLost, betterArrow, betterTile } };
}
