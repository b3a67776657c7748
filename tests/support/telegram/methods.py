"""The Bot API's methods with the limits, rights and topics that the local chat leaves out."""

import json
import re
from urllib.parse import parse_qs, urlsplit

from bot.demo.files import dimensions
from bot.demo.markup import utf16_length
from bot.demo.messenger import with_scheme
from bot.demo.methods import QUERY_TOO_OLD, Methods, Upload
from bot.demo.model import ApiError, bad_request

PHOTO_LIMIT = 10 << 20
ANIMATION_LIMIT = 50 << 20
DELETABLE_MS = 48 * 3600 * 1000
HTTPS_OR_LOOPBACK = re.compile(r"https://\S+$|http://(127\.0\.0\.1|localhost)([:/]\S*)?$")
START_PARAMETER = "[A-Za-z0-9_-]{1,64}"
WEBHOOK_IS_ACTIVE = (
    "Conflict: can't use getUpdates method while webhook is active; "
    "use deleteWebhook to delete the webhook first"
)


def require(condition, reason):
    """Refuse the call with a 400 for this reason, unless the condition holds."""
    if not condition:
        raise bad_request(reason)


class StrictMethods(Methods):
    """The Bot API's methods, which refuse whatever Telegram would refuse.

    Lengths are counted in UTF-16 units, which is the stricter reading of the API's "characters".
    """

    async def api_get_updates(self, params):
        if self.messenger.webhook.url:
            raise ApiError(409, WEBHOOK_IS_ACTIVE)
        return await super().api_get_updates(params)

    async def api_set_webhook(self, params):
        await self._drop_pending(params)
        url, secret = params["url"], params.get("secret_token", "")
        if not url:
            return await self.api_delete_webhook(params)
        is_allowed = HTTPS_OR_LOOPBACK.match(url)
        require(is_allowed, "bad webhook: An HTTPS URL must be provided for webhook")
        require(re.fullmatch(r"[\w-]{0,256}", secret, re.ASCII), "secret token is invalid")
        if not secret:
            self.messenger.violations.append("setWebhook: no secret")
        queue = self.messenger.updates
        queue.allowed = params.get("allowed_updates", queue.allowed)
        await self.messenger.webhook.start(url, secret, params.get("max_connections", 40))
        return True

    async def api_delete_webhook(self, params):
        await self.messenger.webhook.stop()
        return await self._drop_pending(params)

    async def _drop_pending(self, params):
        if params.get("drop_pending_updates"):
            self.messenger.violations.append("pending updates were dropped")
        return await super().api_delete_webhook(params)

    async def api_get_webhook_info(self, params):
        return await super().api_get_webhook_info(params) | self.messenger.webhook.info()

    async def api_set_my_commands(self, params):
        _check_language(params)
        require(len(params["commands"]) <= 100, "BOT_COMMANDS_TOO_MUCH")
        for entry in params["commands"]:
            require(re.fullmatch(r"[a-z0-9_]{1,32}", entry["command"]), "BOT_COMMAND_INVALID")
            length = utf16_length(entry["description"])
            require(1 <= length <= 256, "BOT_COMMAND_DESCRIPTION_INVALID")
        return await super().api_set_my_commands(params)

    async def api_set_my_description(self, params):
        _check_language(params)
        require(utf16_length(params.get("description", "")) <= 512, "BOT_DESC_INVALID")
        return await super().api_set_my_description(params)

    async def api_set_my_short_description(self, params):
        _check_language(params)
        require(utf16_length(params.get("short_description", "")) <= 120, "BOT_SHARETEXT_INVALID")
        return await super().api_set_my_short_description(params)

    async def api_delete_messages(self, params):
        chat, telegram = self.chat(params), self.messenger
        require(1 <= len(params["message_ids"]) <= 100, "wrong number of message identifiers")
        for message in filter(None, map(chat.messages.get, params["message_ids"])):
            is_own = message.sender is telegram.bot
            may = is_own or chat.is_private or chat.bot_status == "administrator"
            require(
                may and telegram.clock() - message.at < DELETABLE_MS, "message can't be deleted"
            )
        return await super().api_delete_messages(params)

    async def api_get_chat_administrators(self, params):
        unlisted = {user.id for user in self.chat(params).unlisted_admins}
        admins = await super().api_get_chat_administrators(params)
        return [admin for admin in admins if admin["user"]["id"] not in unlisted]

    async def api_get_file(self, params):
        folder, file = self.messenger.local_folder, self.messenger.files.get(params["file_id"])
        if folder is None or file is None:
            return await super().api_get_file(params)
        if not (path := folder / file.id).exists():
            path.write_bytes(file.data)
        return file.identity() | {"file_path": str(path)}

    async def api_send_chat_action(self, params):
        _check_right(self.chat(params), "text messages")
        return True

    async def api_answer_callback_query(self, params):
        telegram = self.messenger
        require(utf16_length(params.get("text", "")) <= 200, "MESSAGE_TOO_LONG")
        press = telegram.open_presses.get(params["callback_query_id"])
        is_fresh = press and telegram.clock() - press.at <= telegram.press_lifetime * 1000
        require(is_fresh, QUERY_TOO_OLD)
        if url := params.get("url"):
            start_link = rf"https://t\.me/(?i:{telegram.bot.username})\?start={START_PARAMETER}"
            require(re.fullmatch(start_link, with_scheme(url)), "URL_INVALID")
        return await super().api_answer_callback_query(params)

    async def api_answer_inline_query(self, params):
        results = params["results"]
        require(len(results) <= 50, "RESULTS_TOO_MUCH")
        require(len({result["id"] for result in results}) == len(results), "RESULT_ID_DUPLICATE")
        require(len(params.get("next_offset", "").encode()) <= 64, "NEXT_OFFSET_INVALID")
        if "button" in params:
            require(params["button"]["text"].strip(), "START_PARAM_EMPTY")
            require(
                re.fullmatch(START_PARAMETER, params["button"]["start_parameter"]),
                "START_PARAM_INVALID",
            )
        if not params.get("is_personal") or params.get("cache_time") != 0:
            self.messenger.violations.append("answerInlineQuery: the answer may be cached")
        for result in results:
            self._check_result(result)
        return await super().api_answer_inline_query(params)

    async def api_save_prepared_inline_message(self, params):
        is_allowed = any(value for name, value in params.items() if name.startswith("allow_"))
        require(is_allowed, "at least one chat type must be allowed")
        self._check_result(params["result"])
        return await super().api_save_prepared_inline_message(params)

    def _check_result(self, result):
        """Refuse an inline result that Telegram would refuse."""
        require(1 <= len(result["id"].encode()) <= 64, "RESULT_ID_INVALID")
        content = self.messenger.inline.content_of(result)
        if result["type"] == "photo":
            for name in ("photo_url", "thumbnail_url"):
                require(HTTPS_OR_LOOPBACK.match(result[name]), "PHOTO_INVALID")
            require(utf16_length(content.text) <= 1024, "message caption is too long")
        _check_keyboard(content.keyboard)
        self._check_button_types(False, content.keyboard)

    def _check_button_types(self, is_own_private_message, rows):
        """Refuse a Mini App button outside the private chat, or a chat picker if inline is off."""
        actions = {name for row in rows for button in row for name in button}
        require(is_own_private_message or "web_app" not in actions, "BUTTON_TYPE_INVALID")
        is_switch = "switch_inline_query_chosen_chat" in actions
        require(self.messenger.inline.is_on or not is_switch, "BUTTON_TYPE_INVALID")

    def chat(self, params):
        chat = super().chat(params)
        if chat.upgraded_to:
            reason = "group chat was upgraded to a supergroup chat"
            raise bad_request(reason, migrate_to_chat_id=chat.upgraded_to.id)
        return chat

    def message_to_edit(self, params):
        chat = self.messenger.chats.get(params.get("chat_id"))
        if chat and chat.upgraded_to and self.messenger.edit_after_upgrade:
            raise bad_request(self.messenger.edit_after_upgrade)
        return super().message_to_edit(params)

    def file(self, chat, kind, source):
        _check_right(chat, f"{kind}s")
        if isinstance(source, Upload) and source.data:
            if kind == "photo":
                _check_photo(source.data)
            elif len(source.data) > ANIMATION_LIMIT:
                raise ApiError(413, "Request Entity Too Large")
            elif not source.name.endswith((".gif", ".mp4")):
                self.messenger.violations.append(f"an animation named {source.name!r}")
        return super().file(chat, kind, source)

    def content(self, fields, text_field, file):
        content = super().content(fields, text_field, file)
        if file:
            require(utf16_length(content.text) <= 1024, "message caption is too long")
        require(utf16_length(content.text) <= 4096, "message is too long")
        require(not re.search("[\ud800-\udfff]", content.text), "text must be encoded in UTF-8")
        if self.messenger.token in content.text:
            self.messenger.violations.append("the token was posted")
        _check_keyboard(content.keyboard)
        return content

    def edit(self, message, content):
        self._check_button_types(
            message.chat.is_private and not message.inline_id, content.keyboard
        )
        return super().edit(message, content)

    def send(self, chat, params, content):
        self._check_button_types(chat.is_private, content.keyboard)
        if not content.file:
            _check_right(chat, "text messages")
        topic = params.get("message_thread_id")
        if topic is None:
            return super().send(chat, params, content)
        if topic not in chat.topics:
            self.messenger.violations.append(f"thread {topic} was never a topic of {chat.id}")
            require(not chat.is_forum, "message thread not found")
            return super().send(chat, params, content)
        require(chat.topics[topic] != "deleted", "message thread not found")
        require(chat.topics[topic] != "closed", "TOPIC_CLOSED")
        return super().send(chat, params, content, topic=topic)


