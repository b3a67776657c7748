"""The Telegram simulator's users, chats and messages, and their JSON form in the Bot API."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]
# A clock returns the milliseconds since the Unix epoch.
Clock = Callable[[], int]


def present(**fields: Any) -> Json:
    """Return the keyword arguments as a dict, leaving out the empty ones as the Bot API does."""
    return {name: value for name, value in fields.items() if value}


class ApiError(Exception):
    """An error response from the simulated Bot API, with an HTTP status and a description."""

    def __init__(self, status: int, description: str, **parameters: int) -> None:
        super().__init__(description)
        self.status = status
        self.description = description
        self.parameters = parameters

    def to_json(self) -> Json:
        body = {"ok": False, "error_code": self.status, "description": self.description}
        return body | present(parameters=self.parameters)


def bad_request(reason: str, **parameters: int) -> ApiError:
    return ApiError(400, f"Bad Request: {reason}", **parameters)


@dataclass(eq=False)
class User:
    """A simulated Telegram account, which belongs to a person or a bot."""

    id: int
    first_name: str
    language_code: str | None = None
    last_name: str | None = None
    username: str | None = None
    is_bot: bool = False

    def names(self) -> Json:
        """Return the user's first name, last name and username, as the Bot API's fields."""
        optional = present(last_name=self.last_name, username=self.username)
        return {"first_name": self.first_name, **optional}

    def to_json(self) -> Json:
        language = present(language_code=self.language_code)
        return {"id": self.id, "is_bot": self.is_bot, **self.names(), **language}


@dataclass(eq=False)
class Chat:
    """A simulated Telegram chat, with its members and its recent messages.

    It may be a private chat with the bot, a group, a channel, or a chat between two people.
    """

    id: int
    type: str
    title: str = ""
    # A private chat belongs to this user.
    user: User | None = None
    # In a chat between two people, these are the two. The bot can't be added to their chat.
    pair: tuple[User, ...] = ()
    # The first admin is the group's owner.
    admins: list[User] = field(default_factory=list, repr=False)
    # Everybody is a member of a group, except these users, who are "left" or "kicked".
    outsiders: dict[User, str] = field(default_factory=dict, repr=False)
    bot_status: str = "left"
    # The last bot to post in a group receives the commands that name no bot.
    last_bot: User | None = field(default=None, repr=False)
    last_message_id: int = 0
    pinned: set[int] = field(default_factory=set, repr=False)
    messages: dict[int, Message] = field(default_factory=dict, repr=False)

    @property
    def is_private(self) -> bool:
        """Tell whether this is someone's private chat with the bot."""
        return self.type == "private" and not self.pair

    @property
    def has_bot(self) -> bool:
        return self.bot_status not in ("left", "kicked")

    @property
    def instance(self) -> str:
        """Return this simulated chat's `chat_instance`, an opaque identifier in the Bot API.

        It is a signed 64-bit number that differs from the chat's id.
        """
        digest = hashlib.sha256(str(self.id).encode()).digest()
        return str(int.from_bytes(digest[:8], signed=True))

    def status_of(self, user: User) -> str:
        """Return a user's status in the chat, such as "creator", "member" or "left"."""
        if self.is_private:
            return "member" if user is self.user else "left"
        if user in self.outsiders:
            return self.outsiders[user]
        if user in self.admins:
            return "creator" if user is self.admins[0] else "administrator"
        return "member"

    def to_json(self) -> Json:
        names = self.user.names() if self.user else {"title": self.title}
        return {"id": self.id, "type": self.type, **names}


@dataclass(eq=False)
class File:
    """A file that a user or the bot has sent in a simulated chat, with its bytes."""

    id: str
    # The kind names the message field that holds the file: photo, animation, document or sticker.
    kind: str
    data: bytes = field(repr=False)
    size: int
    # The details are further Bot API fields, such as `width` and `file_name`.
    details: Json
    thumbnails: list[File] = field(default_factory=list, repr=False)

    def identity(self) -> Json:
        """Return the Bot API fields that every kind of file has: its two ids and its size."""
        return {"file_id": self.id, "file_unique_id": self.id[::-1], "file_size": self.size}

    def to_json(self) -> Json:
        return self.identity() | self.details

    def message_fields(self) -> Json:
        """Return the JSON fields that describe this file in a Bot API message."""
        if self.kind == "photo":
            return {"photo": [size.to_json() for size in (*self.thumbnails, self)]}
        if self.kind == "animation":
            return {"animation": self.to_json(), "document": self.identity()}
        return {self.kind: self.to_json()}


