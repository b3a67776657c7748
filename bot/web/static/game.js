// One game: the position that the server has confirmed, and the slides made since.
//
// A request carries every unconfirmed slide, and the server skips those that it has, so any request
// may be lost or repeated. The slides are stored until they are confirmed.

/** @import { GameState, Position } from "./loose-types.js" */
/** @import { Socket } from "./socket.js" */
import { isSolved, play, reverse } from "./rules.js";
import { store, stored } from "./storage.js";

export const UNDO = "undo";
const MOST_AT_ONCE = 100;
const SEND_GAP = 300; // so that a quick player's slides share messages and commits
const LATE_AFTER = 3000;

/** @typedef {{ slide: string, at: number }} Pending */
/** @typedef {{ changed(): void, refused(why: string): void }} Listener */

export class Game {
  /** @type {Pending[]} */
  pending = [];
  /** @type {Position} */
  #confirmed;
  #inFlight = 0;
  #sendGapTimer = 0;
  #refusals = 0;
  // The next state counts even if it is behind, as it is when a backup has been restored.
  #acceptsOlderState = false;
  #socket;
  #listener;

  /**
   * @param {GameState} state
   * @param {Socket} socket
   * @param {Listener} listener
   */
  constructor(state, socket, listener) {
    this.state = state;
    /** @type {Position} What is shown. */
    this.position = state;
    this.#confirmed = state;
    this.#socket = socket;
    this.#listener = listener;
  }

  /**
   * The games in which an earlier page left slides unconfirmed.
   * @param {Socket} socket
   * @param {Listener} listener
   */
  static unsaved(socket, listener) {
    return stored("game ").map(({ state, pending }) => {
      const game = new Game(state, socket, listener);
      game.pending = pending;
      game.position = game.#after(pending);
      return game;
    });
  }

  get isPlaying() {
    return this.state.status === "playing" && !isSolved(this.position.cells);
  }

  /**
   * @param {string} slide A path, or UNDO.
   * @returns {boolean} Whether it could be made.
   */
  slide(slide) {
    const after = this.isPlaying && this.#apply(this.position, slide);
    if (!after) return false;
    this.position = after;
    this.pending.push({ slide, at: Date.now() });
    this.#listener.changed();
    this.#store();
    if (this.state.group || isSolved(after.cells)) this.#send();
    else this.#flushIfFree();
    return true;
  }

  /** @param {GameState} state */
  receive(state) {
    this.state = state;
    if (this.#acceptsOlderState && !this.pending.length) this.#confirmed = state;
    this.#acceptsOlderState = false;
    this.#settle();
  }

  /** On each new connection. */
  resume() {
    this.#acceptsOlderState = true;
    this.flush();
  }

  flush() {
    if (this.pending.length) this.#send();
  }

  #flushIfFree() {
    if (!this.#inFlight && !this.#sendGapTimer) this.flush();
  }

  async #send() {
    const refusals = this.#refusals;
    clearTimeout(this.#sendGapTimer);
    this.#sendGapTimer = setTimeout(() => {
      this.#sendGapTimer = 0;
      if (this.#socket.isOpen) this.#flushIfFree();
    }, SEND_GAP);
    this.#inFlight++;
    const reply = await this.#socket.ask({
      type: "slides",
      game: this.state.id,
      seen: this.#confirmed.revision,
      slides: this.pending.slice(0, MOST_AT_ONCE).map(({ slide }) => slide),
      is_late: Date.now() - this.pending[0].at > LATE_AFTER,
    });
    this.#inFlight--;
    if (!reply) return;
    // After a refusal, the requests that were already on their way tell of slides taken back.
    if (refusals === this.#refusals) {
      const count = (reply.revision ?? 0) - this.#confirmed.revision;
      this.#confirmed = this.#after(this.pending.splice(0, count));
      this.#acceptsOlderState = Boolean(reply.refusal);
      const why = reply.text ?? reply.wait;
      if (why) {
        this.#refusals++;
        this.pending = [];
        this.#listener.refused(why);
      }
      this.#store();
      this.#settle();
    }
    this.#flushIfFree();
  }

  /** While slides are unconfirmed, a newer state may or may not include them, so it must wait. */
  #settle() {
    if (!this.pending.length) {
      if (this.state.revision >= this.#confirmed.revision) this.#confirmed = this.state;
      this.position = this.#confirmed;
    }
    this.#listener.changed();
  }

  #store() {
    const state = { ...this.state, ...pick(this.#confirmed), shuffle: null };
    store(`game ${state.id}`, this.pending.length ? { state, pending: this.pending } : null);
  }

  /** @param {Pending[]} slides */
  #after(slides) {
    return slides.reduce((at, { slide }) => this.#apply(at, slide) ?? at, this.#confirmed);
  }

  /**
   * @param {Position} position
   * @param {string} slide
   * @returns {Position | null}
   */
  #apply({ revision, cells, moves, undo }, slide) {
    const isUndo = slide === UNDO;
    const path = isUndo ? reverse(undo.at(-1) ?? "") : slide;
    const after = path && play(cells, path);
    if (!after) return null;
    return {
      revision: revision + 1,
      cells: after,
      moves: moves + (isUndo && !this.state.contest ? -path.length : path.length),
      undo: isUndo ? undo.slice(0, -1) : [...undo, path],
    };
  }
}

/** @param {Position} position */
const pick = ({ revision, cells, moves, undo }) => ({ revision, cells, moves, undo });