def _check_language(params):
    is_valid = re.fullmatch(r"([a-z]{2})?", params.get("language_code", ""))
    require(is_valid, "invalid language code specified")


def _check_right(chat, what):
    """Refuse a call if the bot may not send this kind of thing to the chat."""
    require("everything" not in chat.denied, "have no write access to the chat")
    require(what not in chat.denied, f"not enough rights to send {what} to the chat")


def _check_photo(data):
    limit = f"the maximum size is {PHOTO_LIMIT} bytes"
    too_big = f"file of size {len(data)} bytes is too big for a photo; {limit}"
    require(len(data) <= PHOTO_LIMIT, too_big)
    sides = dimensions(data)
    require(sides, "IMAGE_PROCESS_FAILED")
    require(sum(sides) <= 10_000 and max(sides) <= 20 * min(sides), "PHOTO_INVALID_DIMENSIONS")


def _check_keyboard(rows):
    """Refuse a keyboard that Telegram would refuse, or would silently trim."""
    buttons = [button for row in rows for button in row]
    size = len(json.dumps(rows, ensure_ascii=False, separators=(",", ":")).encode())
    fits = len(buttons) <= 100 and size <= 10_000 and all(len(row) <= 8 for row in rows)
    require(fits, "reply markup is too long")
    for button in buttons:
        require(button["text"].strip(), "a button has no text")
        require(len(button.keys() - {"text", "style"}) == 1, "a button needs exactly one action")
        require(
            button.get("style") in (None, "primary", "success", "danger"), "invalid button style"
        )
        require(1 <= len(button.get("callback_data", "-").encode()) <= 64, "BUTTON_DATA_INVALID")
        if "copy_text" in button:
            require(
                1 <= utf16_length(button["copy_text"]["text"]) <= 256, "BUTTON_COPY_TEXT_INVALID"
            )
        if "web_app" in button:
            url = button["web_app"]["url"]
            problem = f"Web App URL '{url}' is invalid: Only HTTPS links are allowed"
            require(HTTPS_OR_LOOPBACK.match(url), f"inline keyboard button {problem}")
        if "url" in button:
            _check_link(button["url"])


def _check_link(url):
    require(re.match(r"(https?|tg)://\S+$", url), "BUTTON_URL_INVALID")
    start = re.match(r"https://t\.me/\w+\?start(?:group)?=(.*)", url)
    require(not start or re.fullmatch(START_PARAMETER, start[1]), "a start parameter is invalid")
    if url.startswith("https://t.me/"):
        # Longer values are reported to work, but that is unconfirmed, so /start's limit applies.
        for value in parse_qs(urlsplit(url).query).get("startapp", []):
            require(re.fullmatch(START_PARAMETER, value), "a startapp parameter is invalid")
