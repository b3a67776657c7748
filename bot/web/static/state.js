// The object that holds all of the page's state, and helper functions that read it.
//
// Only actions change the state: those are `router.js` and the modules in `actions/`. The modules
// in `screens/` read it and draw it.

/** @import { Game } from "./game.js" */
/** @import { Screen, ScreenName } from "./router.js" */
/** @import * as wire from "./types.js" */
import { steadyNow } from "./clock.js";
import { finishedRows, hasPocket, placeOf, play, tileAt } from "./rules.js";
import { COURSE, gameTarget, HOME } from "./targets.js";

/**
 * The data that the current screen displays: a game, or the server's last message for that screen.
 * @typedef {Game | wire.FixedView | wire.ClosedView | wire.Goodbye} ScreenContent
 */

/**
 * The player's preferences that belong to this device, and not to their chat.
 * @typedef {object} Device
 * @property {boolean} hasSound
 * @property {boolean} vibrates
 * @property {"tap" | "draw" | "hover"} pointer How a finger or a mouse makes slides, beside taps.
 * @property {"tile" | "gap"} keys What an arrow key moves in its direction.
 */

/**
 * An event that the player may hear or feel: their slide, a finished row, a win, their turn on a
 * shared board, or the loss of some slides.
 * @typedef {"slide" | "row" | "win" | "turn" | "loss"} Cue
 */

/**
 * A picture that has been downloaded.
 * @typedef {object} Picture
 * @property {string} url An object URL, which must be released when the picture is dropped.
 * @property {Record<number, number[]>} lookalikes For each size, the tiles that look like another.
 * @property {string} hue The picture's strongest hue, in degrees.
 */

/**
 * One of a dialog's buttons.
 * @typedef {{ text: string, action: () => unknown, style?: "primary" | "danger" }} Answer
 */

/**
 * The news of what became of a game's unsaved slides, which stays over every screen until the
 * player dismisses it. The slides won the game unless there is a `loss`.
 * @typedef {object} Banner
 * @property {string} title The game's title.
 * @property {string} target The string that names the game's screen.
 * @property {{ count: number, reason: string }} [loss] How many slides did not count, and why.
 */

/**
 * The play screen's display state, such as a hint or a running animation.
 * @typedef {object} Play
 * @property {Game | null} game The game that the other fields are about.
 * @property {number[]} cells The displayed board, which an animation or a review may supply.
 * @property {{ frames: number[][], step: number } | null} playback The running animation of a
 *   shuffle or solution: its remaining boards, the displayed one first, and milliseconds for each.
 * @property {"shuffle" | "solution" | null} lastPlayback The animation that was started last.
 * @property {{ revision: number, tile?: number, text: string } | null} hint A hint or other
 *   advice, which lasts until the next slide.
 * @property {Coaching | null} coaching The coach's state, or null while the coach is off.
 * @property {boolean} isPeeking The goal picture is laid over the board.
 * @property {number} finishedRows How many of the board's rows were finished at the last update.
 * @property {boolean} wasSolved The board was solved at the last update.
 * @property {boolean} isFreshWin The board was solved while the player was looking at it.
 * @property {{ tiles: number[], name: string | null } | null} lastMove The tiles that moved last,
 *   and the mover's name if it was someone else. A screen reader is told of them.
 * @property {{ tile: number, player: number, name: string } | null} moverTag The tile that
 *   another player has just moved, which carries their name for a moment.
 * @property {{ tile: number } | null} blocked The last tile that was pressed and could not move.
 */

/**
 * The state of the coach, while it is on in a game.
 * @typedef {object} Coaching
 * @property {wire.Step | null} step The latest step, which the player may have left since.
 * @property {boolean} isAsking A request for the next step is awaiting its reply.
 */

/**
 * A photo that the player has chosen from their device.
 * @typedef {object} Photo
 * @property {File} file
 * @property {boolean} isForSending The player chose it as a surprise for someone.
 * @property {number | null} shape Its aspect ratio: null until known, 0 if unreadable.
 * @property {number} position How far along the photo its square is, in thousandths.
 * @property {boolean} isBusy It is being uploaded or used.
 */

/** @typedef {"watch" | "help" | "alone"} Round */

