// The code that draws the lobby, which is the waiting screen before a race or a daily puzzle.

/** @import { LobbyView } from "../types.js" */
import { $, setPicture, setTint, write } from "../dom.js";
import { serverNow, state, whyDropped } from "../state.js";
import { clockText, dotted, say } from "../words.js";

/**
 * Draw the waiting screen of a race or a daily puzzle: its title, rule, picture and countdown.
 * @param {LobbyView} lobby
 */
export function draw(lobby) {
  const { contest, size, match } = lobby;
  const { startsAt, hasEnded } = state.lobby;
  write(
    "lobby-title",
    match?.title ?? contest.card?.heading ?? (contest.is_daily ? say("Daily puzzle") : say("Race")),
  );
  write("lobby-rule", ruleOf(lobby));
  const deal = dotted(lobby.title, `${size}×${size}`, lobby.level_name);
  const more = lobby.hides_goal ? [say("Solve it to see the photo.")] : (match?.standings ?? []);
  write("lobby-note", [deal, ...more].join("\n"));
  write("lobby-out", match?.is_joined === false && (whyDropped() || say("You’ve left the match.")));
  write("lobby-seat", match && (match.is_joined ? say("Leave") : say("Join again")));
  $("lobby-seat").classList.toggle("primary", !match?.is_joined);
  $("lobby").classList.toggle("is-match", match !== null);
  $("lobby").classList.toggle("is-surprise", lobby.hides_goal);
  setPicture($("lobby-picture"), lobby.hides_goal ? null : state.pictures.get(lobby.picture));
  setTint(state.pictures.get(lobby.picture));
  write("countdown", hasEnded ? "…" : startsAt !== null && secondsText(startsAt - serverNow()));
}

export const hasRunningClock = () => true;

/**
 * Return the text that says how a race or a daily puzzle is won, such as "Fastest wins".
 * For a round that has not opened, the text adds how many players have joined. For an open race, it
 * adds the time left.
 * @param {LobbyView} lobby
 */
function ruleOf({ contest, match }) {
  const rule = { moves: say("Fewest moves wins"), time: say("Fastest wins") }[contest.ranks_by];
  if (contest.card) return contest.card.aim;
  if (contest.is_daily) return rule;
  const detail = match?.opens_at
    ? say("Joined: {count}", { count: match.joined })
    : say("{time} left", { time: clockText(contest.ends_at - serverNow()) });
  return dotted(rule, detail);
}

/**
 * Format a countdown's remaining time as whole seconds, or like 1:05 if it is a minute or more.
 * The result is never less than 1.
 * @param {number} milliseconds
 */
function secondsText(milliseconds) {
  const seconds = Math.max(1, Math.ceil(milliseconds / 1000));
  return seconds < 60 ? String(seconds) : clockText(seconds * 1000);
}
