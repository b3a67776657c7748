// Stand-ins for what the page's modules need from a browser: time, WebSockets and storage.

import { Socket } from "../../bot/web/static/socket.js";

/** The time at which every test begins. */
export const START = 1_800_000_000_000;

/** What `performance.now()` returns. As in a browser, it never goes back, even between tests. */
let ticks = Math.ceil(performance.now());

/** A WebSocket whose other end is played by the test. */
class Connection {
  static OPEN = 1;
  readyState = 0;
  /** Every request that the page has sent on this connection. */
  requests = [];
  #lastNumber = 0;

  constructor(url) {
    this.url = url;
  }

  send(text) {
    this.requests.push(JSON.parse(text));
  }

  close() {
    this.readyState = 3;
  }

  get isClosed() {
    return this.readyState === 3;
  }

  /** Complete the handshake, as the server would. */
  accept() {
    this.readyState = Connection.OPEN;
    this.onopen();
  }

  /** Break the connection, and tell the page. */
  cut() {
    this.close();
    this.onclose?.();
    return runPromises();
  }

  /** Send the page a message. Its number is the next one, unless another is given. */
  push(message, { number = ++this.#lastNumber, now = Date.now() } = {}) {
    this.onmessage?.({ data: JSON.stringify([number, now, message]) });
    return runPromises();
  }

  /** Answer a request, which is the latest unless another is given. */
  reply(fields, request = this.requests.at(-1)) {
    return this.push({ type: "reply", id: request.id, ...fields });
  }
}

/** Let every promise that is ready run its callbacks. */
const runPromises = () => new Promise(setImmediate);

/** Make a stand-in for `localStorage`, whose own properties are its entries. */
function newLocalStorage() {
  return Object.create({
    setItem(key, value) {
      this[key] = value;
    },
    removeItem(key) {
      delete this[key];
    },
  });
}

/**
 * Give one test mock timers, mock WebSockets and an empty `localStorage`.
 * Returns the connections that get made, and a function that lets time pass.
 */
export function mockBrowser(test) {
  test.mock.timers.enable({ apis: ["setTimeout", "setInterval", "Date"], now: START });
  test.mock.method(performance, "now", () => ticks);
  const connections = [];
  globalThis.WebSocket = class extends Connection {
    constructor(url) {
      super(url);
      connections.push(this);
    }
  };
  Object.defineProperty(globalThis, "localStorage", {
    value: newLocalStorage(),
    configurable: true,
  });
  // Time passes in small steps, so that a timer which is set by another runs when it is due.
  async function wait(milliseconds) {
    for (let left = milliseconds; left > 0; left -= 25) {
      ticks += Math.min(left, 25);
      test.mock.timers.tick(Math.min(left, 25));
      await runPromises();
    }
  }
  return { connections, wait };
}

/** Make a socket that has begun to connect. The listener may leave out any function. */
export function newSocket(listener = {}) {
  const ignore = () => {};
  const all = { opened: ignore, lost: ignore, pushed: ignore, timed: ignore, ...listener };
  const socket = new Socket(new URL("https://bot.example.org/app/socket"), all);
  socket.wake();
  return socket;
}
