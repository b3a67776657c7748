// The handlers of the screen on which a player chooses a square of their photo, to play or to send.
/** @import { Photo } from "../state.js" */

import { $ } from "../dom.js";
import { loadSharing } from "../router.js";
import { isRefusal } from "../socket.js";
import { state } from "../state.js";
import { HOME } from "../targets.js";
import { say } from "../words.js";
import { changed, openDialog, toast } from "./common.js";
import { ask, setBackTarget } from "./session.js";

/** The square's position runs from 0 at the photo's left or top to this at its other end. */
const FAR_END = 1000;
/** The server takes files of up to this many megabytes. */
const MOST_MEGABYTES = 20;
/** How long an upload may take, in milliseconds. */
const TIMEOUT = 130_000;

const slider = /** @type {HTMLInputElement} */ ($("photo-position"));

/**
 * Load the photo and record its aspect ratio. The ratio is 0 if the browser can't decode the file,
 * which the server may still be able to read.
 * @param {Photo} photo
 */
export async function enter(photo) {
  const image = /** @type {HTMLImageElement} */ ($("photo-image"));
  image.src = URL.createObjectURL(photo.file);
  photo.shape = await image.decode().then(
    () => image.naturalWidth / image.naturalHeight,
    () => 0,
  );
  changed();
}

export function leave() {
  URL.revokeObjectURL(/** @type {HTMLImageElement} */ ($("photo-image")).src);
}

/**
 * Put the square somewhere else on the photo.
 * @param {number} position
 */
function moveTo(position) {
  const { photo } = state;
  if (!photo || photo.isBusy) return;
  photo.position = Math.round(Math.max(0, Math.min(FAR_END, position)));
  changed();
}

/**
 * Move the square along the photo by as far as a finger or the mouse has moved since its press.
 * @param {PointerEvent} press
 */
function drag(press) {
  const [frame, start] = [$("photo-frame"), state.photo?.position ?? 0];
  const room = Math.abs(frame.clientWidth - frame.clientHeight);
  const axis = frame.clientWidth > frame.clientHeight ? "clientX" : "clientY";
  if (!room) return;
  frame.setPointerCapture(press.pointerId);
  frame.onpointermove = (move) => moveTo(start + ((move[axis] - press[axis]) / room) * FAR_END);
  frame.onlostpointercapture = () => (frame.onpointermove = null);
}

/**
 * Upload the photo, and then call `use`.
 * Each press uploads it afresh, since the server may have used up or dropped an earlier upload.
 * @param {(upload: number) => unknown} use This is given the upload's id.
 */
async function withUpload(use) {
  const { photo } = state;
  if (!photo || photo.isBusy) return;
  photo.isBusy = true;
  changed();
  const id = await upload(photo);
  if (id && state.photo === photo) await use(id);
  photo.isBusy = false;
  changed();
}

/**
 * Send a photo to the server, and return the id of its upload. If that fails, show the reason in a
 * toast and return 0.
 * @param {Photo} photo
 * @returns {Promise<number>}
 */
async function upload({ file, position }) {
  if (file.size > MOST_MEGABYTES * 2 ** 20) {
    toast(say("That file is over {most} MB. Choose a smaller one.", { most: MOST_MEGABYTES }));
    return 0;
  }
  const query = new URLSearchParams({ position: String(position), language: state.language });
  const answer = await fetch(new URL(`../../photos?${query}`, import.meta.url), {
    method: "POST",
    headers: { Authorization: state.token },
    body: file,
    signal: AbortSignal.timeout?.(TIMEOUT),
  })
    .then((response) => response.json())
    .catch(() => ({ text: say("No connection. Try again in a moment.") }));
  if (answer.text) toast(answer.text);
  return answer.upload ?? 0;
}

/**
 * Start a game on an upload, asking first if that would end a game which has moves.
 * @param {number} upload
 * @param {number} replacing The id of the game that the player has agreed to give up, or 0.
 */
async function play(upload, replacing = 0) {
  const reply = await ask("start", { upload, replacing }, "GameHasMoves");
  if (reply && !isRefusal(reply)) return setBackTarget(HOME);
  if (reply?.refusal !== "GameHasMoves") return;
  const action = () => play(upload, reply.game);
  openDialog(say("A game is going. Give it up for this photo?"), [
    { text: say("🧩 Play this photo"), action, style: "primary" },
  ]);
}

/**
 * Send an upload as a surprise.
 * @param {number} upload
 */
async function send(upload) {
  await (await loadSharing())?.share({ kind: "upload", subject: upload });
}

$("photo-frame").onpointerdown = drag;
slider.oninput = () => moveTo(slider.valueAsNumber);
$("photo-play").onclick = () => withUpload(play);
$("photo-send").onclick = () => withUpload(send);