@dataclass(frozen=True)
class Content:
    """The editable part of a simulated Telegram message: its text, file and buttons.

    With a file, the text is the file's caption.
    """

    text: str = ""
    entities: list[Json] = field(default_factory=list)
    file: File | None = None
    keyboard: list[list[Json]] = field(default_factory=list)

    def to_json(self) -> Json:
        fields = present(reply_markup=present(inline_keyboard=self.keyboard))
        if self.file is None:
            return fields | present(text=self.text, entities=self.entities)
        caption = present(caption=self.text, caption_entities=self.entities)
        return fields | caption | self.file.message_fields()


@dataclass(eq=False)
class Update:
    """A simulated Telegram update, which tells the bot of an event such as a new message.

    `deliveries` counts the times that the bot has been sent it.
    """

    id: int
    kind: str
    body: Json = field(repr=False)
    at: int
    deliveries: int = 0

    def to_json(self) -> Json:
        return {"update_id": self.id, self.kind: self.body}


@dataclass(eq=False)
class Message:
    """A message in a simulated Telegram chat."""

    chat: Chat
    id: int
    # A message in a channel has no sender.
    sender: User | None
    at: int
    content: Content
    reply_to: Message | None = field(default=None, repr=False)
    # These are further Bot API fields, such as a service notice.
    extra: Json = field(default_factory=dict)
    # The update is None if the bot was not told of the message.
    update: Update | None = field(default=None, repr=False)
    # If the message was sent through inline mode, this is the only id by which the bot knows it.
    inline_id: str | None = None

    @property
    def text(self) -> str:
        return self.content.text

    @property
    def file(self) -> File | None:
        return self.content.file

    @property
    def is_from_a_bot(self) -> bool:
        """Tell whether a bot sent the message.

        A message sent in a chat's name doesn't count, although its sender is a placeholder bot.
        """
        return bool(self.sender and self.sender.is_bot and "sender_chat" not in self.extra)

    @property
    def topic(self) -> int | None:
        """Return the id of the forum topic that the message is in, or None if it is in none."""
        return self.extra["message_thread_id"] if "is_topic_message" in self.extra else None

    @property
    def labels(self) -> list[list[str]]:
        """Return the labels of the message's buttons, row by row."""
        return [[button["text"] for button in row] for row in self.content.keyboard]

    def button(self, label: str) -> Json:
        """Return the button that has this label, or raise `LookupError`."""
        for row in self.content.keyboard:
            for button in row:
                if button["text"] == label:
                    return button
        raise LookupError(f"no button {label!r} among {self.labels}")

    def to_json(self, *, nested: bool = False) -> Json:
        body = {"message_id": self.id, "date": self.at // 1000, "chat": self.chat.to_json()}
        if self.sender:
            body["from"] = self.sender.to_json()
        if self.reply_to and not nested:
            body["reply_to_message"] = self.reply_to.to_json(nested=True)
        return body | self.content.to_json() | self.extra


@dataclass(frozen=True)
class Answer:
    """The bot's answer to a button press: a brief notice, an alert or a link to open."""

    text: str
    is_alert: bool
    at: int
    url: str | None = None


@dataclass(eq=False)
class Press:
    """A simulated user's press of a message's button, with the bot's answer once there is one."""

    id: str
    user: User
    message: Message = field(repr=False)
    data: str
    at: int
    update: Update | None = field(default=None, repr=False)
    answer: Answer | None = None


@dataclass(eq=False)
class Query:
    """A simulated user's inline query in a chat, with the bot's answer once there is one."""

    id: str
    user: User
    chat: Chat = field(repr=False)
    text: str
    at: int
    # These are the parameters of the bot's answerInlineQuery.
    answer: Json | None = field(default=None, repr=False)
    answered_at: int = 0

    @property
    def results(self) -> list[Json]:
        return self.answer["results"] if self.answer else []
