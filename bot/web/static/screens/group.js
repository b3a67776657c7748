// The code that draws the panel under a shared board: whose turn it is, who waits and who watches.

/** @import { Game } from "../game.js" */
/** @import { Group } from "../types.js" */
import { $, element, hasChanged, nameTag, write } from "../dom.js";
import { holderOf, serverNow, state } from "../state.js";
import { countdownText, dotted, say } from "../words.js";

/**
 * Draw the panel that shows whose turn it is on a shared board, who is waiting and who is watching.
 * @param {Game} game
 */
export function draw({ view: { group } }) {
  if (!group) return;
  const { queue, names, turn_ends_at: endsAt } = group;
  const holder = holderOf(group);
  const isUp = holder === state.player;
  const isSomeoneWaiting = holder !== null && queue.length > 1;
  write("up", holderText(group));
  const slidesLeft = isSomeoneWaiting && say("Slides left: {count}", { count: group.slides_left });
  write("turn", dotted(slidesLeft, endsAt !== null && countdownText(endsAt - serverNow())));
  const maySkip = group.may_skip_at !== null && group.may_skip_at <= serverNow();
  write("pass", isSomeoneWaiting && (isUp ? say("Pass") : maySkip && say("Skip")));
  write("turn-news", turnNews(group));
  write("seat", queue.includes(state.player) ? say("Leave") : say("Join"));
  $("group").classList.toggle("is-up", isUp);
  if (!hasChanged("people", group)) return;
  const waiting = holder === null ? queue : queue.slice(1);
  $("people").replaceChildren(
    ...listOfPeople(say("Waiting"), waiting, waiting.length, names),
    ...listOfPeople(say("Here"), group.here, group.here_count, names),
  );
}

/**
 * Tell whether the current turn on a shared board has a deadline: a time at which it ends, or after
 * which other players may skip it.
 * @param {Game} game
 */
export const hasRunningClock = ({ view }) =>
  Boolean(view.group?.turn_ends_at ?? view.group?.may_skip_at);

/**
 * Return the text that tells this player that their turn ran out, or "" if it did not.
 * @param {Group} group
 */
function turnNews(group) {
  if (state.group.wasDropped) return say("Your time ran out, so you’re out of the queue.");
  const wasSkipped = group.missed.includes(state.player) && holderOf(group) !== state.player;
  return wasSkipped ? say("Your time ran out, so you were skipped.") : "";
}

/**
 * Return the text that says whose turn it is on a shared board, or that anyone may move.
 * @param {Group} group
 */
function holderText(group) {
  const holder = holderOf(group);
  if (holder === null) return say("Anyone can move");
  if (holder === state.player) return say("Your go");
  return say("{name} is up", { name: group.names[holder] });
}

/**
 * Make a list item with a title, some players' names, and a count of those who are not named.
 * @param {string} title
 * @param {number[]} players
 * @param {number} count How many players there are in all.
 * @param {Record<number, string>} names The server names only the first few players.
 * @returns {HTMLElement[]} The one item, or none if there is nobody to list.
 */
function listOfPeople(title, players, count, names) {
  if (count === 0) return [];
  const tags = players.filter((id) => id in names).map((id) => nameTag(id, names[id]));
  const rest = count > tags.length ? `+${count - tags.length}` : "";
  return [element("li", {}, element("span", {}, title), ...tags, rest)];
}
