"""The one door into play. A front end says who acts and what to do; the rest is done here."""

import asyncio
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from random import Random
from typing import Literal, TypeVar, overload
from weakref import WeakValueDictionary

from bot import play
from bot.base.clock import HOUR, SECOND, Clock, sleep, steady_clock
from bot.engine import allowed_chats
from bot.engine.allowed_chats import IsInGroup
from bot.engine.budgets import MOST_SLIDES, MOST_TAPS, SLIDE_WINDOW, TAP_WINDOW, Budget, Budgets
from bot.engine.clock_watch import ClockWatch
from bot.engine.health import UpdateHealth
from bot.engine.solver_pool import Solvers
from bot.pictures.gallery import Gallery
from bot.play import contest_state, membership
from bot.play.act import Act, Context, NotReady
from bot.play.refusals import REFUSALS, AdminsUnknown, Barred, ChatNotAllowed, Refusal
from storage.database import Conflict, Database, InDoubt, StorageError
from storage.schema import Bar, Chat, FrontEnd, Player, SeenUpdate
from storage.transaction import Transaction

T = TypeVar("T")
# Who may do something in a private chat. Whoever ALLOWED_CHATS shuts out still owns their data.
# What is open to "anyone" puts nobody on record, since they may just have been forgotten.
Audience = Literal["allowed", "on_record", "anyone"]

MOST_RERUNS = 10
RETRY_AFTER = SECOND // 2
PATIENCE = 2 * SECOND  # with a database that fails, or does not answer
# How long /healthz reports a failed write. Without an end, a host would send no further update.
FAULT_LASTS = 30 * SECOND


def _unknown(group: Chat) -> None:
    return None


@dataclass(frozen=True, kw_only=True)
class Actor:
    """Who acts and where, as the front end has established. The ids are Telegram's."""

    chat_id: int
    is_group: bool = False
    topic: int = 0
    user_id: int | None  # None for someone who writes as the group or as a channel
    name: str = ""
    language: str | None = None
    is_admin: Callable[[Chat], bool] = lambda chat: False  # asked only in a group
    is_in_group: IsInGroup = _unknown  # It is asked only on a bot with ALLOWED_CHATS.
    is_present: bool = False  # A press, or Telegram's word, has just shown them to be in the group.
    link: str | None = None  # the token of a scoreboard that they are following
    is_service: bool = False  # Telegram's own notice, which is heard from any chat
    front_end: FrontEnd = "chat"
    # Nobody has just vouched for them, so they must be on record: they may have left since.
    must_be_known: bool = False
    audience: Audience = "allowed"


