"""A strict stand-in for Telegram, which adds limits, faults and a log to the local chat's.

    async with StrictTelegram(clock) as telegram:  # The bot needs telegram.url and .token.
        fox = telegram.add_user("Fox")
        group = telegram.add_group("Den", admins=[fox])  # `kind` may be group, forum or channel.
        telegram.add_bot(fox, group)
        telegram.send_text(fox, group, f"/newgame@{telegram.bot.username}")
        await until_quiet()  # In real time, use `await telegram.until(lambda: group.from_bot)`.
        press = telegram.tap(fox, group.from_bot[-1], "⬇️")
        await until_quiet()
        assert press.answer.text and not telegram.violations

People act by the methods here and in bot/demo/messenger.py. `send_text`, `send_photo`, `send_file`,
`send_sticker` and `send_album` take `reply_to=`, `topic=` and `as_chat=`, which is a channel, or
the group itself for an anonymous admin. A message's `update` is None if privacy mode kept it from
the bot. `tap` takes a label or a button kept from an older keyboard, and `press` takes any data,
even forged. `launch_data` and `launch_url` open a Mini App. Everybody is a member of a group until
`leave` or `kick` puts them in `chat.outsiders`.
`inline` has inline mode's actions and settings, and `add_pair` makes a chat between two people.

A chat's flood limit, `chat.limit`, is a `Window`, a `Bucket` or None. A call over it is held for up
to `chat.longest_hold` seconds, and gets a 429 if that is not enough. `telegram.limit` is for all
chats together, and a call over it always gets a 429. `latency` makes every write take time.

To make a call fail, use `inject(faults.DROPPED, on="sendPhoto", chat=group, times=2)`. The server's
faults are `async with unreachable()`, `revoke_token`, `deliver_again` and `restart_update_ids`. The
other methods below make things go wrong in a chat. `forward`, `edit`, `post_as_other_bot` and
`post_in_channel` reach the bot in spite of privacy mode, so that a test of ignoring them can fail.

What happened is recorded in `calls`, `writes(chat)`, `throttled`, `presses` and
`webhook.deliveries`. `violations` lists what the bot did that a correct bot never does. All times
are epoch milliseconds, and all durations are seconds. For a long run, pass a small `media_budget`
in bytes, and clear `calls` and `presses` now and then.
"""

import contextlib
import functools
import io
import math
import socket
from dataclasses import dataclass, field, replace

from aiohttp import web
from PIL import Image

from bot.demo.api import LARGEST_CALL
from bot.demo.markup import parse_plain
from bot.demo.messenger import Messenger
from bot.demo.methods import chat_member
from bot.demo.model import ApiError, Chat, Content, User, present
from tests.support.telegram.api import StrictApi
from tests.support.telegram.faults import WRITES, Injection
from tests.support.telegram.flood import Bucket, Window
from tests.support.telegram.methods import StrictMethods
from tests.support.telegram.webhooks import StrictQueue, Webhook

ANONYMOUS_ADMIN = User(1087968824, "Group", username="GroupAnonymousBot", is_bot=True)
CHANNEL_SENDER = User(136817688, "Channel", username="Channel_Bot", is_bot=True)
AUTOMATIC_FORWARDER = User(777000, "Telegram")
OTHER_BOT = User(7_000_000_002, "Other", username="other_bot", is_bot=True)
RIGHTS = {
    "text messages": ["can_send_messages"],
    "photos": ["can_send_photos"],
    "animations": ["can_send_other_messages"],
    "the rest": [
        *("can_send_audios", "can_send_documents", "can_send_videos", "can_send_video_notes"),
        *("can_send_voice_notes", "can_send_polls", "can_add_web_page_previews", "can_edit_tag"),
        *("can_react_to_messages", "can_change_info", "can_invite_users", "can_pin_messages"),
        "can_manage_topics",
    ],
}


