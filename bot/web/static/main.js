// Starts the page. It connects while its screens are still loading.

import { flush, render, socket, start } from "./session.js";
import * as telegram from "./telegram.js";

const TICK = 250; // for the clocks

function wake() {
  if (telegram.isHidden()) flush();
  else socket.wake();
}

document.getElementById("failure")?.remove();
telegram.connect();
telegram.onVisibility(wake);
addEventListener("online", wake);
start(import("./screens.js"));
setInterval(() => render(), TICK);
