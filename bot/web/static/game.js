// The prediction and saving of a game's slides. It needs no page, so it also runs in Node.
//
// A request carries every unconfirmed slide, and the server skips those that it has, so any request
// may be lost or repeated. The slides are stored until they are confirmed.

/** @import { Socket } from "./socket.js" */
/** @import { UserStorage } from "./storage.js" */
/** @import { GameView, RefusalReply, SlidesReply } from "./types.js" */
import { isSolved, play, reverse } from "./rules.js";
import { isRefusal } from "./socket.js";

/** The slide that takes back the last one. Every other slide is a path. */
export const UNDO = "undo";
const MOST_SLIDES_IN_A_REQUEST = 100;
/** The milliseconds between requests, so that quick slides share messages and commits. */
const SEND_GAP = 300;
/** The age in milliseconds at which a slide is sent as late, so that it sets no time record. */
const LATE_AFTER = 3000;

/**
 * The part of a game that a slide changes.
 * @typedef {Pick<GameView, "revision" | "cells" | "moves" | "undo">} Position
 */

/**
 * A slide that the server has not confirmed, and when it was made by the device's clock.
 * @typedef {{ slide: string, at: number }} PendingSlide
 */

/**
 * What a game needs from the rest of the page.
 * @typedef {object} Surroundings
 * @property {Socket} socket
 * @property {UserStorage} storage
 * @property {() => void} changed Is called after the game's position or view has changed.
 * @property {(reason: string) => void} refused Is called when slides have been taken back.
 */

/** One game: the position that the server has confirmed, and the slides made since. */
export class Game {
  /** @readonly */
  type = "game";
  /** @type {GameView} The latest view that the server has sent. */
  view;
  /** @type {Position} The position to show, which includes the pending slides. */
  position;
  /** @type {PendingSlide[]} */
  pending = [];
  /** @type {Position} */
  #confirmed;
  #requestsInFlight = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} It is set until the next request may go. */
  #sendGapTimer;
  #refusalCount = 0;
  /** The next view counts even if it is behind, as it is when a backup has been restored. */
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
   * Return the games in which an earlier page left unconfirmed slides in storage.
   * @param {Surroundings} surroundings
   */
  static restoreUnsaved(surroundings) {
    return surroundings.storage.readAll("game ").map(({ state: view, pending }) => {
      // Release 1.1.0 stored `earns_nothing` under the name `is_repeat`, and had no `ranks_by`.
      if (view.contest) {
        view.contest.earns_nothing ??= view.contest.is_repeat;
        view.contest.ranks_by ??= view.contest.is_daily ? "moves" : "time";
      }
      const game = new Game(view, surroundings);
      game.pending = pending;
      game.position = game.#confirmedPlus(pending);
      return game;
    });
  }

  /** Tell whether the board on show is solved, even if the server has not confirmed that yet. */
  get isSolved() {
    return isSolved(this.position.cells);
  }

  /** Tell whether the game can take another slide. */
  get isPlaying() {
    return this.view.status === "playing" && !this.isSolved;
  }

  /**
   * Make a slide at once, store it, and send it to the server as soon as is allowed.
   * @param {string} slide A path, or UNDO.
   * @returns {boolean} Whether the slide was possible.
   */
  slide(slide) {
    const after = this.isPlaying ? this.#apply(this.position, slide) : null;
    if (!after) return false;
    this.position = after;
    this.pending.push({ slide, at: Date.now() });
    this.#surroundings.changed();
    this.#store();
    // Others are watching a shared board, and a win stops the clock, so neither may wait.
    if (this.view.group || this.isSolved) this.#send();
    else this.#flushIfFree();
    return true;
  }

  /**
   * Take in a new view of the game from the server.
   * @param {GameView} view
   */
  receive(view) {
    this.view = view;
    if (this.#acceptsOlderView && !this.pending.length) this.#confirmed = view;
    this.#acceptsOlderView = false;
    this.#reconcile();
  }

  /** Send the pending slides on a new connection, and trust the first view that it brings. */
  resume() {
    this.#acceptsOlderView = true;
    this.flush();
  }

  /** Send any pending slides now, without waiting for the gap between requests. */
  flush() {
    if (this.pending.length) this.#send();
  }

  /** Send any pending slides, unless a request is in flight or has only just been sent. */
  #flushIfFree() {
    if (!this.#requestsInFlight && !this.#sendGapTimer) this.flush();
  }

  /** Send the pending slides and handle the reply. If there is none, `resume` sends them again. */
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
      is_late: Date.now() - this.pending[0].at > LATE_AFTER,
    });
    this.#requestsInFlight--;
    if (!reply) return;
    // A request that was sent before a refusal is about slides that have since been taken back.
    if (refusalsBefore === this.#refusalCount) this.#handleReply(reply);
    this.#flushIfFree();
  }

  /**
   * Confirm the slides that the server has saved, and take back the rest if it refused them.
   * @param {SlidesReply | RefusalReply} reply
   */
  #handleReply(reply) {
    if (!isRefusal(reply)) {
      const savedCount = Math.max(0, reply.revision - this.#confirmed.revision);
      this.#confirmed = this.#confirmedPlus(this.pending.splice(0, savedCount));
    }
    this.#acceptsOlderView = isRefusal(reply);
    const reason = isRefusal(reply) ? reply.text : reply.wait;
    if (reason) {
      this.#refusalCount++;
      this.pending = [];
      this.#surroundings.refused(reason);
    }
    this.#store();
    this.#reconcile();
  }

  /**
   * Show the newer of the server's view and the confirmed position, once no slide is pending.
   * Until then the prediction stays, because a view may or may not include the pending slides.
   */
  #reconcile() {
    if (!this.pending.length) {
      if (this.view.revision >= this.#confirmed.revision) this.#confirmed = this.view;
      this.position = this.#confirmed;
    }
    this.#surroundings.changed();
  }

  /** Store the pending slides and the position before them. With none, remove the stored entry. */
  #store() {
    const { revision, cells, moves, undo } = this.#confirmed;
    const state = { ...this.view, revision, cells, moves, undo, shuffle: null };
    const unsaved = this.pending.length ? { state, pending: this.pending } : null;
    this.#surroundings.storage.write(`game ${this.view.id}`, unsaved);
  }

  /**
   * Return the position that some slides lead to from the confirmed one.
   * @param {PendingSlide[]} slides
   */
  #confirmedPlus(slides) {
    let position = this.#confirmed;
    for (const { slide } of slides) position = this.#apply(position, slide) ?? position;
    return position;
  }

  /**
   * Return the position after a slide, or null if the slide is not possible.
   * An undo lowers the count of moves, except in a contest, where it adds to it.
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
