// The link to the server, and whose eyes this tab looks through.

import { find, showAlert, showToast } from "./dom.js";
import { pickChat } from "./inline.js";
import { openMiniApp, themeParams } from "./mini-app.js";

export const session = {
  view: null,
  playerName: sessionStorage.playerName ?? "Fox",
  chatKind: sessionStorage.chatKind ?? "private",
  get player() {
    return this.view.players.find((player) => player.name === this.playerName);
  },
  get chat() {
    return this.chatOf(this.chatKind);
  },
  chatOf(kind) {
    return this.view[kind] ?? this.player[kind];
  },
};

let socket;
let redraw;

export function connect(onChange) {
  redraw = onChange;
  socket = new WebSocket(`ws://${location.host}/live`);
  socket.onopen = () => (find(".offline").hidden = true);
  socket.onmessage = (event) => receive(JSON.parse(event.data));
  socket.onclose = () => {
    find(".offline").hidden = false;
    setTimeout(connect, 1000, onChange);
  };
}

function receive({ view, answer, app }) {
  if (answer?.link?.player === session.playerName) openLink(answer.link.url);
  if (view) {
    session.view = view;
    redraw();
  } else if (app) {
    const isCurrent = app.player === session.playerName && app.chat === session.chatKind;
    if (isCurrent) openMiniApp(app.url, session.view.bot.first_name);
  } else if (answer.text) {
    (answer.is_alert ? showAlert : showToast)(answer.text);
  }
}

/** Returns whether the action went out. */
export function act(name, details = {}) {
  if (socket.readyState !== WebSocket.OPEN) return false;
  const who = { player: session.playerName, chat: session.chatKind };
  socket.send(JSON.stringify({ do: name, ...who, ...details }));
  return true;
}

export function switchTo(choice) {
  Object.assign(session, choice);
  Object.assign(sessionStorage, choice);
  if (session.view) redraw();
}

/** In a group, apps add the bot's name to a tapped command. */
export function sendCommand(command, repliedTo) {
  const needsName = session.chatKind === "group" && !command.includes("@");
  const text = needsName ? `${command}@${session.view.bot.username}` : command;
  act("write", { text, reply_to: repliedTo });
}

/** Ask for a chat, go there, and then do something. Resolves to whether one was chosen. */
export async function inChosenChat(action) {
  const kinds = ["friend", "group", ...(session.player.is_admin ? ["channel"] : [])];
  const chatKind = await pickChat(Object.fromEntries(kinds.map((kind) => [kind, session.chatOf(kind).title])));
  if (!chatKind) return false;
  switchTo({ chatKind });
  action();
  return true;
}

export function launchApp(url) {
  act("launch_app", { url, theme: themeParams() });
}

export function openLink(url) {
  const link = URL.canParse(url) ? new URL(url) : null;
  if (link?.host === "t.me" && link.pathname.toLowerCase() === `/${session.view.bot.username}`) {
    if (link.searchParams.has("startapp")) {
      return session.view.has_main_app ? launchApp(url) : switchTo({ chatKind: "private" });
    }
    switchTo({ chatKind: link.searchParams.has("startgroup") ? "group" : "private" });
    act("open_link", { url });
  } else if (link?.host === "t.me" && link.pathname === "/share/url") {
    const text = `${link.searchParams.get("url")}\n${link.searchParams.get("text")}`;
    inChosenChat(() => act("write", { text }));
  } else if (["http:", "https:"].includes(link?.protocol)) {
    window.open(link, "_blank", "noopener");
  }
}

addEventListener("openlink", ({ detail }) => openLink(detail));
addEventListener("sendprepared", async ({ detail: { id, answer } }) => {
  answer(await inChosenChat(() => act("send_prepared", { id })));
});
addEventListener("allowwriting", () => act("allow_writing"));
