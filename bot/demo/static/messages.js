// The open chat's messages. An edit changes a message's nodes in place, so nothing flickers.

import { askInChosenChat, quote, replyTo } from "./composer.js";
import { element, find, reuseChildren, setText, showToast } from "./dom.js";
import { act, inChosenChat, launchApp, openLink, session } from "./session.js";
import { formatted } from "./text.js";

const ARROWS = { ArrowLeft: "⬅", ArrowUp: "⬆", ArrowDown: "⬇", ArrowRight: "➡" };
const CLOCK = new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit" });

const history = find(".history");
const list = find(".messages");
const drawn = new Map(); // each message's node and the state it shows, by id and time
let followsEnd = true;

history.onscroll = () => {
  followsEnd = history.scrollHeight - history.clientHeight - history.scrollTop < 4;
};
new ResizeObserver(keepEndInView).observe(history);

function keepEndInView() {
  if (followsEnd) history.scrollTop = history.scrollHeight;
}

export function clearMessages() {
  drawn.clear();
  list.replaceChildren();
  followsEnd = true;
}

export function drawMessages() {
  const wanted = new Map(session.chat.messages.map((each) => [`${each.id} ${each.at}`, each]));
  for (const [key, { node }] of drawn) {
    if (wanted.has(key)) continue;
    node.remove();
    drawn.delete(key);
  }
  for (const [key, message] of wanted) {
    if (!drawn.has(key)) {
      drawn.set(key, { node: list.appendChild(create(message)) });
      followsEnd ||= message.sender === session.playerName;
    }
    const entry = drawn.get(key);
    const state = JSON.stringify(message);
    if (entry.state !== state && !message.adds_bot) update(entry.node, message);
    entry.state = state;
  }
  keepEndInView();
}

/** Press the button for an arrow key on the latest message that has arrows, if there is one. */
export function pressArrow(key) {
  const buttons = [...list.querySelectorAll(".key")];
  const button = buttons.findLast((each) => each.textContent.replace("\ufe0f", "") === ARROWS[key]);
  button?.click();
  return Boolean(button);
}

function create(message) {
  if (message.adds_bot) {
    return element("p", "notice", `${message.sender} added ${session.view.bot.first_name}`);
  }
  const reply = element("button", "reply", "↩\ufe0e");
  reply.ariaLabel = "Reply";
  const body = element("div", "body", element("div", "bubble"), element("div", "keyboard"));
  const forward = element("button", "forward", "↪\ufe0e");
  forward.ariaLabel = "Forward";
  const details = { source: session.chatKind, message: message.id };
  forward.onclick = () => inChosenChat(() => act("forward", details));
  const node = element("article", "message", body, element("div", "tools", forward, reply));
  const isOwn = message.sender === session.playerName;
  node.classList.toggle("own", isOwn);
  node.classList.toggle("from-bot", message.from_bot);
  node.dataset.id = message.id;
  node.dataset.sender = node.ariaLabel = message.sender;
  if (session.chatKind === "group" && !isOwn) node.prepend(avatar(message));
  find(".bubble", node).append(element("div", "heading"), element("div", "text"));
  return node;
}

function avatar(message) {
  const player = session.view.players.find((each) => each.name === message.sender);
  if (player) return element("span", "avatar", player.avatar);
  return Object.assign(element("img", "avatar"), { src: "/static/icon.svg", alt: "" });
}

function update(node, message) {
  const hasPicture = ["photo", "animation"].includes(message.file?.kind);
  node.classList.toggle("with-picture", hasPicture);
  node.classList.toggle("with-keyboard", message.keyboard.length > 0);
  find(".reply", node).onclick = () => replyTo(message);
  find(".heading", node).replaceChildren(...heading(message, hasPicture));
  if (hasPicture) drawPicture(node, message.file);

  const text = find(".text", node);
  text.classList.toggle("caption", hasPicture);
  text.replaceChildren(...formatted(message.text, message.entities));
  text.hidden = hasPicture && !message.text;
  if (!hasPicture) text.append(stamp(message));
  drawKeyboard(find(".keyboard", node), message);
}

function heading({ sender, from_bot, via_bot, reply_to, file }, hasPicture) {
  const isOthers = session.chatKind === "group" && sender !== session.playerName;
  const isNamed = isOthers && !(from_bot && hasPicture);
  return [
    isNamed && element("b", "sender", sender),
    via_bot && element("small", "via", `via @${session.view.bot.username}`),
    reply_to && element("div", "quote", ...quote(reply_to)),
    file && !hasPicture && fileCard(file),
  ].filter(Boolean);
}

function fileCard(file) {
  const size = `${Math.ceil(file.file_size / 1024).toLocaleString()} KB`;
  const about = element("span", "", element("b", "", file.file_name ?? "File"), element("small", "", size));
  return element("div", "document", element("span", "avatar", "📄"), about);
}

/** The time is an attribute, so that it is no part of the message's text. */
function stamp(message) {
  const node = element("span", "stamp");
  node.dataset.time = CLOCK.format(message.at);
  if (message.sender === session.playerName) {
    node.dataset.time += message.reached_bot ? " ✓✓" : " ✓";
    node.title = message.reached_bot ? "The bot got this" : "The bot can't see this";
  }
  return node;
}

/** The old picture stays until the new one is decoded. */
async function drawPicture(node, file) {
  if (!find(".picture", node)) find(".text", node).before(element("div", "picture"));
  const frame = find(".picture", node);
  if (frame.dataset.file === file.file_id) return;
  frame.dataset.file = file.file_id;
  frame.ariaBusy = true;
  const reshape = () => (frame.style.aspectRatio = `${file.width} / ${file.height}`);
  if (!frame.firstChild) reshape();

  const image = element("img", file.kind);
  image.alt = file.kind === "photo" ? "Photo" : "Animation";
  image.src = `/media/${file.file_id}`;
  const shown = await image.decode().then(() => image, () => "No longer kept");
  if (frame.dataset.file !== file.file_id) return;
  reshape();
  frame.replaceChildren(shown);
  frame.ariaBusy = false;
  keepEndInView();
}

function drawKeyboard(keyboard, message) {
  const drawKey = (node, button) => {
    setText(node.firstChild, button.text);
    node.classList.toggle("symbol", /^[^\p{L}\p{N}]\ufe0f?$/u.test(button.text));
    node.dataset.style = button.style ?? "";
    node.dataset.action = button.web_app ? "app" : button.url ? "url" : button.copy_text ? "copy" : "callback";
    node.onclick = () => press(node, message, button);
  };
  const createKey = () => element("button", "key", element("span", "label"));
  const drawRow = (node, row) => reuseChildren(node, row, createKey, drawKey);
  reuseChildren(keyboard, message.keyboard, () => element("div", "key-row"), drawRow);
}

async function press(node, message, button) {
  node.animate({ filter: ["brightness(1.35)", "none"] }, 250);
  if (button.web_app) return launchApp(button.web_app.url);
  if (button.url) return openLink(button.url);
  if (button.switch_inline_query_chosen_chat) return askInChosenChat(button.switch_inline_query_chosen_chat.query);
  if (!button.copy_text) return act("press", { message: message.id, data: button.callback_data });
  try {
    await navigator.clipboard.writeText(button.copy_text.text);
    showToast("Copied");
  } catch {
    showToast("The browser does not allow copying here.");
  }
}