/**
 * The state of one round of a lesson.
 * @typedef {object} Lesson
 * @property {wire.LessonView} view
 * @property {Round} round
 * @property {number} position The number by which the server knows `start`.
 * @property {number[]} start
 * @property {string} path The moves that have been made from `start`.
 * @property {number} judged How many of those moves the server need not judge.
 * @property {wire.Step | null} step The coach's latest step, even if it is not shown.
 * @property {wire.Mistake | null} mistake
 * @property {boolean} hasHelp The coach's steps are shown.
 * @property {boolean} isAsking A request for a judgement is on its way.
 * @property {boolean} isDone
 */

/**
 * The state of the review panel, in which a player steps through the moves of an ended game.
 * @typedef {object} OpenReview
 * @property {wire.Review} data
 * @property {boolean} isOwnPath The review shows the player's moves, and not the solution.
 * @property {number} at How many of those moves the review has stepped through.
 * @property {boolean} isRunning The review is stepping forward by itself.
 */

export const state = {
  // What the server has said

  /** @type {ScreenContent | null} */
  screen: null,
  /** @type {wire.RivalsView | null} */
  rivals: null,
  /** @type {number | null} The id of the game in progress in the same chat as the open game. */
  nextGame: null,
  /** @type {wire.Call | null} The news from the player's match. */
  call: null,
  /** @type {number[]} The ids of the matches that the player is in, and that have not ended. */
  matchesGoing: [],
  /** @type {Game[]} The game that was opened last, and every other game with unsaved slides. */
  games: [],

  // The session

  /**
   * The string that names the current screen, such as "g12".
   * The page asks the server for this screen again on each new connection.
   */
  target: "",
  /** @type {string | null} The screen that was just requested, whose code can be loaded early. */
  requestedTarget: null,
  /** @type {string | null} The string that names the screen to which the back button leads. */
  backTarget: null,
  /** The player id of the person using the app, or 0 until a screen has been opened. */
  player: 0,
  token: "",
  hasMainApp: false,
  hasInlineMode: false,
  /** @type {Device} */
  device: { hasSound: true, vibrates: true, pointer: "tap", keys: "tile" },
  /** @type {typeof import("./sound.js") | null} The module that plays sounds, once it is loaded. */
  sound: null,
  /** Whether the page has lost its connection to the server and not yet signed in again. */
  isDisconnected: false,
  /** How many milliseconds the server's clock is ahead of the page's. */
  clockOffset: 0,
  isMinimised: false,
  /** The tag of the language whose translations the page requested last, such as "en". */
  language: "en",
  /** @type {{ language: string, direction: string, translations: Record<string, string> }} */
  words: { language: "en", direction: "ltr", translations: {} },
  /**
   * Whether the first download of the page's translations has ended, in success or failure.
   * Nothing is drawn before that.
   */
  hasWords: false,
  /** @type {Promise<void> | null} The download of every screen's words, once one is needed. */
  allWords: null,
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
  /** The last attempt to load a screen's code has failed, or is taking long. */
  isCodeOverdue: false,
  /**
   * The active screens, each with the data that it displays.
   * @type {Map<ScreenName, { screen: Screen, subject: object }>}
   */
  shown: new Map(),
  isDrawRequested: false,

  // The toast, the banners, the dialog and the focus, which all screens share

  toast: { text: "", isShown: false },
  /** @type {Banner[]} The banners that the player has not dismissed. The first is on show. */
  banners: [],
  /** @type {string | null} The call from a match that the player has dismissed, as JSON. */
  dismissedCall: null,
  /** Whether a banner is offering a newcomer the first lesson. */
  offersCourse: false,
  offers: {
    /** @type {wire.Offer[]} The games that the server last named for the page to offer. */
    all: [],
    /**
     * The keys of the offers that are not new to the player. It is null until the first offers
     * arrive after a change of screen.
     * @type {string[] | null}
     */
    old: null,
    /** @type {Set<string>} The keys of the offers that the player has refused, opened or left. */
    dismissed: new Set(),
    /** @type {string | null} The screen that was open before this one. */
    leftTarget: null,
    /**
     * Where the player has been since their last slide or change of screen. "raised" means that
     * they have come back to the app, perhaps by tapping a link that their client then ignored.
     * @type {"here" | "away" | "raised"}
     */
    player: "here",
  },
  /** @type {{ text: string, answers: Answer[] } | null} */
  dialog: null,
  /** @type {{ id: string } | null} The element that was last told to take the focus. */
  focus: null,

  // Each screen's own state

  home: {
    /** @type {Set<string>} The names of the pictures that have been scrolled into view. */
    inSight: new Set(),
    /** Whether home's data may be out of date, because the page was hidden after it came. */
    isStale: false,
    /** Whether the client can put a shortcut on the device's home screen, and has not done so. */
    mayAddShortcut: false,
    /** @type {"race" | "together" | null} The kind of card for which a picture is being chosen. */
    sending: null,
  },
  /** @type {Photo | null} The photo that is open over home. */
  photo: null,
  lobby: {
    /** @type {number | null} When the countdown ends by the server's clock, or null if stopped. */
    startsAt: null,
    /**
     * Whether the countdown to a contest has ended and the page has requested the board.
     */
    hasEnded: false,
    /** Whether the data on a contest's waiting screen is old enough to be fetched again. */
    isStale: false,
  },
  /** Whether the page has asked Telegram to let the bot write to the player. */
  hasAskedToWrite: false,
  play: newPlay(null),
  /** The id of the last ended game whose main button was given the focus. */
  focusedResult: 0,
  /** @type {OpenReview | null} */
  review: null,
  /** @type {Lesson | null} */
  lesson: null,
  group: {
    /** @type {wire.Group | null} The shared board's players and turns at the last update. */
    previous: null,
    /** @type {wire.Group | null} The players and turns when the page last sent `seen`. */
    reported: null,
    /** @type {number | null} The game's revision at the last update. */
    revision: null,
    /** Whether the player has lost their place in the turn queue by running out of time. */
    wasDropped: false,
  },
  /**
   * Whether the page has already tried to open the match's next round automatically.
   * It is reset whenever the server sends new standings.
   */
  hasFollowedMatch: false,
};

