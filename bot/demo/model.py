"""Users, chats and messages, and their JSON form in the Bot API."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]
Clock = Callable[[], int]  # epoch milliseconds


def present(**fields: Any) -> Json:
    """The Bot API leaves out optional fields that are empty."""
    return {name: value for name, value in fields.items() if value}


class ApiError(Exception):
    """A refusal, as the Bot API reports it."""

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
    id: int
    first_name: str
    language_code: str | None = None
    last_name: str | None = None
    username: str | None = None
    is_bot: bool = False

    def names(self) -> Json:
        optional = present(last_name=self.last_name, username=self.username)
        return {"first_name": self.first_name, **optional}

    def to_json(self) -> Json:
        language = present(language_code=self.language_code)
        return {"id": self.id, "is_bot": self.is_bot, **self.names(), **language}


@dataclass(eq=False)
class Chat:
    id: int
    type: str
    title: str = ""
    user: User | None = None  # whose private chat this is
    admins: list[User] = field(default_factory=list, repr=False)  # the owner first
    # Everybody is a member of a group, except these users, who are "left" or "kicked".
    outsiders: dict[User, str] = field(default_factory=dict, repr=False)
    bot_status: str = "left"
    last_bot: User | None = field(default=None, repr=False)  # the last bot to post here
    last_message_id: int = 0
    pinned: set[int] = field(default_factory=set, repr=False)
    messages: dict[int, Message] = field(default_factory=dict, repr=False)

    @property
    def is_private(self) -> bool:
        return self.type == "private"

    @property
    def has_bot(self) -> bool:
        return self.bot_status not in ("left", "kicked")

    @property
    def instance(self) -> str:
        """`chat_instance`: a signed 64-bit number that differs from the chat's id."""
        digest = hashlib.sha256(str(self.id).encode()).digest()
        return str(int.from_bytes(digest[:8], signed=True))

    def status_of(self, user: User) -> str:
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
    id: str
    kind: str  # the message field that holds it: photo, animation, document or sticker
    data: bytes = field(repr=False)
    size: int
    details: Json  # width, file_name and so on
    thumbnails: list[File] = field(default_factory=list, repr=False)

    def identity(self) -> Json:
        return {"file_id": self.id, "file_unique_id": self.id[::-1], "file_size": self.size}

    def to_json(self) -> Json:
        return self.identity() | self.details

    def message_fields(self) -> Json:
        if self.kind == "photo":
            return {"photo": [size.to_json() for size in (*self.thumbnails, self)]}
        if self.kind == "animation":
            return {"animation": self.to_json(), "document": self.identity()}
        return {self.kind: self.to_json()}


@dataclass(frozen=True)
class Content:
    """All that an edit can change. With a file, the text is its caption."""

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
    id: int
    kind: str
    body: Json = field(repr=False)
    at: int
    deliveries: int = 0

    def to_json(self) -> Json:
        return {"update_id": self.id, self.kind: self.body}


@dataclass(eq=False)
class Message:
    chat: Chat
    id: int
    sender: User | None  # none in a channel
    at: int
    content: Content
    reply_to: Message | None = field(default=None, repr=False)
    extra: Json = field(default_factory=dict)  # further Bot API fields, such as a service notice
    update: Update | None = field(default=None, repr=False)  # none if the bot was not told

    @property
    def text(self) -> str:
        return self.content.text

    @property
    def file(self) -> File | None:
        return self.content.file

    @property
    def is_from_a_bot(self) -> bool:
        """A message sent in a chat's name has a placeholder bot as its sender."""
        return bool(self.sender and self.sender.is_bot and "sender_chat" not in self.extra)

    @property
    def topic(self) -> int | None:
        return self.extra["message_thread_id"] if "is_topic_message" in self.extra else None

    @property
    def labels(self) -> list[list[str]]:
        return [[button["text"] for button in row] for row in self.content.keyboard]

    def button(self, label: str) -> Json:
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
    text: str
    is_alert: bool
    at: int
    url: str | None = None


@dataclass(eq=False)
class Press:
    id: str
    user: User
    message: Message = field(repr=False)
    data: str
    at: int
    update: Update | None = field(default=None, repr=False)
    answer: Answer | None = None
