// The countdown before a contest's board.

/** @import { Lobby } from "./loose-types.js" */
import { $, write } from "./dom.js";
import { loadPicture } from "./pictures.js";
import { enter, socket } from "./session.js";
import { isHidden } from "./telegram.js";
import { clockText, dotted, say } from "./words.js";

const COUNTDOWN = 3000;
const ASK_AGAIN = 300; // for a round that should have opened by now
const REFRESH = 10_000; // a lobby is not kept up to date by the server

/** @type {Lobby | null} */
let shown = null;
let startsAt = 0;
let staleAt = 0;

/**
 * The count runs only while the goal can be seen, as the clock starts at its end. A round of a
 * match counts down to its opening, so that those who wait for it start together.
 * @param {Lobby} lobby
 */
export function showLobby(lobby) {
  const { contest, size, match } = lobby;
  const picture = loadPicture(lobby.target, lobby.picture);
  const opensIn = match?.opens_at ? match.opens_at - socket.now : null;
  const isUnseen = startsAt < Infinity && (!picture || isHidden());
  if (shown !== lobby || isUnseen) {
    const least = opensIn === null || isUnseen ? COUNTDOWN : ASK_AGAIN;
    startsAt = Date.now() + Math.max(opensIn ?? 0, least);
    if (shown !== lobby) staleAt = Date.now() + REFRESH;
    shown = lobby;
  }
  const left = say("{time} left", { time: clockText(contest.ends_at - socket.now) });
  const joined = match && opensIn !== null && say("Joined: {count}", { count: match.joined });
  write("lobby-title", match?.title ?? (contest.is_daily ? say("Daily puzzle") : say("Race")));
  write(
    "lobby-rule",
    contest.is_daily ? say("Fewest moves wins") : dotted(say("Fastest wins"), joined || left),
  );
  const note = dotted(lobby.title, `${size}×${size}`, lobby.level_name);
  write("lobby-note", [note, ...(match?.standings ?? [])].join("\n"));
  $("lobby-picture").style.setProperty("--picture", picture?.css ?? "none");
  if (startsAt === Infinity) return;
  const wait = startsAt - Date.now();
  const seconds = Math.max(1, Math.ceil(wait / 1000));
  write("countdown", picture && (seconds < 60 ? seconds : clockText(seconds * 1000)));
  if (wait > REFRESH && Date.now() > staleAt && !isHidden()) {
    staleAt = Date.now() + REFRESH;
    enter({ target: lobby.target, is_resumed: true });
  }
  if (wait > 0) return;
  startsAt = Infinity;
  enter({ target: lobby.target, is_ready: true });
}