/**
 * Return the play screen's initial state for a game that has just been opened.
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
    coaching: game?.view.is_coached ? { step: null, isAsking: false } : null,
    isPeeking: false,
    finishedRows: game ? finishedRows(game.position.cells) : 0,
    wasSolved: game?.isSolved ?? false,
    isFreshWin: false,
    lastMove: null,
    moverTag: null,
    blocked: null,
  };
}

/** Return the current time by the server's clock, in milliseconds since 1970. */
export const serverNow = () => steadyNow() + state.clockOffset;

/**
 * Tell whether the page is hidden or Telegram has minimised the app.
 * `document.hidden` alone can be false in a minimised app.
 */
export const isHidden = () => state.isMinimised || document.hidden;

/** Tell whether something that the back button closes is open over the screen, as a review is. */
export const hasLayer = () => Boolean(state.review ?? state.photo ?? state.home.sending);

/** Return the screen that the back button opens, or null if there is none. */
export function wayBack() {
  const type = state.screen?.type ?? "";
  const isUnderHome = ["progress", "table", "settings", "course"].includes(type);
  return state.backTarget ?? (isUnderHome ? HOME : type === "lesson" ? COURSE : null);
}

/**
 * Return a lesson's board as it stands.
 * @param {Lesson} lesson
 */
export const lessonCells = ({ start, path }) => play(start, path) ?? start;

/** Return the board on screen, and the coach's step if one is to be shown on it. */
export function coachedBoard() {
  const { lesson, play, shown } = state;
  if (lesson && shown.has("lesson")) {
    const isShown = lesson.hasHelp && !lesson.isDone && !lesson.mistake;
    return { cells: lessonCells(lesson), step: isShown ? lesson.step : null };
  }
  const isShown = shown.has("play") && shown.has("coach") && !play.playback;
  return { cells: play.cells, step: (isShown && play.coaching?.step) || null };
}

/** Return the game on the current screen, or null if that screen shows no game. */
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
 * Tell whether a tile's number should be drawn over its part of the picture.
 * Every tile shows its number until the picture has been downloaded, and a tile that looks like
 * another always does, as does one that the coach names. The classic puzzle needs none, because its
 * picture is made of numbers.
 * @param {wire.GameView} view
 * @param {number} tile
 */
export function showsNumber(view, tile) {
  const lookalikes = state.pictures.get(view.picture)?.lookalikes[view.size];
  if (!lookalikes) return true;
  const isNamed = coachedBoard().step?.named.includes(tile) ?? false;
  return hasPocket(view.cells) && (view.shows_numbers || isNamed || lookalikes.includes(tile));
}

/**
 * Return the id of the player whose turn it is on a shared board, or null if anyone may move.
 * @param {wire.Group} group
 */
export const holderOf = (group) => (group.is_paused ? null : (group.queue[0] ?? null));

/**
 * Tell whether a game is still unsolved in a race that has ended, and so can't rank.
 * @param {wire.GameView} view
 */
