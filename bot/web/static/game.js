// The code that applies a player's slides in the browser at once, and saves them on the server.
//
// A request repeats the unconfirmed slides, and the server skips those that it has, so a lost or
// repeated request does no harm. The browser stores the slides until they are confirmed. This
// module uses no DOM, so it also runs in Node.

/** @import { Socket } from "./socket.js" */
/** @import { UserStorage } from "./storage.js" */
/** @import { GameView, RefusalReply, SlidesReply } from "./types.js" */
import { steadyNow } from "./clock.js";
import { isSolved, play, reverse } from "./rules.js";
import { isRefusal } from "./socket.js";

/**
 * The string that stands for an undo in a list of a player's slides.
 * Every other slide is a path, which is a string of moves such as "RR".
 */
export const UNDO = "undo";
const MOST_SLIDES_IN_A_REQUEST = 100;
/**
 * The pause between requests that send a player's slides to the server, in milliseconds.
 * Quick slides then share one request and one database commit.
 */
const SEND_GAP = 300;
/**
 * How many milliseconds the page waits for a slide to be saved before flagging the slide as late.
 * A game with late slides can't set a record for time.
 */
const LATE_AFTER = 3000;
/**
 * How many milliseconds the page waits for the server to confirm a slide before warning the player.
 */
const OVERDUE_AFTER = 1500;
/**
 * How many slides may be unconfirmed in a game that is ranked by its count of moves. With no limit,
 * a player could try out moves offline and then throw them away. Eight slides a second on a round
 * trip of 250 ms leave only two or three unconfirmed.
 */
const MOST_AHEAD = 5;
/** How many slides a turn on a shared board has. */
const SLIDES_A_TURN = 3;

/**
 * The fields of a game that change when the player slides a tile.
 * @typedef {Pick<GameView, "revision" | "cells" | "moves" | "undo">} Position
 */

/**
 * A slide that the server has not confirmed yet.
 * `at` is when the player made the slide, by the page's clock. In storage, it is by the device's.
 * @typedef {{ slide: string, at: number }} PendingSlide
 */

/**
 * A report that unconfirmed slides have been taken back.
 * @typedef {object} Loss
 * @property {number} count
 * @property {string} reason
 * @property {boolean} isRoutine Another player was quicker on a shared board, and the few slides
 *   had only just been made.
 */

/**
 * The socket, storage and callbacks that a `Game` needs from the rest of the page.
 * @typedef {object} Surroundings
 * @property {Socket} socket
 * @property {UserStorage} storage
 * @property {() => void} changed Is called after the game's position or view has changed.
 * @property {(game: Game, loss: Loss) => void} lost Is called when slides have been taken back.
 * @property {(game: Game) => void} won Is called when the server has saved the winning slide.
 */

/**
 * A game in the browser, which shows the player's slides at once and sends them to the server.
 * It holds the last position that the server confirmed, and the slides made since then.
 */
export class Game {
  /** @readonly */
  type = "game";
  /** @type {GameView} The latest state of the game that the server has sent. */
  view;
  /** @type {Position} The position to show, which includes the unconfirmed slides. */
  position;
  /** @type {PendingSlide[]} */
  pending = [];
  /** Whether the browser has stored the unconfirmed slides, so that they outlast the page. */
  isStored = true;
  /** @type {Position} */
  #confirmed;
  #requestsInFlight = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} The timer of the pause between requests. */
  #sendGapTimer;
  #refusalCount = 0;
  /**
   * Whether to accept the server's next state of the game even if it is older than the page's.
   * The server's state goes back in time when a backup is restored, for example.
   */
  #acceptsOlderView = false;
  #surroundings;

  /**
   * @param {GameView} view
   * @param {Surroundings} surroundings
   */
  constructor(view, surroundings) {
    this.view = view;
    this.position = view;
    this.#confirmed = view;
    this.#surroundings = surroundings;
  }

