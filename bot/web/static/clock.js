// The page's clock, which runs steadily whatever the device's clock is set to.
//
// `Date.now()` jumps when the device's clock is set, and `performance.now()` may stand still while
// the device sleeps. This clock follows `performance.now()`, and adds the time that the page may
// have spent asleep. This module uses no DOM, so it also runs in Node.

/** The browser's two clocks may drift this many milliseconds apart before that counts as a jump. */
const LEAST_JUMP = 1000;

const start = Date.now() - performance.now();
const clock = {
  /** How far the page's clock is ahead of `performance.now()`. */
  lead: start,
  /** How far the device's clock was ahead of `performance.now()` after its last jump. */
  deviceLead: start,
  maySleep: false,
};

/** The object that emits a `jump` event when the device has slept or its clock has been set. */
export const jumps = new EventTarget();

/** Return the time by the page's clock, in milliseconds. It starts at the device's time. */
export function steadyNow() {
  const ticks = performance.now();
  const jump = Date.now() - ticks - clock.deviceLead;
  if (Math.abs(jump) > LEAST_JUMP) {
    clock.deviceLead += jump;
    if (clock.maySleep && jump > 0) clock.lead += jump;
    jumps.dispatchEvent(new Event("jump"));
  }
  return Math.round(ticks + clock.lead);
}

/**
 * Say whether the device may sleep from here on, as it may while the page is hidden.
 * The page can't tell sleep from the device's clock being set forward, so it counts a jump as sleep
 * only while `maySleep` is true.
 * @param {boolean} maySleep
 */
export function allowSleep(maySleep) {
  // A jump that has already happened is judged by the earlier setting.
  steadyNow();
  clock.maySleep = maySleep;
}
