"""The Telegram simulator's implementation of the Bot API methods that the bot uses."""

import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from bot.demo.markup import parse_html, parse_plain
from bot.demo.messenger import Messenger
from bot.demo.model import (
    Answer,
    ApiError,
    Chat,
    Content,
    File,
    Json,
    Message,
    User,
    bad_request,
    present,
)

DOWNLOAD_LIMIT = 20 << 20
NOT_MODIFIED = (
    "message is not modified: specified new message content and reply markup are exactly "
    "the same as a current content and reply markup of the message"
)
QUERY_TOO_OLD = "query is too old and response timeout expired or query ID is invalid"
ADMIN_RIGHTS = (
    *("can_manage_chat", "can_delete_messages", "can_manage_video_chats", "can_restrict_members"),
    *("can_promote_members", "can_change_info", "can_invite_users"),
    *("can_post_stories", "can_edit_stories", "can_delete_stories"),
)


@dataclass(frozen=True)
class Upload:
    """A file that the bot uploaded in a call to the simulated Bot API."""

    name: str
    data: bytes = field(repr=False)


def chat_member(user: User, status: str) -> Json:
    """Return the Bot API's `ChatMember` object for a user who has the given status."""
    member: Json = {"status": status, "user": user.to_json()}
    if status in ("creator", "administrator"):
        member["is_anonymous"] = False
    if status == "administrator":
        member |= {"can_be_edited": False, **dict.fromkeys(ADMIN_RIGHTS, True)}
    if status == "kicked":
        member["until_date"] = 0
    return member