  /**
   * Rebuild from the browser's storage every game that has slides the server has not confirmed.
   * Such games are left there when the app is closed or reloaded.
   * @param {Surroundings} surroundings
   */
  static restoreUnsaved(surroundings) {
    return surroundings.storage.readAll("game ").map(({ state: view, pending }) => {
      // Release 1.1.0 stored `earns_nothing` under the name `is_repeat`, and had no `ranks_by`.
      if (view.contest) {
        view.contest.earns_nothing ??= view.contest.is_repeat;
        view.contest.ranks_by ??= view.contest.is_daily ? "moves" : "time";
      }
      // Release 1.1.0 also did not store who had missed a turn, or when a turn may be skipped.
      if (view.group) view.group = { missed: [], may_skip_at: null, ...view.group };
      const game = new Game(view, surroundings);
      game.pending = pending.map((/** @type {PendingSlide} */ { slide, at }) => {
        // If the device's clock was set back, the slide's age is unknown, so it counts as late.
        const age = at <= Date.now() ? Date.now() - at : LATE_AFTER + 1;
        return { slide, at: steadyNow() - age };
      });
      game.position = game.#confirmedPlus(pending);
      return game;
    });
  }

  /**
   * Tell whether the player has solved the board, even if the server has not confirmed that yet.
   */
  get isSolved() {
    return isSolved(this.position.cells);
  }

  /** Tell whether the game is still in progress and its board is unsolved. */
  get isPlaying() {
    return this.view.status === "playing" && !this.isSolved;
  }

  /** Tell whether a slide has gone unconfirmed for so long that the player should be warned. */
  get isOverdue() {
    return this.longestWait > OVERDUE_AFTER;
  }

  /** Tell whether the game is an attempt that its contest ranks by the count of moves. */
  get isRankedByMoves() {
    const { contest } = this.view;
    return contest?.ranks_by === "moves" && !contest.earns_nothing;
  }

  /** Tell whether the game takes no more slides until the server has confirmed earlier ones. */
  get isWaiting() {
    return this.isRankedByMoves && this.isPlaying && this.pending.length >= MOST_AHEAD;
  }

  /** Return how many milliseconds ago the oldest unconfirmed slide was made, or 0 if none is. */
  get longestWait() {
    return this.pending.length ? steadyNow() - this.pending[0].at : 0;
  }

  /**
   * Apply a player's slide to the board at once, without waiting for the server. The slide is kept
   * in the browser's storage, and sent as soon as the pause between requests allows.
   * @param {string} slide A string of moves such as "RR", or UNDO.
   * @returns {boolean} Whether the slide was possible.
   */
  slide(slide) {
    const after = this.isPlaying && !this.isWaiting ? this.#apply(this.position, slide) : null;
    if (!after) return false;
    this.position = after;
    this.pending.push({ slide, at: steadyNow() });
    this.#store();
    this.#surroundings.changed();
    // Send at once on a shared board, where others are watching, and after a win, which stops the
    // clock. Also send at once in a game ranked by moves, where MOST_AHEAD could block the player.
    if (this.view.group || this.isSolved || this.isRankedByMoves) this.#send();
    else this.#flushIfFree();
    return true;
  }

  /**
   * Update the game with the latest state that the server has sent.
   * @param {GameView} view
   */
  receive(view) {
    this.view = view;
    if (this.#acceptsOlderView && !this.pending.length) this.#confirmed = view;
    this.#acceptsOlderView = false;
    this.#reconcile();
  }

  /**
   * Send the unconfirmed slides again after reconnecting to the server. The first state of the game
   * that the server then sends is accepted, even if it is older than the page's.
   */
  resume() {
    this.#acceptsOlderView = true;
    this.flush();
  }

  /** Send any unconfirmed slides to the server now, ignoring the usual pause between requests. */
  flush() {
    if (this.pending.length) this.#send();
  }

  /**
   * Take back every unconfirmed slide, and report the loss if there was any.
   * @param {string} reason
   */
  takeBack(reason) {
    const count = this.pending.length;
    const isRoutine =
      Boolean(this.view.group) && count <= SLIDES_A_TURN && this.longestWait <= LATE_AFTER;
    this.#refusalCount++;
    this.pending = [];
    if (count) this.#surroundings.lost(this, { count, reason, isRoutine });
    this.#store();
    this.#reconcile();
  }

  /**
   * Send the server the slides that it has not confirmed, unless it is too soon for a request.
   * It is too soon while an earlier request is unanswered or was only just sent.
   */
  #flushIfFree() {
    if (!this.#requestsInFlight && !this.#sendGapTimer) this.flush();
  }

  /**
   * Send the unconfirmed slides to the server, and handle its reply.
   * If no reply comes, `resume` sends the slides again on the next connection.
   */
  async #send() {
    const { socket } = this.#surroundings;
    const refusalsBefore = this.#refusalCount;
    clearTimeout(this.#sendGapTimer);
    this.#sendGapTimer = setTimeout(() => {
      this.#sendGapTimer = undefined;
      if (socket.isOpen) this.#flushIfFree();
    }, SEND_GAP);
    this.#requestsInFlight++;
    const reply = await socket.ask("slides", {
      game: this.view.id,
      seen: this.#confirmed.revision,
      slides: this.pending.slice(0, MOST_SLIDES_IN_A_REQUEST).map(({ slide }) => slide),
      is_late: this.longestWait > LATE_AFTER,
    });
    this.#requestsInFlight--;
    if (!reply) return;
    // A request that was sent before a refusal is about slides that have since been taken back.
    if (refusalsBefore === this.#refusalCount) this.#handleReply(reply);
    this.#flushIfFree();
  }

