// A game loses no slide and applies none twice, whatever happens to its requests.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { allowSleep } from "../../bot/web/static/clock.js";
import { Game, UNDO } from "../../bot/web/static/game.js";
import { play } from "../../bot/web/static/rules.js";
import { UserStorage } from "../../bot/web/static/storage.js";
import { mockBrowser, newSocket } from "./surroundings.js";

const USER_ID = 42;
/** The gap is in the middle, so that a tile can move each way. */
const CELLS = [4, 1, 3, 7, 0, 5, 8, 2, 6, 9];
const VIEW = {
  type: "game",
  id: 12,
  status: "playing",
  cells: CELLS,
  revision: 0,
  moves: 0,
  undo: [],
  contest: null,
  group: null,
};

/** Return the server's view of the game after some slides of one move each. */
function viewAfter(path) {
  const [revision, moves] = [path.length, path.length];
  return { ...VIEW, cells: play(CELLS, path), revision, moves, undo: [...path] };
}

/** Load a page that has not connected yet. As the real one does, it resumes games on connecting. */
function loadPage({ connections }, userId = USER_ID) {
  const page = { refusals: [], losses: [], wins: [] };
  page.surroundings = {
    socket: newSocket({ opened: () => page.games.forEach((game) => game.resume()) }),
    storage: new UserStorage(userId),
    changed() {},
    lost(game, { reason, ...loss }) {
      page.refusals.push(reason);
      page.losses.push(loss);
    },
    won: (game) => page.wins.push(game),
  };
  page.games = Game.restoreUnsaved(page.surroundings);
  page.server = connections.at(-1);
  return page;
}

/** Return a connected page with one game open. */
function playing(t, fields = {}) {
  const browser = mockBrowser(t);
  const page = loadPage(browser);
  page.server.accept();
  const game = new Game({ ...VIEW, ...fields }, page.surroundings);
  page.games.push(game);
  /** Wait for the socket's next attempt, and return that connection once it is open. */
  async function reconnect() {
    await browser.wait(250);
    browser.connections.at(-1).accept();
    return browser.connections.at(-1);
  }
  return { ...browser, ...page, game, reconnect };
}

/** Return each request on a connection as its starting revision and its slides, like "0: D L". */
const sent = (server) => server.requests.map(({ seen, slides }) => `${seen}: ${slides.join(" ")}`);
const saved = (revision) => ({ revision, wait: null });

function slideAll(game, slides) {
  for (const slide of slides) assert.ok(game.slide(slide), `${slide} must be possible`);
}

test("a slide shows at once, and is stored until it is confirmed", async (t) => {
  const { game, server } = playing(t);
  game.slide("D");
  assert.deepEqual(game.position.cells, play(CELLS, "D"));
  assert.deepEqual(Object.keys(localStorage), ["slidebot 42 game 12"]);
  await server.reply(saved(1));
  assert.deepEqual(game.position.cells, play(CELLS, "D"));
  assert.deepEqual([game.pending, Object.keys(localStorage)], [[], []]);
});

test("an impossible slide is neither shown nor sent", (t) => {
  const { game, server } = playing(t);
  assert.deepEqual([game.slide("DD"), game.slide(UNDO)], [false, false]);
  assert.deepEqual([game.position.cells, sent(server)], [CELLS, []]);
});

test("quick slides on a private board share a request every 0.3 s", async (t) => {
  const { game, server, wait } = playing(t);
  slideAll(game, "DLU");
  await server.reply(saved(1));
  await wait(299);
  assert.deepEqual(sent(server), ["0: D"]);
  await wait(1);
  assert.deepEqual(sent(server), ["0: D", "1: L U"]);
});

test("a private board waits for a slow reply before it sends more", async (t) => {
  const { game, server, wait } = playing(t);
  slideAll(game, "DL");
  await wait(1000);
  assert.deepEqual(sent(server), ["0: D"]);
  await server.reply(saved(1));
  assert.deepEqual(sent(server), ["0: D", "1: L"]);
});

test("the winning slide is sent at once, and no slide follows it", (t) => {
  const { game, server } = playing(t, { cells: [1, 2, 3, 4, 5, 6, 7, 0, 8, 9] });
  slideAll(game, "LU");
  assert.equal(game.slide("D"), false);
  assert.deepEqual(sent(server), ["0: L", "0: L U"]);
});