class Methods:
    """The methods of the simulated Telegram Bot API.

    `api_send_photo` answers sendPhoto, and so on. Each takes the decoded parameters of one call,
    and returns its result or raises `ApiError`.
    """

    def __init__(self, messenger: Messenger) -> None:
        self.messenger = messenger
        self._by_name: dict[str, Callable[[Json], Awaitable[Any]]] = {
            name.removeprefix("api_").replace("_", ""): getattr(self, name)
            for name in dir(self)
            if name.startswith("api_")
        }

    async def call(self, method: str, params: Json) -> Any:
        """Run the simulated Bot API method that has the given name, and return its result.

        The name may be in upper or lower case.
        """
        if method.lower() not in self._by_name:
            raise ApiError(404, "Not Found: method not found")
        try:
            return await self._by_name[method.lower()](params)
        except KeyError as missing:
            raise bad_request(f"parameter {missing} is required") from missing

    async def api_get_me(self, params: Json) -> Json:
        sees_all = not self.messenger.privacy_mode
        abilities = {"can_join_groups": True, "can_read_all_group_messages": sees_all}
        abilities["has_main_web_app"] = self.messenger.main_app_url is not None
        abilities["supports_inline_queries"] = self.messenger.inline.is_on
        return self.messenger.bot.to_json() | abilities

    async def api_get_updates(self, params: Json) -> list[Json]:
        queue = self.messenger.updates
        queue.allowed = params.get("allowed_updates", queue.allowed)
        limit, seconds = min(params.get("limit", 100), 100), min(params.get("timeout", 0), 50)
        return [u.to_json() for u in await queue.poll(params.get("offset", 0), limit, seconds)]

    async def api_delete_webhook(self, params: Json) -> bool:
        if params.get("drop_pending_updates"):
            self.messenger.updates.pending.clear()
        return True

    async def api_get_webhook_info(self, params: Json) -> Json:
        waiting = len(self.messenger.updates.pending)
        return {"url": "", "has_custom_certificate": False, "pending_update_count": waiting}

    async def api_set_my_commands(self, params: Json) -> bool:
        scope = params.get("scope", {"type": "default"})
        key = f"{scope['type']}{scope.get('chat_id', '')}", params.get("language_code", "")
        self.messenger.commands[key] = params.get("commands", [])
        return True

    async def api_delete_my_commands(self, params: Json) -> bool:
        return await self.api_set_my_commands(params | {"commands": []})

    async def api_set_my_description(self, params: Json) -> bool:
        self.messenger.descriptions[params.get("language_code", "")] = params.get("description", "")
        return True

    async def api_set_my_short_description(self, params: Json) -> bool:
        text = params.get("short_description", "")
        self.messenger.short_descriptions[params.get("language_code", "")] = text
        return True

    async def api_send_message(self, params: Json) -> Json:
        chat = self.chat(params)
        return self.send(chat, params, self.content(params, "text", None))

    async def api_send_photo(self, params: Json) -> Json:
        return self._send_media("photo", params)

    async def api_send_animation(self, params: Json) -> Json:
        return self._send_media("animation", params)

    async def api_edit_message_text(self, params: Json) -> Json | bool:
        message = self.message_to_edit(params)
        if message.file:
            raise bad_request("there is no text in the message to edit")
        return self.edit(message, self.content(params, "text", None))

    async def api_edit_message_caption(self, params: Json) -> Json | bool:
        message = self.message_to_edit(params)
        if not message.file:
            raise bad_request("there is no caption in the message to edit")
        return self.edit(message, self.content(params, "caption", message.file))

    async def api_edit_message_media(self, params: Json) -> Json | bool:
        message, media = self.message_to_edit(params), params["media"]
        source = media.get("media", "")
        if source.startswith("attach://"):
            source = params.get(source.removeprefix("attach://"))
        if not source:
            raise bad_request("can't parse InputMedia: media not found")
        if not message.inline_id:
            file = self.file(message.chat, media["type"], source)
        elif isinstance(source, Upload):
            raise bad_request("invalid message content specified")
        else:
            file = await self.messenger.inline.fetch(source)
        fields = media | present(reply_markup=params.get("reply_markup"))
        return self.edit(message, self.content(fields, "caption", file))

    async def api_delete_messages(self, params: Json) -> bool:
        chat = self.chat(params)
        for message_id in params["message_ids"]:
            chat.messages.pop(message_id, None)
        return True

    async def api_pin_chat_message(self, params: Json) -> bool:
        chat = self.chat_to_pin_in(params)
        if params["message_id"] not in chat.messages:
            raise bad_request("message to pin not found")
        chat.pinned.add(params["message_id"])
        return True

    async def api_unpin_chat_message(self, params: Json) -> bool:
        chat = self.chat_to_pin_in(params)
        chat.pinned.discard(params["message_id"])
        if params["message_id"] not in chat.messages:
            raise bad_request("message to unpin not found")
        return True

    async def api_answer_callback_query(self, params: Json) -> bool:
        press = self.messenger.open_presses.pop(params["callback_query_id"], None)
        if press is None:
            raise bad_request(QUERY_TOO_OLD)
        text, is_alert = params.get("text", ""), params.get("show_alert", False)
        press.answer = Answer(text, is_alert, self.messenger.clock(), params.get("url"))
        return True

    async def api_answer_inline_query(self, params: Json) -> bool:
        query = self.messenger.inline.open_queries.pop(params["inline_query_id"], None)
        if query is None:
            raise bad_request(QUERY_TOO_OLD)
        query.answer, query.answered_at = params, self.messenger.clock()
        return True

    async def api_save_prepared_inline_message(self, params: Json) -> Json:
        if not self.messenger.inline.is_on:
            raise bad_request("BOT_INLINE_DISABLED")
        prepared_id = secrets.token_hex(8)
        self.messenger.inline.prepared[prepared_id] = params["user_id"], params["result"]
        return {"id": prepared_id, "expiration_date": self.messenger.clock() // 1000 + 3600}

    async def api_get_chat_administrators(self, params: Json) -> list[Json]:
        chat = self.chat(params)
        if chat.is_private:
            raise bad_request("there are no administrators in the private chat")
        return [chat_member(user, chat.status_of(user)) for user in chat.admins]

    async def api_get_chat_member(self, params: Json) -> Json:
        chat, user = self.chat(params), self.messenger.users.get(params["user_id"])
        if user is None:
            raise bad_request("PARTICIPANT_ID_INVALID")
        if user is self.messenger.bot:
            return self.messenger.bot_membership(chat)
        return chat_member(user, chat.status_of(user))

    async def api_get_file(self, params: Json) -> Json:
        file = self.messenger.files.get(params["file_id"])
        if file is None:
            raise bad_request("invalid file_id")
        if file.size > DOWNLOAD_LIMIT:
            raise bad_request("file is too big")
        return file.identity() | {"file_path": f"{file.kind}s/{file.id}"}

    def chat(self, params: Json) -> Chat:
        """Return the simulated chat that a Bot API call's `chat_id` refers to.

        Raises `ApiError` if there is no such chat, or if the bot is not in it.
        """
        chat = self.messenger.chats.get(params["chat_id"])
        if chat is None:
            raise bad_request("chat not found")
        if chat.has_bot:
            return chat
        reason = {
            (True, "left"): "can't initiate conversation with a user",
            (True, "kicked"): "was blocked by the user",
            (False, "left"): f"is not a member of the {chat.type} chat",
            (False, "kicked"): f"was kicked from the {chat.type} chat",
        }[chat.is_private, chat.bot_status]
        raise ApiError(403, f"Forbidden: bot {reason}")

    def chat_to_pin_in(self, params: Json) -> Chat:
        """Return the simulated chat in which the bot asks to pin or unpin a message.

        Raises `ApiError` if the bot may not pin messages there.
        """
        chat = self.chat(params)
        if not chat.is_private and chat.bot_status != "administrator":
            raise bad_request("not enough rights to manage pinned messages in the chat")
        return chat

    def message_to_edit(self, params: Json) -> Message:
        """Return the simulated message that the bot asks to edit.

        Raises `ApiError` if the message is not found, or is not the bot's own.
        """
        if "inline_message_id" in params:
            sent = self.messenger.inline.messages.get(params["inline_message_id"])
            if sent is None or sent.id not in sent.chat.messages:
                raise bad_request("MESSAGE_ID_INVALID")
            return sent
        message = self.chat(params).messages.get(params["message_id"])
        if message is None:
            raise bad_request("message to edit not found")
        if message.sender is not self.messenger.bot:
            raise bad_request("message can't be edited")
        return message

    def file(self, chat: Chat, kind: str, source: Upload | str) -> File:
        """Return the file that the bot is sending to a simulated chat.

        A new upload is stored first. A string is looked up as the id of a stored file.
        """
        if isinstance(source, Upload):
            if not source.data:
                raise bad_request("file must be non-empty")
            details = {"duration": 0, "file_name": source.name} if kind == "animation" else {}
            return self.messenger.files.add(kind, source.data, **details)
        file = self.messenger.files.get(source)
        if file is None:
            raise bad_request("wrong file identifier/HTTP URL specified")
        if file.kind != kind:
            raise bad_request(f"can't use file of type {file.kind.title()} as {kind.title()}")
        return file

    def content(self, fields: Json, text_field: str, file: File | None) -> Content:
        """Build a message's text, formatting and buttons from the fields of a Bot API call.

        `text_field` is the name of the field that holds the text, such as "caption".
        """
        source, mode = fields.get(text_field, ""), fields.get("parse_mode", "").upper()
        if mode not in ("", "HTML"):
            raise bad_request("unsupported parse_mode")
        text, entities = parse_html(source, self.messenger.users) if mode else parse_plain(source)
        if not text and not file:
            raise bad_request("message text is empty")
        keyboard = fields.get("reply_markup", {}).get("inline_keyboard", [])
        return Content(text, entities, file, keyboard)

    def send(self, chat: Chat, params: Json, content: Content, **how: Any) -> Json:
        """Post the bot's message in a simulated chat, and return the message as Bot API JSON."""
        reply = params.get("reply_parameters", {})
        reply_to = chat.messages.get(reply.get("message_id"))
        if reply and not reply_to and not reply.get("allow_sending_without_reply"):
            raise bad_request("message to be replied not found")
        return self.messenger.post(self.messenger.bot, chat, content, reply_to, **how).to_json()

    def edit(self, message: Message, content: Content) -> Json | bool:
        """Replace the content of a simulated message, and return the message as Bot API JSON.

        An edit that changes nothing raises `ApiError`, as it does on Telegram. For an inline
        message the result is just True.
        """
        if content == message.content:
            raise bad_request(NOT_MODIFIED)
        message.content = content
        message.extra["edit_date"] = self.messenger.clock() // 1000
        return True if message.inline_id else message.to_json()

    def _send_media(self, kind: str, params: Json) -> Json:
        """Post the bot's photo or animation in a simulated chat, and return the message as JSON."""
        chat = self.chat(params)
        if kind not in params:
            raise bad_request(f"there is no {kind} in the request")
        file = self.file(chat, kind, params[kind])
        return self.send(chat, params, self.content(params, "caption", file))
