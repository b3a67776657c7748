"""The decoding of Telegram's updates: which chat and topic each is from, and who is behind it."""

from dataclasses import dataclass
from typing import Any

from telegram import Bot, Chat, ExternalReplyInfo, Message, MessageOriginUser, Update, User

from bot.play import card_state
from bot.texts.language import Language, language

# Telegram gives these user ids as the sender for anonymous admins, for channels, and for a
# channel's automatic forwards.
PLACEHOLDERS = {1087968824, 136817688, 777000}


@dataclass(frozen=True)
class Incoming:
    """A parsed Telegram update, with its chat, its sender and its message as fields."""

    update: Update
    chat: Chat
    # This is None if the sender is not a person, or writes as the group or as a channel.
    user: User | None
    # This is the message that was sent or pressed on. It is None for a change of the bot's own
    # status, and for a press on a message that Telegram no longer shows us.
    message: Message | None
    arrived_at: int
    # This is the data of each button on the message that was pressed.
    buttons: tuple[str, ...] = ()
    # This is the id of the inline message that was pressed. `chat` then stands for its venue.
    inline_id: str | None = None

    @property
    def is_group(self) -> bool:
        return self.chat.type != Chat.PRIVATE

    @property
    def is_press(self) -> bool:
        return self.update.callback_query is not None

    @property
    def language(self) -> Language | None:
        """Return the language that best suits the sender, or None if the update names none."""
        return language(self.user.language_code) if self.user and self.user.language_code else None

    @property
    def topic(self) -> int:
        """Return the id of the forum topic or comment thread that the update is in, or 0 for
        neither.

        A forum's topic has its thread id, and the comments under a channel's post have the post's
        id, negated. An ordinary reply thread has a thread id too, but is not a topic.
        """
        if self.message and self.message.is_topic_message:
            return self.message.message_thread_id or 0
        replied = self.message.reply_to_message if self.message else None
        return -replied.id if replied and replied.is_automatic_forward else 0

    @property
    def deep_thread(self) -> int | None:
        """Return the id of the reply thread, if the message is a reply to a reply, or else None.

        Telegram doesn't show us the first message of such a thread, which may be a channel's post.
        """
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
        """Return the key by which this update is recognised if Telegram sends it again.

        Telegram can reuse an update id, so the key also holds the id of the press or the message,
        or the date of the change of status.
        """
        press, change = self.update.callback_query, self.update.my_chat_member
        if change:
            return f"{self.update.update_id}:{change.date.timestamp():.0f}"
        if press:
            return f"{self.update.update_id}:{press.id}"
        message_id = self.message.id if self.message else None
        return f"{self.update.update_id}:{message_id}"


def decode(raw: dict[str, Any], bot: Bot, now: int) -> Incoming | None:
    """Parse an update's JSON, or return None if it is of a sort that the bot never acts on.

    Those are the updates from channels, edits of messages, and whatever other bots say.
    """
    buttons = _take_buttons(raw)
    update = Update.de_json(raw, bot)
    press, message, chat = update.callback_query, update.message, update.effective_chat
    if press and press.inline_message_id:
        venue = Chat(card_state.venue_id(f"chat {press.chat_instance}"), Chat.GROUP)
        user = person(press.from_user)
        return Incoming(update, venue, user, None, now, inline_id=press.inline_message_id)
    if chat is None or chat.type == Chat.CHANNEL or chat.is_direct_messages:
        return None
    # The library doesn't check the id's type, and even an error notice needs a usable id.
    if not isinstance(chat.id, int):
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
    sender = message.from_user
    is_from_bot = sender is not None and sender.is_bot and not message.sender_chat
    is_service_update = bool(
        message.left_chat_member or message.migrate_to_chat_id or message.migrate_from_chat_id
    )
    if is_from_bot and not is_service_update:
        return None
    return Incoming(update, chat, author(message), message, now)


def _take_buttons(raw: dict[str, Any]) -> tuple[str, ...]:
    """Remove the keyboard from a button press's JSON, and return the data of each of its buttons.

    If a board's keyboard were left in, it would be most of the work of parsing a press.
    """
    markup = raw.get("callback_query", {}).get("message", {}).pop("reply_markup", {})
    rows = markup.get("inline_keyboard", ())
    return tuple(str(button.get("callback_data")) for row in rows for button in row)


def author(message: Message) -> User | None:
    """Return the person who wrote a message, or None if a bot, a group or a channel sent it."""
    return None if message.sender_chat else person(message.from_user)


def replied_to(message: Message | None) -> Message | ExternalReplyInfo | None:
    """Return the message that a user's message replies to, or None if it replies to nothing.

    The result may be in another chat or topic. Telegram makes any message in a topic a reply to the
    notice that the topic was created, and any comment a reply to its post, so those two don't
    count.
    """
    if message is None:
        return None
    replied = message.reply_to_message
    if replied and (replied.forum_topic_created or replied.is_automatic_forward):
        replied = None
    return message.external_reply or replied


def writer_of(source: Message | ExternalReplyInfo, chat_id: int) -> User | None:
    """Return the person who wrote a message that was replied to.

    None means that the message is in another chat than `chat_id`, or that Telegram names no person.
    """
    if isinstance(source, Message):
        return author(source)
    is_here = source.chat is not None and source.chat.id == chat_id
    if is_here and isinstance(source.origin, MessageOriginUser):
        return person(source.origin.sender_user)
    return None


def person(user: User | None) -> User | None:
    """Return a Telegram user if they are a real person, or None for a bot or a placeholder."""
    return None if user is None or user.is_bot or user.id in PLACEHOLDERS else user


def command_in(message: Message) -> tuple[str, str, str] | None:
    """Split a message such as `/name@bot words` into the command's name, the bot and the words.

    The addressee is the bot that is named after an @, or "" if none is. None means that the message
    doesn't begin with a command.
    """
    text = message.text or message.caption or ""
    first = next(iter(message.entities or message.caption_entities), None)
    if first is None or first.type != first.BOT_COMMAND or first.offset != 0:
        return None
    name, _, addressee = text[1 : first.length].lower().partition("@")
    return name, addressee, text[first.length :].strip()
