// Formatted text, built from a message's entities. Their offsets count UTF-16 units, as strings do.

import { element } from "./dom.js";
import { openLink, sendCommand } from "./session.js";

const TAGS = {
  blockquote: "blockquote",
  bold: "b",
  code: "code",
  date_time: "time",
  italic: "i",
  pre: "pre",
  strikethrough: "s",
  underline: "u",
};

const UNITS = [
  ["hour", 3600],
  ["minute", 60],
];

/** `entities` are sorted by offset, the outer one first. */
export function formatted(text, entities, from = 0, to = text.length) {
  const nodes = [];
  const waiting = [...entities];
  while (waiting.length) {
    const entity = waiting.shift();
    const start = Math.max(entity.offset, from);
    const end = Math.max(start, Math.min(entity.offset + entity.length, to));
    const inner = [];
    while (waiting[0]?.offset < end) inner.push(waiting.shift());
    const node = nodeFor(entity, text.slice(start, end));
    if (entity.date_time_format === "r") countDown(node, entity.unix_time);
    else node.append(...formatted(text, inner, start, end));
    nodes.push(text.slice(from, start), node);
    from = end;
  }
  return [...nodes, text.slice(from, to)];
}

function nodeFor(entity, text) {
  if (entity.type === "bot_command") return link("command", "#", () => sendCommand(text));
  if (entity.type === "url" || entity.type === "text_link") {
    const url = entity.url ?? text;
    return link("link", url, () => openLink(url));
  }
  if (entity.type in TAGS) return element(TAGS[entity.type]);
  return element("span", entity.type === "spoiler" ? "spoiler" : "mention");
}

/** "in 9 minutes", kept true for as long as it is on the page. */
function countDown(node, unixTime) {
  const seconds = Math.round(unixTime - Date.now() / 1000);
  const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? ["second", 1];
  node.textContent = new Intl.RelativeTimeFormat(document.querySelector(".history").lang).format(Math.round(seconds / size), unit);
  setTimeout(() => node.isConnected && countDown(node, unixTime), 1000);
}

function link(className, href, follow) {
  const node = element("a", className);
  node.href = href;
  node.onclick = (event) => {
    event.preventDefault();
    follow();
  };
  return node;
}
