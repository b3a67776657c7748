"""A strict stand-in for Telegram: the local chat's, plus limits, faults and a log.

    async with StrictTelegram(clock) as telegram:  # the bot needs telegram.url and .token
        fox = telegram.add_user("Fox")
        group = telegram.add_group("Den", admins=[fox])  # kind="group", "forum" or "channel"
        telegram.add_bot(fox, group)
        telegram.send_text(fox, group, f"/newgame@{telegram.bot.username}")
        await settle()  # on a real-time loop: await telegram.until(lambda: group.from_bot)
        press = telegram.tap(fox, group.from_bot[-1], "⬇️")
        await settle()
        assert press.answer.text and not telegram.violations

People (see also bot/demo/messenger.py): `send_text`, `send_photo`, `send_file`, `send_sticker`
and `send_album` take `reply_to=`, `topic=` and `as_chat=` (the group itself for an anonymous
admin, or a channel). A message's `update` is None if privacy mode kept it from the bot. `tap`
takes a label or a button kept from an older keyboard; `press` takes any data, forged too.
`launch_data` and `launch_url` open a Mini App. Everybody is a member of a group until `leave` or
`kick` puts them in `chat.outsiders`.

Limits: `chat.limit` is a `Window`, a `Bucket` or None. A call over it is held up to
`chat.longest_hold` seconds, and else gets a 429. `limit` is one for all chats together, over
which a call gets a 429. `latency` makes every write take time.

Faults of a call: `inject(faults.DROPPED, on="sendPhoto", chat=group, times=2)`. Of the server:
`async with unreachable()`, `revoke_token`, `deliver_again`, `restart_update_ids`. Of a chat: the
other methods below. `forward`, `edit`, `post_as_other_bot` and `post_in_channel` reach the bot
in spite of privacy mode, so that a test of ignoring them can fail.

Records: `calls`, `writes(chat)`, `throttled`, `presses`, `webhook.deliveries`, and `violations`:
what a correct bot never does. All times are epoch milliseconds, and all durations seconds. For a
long run, pass a small `media_budget` in bytes, and clear `calls` and `presses` now and then.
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
    is_forum: bool = False
    topics: dict = field(default_factory=dict)  # "open", "closed" or "deleted", by id
    denied: frozenset = frozenset()
    unlisted_admins: tuple = ()  # anonymous ones, whom getChatAdministrators may leave out
    upgraded_to: Chat | None = None
    longest_hold: float = 8
    told_to_wait_until: int = 0

    def __post_init__(self):
        self.limit = Bucket(per_second=1, burst=5) if self.is_private else Window(20, 60)

    @property
    def from_bot(self):
        """The bot's messages that are still there, oldest first."""
        messages = self.messages.values()
        return [m for m in messages if m.is_from_a_bot and m.sender is not OTHER_BOT]

    def to_json(self):
        return super().to_json() | present(is_forum=self.is_forum)


