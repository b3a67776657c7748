"""Where an update comes from, and who is behind it."""

from dataclasses import dataclass
from typing import Any

from telegram import Bot, Chat, ExternalReplyInfo, Message, MessageOriginUser, Update, User

from bot.texts.language import Language, language

# Telegram puts these in `from` for anonymous admins, channels and a channel's automatic forwards.
PLACEHOLDERS = {1087968824, 136817688, 777000}


@dataclass(frozen=True)
class Incoming:
    update: Update
    chat: Chat
    user: User | None
    message: Message | None  # None for a press on one that Telegram no longer shows us
    arrived_at: int
    buttons: tuple[str, ...] = ()  # the data of those on the message that was pressed

    @property
    def is_group(self) -> bool:
        return self.chat.type != Chat.PRIVATE

    @property
    def is_press(self) -> bool:
        return self.update.callback_query is not None

    @property
    def language(self) -> Language | None:
        return language(self.user.language_code) if self.user and self.user.language_code else None

    @property
    def topic(self) -> int:
        """A reply thread has a thread id too, but is a topic only under a channel's post."""
        if self.message and self.message.is_topic_message:
            return self.message.message_thread_id or 0
        replied = self.message.reply_to_message if self.message else None
        return -replied.id if replied and replied.is_automatic_forward else 0

    @property
    def deep_thread(self) -> int | None:
        """The id of a reply thread whose first message we are not shown."""
        message = self.message
        if message is None or message.is_topic_message or message.reply_to_message is None:
            return None
        thread = message.message_thread_id
        return None if thread == message.reply_to_message.id else thread

    @property
    def is_from_anonymous_admin(self) -> bool:
        sender = self.update.message.sender_chat if self.update.message else None
        return sender is not None and sender.id == self.chat.id

    @property
    def key(self) -> str:
        """Update ids can come round again, so the key holds a second mark of the same update."""
        press, change = self.update.callback_query, self.update.my_chat_member
        if change:
            return f"{self.update.update_id}:{change.date.timestamp():.0f}"
        return f"{self.update.update_id}:{press.id if press else self.message and self.message.id}"


def decode(raw: dict[str, Any], bot: Bot, now: int) -> Incoming | None:
    """None for what is never acted on: channels, edits, and whatever other bots say."""
    buttons = _take_buttons(raw)
    update = Update.de_json(raw, bot)
    press, message, chat = update.callback_query, update.message, update.effective_chat
    if chat is None or chat.type == Chat.CHANNEL or chat.is_direct_messages:
        return None
    if not isinstance(chat.id, int):  # The library doesn't check, and even an apology needs it.
        raise TypeError("a chat's id is not a number")
    if press:
        # The library makes a Message even of one that is inaccessible, and so has no buttons.
        shown = press.message
        pressed_on = shown if isinstance(shown, Message) and shown.is_accessible else None
        return Incoming(update, chat, person(press.from_user), pressed_on, now, buttons)
    if update.my_chat_member:
        return Incoming(update, chat, person(update.my_chat_member.from_user), None, now)
    if message is None or message.is_automatic_forward:
        return None
    is_from_bot = message.from_user and message.from_user.is_bot and not message.sender_chat
    is_service_update = (
        message.left_chat_member or message.migrate_to_chat_id or message.migrate_from_chat_id
    )
    if is_from_bot and not is_service_update:
        return None
    return Incoming(update, chat, author(message), message, now)


def _take_buttons(raw: dict[str, Any]) -> tuple[str, ...]:
    """Left in, a board's keyboard would be most of the work of parsing a press."""
    markup = raw.get("callback_query", {}).get("message", {}).pop("reply_markup", {})
    rows = markup.get("inline_keyboard", ())
    return tuple(str(button.get("callback_data")) for row in rows for button in row)


def author(message: Message) -> User | None:
    return None if message.sender_chat else person(message.from_user)


def replied_to(message: Message | None) -> Message | ExternalReplyInfo | None:
    """Return what a message's writer chose to reply to, which may be in another chat or topic.

    Telegram makes any message in a topic a reply to the notice of its making, and any comment a
    reply to its post, whatever the writer meant.
    """
    if message is None:
        return None
    replied = message.reply_to_message
    if replied and (replied.forum_topic_created or replied.is_automatic_forward):
        replied = None
    return message.external_reply or replied


def writer_of(source: Message | ExternalReplyInfo, chat_id: int) -> User | None:
    """Return the person who wrote a message in this chat, if it is one and Telegram says who."""
    if isinstance(source, Message):
        return author(source)
    is_here = source.chat and source.chat.id == chat_id
    if is_here and isinstance(source.origin, MessageOriginUser):
        return person(source.origin.sender_user)
    return None


def person(user: User | None) -> User | None:
    return None if user is None or user.is_bot or user.id in PLACEHOLDERS else user


def command_in(message: Message) -> tuple[str, str, str] | None:
    """A leading command's name, the bot that it names if any, and the words after it."""
    text = message.text or message.caption or ""
    first = next(iter(message.entities or message.caption_entities), None)
    if first is None or first.type != first.BOT_COMMAND or first.offset != 0:
        return None
    name, _, addressee = text[1 : first.length].lower().partition("@")
    return name, addressee, text[first.length :].strip()
