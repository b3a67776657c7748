// The parsing and formatting of targets, which are the strings that name the app's screens.
//
// Targets appear in links that have already been sent, so none of these forms may change.

/** @import { Target } from "./types.js" */

export const CURRENT = writeTarget({ type: "current" });
export const GALLERY = writeTarget({ type: "gallery" });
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
    case "gallery":
    case "daily":
      return target.type;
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
  if (text === "gallery" || text === "daily") return { type: text };
  const past = /^past_(\d{1,2})$/.exec(text);
  if (past) return { type: "past_daily", days_ago: Number(past[1]) };
  const game = /^g(\d{1,15})$/.exec(text);
  if (game) return { type: "game", game_id: Number(game[1]) };
  if (/^c_[0-9a-f]{1,40}$/.test(text)) return { type: "scoreboard", token: text };
  return null;
}

/**
 * Return the string that names a game's screen in a request or a link, such as "g12".
 * @param {number} gameId
 */
export const gameTarget = (gameId) => writeTarget({ type: "game", game_id: gameId });
