"""What the parts of one running bot share."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import tzinfo
from random import Random
from typing import TypeVar

from bot.base.clock import Clock
from bot.chat.botapi.client import Api
from bot.engine.health import UpdateHealth
from bot.engine.solver_pool import Solvers
from bot.pictures.gallery import Gallery
from bot.play.act import NotReady
from storage.database import Conflict, Database
from storage.schema import Chat
from storage.transaction import Transaction

T = TypeVar("T")

MOST_RERUNS = 10


@dataclass(frozen=True, kw_only=True)
class Engine:
    api: Api
    database: Database
    gallery: Gallery
    solvers: Solvers
    health: UpdateHealth
    clock: Clock
    rng: Random
    zone: tzinfo
    allowed_chats: frozenset[int]

    def link(self, query: str) -> str:
        return f"https://t.me/{self.api.username}?{query}"

    def command(self, chat: Chat, name: str) -> str:
        """As it must be typed there: in a group, privacy mode can swallow a bare command."""
        return f"/{name}@{self.api.username}" if chat.is_group else f"/{name}"

    async def transact(self, work: Callable[[Transaction, Random], T]) -> T:
        """Run `work` until it has all that it needs. Each run makes the same random choices."""
        seed = self.rng.getrandbits(128)

        def run(tx: Transaction) -> T:
            return work(tx, Random(seed))

        for _ in range(MOST_RERUNS):
            try:
                return await self.database.write(run)
            except NotReady as missing:
                await missing.fetch()
            except Conflict:
                continue
        # No StorageError, which would have Telegram send the update again for a day.
        raise RuntimeError("the transaction never got through")
