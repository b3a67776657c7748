// The page's WebSocket connection to the server. This module uses no DOM, so it also runs in Node.

/** @import { Push, RefusalReply, Replies, Reply, Request } from "./types.js" */

// These are all in milliseconds.
const PING_EVERY = 25_000;
const TIMEOUT = 10_000;
const TIMEOUT_ON_WAKING = 2500;
const FIRST_BACKOFF = 250;
const LONGEST_BACKOFF = 4000;

/**
 * The fields that a caller must supply for one type of request: all but `type` and `id`.
 * @template {Request["type"]} Type
 * @typedef {Omit<Extract<Request, { type: Type }>, "type" | "id">} Fields
 */

/**
 * The result of sending one type of request: its reply, a refusal, or null without a connection.
 * @template {Request["type"]} Type
 * @typedef {Replies[Type] | RefusalReply | null} Outcome
 */

/**
 * The callbacks through which a `Socket` reports events to the code that created it.
 * @typedef {object} SocketListener
 * @property {() => void} opened A connection has opened, and must be signed in.
 * @property {() => void} lost A connection has been lost, or could not be made.
 * @property {(message: Push) => void} pushed The server has sent something that is not a reply.
 * @property {(now: number) => void} timed A message has come, stamped with the server's time.
 */

/**
 * Tell whether a request was refused.
 * @param {Reply | null} reply
 * @returns {reply is RefusalReply}
 */
export const isRefusal = (reply) => reply !== null && "refusal" in reply;

/** A WebSocket that matches replies to requests, and reconnects whenever a message is lost. */
export class Socket {
  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {Map<number, (reply: any) => void>} The requests that await a reply, oldest first. */
  #waiting = new Map();
  #lastRequestId = 0;
  #lastMessageNumber = 0;
  /**
   * How many connections have failed since the server last sent a screen's data.
   * Each failure lengthens the pause before the next attempt to connect.
   */
  #failures = 0;
  /**
   * The timer that starts the next attempt to connect, or abandons a slow one.
   * @type {ReturnType<typeof setTimeout> | undefined}
   */
  #connectTimer;
  #isStopped = false;
  #url;
  #listener;

  /**
   * @param {URL} url The socket's address, with the scheme http or https.
   * @param {SocketListener} listener
   */
  constructor(url, listener) {
    this.#url = url.href.replace("http", "ws");
    this.#listener = listener;
    setInterval(() => this.ask("ping", {}), PING_EVERY);
  }

  get isOpen() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  /**
   * Connect to the server at once, or test the connection with a ping if there already is one.
   * A phone that sleeps kills its sockets without telling the page.
   */
  wake() {
    if (this.#socket) this.ask("ping", {}, TIMEOUT_ON_WAKING);
    else if (!this.#isStopped) this.#connect();
  }

  /** Close the connection, and never make another. */
  stop() {
    this.#isStopped = true;
    this.drop();
  }

  /**
   * Send a request to the server, and return its reply. The result is null if the connection is
   * down or is lost. If no reply comes in time, the connection is dropped.
   * @template {Request["type"]} Type
   * @param {Type} type
   * @param {Fields<Type>} fields
   * @returns {Promise<Outcome<Type>>}
   */
  ask(type, fields, timeout = TIMEOUT) {
    if (!this.isOpen) return Promise.resolve(null);
    const id = ++this.#lastRequestId;
    this.#socket?.send(JSON.stringify({ type, ...fields, id }));
    const timer = setTimeout(() => this.drop(), timeout);
    return new Promise((resolve) => {
      this.#waiting.set(id, (reply) => {
        clearTimeout(timer);
        resolve(reply);
      });
    });
  }

  /**
   * Close the connection, and reconnect after a pause.
   * Every request that is waiting for a reply resolves to null.
   */
  drop() {
    const socket = this.#socket;
    if (!socket) return;
    this.#socket = socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
    for (const resolve of this.#waiting.values()) resolve(null);
    this.#waiting.clear();
    const backoff = Math.min(FIRST_BACKOFF * 2 ** this.#failures, LONGEST_BACKOFF);
    this.#failures++;
    clearTimeout(this.#connectTimer);
    // The pause is random, so that the pages of a restarted server don't all come back together.
    this.#connectTimer = setTimeout(() => this.wake(), backoff * (0.5 + Math.random() / 2));
    this.#listener.lost();
  }

  #connect() {
    const socket = new WebSocket(this.#url);
    this.#socket = socket;
    this.#lastMessageNumber = 0;
    clearTimeout(this.#connectTimer);
    this.#connectTimer = setTimeout(() => this.drop(), TIMEOUT);
    socket.onopen = () => {
      clearTimeout(this.#connectTimer);
      this.#listener.opened();
    };
    socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    socket.onclose = () => this.drop();
  }

  /**
   * Handle one message from the server.
   * A reply resolves the request that it answers, and any other message goes to the listener.
   * Messages are numbered. A repeated number is ignored, and a skipped number drops the connection.
   * @param {[number: number, now: number, message: Push | Reply]} envelope
   */
  #receive([number, now, message]) {
    if (number <= this.#lastMessageNumber) return;
    if (number > this.#lastMessageNumber + 1) return this.drop();
    this.#lastMessageNumber = number;
    this.#listener.timed(now);
    if (message.type !== "reply") {
      if (message.type !== "goodbye") this.#failures = 0;
      return this.#listener.pushed(message);
    }
    // Replies keep the order of their requests, so a skipped request's reply has been lost.
    const [oldest = Infinity] = this.#waiting.keys();
    if (message.id > oldest) return this.drop();
    this.#waiting.get(message.id)?.(message);
    this.#waiting.delete(message.id);
  }
}
