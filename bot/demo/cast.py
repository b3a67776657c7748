"""The simulated players that a visitor controls from the demo's chat page.

This module carries out the page's actions in the simulated Telegram, and builds the data that the
page shows.
"""

import base64
from typing import Any

from bot.demo.messenger import Messenger, with_scheme
from bot.demo.model import Answer, Chat, Json, Message, Press, Query, User

AVATARS = {"Fox": "🦊", "Owl": "🦉", "Bear": "🐻", "Hare": "🐰"}
LANGUAGES = ("en", "es", "fa", "id", "pt-br", "ru", "uk", "zh-hans")
ANSWER_PATIENCE_MS = 15_000


class DemoCast:
    """The four simulated players and the chats that a visitor controls from the demo page."""

    def __init__(self, messenger: Messenger) -> None:
        self.messenger = messenger
        self.players = {name: messenger.add_user(name) for name in AVATARS}
        self.group = messenger.add_group("The Glade", admins=[self.players["Fox"]])
        self.channel = messenger.add_group("Forest News", [self.players["Fox"]], "channel")
        fox, owl, bear, hare = self.players.values()
        pairs = messenger.add_pair(fox, owl), messenger.add_pair(bear, hare)
        self._pairs = {user: chat for chat in pairs for user in chat.pair}
        # This is each player's latest inline query, whose results they may send.
        self._queries: dict[User, Query] = {}

    async def act(self, action: Json) -> Press | Json | None:
        """Carry out an action from the demo page, such as pressing a button or sending a message.

        The result is a `Press` that awaits the bot's answer, a reply to send to the page, or None.
        A malformed action raises `LookupError`, `TypeError` or `ValueError`.
        """
        user = self.players[action["player"]]
        chat = self._chats_of(user)[action["chat"]]
        reply_to = chat.messages.get(action.get("reply_to", 0))
        match action:
            case {"do": "press", "message": int(message_id), "data": str(data)}:
                return self.messenger.press(user, chat.messages[message_id], data)
            case {"do": "write" | "attach" | "choose" | "send_prepared" | "forward"} if (
                not _may_post(user, chat)
            ):
                return {"answer": {"text": "Only the channel's owner can post here."}}
            case {"do": "query", "text": str(text)}:
                self._queries[user] = self.messenger.inline.ask(user, chat, text)
            case {"do": "choose", "result": str(result_id)}:
                query = self._queries[user]
                result = {each["id"]: each for each in query.results}[result_id]
                await self.messenger.inline.send(user, chat, result, query.text)
            case {"do": "send_prepared", "id": str(prepared_id)}:
                await self.messenger.inline.send_prepared(user, chat, prepared_id)
            case {"do": "forward", "source": str(source), "message": int(message_id)}:
                original = self._chats_of(user)[source].messages[message_id]
                self.messenger.post(user, chat, self.messenger.forwarded(original))
            case {"do": "write", "text": str(text)} if text.strip():
                self.messenger.send_text(user, chat, text[:4096], reply_to=reply_to)
            case {"do": "attach", "files": list(files), "text": str(text)}:
                self._attach(user, chat, files, text[:1024], reply_to=reply_to)
            case {"do": "open_link", "url": str(url)}:
                self.messenger.open_link(user, url, self.group)
            case {"do": "launch_app", "url": str(url), "theme": dict(theme)}:
                url = self.messenger.launch_url(user, url, chat, theme=theme)
                return {"app": {"url": url, "player": action["player"], "chat": action["chat"]}}
            case {"do": "allow_writing"}:
                self.messenger.allow_writing(user)
            case {"do": "add_bot"}:
                if not self.group.has_bot:
                    self.messenger.add_bot(user, self.group)
            case {"do": "speak", "language": language} if language in LANGUAGES:
                user.language_code = language
            case _:
                raise ValueError("unknown action")
        return None

    def _chats_of(self, user: User) -> dict[str, Chat]:
        """Return the chats that a player can open, by the page's names for them."""
        private, friend = self.messenger.private_chat(user), self._pairs[user]
        return {"private": private, "friend": friend, "group": self.group, "channel": self.channel}

    def _attach(self, user: User, chat: Chat, files: list[Json], caption: str, **how: Any) -> None:
        """Send the files that were attached on the demo page to a simulated chat.

        Each goes as a photo or a document. Several files form one album.
        """
        contents = [base64.b64decode(file["data"], validate=True) for file in files]
        if len(files) > 1:
            how["media_group_id"] = f"{chat.id}{chat.last_message_id}"
        for file, data in zip(files, contents, strict=True):
            if file["is_photo"]:
                self.messenger.send_photo(user, chat, data, caption, **how)
            else:
                self.messenger.send_file(user, chat, data, str(file["name"])[:255], caption, **how)
            caption = ""

    def lists_thumbnail(self, address: str) -> bool:
        """Tell whether an address is the thumbnail of a result of any player's latest query."""
        results = (result for query in self._queries.values() for result in query.results)
        return any(result.get("thumbnail_url") == address for result in results)

    def take_answers(self, presses: list[Press]) -> list[Json]:
        """Collect the bot's answers to button presses, for the demo page to show.

        The answered presses are removed from `presses`, and so are those that have waited too long.
        """
        answers = [_answer_view(press.user, press.answer) for press in presses if press.answer]
        oldest = self.messenger.clock() - ANSWER_PATIENCE_MS
        presses[:] = [press for press in presses if not press.answer and press.at > oldest]
        return answers

    def view(self) -> Json:
        """Return everything that the demo page shows: the bot, the players and their chats."""
        return {
            "bot": self.messenger.bot.names(),
            "has_main_app": self.messenger.main_app_url is not None,
            "players": [self._player_view(user) for user in self.players.values()],
            "group": _chat_view(self.group),
            "channel": _chat_view(self.channel),
        }

    def _player_view(self, user: User) -> Json:
        """Return what the demo page shows for one player: profile, private chat and menus."""
        private, descriptions = self.messenger.private_chat(user), self.messenger.descriptions
        language = user.language_code or ""
        (friend,) = set(self._pairs[user].pair) - {user}
        return {
            "name": user.first_name,
            "avatar": AVATARS[user.first_name],
            "language": language,
            "is_admin": user in self.group.admins,
            "private": _chat_view(private),
            "friend": _chat_view(self._pairs[user]) | {"title": friend.first_name},
            "query": _query_view(self._queries[user]) if user in self._queries else None,
            "bot_description": descriptions.get(language[:2]) or descriptions.get("", ""),
            "menus": {
                "private": self.messenger.menu(user, private),
                "group": self.messenger.menu(user, self.group),
            },
        }


