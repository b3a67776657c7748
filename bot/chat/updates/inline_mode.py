"""Handles inline queries, Telegram's reports of chosen results, and cards that the app shares.

None of these comes from a chat, so none is answered with a message.
"""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from telegram import ChosenInlineResult, InlineQuery, User
from telegram.error import BadRequest, TelegramError

from bot import play
from bot.base import logs
from bot.base.clock import SECOND
from bot.base.tasks import Tasks
from bot.chat.botapi.client import Api
from bot.chat.features.cards import queries
from bot.chat.request import ChatRequest
from bot.engine import allowed_chats
from bot.engine.access import Actor
from bot.engine.budgets import Budget
from bot.engine.engine import Engine
from bot.play import card_state, membership
from bot.play.act import Act, act_in
from bot.play.refusals import REFUSALS, Barred, ChatNotAllowed
from bot.texts import cards as card_texts
from bot.texts.language import Language, language
from bot.texts.markup import clean, plain, shown_name
from bot.texts.refusals import reason
from storage import outbox
from storage.schema import Chat, OutboxMessage, Player
from storage.transaction import Transaction

# One person may make this many queries in a window. A client sends one at each pause in typing.
MOST_QUERIES = 40
QUERY_WINDOW = 10 * SECOND
# This many of a card's inline copies are kept up to date. Any later ones stay as they were sent.
MOST_COPIES = 10


class InlineMode:
    """The bot's side of inline mode, by which cards are sent to chats that it is not in."""

    def __init__(self, engine: Engine, api: Api) -> None:
        self._engine, self._api = engine, api
        self._queries = Budget(MOST_QUERIES, QUERY_WINDOW, engine.steady_clock)
        self.tasks = Tasks("Answering a query")

    def is_ready(self) -> bool:
        return self._api.knows_itself()

    def is_on(self) -> bool:
        return self._api.has_inline_mode()

    def play_link(self, link: str) -> str:
        return self._api.play_link(link)

    async def receive(self, raw: dict[str, Any]) -> bool:
        """Handle an update if it is one of inline mode's, and tell whether it was."""
        if body := raw.get("inline_query"):
            query = InlineQuery.de_json(body, self._api)
            # A query over the limit gets no answer, and its client keeps the list that it has.
            if not self._queries.spend(query.from_user.id):
                self.tasks.start(self._answer(query))
        elif body := raw.get("chosen_inline_result"):
            await self._note_chosen(ChosenInlineResult.de_json(body, self._api))
        return bool(body)

    async def prepare(self, user_id: int, say: Language, link: str) -> str | None:
        """Have Telegram store a card for a user to share. Return its id, or None on failure."""

        def build(tx: Transaction) -> dict[str, object]:
            context = self._engine.context(tx)
            card = card_state.find(context, link)
            sender = card_texts.sender_of(tx, say, card)
            return queries.result_of(context, self._api, say, card, sender)

        try:
            return await self._api.prepare_message(user_id, await self._engine.database.read(build))
        except TelegramError as error:
            logs.report("Preparing a card", error)
            return None

    async def _answer(self, query: InlineQuery) -> None:
        answer = await self._engine.database.read(lambda tx: self._look_up(tx, query))
        # Telegram refuses an answer once its query is old, as is normal after downtime.
        with suppress(BadRequest):
            await self._api.answer_query(query.id, answer.results, answer.note, answer.next_offset)

    def _look_up(self, tx: Transaction, query: InlineQuery) -> queries.Answer:
        """Work out the answer to a query. The person who typed it may not be in the database."""
        user, engine = query.from_user, self._engine
        code = language(user.language_code).code
        chat = tx.find(Chat, telegram_id=user.id) or Chat(
            telegram_id=user.id, is_group=False, detected_language=code
        )
        chat, player = replace(chat, detected_language=code), tx.find(Player, telegram_id=user.id)
        say = language(chat.language)
        if not allowed_chats.has_admitted(tx, engine.allowed_chats, user.id):
            return queries.Answer([], plain(reason(say, ChatNotAllowed())))
        if membership.is_barred(tx, user.id, None):
            return queries.Answer([], plain(reason(say, Barred())))
        act = act_in(engine.context(tx), chat, player=player)
        request = ChatRequest(**vars(act), engine=engine, api=self._api)
        named = replace(player or Player(telegram_id=user.id, name=""), name=clean(user.first_name))
        offset = int(query.offset) if query.offset.isdecimal() and len(query.offset) < 7 else 0
        return queries.answer(request, query.query.strip(), offset, shown_name(say, named))

    async def _note_chosen(self, chosen: ChosenInlineResult) -> None:
        """Store a card that was sent, and its message, so that the message can be edited."""
        if not (inline_id := chosen.inline_message_id) or self._engine.taps.spend(
            chosen.from_user.id
        ):
            return

        def note(act: Act) -> None:
            card = play.note_sent(act, chosen.result_id, inline_id)
            if card.kind == "together":
                return
            copies = act.tx.all(OutboxMessage, kind="sent_card", subject=card.id)
            known = [each.inline_id for each in copies if each.inline_id]
            if inline_id not in known and len(known) < MOST_COPIES:
                outbox.add_copy(act.tx, card.chat_id, card.id, card.id, act.now, inline_id)

        with suppress(*REFUSALS):
            await self._engine.run(_actor(chosen.from_user), note)


def _actor(user: User) -> Actor:
    """Return an `Actor` for someone who has sent a card, and may never have written to the bot."""
    return Actor(
        chat_id=user.id,
        user_id=user.id,
        name=clean(user.first_name),
        last_name=user.last_name or "",
        language=language(user.language_code).code if user.language_code else None,
        is_elsewhere=True,
    )
