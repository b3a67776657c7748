// The game's sounds, which are made with Web Audio so that none has to be downloaded.

/** @import { Cue } from "./state.js" */
import { setTimer } from "./actions/common.js";
import { state } from "./state.js";

/** After this many milliseconds of silence the audio is suspended, to spare the battery. */
const REST_AFTER = 30_000;

/**
 * One tone of a sound. Its pitch slides by the factor `bend` while it fades.
 * @typedef {{ hertz: number, delay: number, seconds: number, volume: number, bend: number }} Tone
 */

/**
 * Return the tones of a chime.
 * @param {number[]} pitches In hertz.
 * @param {number} gap The seconds from one tone to the next.
 * @returns {Tone[]}
 */
const chime = (pitches, gap) =>
  pitches.map((hertz, at) => ({ hertz, delay: at * gap, seconds: 0.5, volume: 0.09, bend: 1 }));

/** @type {Partial<Record<Cue, Tone[]>>} A win's later tones are timed to its stars. */
const SOUNDS = {
  slide: [{ hertz: 420, delay: 0, seconds: 0.07, volume: 0.14, bend: 0.45 }],
  row: chime([659, 880], 0.08),
  win: chime([392, 523, 659, 784, 1047], 0.2),
};

/** @type {{ context: AudioContext | null }} */
const audio = { context: null };

/**
 * Play the sound of an event, if it has one.
 * @param {Cue} event
 */
export function play(event) {
  const context = wake();
  // Play nothing while the audio is suspended, since queued tones would all sound when it resumes.
  if (context?.state !== "running") return;
  for (const { hertz, delay, seconds, volume, bend } of SOUNDS[event] ?? []) {
    const [start, end] = [context.currentTime + delay, context.currentTime + delay + seconds];
    const tone = new OscillatorNode(context, { type: "triangle", frequency: hertz });
    const level = new GainNode(context, { gain: 0 });
    tone.frequency.setValueAtTime(hertz, start).exponentialRampToValueAtTime(hertz * bend, end);
    level.gain.setValueAtTime(0, start).linearRampToValueAtTime(volume, start + 0.005);
    level.gain.exponentialRampToValueAtTime(0.001, end);
    tone.connect(level).connect(context.destination);
    tone.start(start);
    tone.stop(end);
  }
}

/**
 * Return the audio's context, or null if the sound is off or the browser has no Web Audio.
 * Making the context is slow, so that is first done when this module loads, and not at a slide.
 */
function prepare() {
  if (!state.device.hasSound || !("AudioContext" in window)) return null;
  return (audio.context ??= new AudioContext());
}

/**
 * Resume the audio if it is suspended, and return its context. Browsers allow audio to resume only
 * after a tap or a key press.
 */
function wake() {
  const context = prepare();
  if (!context) return null;
  if (context.state !== "running") context.resume().catch(() => {});
  setTimer("sound.rest", REST_AFTER, () => context.suspend());
  return context;
}

prepare();
// Browsers differ in which of these events lets the audio start.
for (const type of ["pointerdown", "pointerup", "keydown"]) addEventListener(type, wake, true);