@dataclass(eq=False, repr=False)
class StrictChat(Chat):
    """A chat in the stand-in, with a flood limit, topics, and limits on what the bot may send."""

    is_forum: bool = False
    # Each topic's id maps to "open", "closed" or "deleted".
    topics: dict = field(default_factory=dict)
    denied: frozenset = frozenset()
    # These admins are anonymous, so getChatAdministrators leaves them out.
    unlisted_admins: tuple = ()
    upgraded_to: Chat | None = None
    longest_hold: float = 8
    told_to_wait_until: int = 0

    def __post_init__(self):
        self.limit = Bucket(per_second=1, burst=5) if self.is_private else Window(20, 60)

    @property
    def from_bot(self):
        """Return the bot's messages that are still in the chat, oldest first."""
        messages = self.messages.values()
        return [m for m in messages if m.is_from_a_bot and m.sender is not OTHER_BOT]

    def to_json(self):
        return super().to_json() | present(is_forum=self.is_forum)


class StrictTelegram(Messenger):
    """A stand-in for Telegram that enforces its limits, injects faults and records each call."""

    chat_class = StrictChat
    history = math.inf

    def __init__(self, clock, media_budget=512 << 20):
        super().__init__(clock, media_budget)
        self.updates = StrictQueue(clock)
        self.webhook = Webhook(self.updates, self._make_call)
        self.calls, self.violations, self.injections = [], [], []
        # Each press is listed under its id.
        self.presses = {}
        self.latency = 0
        self.limit = None
        # With a folder here, files are handed over as by a Bot API server in --local mode.
        self.local_folder = None
        # Telegram's behaviour for the next three settings is not documented.
        self.press_lifetime = 15
        # An edit in an upgraded group gets this error. With None, it gets the migration error.
        self.edit_after_upgrade = "message to edit not found"
        self.captioned_commands_arrive = False
        self._port = 0

    # These methods run the server, and make it fail.

    async def __aenter__(self):
        app = web.Application(client_max_size=LARGEST_CALL)
        app.add_routes(StrictApi(StrictMethods(self)).routes())
        self._runner = web.AppRunner(
            app, access_log=None, shutdown_timeout=0.001, keepalive_timeout=10**9
        )
        await self._runner.setup()
        await self._listen()
        self.url = f"http://127.0.0.1:{self._port}"
        return self

    async def __aexit__(self, *exception):
        await self.webhook.stop()
        await self._runner.cleanup()

    async def _listen(self):
        listener = socket.create_server(("127.0.0.1", self._port))
        self._port = listener.getsockname()[1]
        self._site = web.SockSite(self._runner, listener, backlog=1024)
        await self._site.start()

    async def _make_call(self, session, call):
        """Make the call that the bot has put in its answer to a webhook's request."""
        url = f"{self.url}/bot{self.token}/{call.pop('method')}"
        async with session.post(url, json=call):
            pass

    @contextlib.asynccontextmanager
    async def unreachable(self):
        """Break the open connections, and refuse new ones in this block. People can still act."""
        self.webhook.online.clear()
        for connection in self._runner.server.connections:
            if connection.transport:
                connection.transport.abort()
        await self._site.stop()
        try:
            # The placeholder keeps other tests from taking the port.
            with socket.socket() as placeholder:
                placeholder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                placeholder.bind(("127.0.0.1", self._port))
                yield
        finally:
            await self._listen()
            self.webhook.online.set()

    def inject(self, fault, on=WRITES, chat=None, times=1):
        """Give a fault to the next `times` matching calls, and return the `Injection`.

        `on` is a method's name, several names, "download", or None for every call. `times` may be
        math.inf.
        """
        injection = Injection(fault, (on,) if isinstance(on, str) else on, chat, times)
        self.injections.append(injection)
        return injection

    def revoke_token(self):
        self.token += "new"
        self.updates.end_poll(ApiError(401, "Unauthorized"))

    def deliver_again(self, source=None):
        """Deliver the update of a message or press again, under the same id.

        With no `source`, the latest update is delivered again.
        """
        self.updates.repeat(source.update if source else self.updates.latest)

    def restart_update_ids(self, at=1000):
        """Number the undelivered and future updates from `at`, and drop the delivered ones."""
        waiting = [update for update in self.updates.pending if not update.deliveries]
        for update_id, update in enumerate(waiting, at):
            update.id = update_id
        self.updates.pending, self.updates.next_id = waiting, at + len(waiting)

    # These methods read the record of calls.

    def writes(self, chat=None):
        """Return the calls that send, edit, delete, pin or unpin, in one chat or in all."""
        return [c for c in self.calls if c.method in WRITES and chat in (None, c.chat)]

    @property
    def throttled(self):
        """Return the calls that were held or got a 429."""
        return [call for call in self.calls if call.held or call.status == 429]

    async def until(self, condition, seconds=30):
        """Wait for the bot to make `condition()` true, and return its value."""
        if not await self.changed.until(condition, seconds):
            raise TimeoutError(f"still false after {seconds} s; last calls: {self.calls[-5:]}")
        return condition()

    # These methods do what people do.

    def add_group(self, title, admins, kind="supergroup"):
        chat = super().add_group(title, admins, "supergroup" if kind == "forum" else kind)
        chat.is_forum = kind == "forum"
        return chat

    def tap(self, user, message, button):
        """Press a button, named by label or kept from an older keyboard, and return the press."""
        button = message.button(button) if isinstance(button, str) else button
        return self.press(user, message, button["callback_data"])

    def press(self, user, message, data, *, inaccessible=False):
        """Send a press with any button data, and return the press.

        With `inaccessible`, the update has only a stub of the message, as Telegram sends when the
        bot can't see it.
        """
        press = super().press(user, message, data)
        self.presses[press.id] = press
        if inaccessible and press.update:
            stub = {"chat": message.chat.to_json(), "message_id": message.id, "date": 0}
            press.update.body["message"] = stub
        return press

    def delete(self, message):
        del message.chat.messages[message.id]

    def edit(self, message, text):
        text, entities = parse_plain(text)
        message.content = replace(message.content, text=text, entities=entities)
        message.extra["edit_date"] = self.clock() // 1000
        self.deliver(message, "edited_message")

    def forward(self, user, chat, message, **how):
        """Forward a message to a chat. Its buttons are dropped unless they are all links."""
        origin = {
            "type": "user",
            "date": message.at // 1000,
            "sender_user": (message.sender or user).to_json(),
        }
        post = self._post_and_deliver if chat.has_bot or chat.is_private else self.post
        return post(user, chat, self.forwarded(message), forward_origin=origin, **how)

    def post_as_other_bot(self, chat, text, **how):
        """Post a text as another bot, and deliver it to ours.

        Privacy mode then keeps bare commands from our bot until our bot posts again.
        """
        return self._post_and_deliver(OTHER_BOT, chat, Content(*parse_plain(text)), **how)

    def post_in_channel(self, channel, text, linked_group=None, photo=None):
        """Post in a channel, and return the post.

        With a `linked_group`, return the post's automatic forward there, to which comments reply.
        """
        file = photo and self.files.add("photo", photo)
        content, sender = Content(*parse_plain(text), file), channel.to_json()
        post = self.post(None, channel, content, sender_chat=sender)
        if linked_group is None:
            self.deliver(post, "channel_post")
            return post
        origin = {"type": "channel", "date": post.at // 1000, "chat": sender, "message_id": post.id}
        marks = {"sender_chat": sender, "forward_origin": origin, "is_automatic_forward": True}
        return self._post_and_deliver(AUTOMATIC_FORWARDER, linked_group, content, **marks)

    def leave(self, user, chat):
        return self._remove_member(user, user, chat, "left")

    def kick(self, admin, user, chat):
        return self._remove_member(admin, user, chat, "kicked")

    def block(self, user):
        self.set_bot_status(user, self.private_chat(user), "kicked")

    def unblock(self, user):
        self.set_bot_status(user, self.private_chat(user), "member")

    def promote_bot(self, user, chat):
        self.set_bot_status(user, chat, "administrator")

    def deny(self, chat, *what, by=None):
        """Take away the bot's right to send some kinds of thing to a chat.

        The kinds are "photos", "animations", "text messages" and "everything". With none, all are
        allowed again. The bot is told only if an admin (`by`) restricts the bot itself, and not the
        whole group.
        """
        before = self.bot_membership(chat)
        chat.denied = frozenset(what)
        if by:
            self.set_bot_status(by, chat, "restricted" if what else "member")
            if self.updates.latest and self.updates.latest.kind == "my_chat_member":
                self.updates.latest.body["old_chat_member"] = before

    def open_topic(self, user, chat, name):
        """Open a topic in a forum, and return its id."""
        topic = chat.last_message_id + 1
        chat.topics[topic] = "open"
        created = {"name": name, "icon_color": 0x6FB9F0}
        self.announce(user, chat, topic=topic, forum_topic_created=created)
        return topic

    def close_topic(self, user, chat, topic):
        chat.topics[topic] = "closed"
        self.announce(user, chat, topic=topic, forum_topic_closed={})

    def reopen_topic(self, user, chat, topic):
        chat.topics[topic] = "open"
        self.announce(user, chat, topic=topic, forum_topic_reopened={})

    def delete_topic(self, chat, topic):
        chat.topics[topic] = "deleted"
        chat.messages = {id: m for id, m in chat.messages.items() if m.topic != topic}

    def upgrade(self, user, group, notices=("old", "new")):
        """Upgrade a group, and return its supergroup.

        `notices` names the chats that get a service message about the upgrade, in order.
        """
        new = group.upgraded_to = self.add_group(group.title, group.admins)
        new.bot_status, new.denied = group.bot_status, group.denied
        new.outsiders = dict(group.outsiders)
        for notice in notices:
            if notice == "old":
                self.announce(user, group, migrate_to_chat_id=new.id)
            else:
                self.announce(user, new, migrate_from_chat_id=group.id)
        return new

    # These methods override the local chat's, to behave more like Telegram.

    def post(self, sender, chat, content, reply_to=None, *, topic=None, as_chat=None, **extra):
        if as_chat:
            sender = ANONYMOUS_ADMIN if as_chat is chat else CHANNEL_SENDER
            extra["sender_chat"] = as_chat.to_json()
        topic = topic or (reply_to and reply_to.topic)
        if topic:
            extra |= {"message_thread_id": topic, "is_topic_message": True}
            reply_to = reply_to or chat.messages.get(topic)
        elif reply_to and chat.type == "supergroup" and not chat.is_forum:
            extra["message_thread_id"] = reply_to.extra.get("message_thread_id", reply_to.id)
        if content.file and content.file.kind == "photo" and sender is not self.bot:
            content.file.thumbnails = [self.files.add("photo", _blank_thumbnail())]
        return super().post(sender, chat, content, reply_to, **extra)

    def bot_membership(self, chat):
        if chat.bot_status == "administrator":
            return chat_member(self.bot, "administrator")
        membership = super().bot_membership(chat)
        if chat.bot_status == "restricted":
            membership |= {"is_member": True, "until_date": 0}
            for what, rights in RIGHTS.items():
                membership |= dict.fromkeys(rights, not chat.denied & {what, "everything"})
        return membership

    def deliver(self, message, kind="message"):
        """Deliver a message to the bot, leaving out what Telegram would hide.

        Under privacy mode, a basic group hides the message that is replied to, unless it is the
        bot's own.
        """
        super().deliver(message, kind)
        chat, replied = message.chat, message.reply_to
        is_limited = self.privacy_mode and chat.bot_status != "administrator"
        is_hidden = (
            chat.type == "group" and is_limited and replied and replied.sender is not self.bot
        )
        if message.update and is_hidden:
            del message.update.body["reply_to_message"]

    def _reaches_bot(self, message):
        if self.captioned_commands_arrive:
            message = replace(message, content=replace(message.content, file=None))
        return super()._reaches_bot(message)

    def _remove_member(self, actor, user, chat, status):
        chat.admins = [admin for admin in chat.admins if admin is not user]
        chat.outsiders[user] = status
        return self.announce(actor, chat, left_chat_member=user.to_json())

    def _post_and_deliver(self, sender, chat, content, **how):
        message = self.post(sender, chat, content, **how)
        self.deliver(message)
        return message


@functools.cache
def _blank_thumbnail():
    """Return a plain grey JPEG, to serve as the small size of every photo.

    A bot that takes the wrong size of a photo then fails any check of its pixels.
    """
    buffer = io.BytesIO()
    Image.new("RGB", (90, 90), "grey").save(buffer, "JPEG")
    return buffer.getvalue()
