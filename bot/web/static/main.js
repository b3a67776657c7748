// Starts the page. It connects while its screens are still loading.

import { flush, render, socket, start } from "./session.js";
import * as telegram from "./telegram.js";

const TICK = 250; // for the clocks

function wake() {
  if (document.hidden) flush();
  else socket.wake();
}

telegram.connect();
telegram.on("visibility_changed", wake);
document.addEventListener("visibilitychange", wake);
addEventListener("online", wake);
start(import("./screens.js"));
setInterval(() => render(), TICK);
