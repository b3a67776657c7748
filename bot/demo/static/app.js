// Starts the page, and draws what surrounds the messages: chats, players and the header.

import { drawComposer, resetComposer } from "./composer.js";
import { element, find, hideToast, reuseChildren, setText } from "./dom.js";
import { clearMessages, drawMessages, pressArrow } from "./messages.js";
import { closeMiniApp, minimiseMiniApp } from "./mini-app.js";
import { act, connect, session, switchTo } from "./session.js";

const tabs = document.querySelectorAll(".chat-tab");
const language = find(".language");
const lastRead = new Map(); // a message id for each player and chat
let openChat;

function draw() {
  const key = `${session.playerName} ${session.chatKind}`;
  if (key !== openChat) {
    // An app stays open while its player looks at another chat.
    if (openChat?.startsWith(`${session.playerName} `)) minimiseMiniApp();
    else closeMiniApp();
    openChat = key;
    clearMessages();
    resetComposer();
    hideToast();
  }
  lastRead.set(key, session.chat.messages.at(-1)?.id ?? 0);
  tabs.forEach(drawTab);
  reuseChildren(find(".players"), session.view.players, createPlayer, drawPlayer);
  language.value = find(".history").lang = session.player.language;
  drawHeader();
  drawComposer();
  drawMessages();
}

const nameOf = (chat) => chat.title || session.view.bot.first_name;

function drawTab(tab) {
  const kind = tab.dataset.chat;
  const chat = session.chatOf(kind);
  const last = chat.messages.findLast((message) => !message.adds_bot);
  const read = lastRead.get(`${session.playerName} ${kind}`) ?? 0;
  const unread = chat.messages.filter(({ id, sender }) => id > read && sender !== session.playerName);
  tab.ariaSelected = kind === session.chatKind;
  setText(find(".chat-name", tab), nameOf(chat));
  // An attribute, so that a search of the page finds a message only once.
  find(".preview", tab).dataset.text = last ? last.text || "Attachment" : "No messages yet";
  setText(find(".unread", tab), String(unread.length));
  find(".unread", tab).hidden = !unread.length;
}

function createPlayer() {
  const parts = [element("span", "avatar"), element("b", "wide"), element("small", "wide")];
  return element("button", "player", ...parts);
}

function drawPlayer(node, { name, avatar, is_admin }) {
  [avatar, name, is_admin ? "admin" : ""].forEach((text, i) => setText(node.children[i], text));
  node.ariaLabel = name;
  node.title = is_admin ? `${name}, the group's admin` : name;
  node.ariaPressed = name === session.playerName;
  node.onclick = () => switchTo({ playerName: name });
}

function drawHeader() {
  const { chat, chatKind, player, view } = session;
  const members = view.players.map(({ name }) => name).concat(chat.has_bot ? view.bot.first_name : []);
  setText(find(".chat-title"), nameOf(chat));
  setText(find(".chat-status"), { private: `@${view.bot.username}`, group: members.join(", "), channel: "channel" }[chatKind] ?? "");
  const groupIntro = "Add the bot to this group, then switch between the players to play together.";
  const inlineIntro = `The bot is not here. ${chatKind === "channel" ? "As Fox, type" : "Type"} @bot and a space to send a puzzle.`;
  const intros = { private: player.bot_description || "Press Start to begin.", group: groupIntro };
  setText(find(".intro"), intros[chatKind] ?? inlineIntro);
  find(".intro").hidden = chat.messages.length > 0;
}

for (const tab of tabs) tab.onclick = () => switchTo({ chatKind: tab.dataset.chat });

language.onchange = () => {
  act("speak", { language: language.value });
  language.blur(); // or the next arrow key would change it again
};

document.onkeydown = (event) => {
  if (find("dialog[open]") || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "Escape") resetComposer();
  const isEditing = event.isComposing || (event.target.matches("input, select") && event.target.value);
  if (!isEditing && pressArrow(event.key)) event.preventDefault();
};

connect(draw);
