"""The users' side of the Telegram simulator: their actions, and the updates sent to the bot."""

import itertools
import mimetypes
import secrets
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from cachetools import FIFOCache

from bot.demo import launch
from bot.demo.files import FileStore
from bot.demo.inline import InlineMode
from bot.demo.markup import parse_plain
from bot.demo.model import Chat, Clock, Content, File, Json, Message, Press, User, present
from bot.demo.updates import Signal, UpdateQueue

BOT_ID = 7_000_000_001
SUPERGROUP_BASE = -1_000_000_000_000


def with_scheme(url: str) -> str:
    """Add "https://" to a link that starts with a bare "t.me/", which Telegram also accepts."""
    return f"https://{url}" if url.startswith("t.me/") else url


class Messenger:
    """An in-memory simulation of Telegram, in which users can chat with one bot.

    It holds the users, chats and files, and has a method for each thing that a user can do.

    The methods that send a message also take the keywords of `post`, such as `reply_to`.
    """

    chat_class = Chat
    # Each chat keeps this many messages.
    history = 100

    def __init__(self, clock: Clock, media_budget: int = 128 << 20) -> None:
        self.clock = clock
        self.bot = User(BOT_ID, "Slidebot", username="slide_demo_bot", is_bot=True)
        self.token = f"{BOT_ID}:{secrets.token_urlsafe(26)}"
        self.privacy_mode = True
        # This is the address of the Mini App that BotFather has on record, if there is one.
        self.main_app_url: str | None = None
        self.users = {self.bot.id: self.bot}
        self.chats: dict[int, Chat] = {}
        self.files = FileStore(media_budget, self._shown_files)
        self.updates = UpdateQueue(clock)
        self.inline = InlineMode(self)
        self.open_presses: FIFOCache[str, Press] = FIFOCache(10_000)
        # Commands are keyed by scope and language, and descriptions by language. "" is the default.
        self.commands: dict[tuple[str, str], list[Json]] = {}
        self.descriptions: dict[str, str] = {}
        self.short_descriptions: dict[str, str] = {}
        self.changed = Signal()
        # The ids exceed 32 bits, as real ones do.
        self._ids = itertools.count(5_000_000_001)

    def add_user(self, name: str, language: str | None = "en", **details: Any) -> User:
        user = User(next(self._ids), name, language, **details)
        self.users[user.id] = user
        return user

    def private_chat(self, user: User) -> Chat:
        """Return a simulated user's private chat with the bot, creating it if need be."""
        if user.id not in self.chats:
            self.chats[user.id] = self.chat_class(user.id, "private", user=user)
        return self.chats[user.id]

    def add_group(self, title: str, admins: Sequence[User], kind: str = "supergroup") -> Chat:
        """Create a simulated group chat that anyone may write in. The bot is not in it yet."""
        chat_id = (0 if kind == "group" else SUPERGROUP_BASE) - next(self._ids)
        self.chats[chat_id] = self.chat_class(chat_id, kind, title, admins=list(admins))
        return self.chats[chat_id]

    def add_pair(self, one: User, other: User) -> Chat:
        """Create a simulated chat between two people."""
        chat_id = next(self._ids)
        self.chats[chat_id] = self.chat_class(chat_id, "private", user=one, pair=(one, other))
        return self.chats[chat_id]

    def send_text(self, user: User, chat: Chat, text: str, **how: Any) -> Message:
        return self._send(user, chat, text, None, **how)

    def send_photo(
        self, user: User, chat: Chat, data: bytes, caption: str = "", **how: Any
    ) -> Message:
        return self._send(user, chat, caption, self.files.add("photo", data), **how)

    def send_file(
        self,
        user: User,
        chat: Chat,
        data: bytes,
        name: str = "",
        caption: str = "",
        mime_type: str | None = None,
        **how: Any,
    ) -> Message:
        """Simulate a user sending a file to a chat as a document.

        The MIME type is guessed from the name unless it is given. A `mime_type` of "" leaves it
        out.
        """
        if mime_type is None:
            mime_type = mimetypes.guess_type(name)[0]
        file = self.files.add("document", data, **present(file_name=name, mime_type=mime_type))
        return self._send(user, chat, caption, file, **how)

    def send_sticker(
        self, user: User, chat: Chat, data: bytes, motion: str | None = None, **how: Any
    ) -> Message:
        """Simulate a user sending a sticker to a chat.

        `motion` is "animated", "video", or None for a still sticker.
        """
        moving = {"is_animated": motion == "animated", "is_video": motion == "video"}
        file = self.files.add("sticker", data, type="regular", **moving)
        return self._send(user, chat, "", file, **how)

    def send_album(
        self, user: User, chat: Chat, photos: Sequence[bytes], caption: str = "", **how: Any
    ) -> list[Message]:
        """Simulate a user sending several photos as one album, with the caption on the first."""
        how["media_group_id"] = str(next(self._ids))
        captions = itertools.chain([caption], itertools.repeat(""))
        return [self.send_photo(user, chat, data, next(captions), **how) for data in photos]

    def press(self, user: User, message: Message, data: str) -> Press:
        """Simulate a user pressing a button on a message, which sends the bot a callback query.

        `data` is the button's callback data. Like Telegram, this does not check that the message
        has such a button.
        """
        press = Press(str(next(self._ids)), user, message, data, self.clock())
        self.open_presses[press.id] = press
        query = {"id": press.id, "from": user.to_json(), "chat_instance": message.chat.instance}
        if message.inline_id:
            query |= {"inline_message_id": message.inline_id, "data": data}
        else:
            query |= {"message": message.to_json(), "data": data}
        press.update = self.updates.push("callback_query", query)
        return press

    def forwarded(self, message: Message) -> Content:
        """Return the content that a message has when it is forwarded.

        The keyboard is kept only if every button is a link or opens inline mode in a chosen chat.
        """
        keys = (button for row in message.content.keyboard for button in row)
        if all("url" in key or "switch_inline_query_chosen_chat" in key for key in keys):
            return message.content
        return replace(message.content, keyboard=[])

    def open_link(self, user: User, url: str, group: Chat | None = None) -> Message:
        """Simulate a user opening a t.me link to the bot, which sends the bot a /start message.

        That message is returned. For a `startgroup` link, `group` is the group that the user picks.
        """
        query = self._link_query(url)
        if "startgroup" not in query:
            return self.send_text(user, self.private_chat(user), f"/start {query.get('start', '')}")
        if group is None:
            raise ValueError("a startgroup link needs a group")
        if not group.has_bot:
            self.add_bot(user, group)
        return self.send_text(user, group, f"/start@{self.bot.username} {query['startgroup']}")

    def launch_data(
        self, user: User, *, start_param: str | None = None, chat: Chat | None = None
    ) -> str:
        """Return the signed data (initData) that a simulated user passes to the Mini App on launch.

        It is the data of a link if `start_param` or `chat` is given, and otherwise that of a
        button.
        """
        has_started = user.id in self.chats and self.chats[user.id].has_bot
        fields = {"user": launch.user_field(user, has_started)}
        if start_param is None and chat is None:
            fields["query_id"] = f"AA{next(self._ids)}"
        else:
            chat = chat or self.private_chat(user)
            fields["chat_instance"] = chat.instance
            fields["chat_type"] = "sender" if chat.is_private else chat.type
            fields |= present(start_param=start_param)
        return launch.sign(fields | {"auth_date": str(self.clock() // 1000)}, self.token)

    def launch_url(
        self,
        user: User,
        url: str,
        chat: Chat | None = None,
        *,
        version: str = "8.0",
        platform: str = "web",
        theme: Json | None = None,
    ) -> str:
        """Return the URL that loads the Mini App when a simulated user opens it.

        `url` is the address of a `web_app` button, or a t.me link with `startapp`.
        """
        if urlsplit(url).netloc == "t.me":
            start_param = self._link_query(url).get("startapp")
            if start_param is None or self.main_app_url is None:
                raise ValueError(f"the link opens no Mini App: {url}")
            url = self.main_app_url
            data = self.launch_data(user, start_param=start_param, chat=chat)
        else:
            start_param, data = "", self.launch_data(user)
        return launch.app_url(url, start_param, data, version, platform, theme or {})

    def add_bot(self, user: User, chat: Chat) -> None:
        """Simulate a user adding the bot to a group.

        The bot gets the membership update and the service message that Telegram would send.
        """
        self.set_bot_status(user, chat, "member")
        self.announce(user, chat, new_chat_members=[self.bot.to_json()])

    def remove_bot(self, user: User, chat: Chat) -> None:
        """Simulate a user removing the bot from a group.

        The bot gets the service message and the membership update that Telegram would send.
        """
        self.announce(user, chat, left_chat_member=self.bot.to_json())
        self.set_bot_status(user, chat, "kicked")

    def allow_writing(self, user: User) -> None:
        """Simulate a user agreeing, in a Mini App, that the bot may write to them."""
        chat = self.private_chat(user)
        chat.bot_status = "member"
        self.announce(user, chat, write_access_allowed={"from_request": True})

    def set_bot_status(self, user: User, chat: Chat, status: str) -> None:
        """Change the bot's membership status in a simulated chat, and notify the bot."""
        before = self.bot_membership(chat)
        chat.bot_status = status
        change = {"old_chat_member": before, "new_chat_member": self.bot_membership(chat)}
        about = {"chat": chat.to_json(), "from": user.to_json(), "date": self.clock() // 1000}
        self.updates.push("my_chat_member", about | change)
        self.changed.fire()

    def bot_membership(self, chat: Chat) -> Json:
        """Return the Bot API's `ChatMember` object for the bot in a chat."""
        ban = {"until_date": 0} if chat.bot_status == "kicked" else {}
        return {"status": chat.bot_status, "user": self.bot.to_json(), **ban}

    def announce(self, user: User, chat: Chat, **notice: Any) -> Message:
        """Post a service message, such as "user joined", in a simulated chat.

        If the bot is in the chat, it receives the message even in privacy mode.
        """
        message = self.post(user, chat, Content(), **notice)
        if chat.has_bot:
            self.deliver(message)
        return message

    def post(
        self,
        sender: User | None,
        chat: Chat,
        content: Content,
        reply_to: Message | None = None,
        **extra: Any,
    ) -> Message:
        """Add a message to a simulated chat, without sending the bot an update."""
        chat.last_message_id += 1
        message = Message(
            chat, chat.last_message_id, sender, self.clock(), content, reply_to, extra
        )
        chat.messages[message.id] = message
        if len(chat.messages) > self.history:
            oldest = chat.messages.pop(next(iter(chat.messages)))
            # A chain of replies would otherwise keep old messages in memory.
            oldest.reply_to = None
        if message.is_from_a_bot:
            chat.last_bot = sender
        self.changed.fire()
        return message

    def deliver(self, message: Message, kind: str = "message") -> None:
        """Queue an update that tells the bot about a message in a simulated chat."""
        message.update = self.updates.push(kind, message.to_json())

    def menu(self, user: User, chat: Chat) -> list[Json]:
        """Return the bot commands that a user sees in the command menu of a simulated chat.

        The narrowest scope that has commands wins, and within a scope the user's language comes
        first.
        """
        scopes = ["all_private_chats" if chat.is_private else "all_group_chats", "default"]
        own = [f"chat{chat.id}"]
        if user in chat.admins:
            own = [f"chat_administrators{chat.id}", *own, "all_chat_administrators"]
        keys = itertools.product([*own, *scopes], ((user.language_code or "")[:2], ""))
        return next((self.commands[key] for key in keys if self.commands.get(key)), [])

    def _link_query(self, url: str) -> dict[str, str]:
        """Return the query parameters of a t.me link to the bot. Other links raise `ValueError`."""
        link = urlsplit(with_scheme(url))
        if link.netloc != "t.me" or link.path.lower() != f"/{self.bot.username}":
            raise ValueError(f"not a link to the bot: {url}")
        return dict(parse_qsl(link.query, keep_blank_values=True))

    def _send(self, user: User, chat: Chat, text: str, file: File | None, **how: Any) -> Message:
        """Simulate a user sending a message to a chat.

        The bot receives the message only if real Telegram would deliver it.
        """
        if chat.is_private and chat.bot_status == "left":
            chat.bot_status = "member"
        message = self.post(user, chat, Content(*parse_plain(text), file), **how)
        if chat.has_bot and self._reaches_bot(message):
            self.deliver(message)
        return message

    def _reaches_bot(self, message: Message) -> bool:
        """Tell whether the bot should receive a simulated message, under Telegram's privacy rules.

        In a group, privacy mode hides most messages that are not commands or replies to the bot.
        """
        chat = message.chat
        if chat.is_private or not self.privacy_mode or chat.bot_status == "administrator":
            return True
        replied = message.reply_to
        if replied and replied.is_from_a_bot:
            return replied.sender is self.bot
        first = next(iter(message.content.entities), {})
        if message.file or first.get("type") != "bot_command" or first["offset"]:
            return False
        _, _, addressee = message.text[: first["length"]].partition("@")
        return addressee.lower() == self.bot.username if addressee else chat.last_bot is self.bot

    def _shown_files(self) -> set[File]:
        """Return the files that are attached to the messages still kept in the simulated chats."""
        chats = self.chats.values()
        return {m.file for chat in chats for m in chat.messages.values() if m.file}