class StrictTelegram(Messenger):
    chat_class = StrictChat
    history = math.inf

    def __init__(self, clock, media_budget=512 << 20):
        super().__init__(clock, media_budget)
        self.updates = StrictQueue(clock)
        self.webhook = Webhook(self.updates, self._make_call)
        self.calls, self.violations, self.injections = [], [], []
        self.presses = {}  # by id
        self.latency = 0
        self.limit = None
        self.local_folder = None  # With one, it stands in for a server in --local mode.
        # Telegram's behaviour for the next three settings is not documented.
        self.press_lifetime = 15
        self.edit_after_upgrade = "message to edit not found"  # None gives the migration error
        self.captioned_commands_arrive = False
        self._port = 0

    # The server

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
        """Open connections break and new ones are refused. People can still act."""
        self.webhook.online.clear()
        for connection in self._runner.server.connections:
            if connection.transport:
                connection.transport.abort()
        await self._site.stop()
        try:
            with socket.socket() as placeholder:  # keeps the port from other tests
                placeholder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                placeholder.bind(("127.0.0.1", self._port))
                yield
        finally:
            await self._listen()
            self.webhook.online.set()

    def inject(self, fault, on=WRITES, chat=None, times=1):
        """`on` is a method, several, "download" or None for all; `times` may be math.inf."""
        injection = Injection(fault, (on,) if isinstance(on, str) else on, chat, times)
        self.injections.append(injection)
        return injection

    def revoke_token(self):
        self.token += "new"
        self.updates.end_poll(ApiError(401, "Unauthorized"))

    def deliver_again(self, source=None):
        """Repeat, under the same id, the update of a message or press, or else the latest."""
        self.updates.repeat(source.update if source else self.updates.latest)

    def restart_update_ids(self, at=1000):
        waiting = [update for update in self.updates.pending if not update.deliveries]
        for update_id, update in enumerate(waiting, at):
            update.id = update_id
        self.updates.pending, self.updates.next_id = waiting, at + len(waiting)

    # Records

    def writes(self, chat=None):
        """The sends, edits and deletes among the calls."""
        return [c for c in self.calls if c.method in WRITES and chat in (None, c.chat)]

    @property
    def throttled(self):
        return [call for call in self.calls if call.held or call.status == 429]

    async def until(self, condition, seconds=30):
        """Wait for the bot to make `condition()` true, and return its value."""
        if not await self.changed.until(condition, seconds):
            raise TimeoutError(f"still false after {seconds} s; last calls: {self.calls[-5:]}")
        return condition()

    # People

    def add_group(self, title, admins, kind="supergroup"):
        chat = super().add_group(title, admins, "supergroup" if kind == "forum" else kind)
        chat.is_forum = kind == "forum"
        return chat

    def tap(self, user, message, button):
        button = message.button(button) if isinstance(button, str) else button
        return self.press(user, message, button["callback_data"])

    def press(self, user, message, data, *, inaccessible=False):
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
        origin = {
            "type": "user",
            "date": message.at // 1000,
            "sender_user": message.sender.to_json(),
        }
        content = message.content
        if any("url" not in button for row in content.keyboard for button in row):
            content = replace(content, keyboard=[])
        return self._post_and_deliver(user, chat, content, forward_origin=origin, **how)

    def post_as_other_bot(self, chat, text, **how):
        """After this, privacy mode keeps bare commands from our bot until it posts again."""
        return self._post_and_deliver(OTHER_BOT, chat, Content(*parse_plain(text)), **how)

    def post_in_channel(self, channel, text, linked_group=None, photo=None):
        """Returns the post, or its automatic forward in a linked group, which comments reply to."""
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
        """Deny "photos", "animations", "text messages" or "everything"; with none, allow all.

        The bot is told only if an admin (`by`) restricts it in person, not the whole group.
        """
        before = self.bot_membership(chat)
        chat.denied = frozenset(what)
        if by:
            self.set_bot_status(by, chat, "restricted" if what else "member")
            if self.updates.latest and self.updates.latest.kind == "my_chat_member":
                self.updates.latest.body["old_chat_member"] = before

    def open_topic(self, user, chat, name):
        """Returns the topic's id."""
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
        """Returns the supergroup. `notices` names the chats with a service message, in order."""
        new = group.upgraded_to = self.add_group(group.title, group.admins)
        new.bot_status, new.denied = group.bot_status, group.denied
        new.outsiders = dict(group.outsiders)
        for notice in notices:
            if notice == "old":
                self.announce(user, group, migrate_to_chat_id=new.id)
            else:
                self.announce(user, new, migrate_from_chat_id=group.id)
        return new

    # Overrides of the local chat's behaviour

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
        """Under privacy mode, a basic group hides what a command replies to, unless it is ours."""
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
    """Blank, so that a bot which takes the wrong size of a photo fails a check of pixels."""
    buffer = io.BytesIO()
    Image.new("RGB", (90, 90), "grey").save(buffer, "JPEG")
    return buffer.getvalue()
