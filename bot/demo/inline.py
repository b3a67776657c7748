"""The Telegram simulator's inline mode, by which people send the bot's results to any chat."""

from __future__ import annotations

import secrets
from dataclasses import replace
from typing import TYPE_CHECKING

import aiohttp
from cachetools import FIFOCache
from yarl import URL

from bot.demo.files import image_type
from bot.demo.markup import parse_html
from bot.demo.model import Chat, Content, File, Json, Message, Query, User, bad_request, present

if TYPE_CHECKING:
    from bot.demo.messenger import Messenger

FETCH_TIMEOUT_S = 10
LARGEST_FETCH = 5 << 20


class InlineMode:
    """The queries, prepared messages and inline messages of a simulated Telegram."""

    def __init__(self, messenger: Messenger) -> None:
        self._messenger = messenger
        # These two flags stand for settings in BotFather: inline mode and inline feedback. Without
        # feedback, the bot is not told that a result was sent.
        self.is_on = True
        self.has_feedback = True
        self.open_queries: FIFOCache[str, Query] = FIFOCache(1000)
        # Each prepared result is kept with the id of the one user who may send it.
        self.prepared: FIFOCache[str, tuple[int, Json]] = FIFOCache(1000)
        self.messages: FIFOCache[str, Message] = FIFOCache(10_000)
        # This maps the start of a public address to the local one at which it is really served.
        self.served_at: dict[str, str] = {}
        # This caches the file that was fetched from each address, as Telegram does. A failed fetch
        # is cached too, as None.
        self._fetched: FIFOCache[str, File | None] = FIFOCache(1000)

    def ask(self, user: User, chat: Chat, text: str, offset: str = "") -> Query:
        """Simulate a user typing the bot's name and a text in a chat."""
        query = Query(secrets.token_hex(8), user, chat, text, self._messenger.clock())
        if self.is_on:
            self.open_queries[query.id] = query
            body = {"id": query.id, "from": user.to_json(), "query": text[:256], "offset": offset}
            chat_type = "sender" if chat.is_private else chat.type
            self._messenger.updates.push("inline_query", body | {"chat_type": chat_type})
        return query

    async def send(self, user: User, chat: Chat, result: Json, query: str = "") -> Message:
        """Simulate a user sending one of the bot's results to a chat."""
        messenger, content = self._messenger, self.content_of(result)
        if result["type"] == "photo":
            content = replace(content, file=await self.fetch(result["photo_url"]))
        sender = None if chat.type == "channel" else user
        message = messenger.post(sender, chat, content, via_bot=messenger.bot.to_json())
        if content.keyboard:
            message.inline_id = secrets.token_urlsafe(20)
            self.messages[message.inline_id] = message
        if chat.has_bot:
            messenger.deliver(message)
        if self.has_feedback:
            chosen = {"result_id": result["id"], "from": user.to_json(), "query": query}
            chosen |= present(inline_message_id=message.inline_id)
            messenger.updates.push("chosen_inline_result", chosen)
        return message

    async def send_prepared(self, user: User, chat: Chat, prepared_id: str) -> Message:
        """Simulate a Mini App's user sending a message that the bot has prepared for them."""
        user_id, result = self.prepared[prepared_id]
        if user_id != user.id:
            raise ValueError("the message was prepared for someone else")
        return await self.send(user, chat, result)

    def content_of(self, result: Json) -> Content:
        """Return the text and the buttons of an inline result, without any picture."""
        html = result.get("caption") or result["input_message_content"]["message_text"]
        text, entities = parse_html(html, self._messenger.users)
        return Content(
            text, entities, None, result.get("reply_markup", {}).get("inline_keyboard", [])
        )

    async def fetch(self, address: str) -> File:
        """Return the JPEG at an address as a photo, or raise the `ApiError` that Telegram would."""
        if address not in self._fetched or self._was_evicted(self._fetched[address]):
            data = await self._download(address)
            is_jpeg = image_type(data) == "image/jpeg" and len(data) <= LARGEST_FETCH
            self._fetched[address] = self._messenger.files.add("photo", data) if is_jpeg else None
        if (file := self._fetched[address]) is None:
            raise bad_request("failed to get HTTP URL content")
        return file

    def _was_evicted(self, file: File | None) -> bool:
        return file is not None and self._messenger.files.get(file.id) is None

    async def _download(self, address: str) -> bytes:
        """Download an address, or return empty bytes if that fails or the host is not local."""
        for public, local in self.served_at.items():
            if address.startswith(public):
                address = local + address.removeprefix(public)
        if URL(address).host not in ("127.0.0.1", "localhost"):
            return b""
        timeout = aiohttp.ClientTimeout(FETCH_TIMEOUT_S)
        try:
            async with aiohttp.request(
                "GET", address, allow_redirects=False, timeout=timeout
            ) as response:
                return await response.read() if response.ok else b""
        except (aiohttp.ClientError, TimeoutError):
            return b""
