// Shows whichever screen the session has open.

import { $, dialog, write } from "./dom.js";
import { showGallery } from "./gallery.js";
import { Game } from "./game.js";
import { closeReview, hasReview } from "./review.js";
import { showLobby } from "./lobby.js";
import { showGame } from "./play.js";
import { open, session } from "./session.js";
import * as telegram from "./telegram.js";
import { say } from "./words.js";

export function render() {
  const { screen } = session;
  const type = screen instanceof Game ? "play" : screen?.type;
  const shown = type === "play" || type === "gallery" || type === "lobby" ? type : "notice";
  if (shown !== "play") closeReview();
  for (const main of document.querySelectorAll("main")) main.hidden = main.id !== shown;
  telegram.showBackButton(dialog.open || hasReview() || session.back !== null);
  if (screen instanceof Game) showGame(screen);
  else if (screen?.type === "gallery") showGallery(screen);
  else if (screen?.type === "lobby") showLobby(screen);
  else {
    const isFinal = screen?.type === "goodbye";
    write("notice-text", screen?.text ?? (session.hasFailed && say("Connecting…")));
    write("notice-button", screen && (isFinal ? say("Close") : say("Pictures")));
    $("notice-button").onclick = isFinal ? telegram.close : () => open("gallery");
  }
}

telegram.on("back_button_pressed", () => {
  if (dialog.open) dialog.close();
  else if (closeReview()) render();
  else if (session.back !== null) open(session.back);
});
