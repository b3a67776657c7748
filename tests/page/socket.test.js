// The socket matches replies to requests, and comes back after every kind of loss.

import assert from "node:assert/strict";
import { test } from "node:test";
import { mockBrowser, newSocket, START } from "./surroundings.js";

const VIEW = { type: "next", game: null };

/** Return an open socket with its first connection. Each random pause will be at its longest. */
function connected(t, listener) {
  const browser = mockBrowser(t);
  t.mock.method(Math, "random", () => 1);
  const socket = newSocket(listener);
  const [server] = browser.connections;
  server.accept();
  return { ...browser, socket, server };
}

test("each request gets its own reply", async (t) => {
  const { socket, server } = connected(t);
  const replies = [socket.ask("hint", { is_sure: true }), socket.ask("review", {})];
  assert.equal(server.url, "wss://bot.example.org/app/socket");
  assert.deepEqual(server.requests, [
    { type: "hint", is_sure: true, id: 1 },
    { type: "review", id: 2 },
  ]);
  await server.reply({ tile: 5 }, server.requests[0]);
  await server.reply({ refusal: "NoGame" }, server.requests[1]);
  assert.equal((await replies[0]).tile, 5);
  assert.equal((await replies[1]).refusal, "NoGame");
});

test("a request ends with null while there is no connection", async (t) => {
  const { connections } = mockBrowser(t);
  assert.equal(await newSocket().ask("ping", {}), null);
  assert.deepEqual(connections[0].requests, []);
});

test("a broken connection ends its requests with null, and is made again", async (t) => {
  const [opened, lost] = [t.mock.fn(), t.mock.fn()];
  const { socket, server, connections, wait } = connected(t, { opened, lost });
  const reply = socket.ask("ping", {});
  await server.cut();
  assert.equal(await reply, null);
  await wait(250);
  connections[1].accept();
  assert.deepEqual([opened.mock.callCount(), lost.mock.callCount()], [2, 1]);
  await wait(10_000);
  assert.ok(socket.isOpen, "the old request's timeout must not end the new connection");
});

test("a request with no reply for 10 s drops the connection", async (t) => {
  const { socket, server, wait } = connected(t);
  const reply = socket.ask("review", {});
  await wait(9999);
  assert.ok(!server.isClosed);
  await wait(1);
  assert.ok(server.isClosed);
  assert.equal(await reply, null);
});

test("a reply that skips an earlier request drops the connection", async (t) => {
  const { socket, server } = connected(t);
  const replies = [socket.ask("ping", {}), socket.ask("ping", {})];
  await server.reply({}, server.requests[1]);
  assert.deepEqual(await Promise.all(replies), [null, null]);
});

test("a second reply to one request is ignored", async (t) => {
  const { socket, server } = connected(t);
  socket.ask("ping", {});
  await server.reply({});
  const hint = socket.ask("hint", {});
  await server.reply({}, server.requests[0]);
  await server.reply({ tile: 5 });
  assert.equal((await hint).tile, 5);
});

test("a repeated message is passed on once", async (t) => {
  const pushed = t.mock.fn();
  const { socket, server } = connected(t, { pushed });
  await server.push(VIEW, { number: 1 });
  await server.push(VIEW, { number: 1 });
  assert.equal(pushed.mock.callCount(), 1);
  assert.ok(socket.isOpen);
});

test("a gap in the numbers drops the connection, and the next counts from 1", async (t) => {
  const pushed = t.mock.fn();
  const { server, connections, wait } = connected(t, { pushed });
  await server.push(VIEW, { number: 1 });
  await server.push(VIEW, { number: 3 });
  assert.ok(server.isClosed);
  await wait(250);
  connections[1].accept();
  await connections[1].push(VIEW, { number: 1 });
  assert.equal(pushed.mock.callCount(), 2);
});

test("the pause before reconnecting doubles up to 4 s, until a view comes", async (t) => {
  const { connections, wait } = connected(t);
  async function pauseAfterCut() {
    const [count, cutAt] = [connections.length, Date.now()];
    await connections.at(-1).cut();
    while (connections.length === count && Date.now() < cutAt + 10_000) await wait(25);
    return Date.now() - cutAt;
  }
  for (const pause of [250, 500, 1000, 2000, 4000, 4000])
    assert.equal(await pauseAfterCut(), pause);
  connections.at(-1).accept();
  await connections.at(-1).push({ type: "goodbye", refusal: "Outdated", text: "" });
  assert.equal(await pauseAfterCut(), 4000);
  connections.at(-1).accept();
  await connections.at(-1).push(VIEW);
  assert.equal(await pauseAfterCut(), 250);
});

test("a handshake that takes 10 s is given up", async (t) => {
  const { connections, wait } = mockBrowser(t);
  newSocket();
  await wait(10_250);
  assert.ok(connections[0].isClosed);
  assert.equal(connections.length, 2);
});

test("an idle socket pings every 25 s", async (t) => {
  const { server, wait } = connected(t);
  await wait(25_000);
  await server.reply({});
  await wait(25_000);
  assert.deepEqual(server.requests, [
    { type: "ping", id: 1 },
    { type: "ping", id: 2 },
  ]);
});

test("waking finds a silently dead connection within 2.5 s", async (t) => {
  const { socket, server, wait } = connected(t);
  socket.wake();
  await wait(2500);
  assert.ok(server.isClosed);
});

test("waking reconnects without waiting for the pause", async (t) => {
  const { socket, server, connections, wait } = connected(t);
  await server.cut();
  socket.wake();
  assert.equal(connections.length, 2);
  await wait(1000);
  assert.equal(connections.length, 2);
});

test("a stopped socket never reconnects", async (t) => {
  const { socket, server, connections, wait } = connected(t);
  socket.stop();
  await wait(5000);
  socket.wake();
  assert.ok(server.isClosed);
  assert.equal(connections.length, 1);
});

test("each message tells the server's time", async (t) => {
  const timed = t.mock.fn();
  const { server } = connected(t, { timed });
  await server.push(VIEW, { now: START + 7000 });
  assert.deepEqual(timed.mock.calls[0].arguments, [START + 7000]);
});