test("overlapping requests on a shared board confirm each slide once", async (t) => {
  const { game, server } = playing(t, { group: {} });
  slideAll(game, "DL");
  await server.reply(saved(1), server.requests[0]);
  game.slide("U");
  assert.deepEqual(sent(server), ["0: D", "0: D L", "1: L U"]);
  await server.reply(saved(2), server.requests[1]);
  await server.reply(saved(3), server.requests[2]);
  assert.deepEqual([game.position.cells, game.position.moves], [play(CELLS, "DLU"), 3]);
  assert.deepEqual(game.pending, []);
});

test("a request that gets no reply is sent again on the next connection, as late", async (t) => {
  const { game, server, wait, reconnect } = playing(t);
  slideAll(game, "DL");
  await wait(10_000);
  const next = await reconnect();
  assert.deepEqual(sent(next), ["0: D L"]);
  assert.deepEqual([server.requests[0].is_late, next.requests[0].is_late], [false, true]);
  await next.reply(saved(2));
  assert.deepEqual([game.position.cells, game.pending], [play(CELLS, "DL"), []]);
});

test("a view that already has a pending slide does not apply it twice", async (t) => {
  const { game, server, reconnect } = playing(t);
  slideAll(game, "DL");
  await server.cut();
  const next = await reconnect();
  game.receive(viewAfter("D"));
  assert.deepEqual(game.position.cells, play(CELLS, "DL"));
  await next.reply(saved(2));
  assert.deepEqual([game.position.cells, game.position.moves], [play(CELLS, "DL"), 2]);
});

test("a long backlog is sent 100 slides at a time", async (t) => {
  const { game, server, wait, reconnect } = playing(t);
  await server.cut();
  slideAll(game, "DU".repeat(65));
  const next = await reconnect();
  await next.reply(saved(100));
  await wait(300);
  const batches = next.requests.map(({ seen, slides }) => [seen, slides.length]);
  assert.deepEqual(batches, [
    [0, 100],
    [100, 30],
  ]);
});

test("a refusal takes back every pending slide, and says why", async (t) => {
  const { game, server, refusals, wait } = playing(t);
  slideAll(game, "DL");
  await server.reply({ refusal: "BoardChanged", text: "The board was moved." });
  assert.deepEqual([game.position.cells, refusals], [CELLS, ["The board was moved."]]);
  game.receive(viewAfter("R"));
  await wait(1000);
  assert.deepEqual(game.position.cells, play(CELLS, "R"));
  assert.deepEqual([sent(server), Object.keys(localStorage)], [["0: D"], []]);
});

test("the slides before the end of a turn count, and the rest are taken back", async (t) => {
  const { game, server, refusals, reconnect } = playing(t, { group: {} });
  await server.cut();
  slideAll(game, "DLU");
  await (await reconnect()).reply({ revision: 2, wait: "Owl is up." });
  assert.deepEqual([game.position.cells, refusals], [play(CELLS, "DL"), ["Owl is up."]]);
});

test("a refusal counts the slides that are lost, even those that were not yet sent", async (t) => {
  const { game, server, losses, reconnect } = playing(t);
  await server.cut();
  slideAll(game, "DU".repeat(65));
  await (await reconnect()).reply({ ...saved(2), reason: "That game is over." });
  assert.deepEqual([game.position.revision, losses], [2, [{ count: 128, isRoutine: false }]]);
});

for (const [slides, age, isRoutine] of [
  ["D", 0, true],
  ["D", 4000, false],
  ["DUDU", 0, false],
]) {
  test(`losing ${slides} on a shared board after ${age} ms is routine: ${isRoutine}`, async (t) => {
    const { game, server, losses, wait } = playing(t, { group: {} });
    slideAll(game, slides);
    await wait(age);
    await server.reply({ revision: 0, wait: "Owl is up." }, server.requests[0]);
    assert.deepEqual(losses, [{ count: slides.length, isRoutine }]);
  });
}

test("a win is reported once, when its last slide is saved", async (t) => {
  const { game, server, wins } = playing(t, { cells: [1, 2, 3, 4, 5, 6, 7, 0, 8, 9] });
  slideAll(game, "LU");
  game.flush();
  await server.reply(saved(1), server.requests[0]);
  assert.deepEqual(wins, []);
  await server.reply(saved(2), server.requests[1]);
  await server.reply(saved(2), server.requests[2]);
  assert.deepEqual(wins, [game]);
});

test("a game that is ranked by moves sends at once, and runs only five slides ahead", async (t) => {
  const first = playing(t, { contest: { ranks_by: "moves", earns_nothing: false } });
  const { game, server } = first;
  slideAll(game, "DUDUD");
  assert.deepEqual([server.requests.length, game.isWaiting, game.slide("U")], [5, true, false]);
  assert.equal(loadPage(first).games[0].slide("U"), false);
  await server.reply(saved(1), server.requests[0]);
  assert.equal(game.slide("U"), true);
});

