// The page's knowledge of targets, which are the strings that name the app's screens.
//
// bot/engine/targets.py defines them. The page passes most of them on as the server wrote them.

export const CURRENT = "";
export const HOME = "gallery";
export const SETTINGS = "settings";
export const PROGRESS = "me_0_0";
export const COURSE = "learn";
export const FIRST_LESSON = "learn_pocket";
export const DAILY = "daily";

/**
 * Each screen's name, with the pattern of its targets. The server may open a different screen: for
 * example, a lobby's target opens the game if the player has already begun it.
 * @type {["home" | "settings" | "progress" | "table" | "course" | "lesson" | "lobby" | "play", RegExp][]}
 */
const FORMS = [
  ["home", /^(gallery)?$/],
  ["settings", /^settings$/],
  ["progress", /^me_\d{1,3}_\d{1,15}$/],
  ["table", /^(top_\d{1,15}_(today|week|month|all)|table_(c_[0-9a-f]{1,40}|p_[\w-]{40}))_\d{1,5}$/],
  ["course", /^learn$/],
  ["lesson", /^learn_(pocket|tile|row|last_two|trap|columns|whole_[34])$/],
  ["lobby", /^(daily|c_[0-9a-f]{1,40}|p_[\w-]{40})$/],
  ["play", /^(g\d{1,15}|past_\d{1,2})$/],
];

/**
 * Return the name of the screen that a target usually opens, or undefined for an invalid target.
 * @param {string} target
 */
export const screenOf = (target) => FORMS.find(([, form]) => form.test(target))?.[0];

/**
 * Return the target of a game's screen, such as "g12".
 * @param {number} gameId
 */
export const gameTarget = (gameId) => `g${gameId}`;