def _may_post(user: User, chat: Chat) -> bool:
    return chat.type != "channel" or user in chat.admins


def _query_view(query: Query) -> Json:
    """Return an inline query, and what the demo page lists for it once the bot has answered."""
    shown = ("id", "title", "description", "thumbnail_url")
    results = [{name: each.get(name) for name in shown} for each in query.results]
    return {"text": query.text, "results": results, "button": (query.answer or {}).get("button")}


def _answer_view(user: User, answer: Answer) -> Json:
    """Convert the bot's answer to a button press into the JSON that the demo page shows."""
    view: Json = {"text": answer.text, "is_alert": answer.is_alert}
    if answer.url:
        # The page may have switched player since the press, and must then not follow the link.
        view["link"] = {"url": with_scheme(answer.url), "player": user.first_name}
    return view


def _chat_view(chat: Chat) -> Json:
    shown = [each for each in chat.messages.values() if "write_access_allowed" not in each.extra]
    messages = [_message_view(message) for message in shown]
    return {"id": chat.id, "title": chat.title, "has_bot": chat.has_bot, "messages": messages}


def _message_view(message: Message) -> Json:
    content, file = message.content, message.file
    return {
        **_summary(message),
        "at": message.at,
        "from_bot": message.is_from_a_bot,
        "via_bot": "via_bot" in message.extra,
        "reached_bot": message.update is not None,
        "adds_bot": "new_chat_members" in message.extra,
        "entities": content.entities,
        "keyboard": content.keyboard,
        "file": {"kind": file.kind, **file.to_json()} if file else None,
        "reply_to": _summary(message.reply_to) if message.reply_to else None,
    }


def _summary(message: Message) -> Json:
    """Return a message's id, sender and text, which is enough to quote it in a reply."""
    sender = message.sender.first_name if message.sender else message.chat.title
    return {"id": message.id, "sender": sender, "text": message.text}
