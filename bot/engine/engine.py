"""The one door into play. A front end says who acts and what to do; the rest is done here."""

import asyncio
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from random import Random
from typing import TypeVar, overload
from weakref import WeakValueDictionary

from bot.base.clock import SECOND, Clock, sleep, steady_clock
from bot.engine import access, allowed_chats
from bot.engine.access import Actor
from bot.engine.budgets import MOST_SLIDES, MOST_TAPS, SLIDE_WINDOW, TAP_WINDOW, Budget, Budgets
from bot.engine.clock_watch import ClockWatch
from bot.engine.health import UpdateHealth
from bot.engine.solver_pool import Solvers
from bot.pictures.gallery import Gallery
from bot.play.act import Act, Context, NotReady, act_in
from bot.play.refusals import REFUSALS, ChatNotAllowed
from storage.database import Conflict, Database, InDoubt, StorageError
from storage.schema import Chat, Player, SeenUpdate
from storage.transaction import Transaction

T = TypeVar("T")

MOST_RERUNS = 10
RETRY_AFTER = SECOND // 2
PATIENCE = 2 * SECOND  # with a database that fails, or does not answer
# How long /healthz reports a failed write. Without an end, a host would send no further update.
FAULT_LASTS = 30 * SECOND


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

    def refusal_of_chat(self, context: Context, chat: Chat) -> ChatNotAllowed | None:
        """Apply ALLOWED_CHATS to a chat in which nobody is acting, and return any refusal."""
        return allowed_chats.apply(context, self.allowed_chats, chat)

    def act_for_job(self, context: Context, chat: Chat, topic: int, player: Player | None) -> Act:
        """Make the act in which a job finishes what a player asked for, on that player's budgets.

        The player's rights were checked when they asked, and are not checked again.
        """
        act = act_in(context, chat, topic, player)
        return replace(act, spend=self.budgets.of(context.tx, act.user_id or chat.telegram_id))

    def _attempt(
        self,
        context: Context,
        actor: Actor,
        action: Callable[[Act], T],
        refused: Callable[[Act, Exception], T] | None,
    ) -> T:
        """Do the action if the actor may act, and hand any refusal to `refused` or raise it."""
        decision = access.decide(context, actor, self.allowed_chats)
        chat = decision.chat
        act = Act(
            **vars(context),
            chat=chat,
            topic=actor.topic,
            player=decision.player,
            user_id=actor.user_id,
            is_admin=lambda: not chat.is_group or actor.is_admin(chat),
            front_end=actor.front_end,
            spend=self.budgets.of(context.tx, actor.user_id or actor.chat_id),
        )
        try:
            if decision.refusal:
                raise decision.refusal
            # With no `refused`, the whole transaction is rolled back, so no savepoint is needed.
            with context.tx.savepoint() if refused else nullcontext():
                return action(act)
        except REFUSALS as refusal:
            if refused is None:
                raise
            return refused(act, refusal)
