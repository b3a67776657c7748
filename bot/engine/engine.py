"""The engine, which runs players' actions in database transactions, with locks and retries.

A front end says who acts and what to do. The action then passes through three nested loops, each of
which deals with one kind of trouble. From the outside in, they are:

1. `Engine.run` retries when the database fails, with a pause, for about `PATIENCE` in all.
2. `Engine.transact` reruns a transaction that clashed with another, or that lacked something which
   had to be fetched. The database is healthy in both cases, so there is no pause.
3. `Database.write` runs one transaction once. It keeps waiting while the database is only busy, and
   gives up when it is stuck.

Jobs enter at the second loop, since the scheduler retries a job that fails.
"""

import asyncio
from collections.abc import Awaitable, Callable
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

# `with_reruns` runs a transaction at most this many times.
MOST_RERUNS = 10
# `run` pauses for this long before it retries after a fault of the database.
RETRY_AFTER = SECOND // 2
# An action waits about this long for a database that fails or does not answer.
PATIENCE = 2 * SECOND
# /healthz reports a failed write for this long. The report must expire, because a host sends an
# unhealthy worker no updates, and so no later write could clear it.
FAULT_LASTS = 30 * SECOND


@dataclass(kw_only=True, eq=False)
class Engine:
    """The runner of players' actions, which checks access and gives each action a transaction.

    The chat and the Mini App both reach the game rules through it. It also holds what the front
    ends and the jobs share, such as the clock and the rate limits.
    """

    database: Database
    gallery: Gallery
    solvers: Solvers
    health: UpdateHealth
    clock: Clock
    rng: Random
    zone: tzinfo
    allowed_chats: frozenset[int]
    signing_key: bytes = field(repr=False)
    # /healthz calls these functions, which the front ends add. Each returns a description of what
    # is wrong, or None if all is well.
    health_checks: list[Callable[[], str | None]] = field(default_factory=list)
    # These keep each chat's actions in order. A lock is dropped once no action holds or awaits it.
    _chat_locks: WeakValueDictionary[int, asyncio.Lock] = field(default_factory=WeakValueDictionary)
    # This is the text of the database's error in the latest try by `run`, or None if that worked.
    _storage_fault: str | None = None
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
        """Tell whether the latest player action failed recently because of a database error."""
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
        """Run a person's action in one transaction, after an access check, and return its result.

        A chat's actions run in the order in which they arrive. A refusal rolls back all that the
        action did. It is then raised, or else passed to `refused` in the same transaction.

        `key` identifies the action, so that it is done only once. If the key has been stored
        before, the action is skipped and the result is None.

        A fault of the database is retried until `PATIENCE` runs out. A commit that is in doubt is
        retried only if there is a key. InDoubt means that the action may have been stored, and any
        other error means that it was not.
        """
        arrived_at, gives_up_at = self.clock(), self.steady_clock() + PATIENCE
        # A private game in the app can wait in the bulk write queue. Its page has already shown the
        # slide, and nobody else is watching.
        is_bulk = actor.front_end == "app" and not actor.is_group

        def once(context: Context) -> T | None:
            """Run a person's action, unless it repeats a request that was already handled.

            A repeat is recognised by its `key`, and gives None.
            """
            if key and not context.tx.add_if_new(SeenUpdate(key=key, at=arrived_at)):
                return None
            # The action is timed from its arrival, unless the clock has stepped back since.
            now = min(arrived_at, context.now)
            return self._attempt(replace(context, now=now), actor, action, refused)

        # Once any try has ended in doubt, that error is the one to raise, because the action may
        # have been stored whatever happens to later tries.
        doubt: InDoubt | None = None
        async with self._chat_locks.setdefault(actor.chat_id, asyncio.Lock()):
            while True:
                # While the database is failing, patience is counted from the action's arrival. A
                # chat's backlog then fails together, instead of each action waiting in turn.
                left = gives_up_at - self.steady_clock() if self._storage_fault else PATIENCE
                if left < RETRY_AFTER:
                    raise doubt or StorageError(self._storage_fault)
                try:
                    result = await self.transact(once, left / SECOND, is_bulk)
                except StorageError as error:
                    self._storage_fault, self._failed_at = str(error), self.steady_clock()
                    self.health.note_interruption()
                    if isinstance(error, InDoubt):
                        doubt = error
                    # Only its key can keep an action that is in doubt from being done twice.
                    might_repeat = doubt is not None and not key
                    # A retry needs time for the pause, and as much again for the try itself.
                    is_out_of_time = self._failed_at + 2 * RETRY_AFTER > gives_up_at
                    if might_repeat or is_out_of_time:
                        raise doubt or error from None
                    await sleep(RETRY_AFTER)
                else:
                    self._storage_fault = None
                    return result

    async def transact(
        self, work: Callable[[Context], T], patience_s: float | None = None, is_bulk: bool = False
    ) -> T:
        """Run a function in a write transaction, with no access checks, and return its result.

        The transaction may be run again, as `with_reruns` says. `patience_s` and `is_bulk` are
        passed to `Database.write`.

        Every run makes the same random choices. So if a run stops to have a picture fetched, the
        next run picks that same picture and finds it ready.
        """
        seed = self.rng.getrandbits(128)

        def run(tx: Transaction) -> T:
            context = self.context(tx, Random(seed))
            self.clock_watch.check()
            return work(context)

        return await with_reruns(lambda: self.database.write(run, patience_s, is_bulk))

    def context(self, tx: Transaction, rng: Random | None = None) -> Context:
        """Bundle a transaction with the current time, time zone, random generator and gallery.

        The game rules take this bundle as their `Context`.
        """
        return Context(
            tx=tx,
            now=self.clock(),
            zone=self.zone,
            rng=rng or self.rng,
            gallery=self.gallery,
            signing_key=self.signing_key,
        )

    def refusal_of_chat(self, context: Context, chat: Chat) -> ChatNotAllowed | None:
        """Return a refusal if the ALLOWED_CHATS setting shuts this chat out, or else None.

        This is for a job, where no person is acting. A chat that is shut out is marked as removed.
        """
        return allowed_chats.apply(context, self.allowed_chats, chat)

    def act_for_job(self, context: Context, chat: Chat, topic: int, player: Player | None) -> Act:
        """Build the context in which a background job acts for the player who requested the job.

        What the job does counts against that player's rate limits. The player's rights were checked
        when they asked, and are not checked again.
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
        """Check that the person has access, then run their action and return its result.

        If the check or the action raises a refusal, return what `refused` makes of it. With no
        `refused`, the refusal is raised.
        """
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


async def with_reruns(transaction: Callable[[], Awaitable[T]]) -> T:
    """Run a transaction up to `MOST_RERUNS` times, until it succeeds, and return its result.

    It is run again in two cases: when it raises NotReady, after what it lacked has been fetched,
    and when it conflicts with another transaction. Any other error is raised.
    """
    for _ in range(MOST_RERUNS):
        try:
            return await transaction()
        except NotReady as missing:
            await missing.fetch()
        except Conflict:
            continue
    # This is not a StorageError, which would make Telegram resend the update for a day.
    raise RuntimeError("the transaction never got through")