export function isOutOfTime({ status, contest }) {
  if (status !== "playing" || !contest || contest.is_daily || contest.earns_nothing) return false;
  return contest.ends_at <= serverNow();
}

/**
 * Return the action to offer next, such as playing again, to a player who is viewing a game.
 * The result panel's main button offers it. It is null if the player should just keep playing the
 * board.
 * @param {wire.GameView} view
 * @returns {"own_board" | "next_round" | "rejoin" | "rematch" | "next" | "practise" | "again" | null}
 */
export function stepAfter(view) {
  const match = state.rivals?.match;
  if (belongsToRival(view)) return "own_board";
  if (match?.next) return match.is_joined ? "next_round" : "rejoin";
  if (state.rivals?.may_rematch) return "rematch";
  if (view.status === "playing") return null;
  if (view.status === "won") return "next";
  return view.contest ? "practise" : "again";
}

/**
 * Tell whether the player is done with today's puzzle.
 * @param {wire.Daily} daily
 */
export const isDailyOver = ({ status }) => status !== null && status !== "playing";

/**
 * Return the picture that home suggests, which is the first that has the fewest stars.
 * It is null while today's puzzle or any other game is waiting.
 * @param {wire.HomeView} home
 */
export function suggestionOn({ daily, waiting, pictures }) {
  if (!isDailyOver(daily) || waiting.length) return null;
  return pictures.reduce((best, each) => (each.stars < best.stars ? each : best));
}

/**
 * Return the gallery pictures whose pieces home shows in place of the daily puzzle's picture. There
 * are none once the player has begun that puzzle.
 * @param {wire.HomeView} home
 */
export const patchworkOn = ({ daily, pictures }) =>
  daily.status ? [] : pictures.slice(0, 7).map(({ name }) => name);

/** Return the match that the current screen is part of, or null if it is part of none. */
function matchOnScreen() {
  const { screen, rivals } = state;
  if (screen?.type === "lobby") return screen.match;
  return screen?.type === "game" ? (rivals?.match ?? null) : null;
}

/** Return the text that says why the player is out of the match on screen, or "" if they aren't. */
export function whyDropped() {
  const { call } = state;
  return call?.part === "dropped" && call.match === matchOnScreen()?.id ? call.text : "";
}

/**
 * Return the news from the player's match that is to be shown over the screen, or null if none is.
 * A match's own screens give its news themselves.
 */
export function callToShow() {
  const { call, screen } = state;
  if (!call || screen?.type === "goodbye" || JSON.stringify(call) === state.dismissedCall) {
    return null;
  }
  const game = openGame();
  // Show no call until a race's standings arrive. They come a moment after the game, and only they
  // say whether the game is part of the calling match.
  const isUnsure = game?.view.contest && !game.view.contest.is_daily && !state.rivals;
  return isUnsure || call.match === matchOnScreen()?.id ? null : call;
}

/**
 * Return the game that is to be offered over the screen, or null if none is.
 * A new game of the player's own is offered at once. Another person's new game is not offered while
 * the player is busy with a board or a lobby. An older game is offered only after the player has
 * come back to the app, since they may have tapped its link.
 */
export function offerToShow() {
  const { screen, shown, nextGame, offers } = state;
  if (!screen || screen.type === "goodbye") return null;
  // Skip the open game, and the chat's next game if the result panel already offers it.
  const onScreen = [state.target, nextGame && shown.has("result") ? gameTarget(nextGame) : ""];
  const unseen = offers.all.filter(
    ({ key, target }) => !offers.dismissed.has(key) && !onScreen.some((each) => each === target),
  );
  const fresh = unseen.filter(({ key }) => !offers.old?.includes(key));
  const isPlaying = screen.type === "lobby" || (screen.type === "game" && canPlay(screen));
  const isBusy = isPlaying && offers.player === "here";
  const guesses = [...(isBusy ? [] : fresh), ...(offers.player === "raised" ? unseen : [])];
  return fresh.find((offer) => offer.is_own) ?? guesses[0] ?? null;
}

/**
 * Return the series of moves that a game's review is showing, and the mistakes among them.
 * The moves are either the player's own or the solution's, which has no mistakes.
 * @param {OpenReview} review
 */
export function reviewedPath({ data, isOwnPath }) {
  if (isOwnPath) return { path: data.own, losses: data.losses ?? [] };
  return { path: data.solution ?? "", losses: [] };
}

/**
 * Return the board at the current step of a game's review, and any mistake made at that step.
 * The code calls such a mistake a slip, and the player is shown the shortcut that it missed.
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