  /**
   * Handle the server's reply to a batch of slides, marking the saved slides as confirmed.
   * If the server refused a slide, that slide and all later ones are taken back.
   * @param {SlidesReply | RefusalReply} reply
   */
  #handleReply(reply) {
    if (!isRefusal(reply)) {
      const savedCount = Math.max(0, reply.revision - this.#confirmed.revision);
      this.#confirmed = this.#confirmedPlus(this.pending.splice(0, savedCount));
      if (savedCount && isSolved(this.#confirmed.cells)) this.#surroundings.won(this);
    }
    this.#acceptsOlderView = isRefusal(reply);
    const reason = isRefusal(reply) ? reply.text : (reply.wait ?? reply.reason);
    if (reason) return this.takeBack(reason);
    this.#store();
    this.#reconcile();
  }

  /**
   * Show the server's version of the board, if the server has confirmed all of the player's slides.
   * The server's latest view is used, unless the server has since confirmed later slides. While
   * slides are unconfirmed the page's prediction stays, because a view may or may not include them.
   */
  #reconcile() {
    if (!this.pending.length) {
      if (this.view.revision >= this.#confirmed.revision) this.#confirmed = this.view;
      this.position = this.#confirmed;
    }
    this.#surroundings.changed();
  }

  /**
   * Save the unconfirmed slides, and the position before them, in the browser's storage.
   * If every slide is confirmed, the game's entry is removed instead.
   */
  #store() {
    const { revision, cells, moves, undo } = this.#confirmed;
    const state = { ...this.view, revision, cells, moves, undo, shuffle: null };
    const deviceLead = Date.now() - steadyNow();
    const pending = this.pending.map(({ slide, at }) => ({ slide, at: at + deviceLead }));
    const unsaved = pending.length ? { state, pending } : null;
    this.isStored = this.#surroundings.storage.write(`game ${this.view.id}`, unsaved) || !unsaved;
  }

  /**
   * Return the position reached by applying slides to the last position that the server confirmed.
   * @param {PendingSlide[]} slides
   */
  #confirmedPlus(slides) {
    let position = this.#confirmed;
    for (const { slide } of slides) position = this.#apply(position, slide) ?? position;
    return position;
  }

  /**
   * Return the position after a slide, or null if the slide is not possible.
   * An undo lowers the count of moves, but in a contest an undo raises the count.
   * @param {Position} position
   * @param {string} slide
   * @returns {Position | null}
   */
  #apply({ revision, cells, moves, undo }, slide) {
    const isUndo = slide === UNDO;
    const path = isUndo ? reverse(undo.at(-1) ?? "") : slide;
    const after = path ? play(cells, path) : null;
    if (!after) return null;
    return {
      revision: revision + 1,
      cells: after,
      moves: isUndo && !this.view.contest ? moves - path.length : moves + path.length,
      undo: isUndo ? undo.slice(0, -1) : [...undo, path],
    };
  }
}
