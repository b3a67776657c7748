// The handlers of the player's own page, which turn its pages and open what it lists.

/** @import { ProgressView } from "../types.js" */
import { $, onButton } from "../dom.js";
import { state } from "../state.js";
import { HOME } from "../targets.js";
import { needPictures } from "./pictures.js";
import { open } from "./session.js";

/**
 * Download the small pictures of the past solves that are listed.
 * @param {ProgressView} view
 */
export function update({ wins }) {
  needPictures(
    HOME,
    wins.flatMap(({ picture }) => picture ?? []),
  );
}

onButton("calendar-pages", (target) => target && open(target, state.backTarget));
onButton("wins-pages", async (target) => {
  if (!target) return;
  await open(target, state.backTarget);
  $("wins-title").scrollIntoView();
});
for (const id of ["days", "groups", "wins"]) onButton(id, (target) => open(target, state.target));
