// What an ended game came to, and where to go from it.

/** @import { GameState } from "./loose-types.js" */
import { $, label, offer, showChoices, write } from "./dom.js";
import { hasReview, openReview } from "./review.js";
import { ask, isRivals, open, session, socket } from "./session.js";
import { openLink } from "./telegram.js";
import { clockText, dotted, say } from "./words.js";

/** The game that has ended, and the size and level of the next. */
let chosen = { id: 0, size: 0, level: "" };

/** @param {GameState} state */
const isReplaced = ({ id }) => session.next !== null && session.next !== id;

/** @param {GameState} state */
export function showResult(state) {
  const { id, size, level, status, result, choices, contest } = state;
  $("result").hidden = (status === "playing" && !isRivals(state)) || hasReview();
  if ($("result").hidden) return;
  const outcomes = {
    playing: "",
    won: say("Solved!"),
    stopped: contest ? say("Gave up") : say("That game is over."),
    given_up: state.solution ? say("The solution") : say("Thinking…"),
  };
  const count = result?.stars ?? 0;
  write("stars", count > 0 && "★".repeat(count).padEnd(3, "☆"));
  label("stars", say("Stars: {count} of 3", { count }));
  write("outcome", outcomes[status]);
  const par = result?.par ? say("Par {par}", { par: result.par }) : "";
  const [first, ...rest] = result?.notes ?? [];
  write("notes", [dotted(par, first), ...rest].join("\n"));
  $("result-choices").hidden = Boolean(contest) || isReplaced(state);
  const [text, action] = primaryAction(state);
  write("again", text);
  $("again").onclick = action;
  const hasExtras = !isRivals(state) && !session.rivals?.match?.next;
  write("other", hasExtras && !state.group && say("Pictures"));
  $("other").onclick = () => open("gallery", state.target);
  write("open-review", hasExtras && (status !== "stopped" || contest) && say("Review"));
  $("open-review").onclick = () => openReview(state);
  write("challenge", hasExtras && result?.may_challenge && say("Challenge a friend"));
  $("challenge").onclick = () => challenge(false);
  if (choices && chosen.id !== id) {
    chosen = { id, size, level };
    showChoices($("result-choices"), choices, chosen);
    $("spoken").textContent = dotted(outcomes[status], $("notes").textContent);
    $("again").focus({ preventScroll: true });
  }
}

/** @param {boolean} isSure */
async function challenge(isSure) {
  const { url, text, refusal } = (await ask({ type: "challenge", is_sure: isSure })) ?? {};
  if (url) openLink(url);
  else if (text && !refusal)
    offer(text, [[say("Share my photo"), () => challenge(true), "primary"]]);
}

/**
 * @param {GameState} state
 * @returns {[text: string, action: () => unknown]}
 */
function primaryAction(state) {
  if (isRivals(state)) {
    const own = session.rivals?.rows.find((row) => row.player === session.player);
    return [say("Back to my board"), () => open(own ? `g${own.game}` : "")];
  }
  const { next, opens_at } = session.rivals?.match ?? {};
  if (next) {
    const time = clockText((opens_at ?? 0) - socket.now + 999);
    return [say("Next round in {time}", { time }), () => open(next)];
  }
  if (state.contest) return [say("Practise"), () => ask({ type: "do", verb: "practise" })];
  // The server opens the game that is going, if there is one.
  const again = () => ask({ type: "again", size: chosen.size, level: chosen.level });
  return [isReplaced(state) ? say("Open the new game") : say("Play again"), again];
}