@dataclass(kw_only=True, eq=False)
class Engine:
    database: Database
    gallery: Gallery
    solvers: Solvers
    health: UpdateHealth
    clock: Clock
    rng: Random
    zone: tzinfo
    allowed_chats: frozenset[int]
    _chat_locks: WeakValueDictionary[int, asyncio.Lock] = field(default_factory=WeakValueDictionary)
    _storage_fault: str | None = None  # unless the latest attempt succeeded
    _failed_at: int = 0

    def __post_init__(self) -> None:
        self.steady_clock = steady = steady_clock()
        self.taps = Budget(MOST_TAPS, TAP_WINDOW, steady)
        self.slides = Budget(MOST_SLIDES, SLIDE_WINDOW, steady)
        self.budgets = Budgets(steady)
        self.clock_watch = ClockWatch(self.database, self.clock, steady, self.health)
        self.database.after_commit.append(self.budgets.on_commit)

    @property
    def has_just_failed_to_store(self) -> bool:
        return bool(self._storage_fault) and self.steady_clock() < self._failed_at + FAULT_LASTS

    @overload
    async def run(self, actor: Actor, action: Callable[[Act], T]) -> T: ...

    @overload
    async def run(
        self,
        actor: Actor,
        action: Callable[[Act], T],
        refused: Callable[[Act, Exception], T],
        key: str | None = None,
    ) -> T | None: ...

    async def run(
        self,
        actor: Actor,
        action: Callable[[Act], T],
        refused: Callable[[Act, Exception], T] | None = None,
        key: str | None = None,
    ) -> T | None:
        """Do `action` in one transaction, in the order of arrival within a chat.

        A refusal takes back all that it did. It is raised, or else given to `refused` in the same
        transaction. An action whose `key` has been seen before is skipped, and gives None.

        InDoubt means that the action may have been stored; any other error, that it was not.
        """
        arrived_at, gives_up_at = self.clock(), self.steady_clock() + PATIENCE
        # A private page has shown its slide already, and nobody else is watching.
        is_bulk = actor.front_end == "app" and not actor.is_group

        def once(context: Context) -> T | None:
            if key and not context.tx.add_if_new(SeenUpdate(key=key, at=arrived_at)):
                return None
            now = min(arrived_at, context.now)  # The clock may have stepped back since.
            return self._attempt(replace(context, now=now), actor, action, refused)

        doubt: InDoubt | None = None
        async with self._chat_locks.setdefault(actor.chat_id, asyncio.Lock()):
            while True:
                # Counted from arrival, so that a backlog fails together, not one by one.
                left = gives_up_at - self.steady_clock() if self._storage_fault else PATIENCE
                if left < RETRY_AFTER:
                    raise doubt or StorageError(self._storage_fault)
                try:
                    result = await self.transact(once, left / SECOND, is_bulk)
                except StorageError as error:
                    self._storage_fault, self._failed_at = str(error), self.steady_clock()
                    self.health.note_interruption()
                    doubt = error if isinstance(error, InDoubt) else doubt
                    # Only its key can keep an action that is in doubt from being done twice.
                    if (doubt and not key) or self._failed_at + 2 * RETRY_AFTER > gives_up_at:
                        raise doubt or error from None
                    await sleep(RETRY_AFTER)
                else:
                    self._storage_fault = None
                    return result

    async def transact(
        self, work: Callable[[Context], T], patience_s: float | None = None, is_bulk: bool = False
    ) -> T:
        """Run `work` until it has all that it needs. Each run makes the same random choices."""
        seed = self.rng.getrandbits(128)

        def run(tx: Transaction) -> T:
            context = self.context(tx, Random(seed))
            self.clock_watch.check()
            return work(context)

        for _ in range(MOST_RERUNS):
            try:
                return await self.database.write(run, patience_s, is_bulk)
            except NotReady as missing:
                await missing.fetch()
            except Conflict:
                continue
        # No StorageError, which would have Telegram send the update again for a day.
        raise RuntimeError("the transaction never got through")

    def context(self, tx: Transaction, rng: Random | None = None) -> Context:
        return Context(
            tx=tx, now=self.clock(), zone=self.zone, rng=rng or self.rng, gallery=self.gallery
        )

    def refusal_of_chat(
        self, context: Context, chat: Chat, actor: Actor | None = None
    ) -> ChatNotAllowed | None:
        """Apply ALLOWED_CHATS. A chat that is shut out is marked as removed, to be pruned."""
        link, is_in = (actor.link, actor.is_in_group) if actor else (None, _unknown)
        refusal = allowed_chats.refusal_for(context, self.allowed_chats, chat, link, is_in)
        if refusal:
            context.tx.change(chat, removed_at=chat.removed_at or context.now)
        return refusal

    def _attempt(
        self,
        context: Context,
        actor: Actor,
        action: Callable[[Act], T],
        refused: Callable[[Act, Exception], T] | None,
    ) -> T:
        act, shut_out = self._enter(context, actor)
        try:
            if shut_out:
                raise shut_out
            with context.tx.savepoint() if refused else nullcontext():
                return action(act)
        except REFUSALS as refusal:
            if refused is None:
                raise
            return refused(act, refusal)

    def _enter(self, context: Context, actor: Actor) -> tuple[Act, Refusal | None]:
        """The act, and the refusal if its chat or its actor is shut out."""
        tx, player = context.tx, None
        is_barred = _is_barred(tx, actor)
        if actor.must_be_known and not is_barred:
            chat, player = play.find_player(tx, actor.chat_id, actor.user_id)
        else:
            chat = play.ensure_chat(
                tx, actor.chat_id, actor.is_group, actor.language, actor.front_end
            )
        shut_out: Refusal | None = None
        if not actor.is_service:
            shut_out = self.refusal_of_chat(context, chat, actor)
        if shut_out and _may_reach_own_data(tx, chat, actor):
            shut_out = None
        shut_out = shut_out or (Barred() if is_barred else None)
        if not (shut_out or actor.is_service):
            if chat.posts_daily and context.now > chat.used_at + HOUR:
                chat = tx.change(chat, used_at=context.now)
            if actor.audience == "anyone":
                player = tx.find(Player, telegram_id=actor.user_id)
            elif actor.user_id and not player:
                group_id = chat.id if chat.is_group else None
                player = play.ensure_player(context, group_id, actor.user_id, actor.name)
            if actor.is_present and chat.is_group and player:
                play.note_present(context, chat.id, player.id)
        if actor.front_end == "app" and chat.removed_at and not chat.is_group:
            chat = tx.change(chat, removed_at=None)  # they have blocked the bot, but still play
        act = Act(
            **vars(context),
            chat=chat,
            topic=actor.topic,
            player=player,
            user_id=actor.user_id,
            is_admin=lambda: not chat.is_group or actor.is_admin(chat),
            front_end=actor.front_end,
            spend=self.budgets.of(tx, actor.user_id or actor.chat_id),
        )
        return act, shut_out


def _may_reach_own_data(tx: Transaction, chat: Chat, actor: Actor) -> bool:
    """Tell whether someone whom ALLOWED_CHATS shuts out is only seeing to their own data."""
    if chat.is_group or actor.audience == "allowed":
        return False
    return actor.audience == "anyone" or tx.find(Player, telegram_id=chat.telegram_id) is not None


def _is_barred(tx: Transaction, actor: Actor) -> bool:
    """From the bot, from this group, or from the group whose link they follow.

    The barred still own their data. A group's bar doesn't hold its admins, who could lift it.
    """
    is_own_data = actor.audience != "allowed" and not actor.is_group
    if actor.is_service or is_own_data or not (bars := tx.all(Bar, user_id=actor.user_id)):
        return False
    chat_ids, scoreboard = (
        {bar.chat_id for bar in bars},
        contest_state.scoreboard_of(tx, actor.link),
    )
    if None in chat_ids or (scoreboard and scoreboard.chat_id in chat_ids):
        return True
    chat = membership.find_chat(tx, actor.chat_id)
    if chat is None or chat.id not in chat_ids:
        return False
    with suppress(AdminsUnknown):
        return not actor.is_admin(chat)
    return True
