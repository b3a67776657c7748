// The connection: it signs in, matches replies to requests, and comes back whenever it is lost.

/** @import { Push, Reply, Request } from "./loose-types.js" */

const PING_EVERY = 25_000;
const TIMEOUT = 10_000;
const TIMEOUT_ON_WAKING = 2500;
const LONGEST_BACKOFF = 4000;

export class Socket {
  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {Map<number, (reply: Reply | null) => void>} */
  #waiting = new Map();
  #lastId = 0;
  #heard = 0;
  #failures = 0;
  #timer = 0;
  #offset = 0;
  #isStopped = false;
  #url;
  #listener;

  /**
   * @param {URL} url
   * @param {{ opened(): void, lost(): void, pushed(message: Push): void }} listener
   */
  constructor(url, listener) {
    this.#url = url.href.replace("http", "ws");
    this.#listener = listener;
    setInterval(() => this.ask({ type: "ping" }), PING_EVERY);
  }

  get isOpen() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  /** By the server's clock. */
  get now() {
    return Date.now() + this.#offset;
  }

  /** Connect now; or, since a phone's sleep kills sockets in silence, test the one that there is. */
  wake() {
    if (this.#socket) this.ask({ type: "ping" }, TIMEOUT_ON_WAKING);
    else if (!this.#isStopped) this.#connect();
  }

  stop() {
    this.#isStopped = true;
    this.drop();
  }

  /**
   * @param {Request} request
   * @returns {Promise<Reply | null>} Null if there is no connection, or it is lost meanwhile.
   */
  ask(request, timeout = TIMEOUT) {
    if (!this.isOpen) return Promise.resolve(null);
    const id = ++this.#lastId;
    this.#socket?.send(JSON.stringify({ ...request, id }));
    const timer = setTimeout(() => this.drop(), timeout);
    return new Promise((resolve) => {
      this.#waiting.set(id, (reply) => {
        clearTimeout(timer);
        resolve(reply);
      });
    });
  }

  /** Give up this connection. The next starts from the whole state. */
  drop() {
    const socket = this.#socket;
    if (!socket) return;
    this.#socket = socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
    for (const resolve of this.#waiting.values()) resolve(null);
    this.#waiting.clear();
    clearTimeout(this.#timer);
    // At random, so that the pages of a restarted server don't all come back together.
    const wait = Math.min(250 * 2 ** this.#failures++, LONGEST_BACKOFF) * (0.5 + Math.random() / 2);
    this.#timer = setTimeout(() => this.wake(), wait);
    this.#listener.lost();
  }

  #connect() {
    const socket = (this.#socket = new WebSocket(this.#url));
    this.#heard = 0;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.drop(), TIMEOUT);
    socket.onopen = () => {
      clearTimeout(this.#timer);
      this.#listener.opened();
    };
    socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    socket.onclose = () => this.drop();
  }

  /** @param {[number: number, now: number, message: Push | Reply]} envelope */
  #receive([number, now, message]) {
    if (number <= this.#heard) return;
    if (number !== ++this.#heard) return this.drop();
    this.#offset = now - Date.now();
    if (message.type !== "reply") {
      if (message.type !== "goodbye") this.#failures = 0;
      return this.#listener.pushed(message);
    }
    const [oldest = Infinity] = this.#waiting.keys();
    if (message.id > oldest) return this.drop(); // replies keep their order, so one was lost
    this.#waiting.get(message.id)?.(message);
    this.#waiting.delete(message.id);
  }
}
