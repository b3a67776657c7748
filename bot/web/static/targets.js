// The parsing and formatting of targets, which are the strings that name the app's screens.
//
// Targets appear in links that have already been sent, so none of these forms may change.

/** @import { LessonName, Period, Target } from "./types.js" */

export const CURRENT = writeTarget({ type: "current" });
export const HOME = writeTarget({ type: "home" });
export const SETTINGS = writeTarget({ type: "settings" });
export const PROGRESS = writeTarget({ type: "progress", weeks_ago: 0, before: 0 });
export const COURSE = writeTarget({ type: "course" });
export const FIRST_LESSON = writeTarget({ type: "lesson", name: "pocket" });
export const DAILY = writeTarget({ type: "daily" });

/**
 * Return the string that names one of the app's screens in a request or a link, such as "g12".
 * @param {Target} target
 * @returns {string}
 */
export function writeTarget(target) {
  switch (target.type) {
    case "current":
      return "";
    case "home":
      return "gallery";
    case "settings":
    case "daily":
      return target.type;
    case "progress":
      return `me_${target.weeks_ago}_${target.before}`;
    case "leaders":
      return `top_${target.chat_id}_${target.period}_${target.start}`;
    case "standings":
      return `table_${target.token}_${target.start}`;
    case "course":
      return "learn";
    case "lesson":
      return `learn_${target.name}`;
    case "past_daily":
      return `past_${target.days_ago}`;
    case "game":
      return `g${target.game_id}`;
    case "scoreboard":
      return target.token;
  }
}

/**
 * Parse a string that names one of the app's screens, such as "g12". Return null if it is invalid.
 * @param {string} text
 * @returns {Target | null}
 */
export function readTarget(text) {
  if (text === "") return { type: "current" };
  if (text === "gallery") return { type: "home" };
  if (text === "settings" || text === "daily") return { type: text };
  const own = /^me_(\d{1,3})_(\d{1,15})$/.exec(text);
  if (own) return { type: "progress", weeks_ago: Number(own[1]), before: Number(own[2]) };
  const top = /^top_(\d{1,15})_(today|week|month|all)_(\d{1,5})$/.exec(text);
  if (top) {
    const period = /** @type {Period} */ (top[2]);
    return { type: "leaders", chat_id: Number(top[1]), period, start: Number(top[3]) };
  }
  const table = /^table_(c_[0-9a-f]{1,40}|p_[\w-]{40})_(\d{1,5})$/.exec(text);
  if (table) return { type: "standings", token: table[1], start: Number(table[2]) };
  if (text === "learn") return { type: "course" };
  const lesson = /^learn_(pocket|tile|row|last_two|trap|columns|whole_[34])$/.exec(text);
  if (lesson) return { type: "lesson", name: /** @type {LessonName} */ (lesson[1]) };
  const past = /^past_(\d{1,2})$/.exec(text);
  if (past) return { type: "past_daily", days_ago: Number(past[1]) };
  const game = /^g(\d{1,15})$/.exec(text);
  if (game) return { type: "game", game_id: Number(game[1]) };
  if (/^(c_[0-9a-f]{1,40}|p_[\w-]{40})$/.test(text)) return { type: "scoreboard", token: text };
  return null;
}

/**
 * Return the string that names a game's screen in a request or a link, such as "g12".
 * @param {number} gameId
 */
export const gameTarget = (gameId) => writeTarget({ type: "game", game_id: gameId });
