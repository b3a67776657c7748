// The bar at the bottom: writing, replying, the command menu and attachments.

import { chooseHowToSend } from "./attachments.js";
import { element, find } from "./dom.js";
import { drawResults } from "./inline.js";
import { act, inChosenChat, openLink, sendCommand, session } from "./session.js";

const draft = find(".draft");
const menu = find(".menu");
const picker = find(".file-picker");
let repliedTo = null;

export function drawComposer() {
  const { chat, chatKind, playerName } = session;
  const isUnstarted = chatKind === "private" && !chat.messages.length;
  find(".start").hidden = !isUnstarted;
  find(".composer").hidden = isUnstarted;
  find(".add-bot").hidden = chatKind !== "group" || chat.has_bot;
  find(".menu-button").disabled = !commands().length;
  draft.placeholder = `Write as ${playerName}`;
  const { query } = session.player;
  const choose = (result) => send("choose", { result });
  const start = (parameter) => {
    draft.value = "";
    openLink(`https://t.me/${session.view.bot.username}?start=${parameter}`);
  };
  drawResults(query && query.text === typedQuery() ? query : null, choose, start);
}

/** Return what follows the bot's name in the draft, or null. "@bot" is short for that name. */
function typedQuery() {
  const found = new RegExp(`^@(?:bot|${session.view.bot.username}) (.*)`, "i").exec(draft.value);
  return found && found[1];
}

/** Ask for a chat, and begin an inline query there. */
export function askInChosenChat(text) {
  inChosenChat(() => {
    draft.value = `@${session.view.bot.username} ${text}`;
    draft.oninput();
  });
}

export function resetComposer() {
  replyTo(null);
  showMenu([]);
}

export function quote({ sender, text }) {
  return [element("b", "", sender), element("span", "", text || "Attachment")];
}

export function replyTo(message) {
  repliedTo = message?.id;
  find(".replying").hidden = !message;
  if (!message) return;
  find(".replying .quote").replaceChildren(...quote(message));
  draft.focus();
}

function send(action, details) {
  if (!act(action, { reply_to: repliedTo, ...details })) return;
  draft.value = "";
  resetComposer();
  drawComposer();
}

function commands() {
  const isAbsent = session.chatKind !== "private" && !session.chat.has_bot;
  return isAbsent ? [] : session.player.menus[session.chatKind];
}

function showMenu(entries) {
  menu.replaceChildren(...entries.map(menuItem));
  menu.hidden = !entries.length;
  find(".menu-button").ariaExpanded = !menu.hidden;
}

function menuItem({ command, description }) {
  const item = element("button", "", element("b", "", `/${command}`), element("span", "", description));
  item.role = "menuitem";
  item.onclick = () => {
    sendCommand(`/${command}`, repliedTo);
    draft.value = "";
    resetComposer();
  };
  return item;
}

function attach(files) {
  if (files.length) chooseHowToSend([...files], draft.value, (details) => send("attach", details));
}

find(".composer").onsubmit = (event) => {
  event.preventDefault();
  if (draft.value.trim()) send("write", { text: draft.value });
};
draft.oninput = () => {
  const matches = ({ command }) => draft.value && `/${command}`.startsWith(draft.value);
  showMenu(commands().filter(matches));
  if (typedQuery() !== null) act("query", { text: typedQuery() });
  drawComposer();
};
draft.onpaste = (event) => attach(event.clipboardData.files);
picker.onchange = () => {
  attach(picker.files);
  picker.value = "";
};
find(".attach").onclick = () => picker.click();
find(".menu-button").onclick = () => showMenu(menu.hidden ? commands() : []);
find(".history").onclick = () => showMenu([]);
find(".cancel-reply").onclick = () => replyTo(null);
find(".start").onclick = () => sendCommand("/start");
find(".add-bot").onclick = () => act("add_bot");
addEventListener("switchinline", ({ detail }) => askInChosenChat(detail));