for (const contest of [
  { ranks_by: "moves", earns_nothing: true },
  { ranks_by: "time", earns_nothing: false },
]) {
  test(`a game in the contest ${JSON.stringify(contest)} may run far ahead`, (t) => {
    slideAll(playing(t, { contest }).game, "DU".repeat(20));
  });
}

test("the reply to a request from before a refusal spares the slides made since", async (t) => {
  const { game, server, refusals } = playing(t, { group: {} });
  slideAll(game, "DL");
  await server.reply({ revision: 0, wait: "Owl is up." }, server.requests[0]);
  game.slide("R");
  await server.reply({ revision: 0, wait: "Owl is up." }, server.requests[1]);
  assert.deepEqual([game.position.cells, refusals], [play(CELLS, "R"), ["Owl is up."]]);
});

test("an older view counts only when it is the first on a new connection", async (t) => {
  const { game, server, reconnect } = playing(t);
  game.slide("D");
  await server.reply(saved(1));
  game.receive(VIEW);
  assert.equal(game.position.revision, 1);
  await server.cut();
  await reconnect();
  game.receive(VIEW);
  assert.deepEqual(game.position.cells, CELLS);
});

for (const [kind, contest, moves] of [
  ["lowers the count in an ordinary game", null, 0],
  ["adds to the count in a contest", {}, 2],
]) {
  test(`an undo ${kind}`, (t) => {
    const { game } = playing(t, { contest });
    slideAll(game, ["D", UNDO]);
    assert.deepEqual([game.position.cells, game.position.moves], [CELLS, moves]);
  });
}

test("the next page shows and sends the slides that were left unconfirmed", async (t) => {
  const first = playing(t);
  slideAll(first.game, ["D", "L", "U", UNDO]);
  await first.server.reply(saved(1));
  const { games, server } = loadPage(first);
  assert.deepEqual(games[0].position, first.game.position);
  server.accept();
  assert.deepEqual(sent(server), ["1: L U undo"]);
});

test("another user's page does not see the stored slides", (t) => {
  const first = playing(t);
  first.game.slide("D");
  assert.deepEqual(loadPage(first, 4).games, []);
});

test("a game is played and sent even if storage is denied", (t) => {
  const browser = playing(t);
  Object.defineProperty(globalThis, "localStorage", { get: () => assert.fail("Denied.") });
  browser.game.slide("D");
  assert.deepEqual([sent(browser.server), browser.game.isStored], [["0: D"], false]);
  assert.deepEqual(loadPage(browser).games, []);
});

test("the slides that release 1.1.0 left in storage are shown and sent", async (t) => {
  const browser = mockBrowser(t);
  const entries = readFileSync(new URL("storage-1.1.0.json", import.meta.url), "utf8");
  Object.assign(localStorage, JSON.parse(entries));
  const { games, server } = loadPage(browser);
  const [{ view, position }] = games;
  assert.deepEqual([view.contest.earns_nothing, view.contest.ranks_by], [true, "moves"]);
  assert.deepEqual([position.cells, position.moves], [play(CELLS, "DL"), 4]);
  server.accept();
  assert.deepEqual(server.requests, [
    { type: "slides", id: 1, game: 12, seen: 1, slides: ["L", "U", "undo"], is_late: true },
  ]);
  await server.reply(saved(4));
  assert.deepEqual(Object.keys(localStorage), []);
});

for (const hours of [-1, 1]) {
  test(`setting the device's clock by ${hours} h changes no slide's age`, async (t) => {
    const { game, wait, connections } = playing(t);
    game.slide("D");
    await wait(1000);
    const { now } = Date;
    t.mock.method(Date, "now", () => now() + hours * 3_600_000);
    game.slide("L");
    assert.equal(game.longestWait, 1000);
    assert.equal(loadPage({ connections }).games[0].longestWait, 1000);
  });
}

test("a slide that was stored before the clock was set back is kept, and is late", (t) => {
  const { game, connections } = playing(t);
  game.slide("D");
  const { now } = Date;
  t.mock.method(Date, "now", () => now() - 3_600_000);
  const { server } = loadPage({ connections });
  server.accept();
  assert.deepEqual([sent(server), server.requests[0].is_late], [["0: D"], true]);
});

test("the time for which a hidden page has slept counts", (t) => {
  const { game } = playing(t);
  game.slide("D");
  allowSleep(true);
  const { now } = Date;
  t.mock.method(Date, "now", () => now() + 60_000);
  allowSleep(false);
  assert.equal(game.longestWait, 60_000);
});
