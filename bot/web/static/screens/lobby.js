// The drawing of the lobby: a contest's goal picture and rule, and the countdown to its board.

/** @import { LobbyView } from "../types.js" */
import { $, setPicture, write } from "../dom.js";
import { serverNow, state } from "../state.js";
import { clockText, dotted, say } from "../words.js";

/**
 * Draw a contest's title, rule, goal picture and countdown.
 * @param {LobbyView} lobby
 */
export function draw(lobby) {
  const { contest, size, match } = lobby;
  const { startsAt } = state.lobby;
  write("lobby-title", match?.title ?? (contest.is_daily ? say("Daily puzzle") : say("Race")));
  write("lobby-rule", ruleOf(lobby));
  const deal = dotted(lobby.title, `${size}×${size}`, lobby.level_name);
  write("lobby-note", [deal, ...(match?.standings ?? [])].join("\n"));
  setPicture($("lobby-picture"), state.pictures.get(lobby.picture));
  write("countdown", startsAt !== null && secondsText(startsAt - Date.now()));
}

export const hasRunningClock = () => true;

/**
 * Return the line that says how a contest is won. A race's line adds how many have joined it
 * before it opens, and its time left after that.
 * @param {LobbyView} lobby
 */
function ruleOf({ contest, match }) {
  const rule = { moves: say("Fewest moves wins"), time: say("Fastest wins") }[contest.ranks_by];
  if (contest.is_daily) return rule;
  const detail = match?.opens_at
    ? say("Joined: {count}", { count: match.joined })
    : say("{time} left", { time: clockText(contest.ends_at - serverNow()) });
  return dotted(rule, detail);
}

/**
 * Return a wait as whole seconds, never fewer than 1, or as a clock's time from a minute up.
 * @param {number} milliseconds
 */
function secondsText(milliseconds) {
  const seconds = Math.max(1, Math.ceil(milliseconds / 1000));
  return seconds < 60 ? String(seconds) : clockText(seconds * 1000);
}
