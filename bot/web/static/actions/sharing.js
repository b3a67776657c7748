// The code that sends a card to a chat of the player's choice, and withdraws those that were sent.
/** @import { Fields } from "../socket.js" */
/** @import { ShareReply } from "../types.js" */

import { isRefusal } from "../socket.js";
import { state } from "../state.js";
import { on, openLink, post, supports } from "../telegram.js";
import { say } from "../words.js";
import { closeDialog, openDialog, toast } from "./common.js";
import { ask } from "./session.js";

/**
 * Have the server make a card, and open Telegram's list of chats for it.
 * If the card would share the player's photo, warn the player first.
 * @param {Fields<"share">} wanted
 * @param {() => unknown} [onMade] This runs once the card exists.
 */
export async function share(wanted, onMade) {
  const reply = await ask("share", { ...wanted, may_prepare: supports("8.0") });
  if (!reply || isRefusal(reply)) return;
  if (reply.warning) {
    const action = () => share({ ...wanted, is_sure: true }, onMade);
    return openDialog(reply.warning, [{ text: say("🎁 Send my photo"), action, style: "primary" }]);
  }
  onMade?.();
  tryInTurn(waysOf(reply));
}

/**
 * Return the ways in which this client can send a card, the best first. A link always works.
 * @param {ShareReply} reply
 */
function waysOf({ prepared, query, url = "" }) {
  const ways = [];
  if (prepared) ways.push(() => post("web_app_send_prepared_message", { id: prepared }));
  if (query && supports("6.7")) {
    const chatTypes = ["users", "groups", "channels"];
    ways.push(() => post("web_app_switch_inline_query", { query, chat_types: chatTypes }));
  }
  return [...ways, () => openLink(url)];
}

/**
 * Try the first way of sending a card, and go on to the next if the client says that it failed.
 * A client may also fail without saying so. The page therefore opens a dialog that offers the next
 * way, which the player sees if Telegram's list of chats doesn't cover it.
 * @param {(() => void)[]} ways
 */
function tryInTurn([way, ...others]) {
  closeDialog();
  way();
  if (!others.length) return;
  const action = () => tryInTurn(others);
  openDialog(say("Choose a chat in Telegram. Did nothing open?"), [
    { text: say("Try another way"), action },
  ]);
  const { dialog } = state;
  on("prepared_message_sent", () => {
    if (state.dialog === dialog) closeDialog();
    toast(say("Sent!"));
  });
  on("prepared_message_failed", ({ error }) => {
    if (state.dialog !== dialog) return;
    if (error === "USER_DECLINED") closeDialog();
    else action();
  });
}

/** List the cards that the player has sent, each of which can be withdrawn. */
export async function listCards() {
  const reply = await ask("cards", {});
  if (!reply || isRefusal(reply)) return;
  /** @type {(id: number, text: string) => () => void} */
  const confirm = (id, text) => () =>
    openDialog(`${text}\n${reply.warning}`, [
      { text: say("Withdraw"), action: () => withdraw(id), style: "danger" },
    ]);
  const all = say("Withdraw all");
  const note = say(
    "I may not hear of a card until someone opens it. Withdrawing all covers those too.",
  );
  openDialog(reply.cards.length ? `${say("Tap one to withdraw it.")} ${note}` : note, [
    ...reply.cards.map(([id, text]) => ({ text, action: confirm(id, text) })),
    { text: all, action: confirm(0, all), style: "danger" },
  ]);
}

/** @param {number} id The card's id, or 0 for all of the player's cards. */
async function withdraw(id) {
  const reply = await ask("cards", { withdraw: id });
  if (reply && !isRefusal(reply)) toast(say("Withdrawn."));
}
