// The others: who is at a shared board and whose go it is, and the table of a contest's rivals.

/** @import { Game } from "./game.js" */
/** @import { GameState, Group, Rival, Rivals } from "./loose-types.js" */
import { $, element, write } from "./dom.js";
import { ask, isRivals, open, session, socket } from "./session.js";
import { isHidden, vibrate } from "./telegram.js";
import { clockText, dotted, say } from "./words.js";

const LOBBY_TIME = 14_000; // of the break between two rounds; before it, the result is shown

/** @type {Rivals | null} The table that has led on to the next round. */
let followed = null;
/** @type {Group | null} */
let shownGroup = null;
/** @type {Group | null} The latest that the server was told had been seen. */
let seenGroup = null;
/** @type {Map<number, HTMLButtonElement>} By game. Rows last, so that a press or the focus does. */
let rows = new Map();

/**
 * A name, in a colour that is its player's on every screen.
 * @param {number} id
 * @param {string} name
 */
export function person(id, name) {
  const tag = element("bdi", { className: "person" }, name);
  tag.style.setProperty("--hue", String((id * 137) % 360));
  return tag;
}

/** @param {Game} game */
export function showGroup({ state: { group, status, revision }, pending }) {
  $("group").hidden = !group || status !== "playing";
  if (!group || $("group").hidden) return;
  const { queue, names, turn_ends_at: endsAt } = group;
  const holder = group.is_paused ? null : queue[0];
  const isUp = holder === session.player;
  const isSeated = queue.includes(session.player);
  if (holder) write("up", isUp ? say("Your go") : say("{name} is up", { name: names[holder] }));
  else write("up", say("Anyone can move"));
  const slides =
    holder && queue.length > 1 && say("Slides left: {count}", { count: group.slides_left });
  write("turn", dotted(slides, endsAt && clockText(endsAt - socket.now + 999)));
  write("pass", isUp && queue.length > 1 && say("Pass"));
  write("seat", isSeated ? say("Leave") : say("Join"));
  $("seat").onclick = () => ask({ type: "do", verb: isSeated ? "leave" : "join" });
  $("group").classList.toggle("is-up", isUp);
  if (isUp && !group.turn_starts_at && !pending.length && !isHidden() && seenGroup !== group) {
    seenGroup = group;
    socket.ask({ type: "seen", revision });
  }
  if (shownGroup === group) return;
  if (isUp && shownGroup && shownGroup.queue[0] !== holder) vibrate("success");
  shownGroup = group;
  const waiting = queue.slice(holder ? 1 : 0);
  $("people").replaceChildren(
    ...listed(say("Waiting"), waiting, waiting.length, names),
    ...listed(say("Here"), group.here, group.here_count, names),
  );
}

/**
 * @param {string} title
 * @param {number[]} ids
 * @param {number} count
 * @param {Record<number, string>} names Of the first few.
 */
function listed(title, ids, count, names) {
  const named = ids.filter((id) => id in names).map((id) => person(id, names[id]));
  const rest = count > named.length ? `+${count - named.length}` : "";
  return count ? [element("li", {}, element("span", {}, title), ...named, rest)] : [];
}

/** @param {GameState} state */
export function showRivals(state) {
  const table = state.contest && session.rivals;
  $("rivals").hidden = !table;
  if (!table) return;
  const mayWatch = state.status !== "playing" && table.rows.some((r) => r.status === "playing");
  const count = say("Players: {count}", { count: table.count });
  const { match } = table;
  const podium = match?.is_over && dotted(...match.standings.slice(0, 3));
  write("rivals-title", podium || dotted(count, mayWatch && say("tap one to watch")));
  if (match?.next && followed !== table && socket.now > (match.opens_at ?? 0) - LOBBY_TIME) {
    followed = table;
    open(match.next);
  }
  write("rivals-moves", say("Moves"));
  rows = new Map(table.rows.map(({ game }) => [game, rows.get(game) ?? newRow()]));
  const buttons = [...rows.values()];
  table.rows.forEach((rival, at) => {
    fillRow(buttons[at], rival, state);
    buttons[at].classList.toggle(
      "is-after-gap",
      rival.index !== (table.rows[at - 1]?.index ?? -1) + 1,
    );
  });
  const { children } = $("rows");
  if (children.length !== buttons.length || buttons.some((row, at) => row !== children[at])) {
    $("rows").replaceChildren(...buttons);
  }
}

function newRow() {
  return element("button", {}, element("span"), element("bdi"), element("span"), element("span"));
}

/**
 * @param {HTMLButtonElement} row
 * @param {Rival} rival
 * @param {GameState} state The game that is open.
 */
function fillRow(row, { game, player, name, status, placed, moves, place, time }, state) {
  const tiles = state.cells.length - 1;
  const progress = status === "playing" ? `${placed}/${tiles}` : say("Gave up");
  const mark = place ? (["🥇", "🥈", "🥉"][place - 1] ?? place) : " ";
  const texts = [mark, name, time === null ? progress : clockText(time, true), moves];
  texts.forEach((text, at) => write(row.children[at], text));
  row.style.setProperty("--progress", `${status === "playing" ? (placed / tiles) * 100 : 0}%`);
  row.classList.toggle("is-own", player === session.player);
  row.setAttribute("aria-current", String(game === state.id && isRivals(state)));
  const back = isRivals(state) ? session.back : state.target;
  row.onclick = () =>
    game !== state.id && open(`g${game}`, player === session.player ? null : back);
}

$("pass").onclick = () => ask({ type: "do", verb: "pass" });
