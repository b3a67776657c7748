"""The setting for a benchmark: a stand-in for Telegram, a database, and the bot or a baseline."""

import asyncio
import socket
import tempfile
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, closing
from pathlib import Path

from benchmarks import photo
from benchmarks.process import Process, launched
from bot.base.clock import system_clock
from bot.demo.model import Chat, Message, User
from storage.database import Database
from storage.migrate import migrate
from tests.support.ports import PUBLIC_URL
from tests.support.telegram.strict import StrictTelegram

EDIT_S = 0.3
STARTS = ("getUpdates", "setWebhook")


class Stage:
    """A stage provides a benchmark with a simulated Telegram server and a real database.

    It runs one program at a time: either the real bot, or a simpler program (a baseline) with which
    the bot is compared.
    """

    bot: Process

    def __init__(
        self, telegram: StrictTelegram, folder: Path, database: Database, settings: dict[str, str]
    ) -> None:
        self.telegram, self.folder, self.database = telegram, folder, database
        self.running, self._settings = AsyncExitStack(), settings
        workers = 1 if database.is_sqlite else 2
        self.ports = [_free_port() for _ in range(workers)]

    async def start_slidebot(self, **settings: str) -> None:
        """Start the real bot with any further settings, and wait until it asks for updates."""
        self._settings |= settings
        await self._start("bot")
        await self._until(lambda: any(c.method in STARTS for c in self.telegram.calls))

    async def start_textbook(self, size: int = 3, picture: bytes | None = None) -> None:
        """Start the textbook bot, and wait until it asks for updates."""
        (self.folder / "picture").write_bytes(picture or photo.square())
        await self._start("benchmarks.textbook", "picture", str(size))
        await self._until(lambda: any(c.method in STARTS for c in self.telegram.calls))

    async def start_plain(self) -> None:
        """Start the plain server that is the baseline for live play."""
        await self._start("benchmarks.plain")

    async def _start(self, *module: str) -> None:
        """Stop whatever is running, and launch a module as one process for each worker."""
        await self.running.aclose()
        telegram = self.telegram
        telegram.calls.clear()
        settings = {"BOT_TOKEN": telegram.token, "BOT_API_URL": telegram.url, "DATA_DIR": "."}
        # The rate limit is raised, so that the bot's work is measured and not its pacing.
        settings["CALLS_PER_SECOND"] = "1000"
        for port in self.ports:
            self.bot = await self.running.enter_async_context(
                launched(list(module), self.folder, PORT=str(port), **settings | self._settings)
            )
            if "benchmarks.textbook" not in module:
                await self._until(lambda: self.bot.is_listening)

    async def _until(self, has_started: Callable[[], bool]) -> None:
        """Wait for `has_started` to hold, and raise `TimeoutError` after a minute."""
        if not await wait_for(has_started, 60, every=0.1):
            raise TimeoutError("The bot did not start.")

    def slow_down_edits(self) -> None:
        """Make the stand-in take `EDIT_S` over each send or edit, as the real Telegram might."""
        self.telegram.latency = EDIT_S  # type: ignore[assignment]

    def newcomer(self, in_group: bool = False) -> tuple[User, Chat]:
        """Create a user and a chat that the bot is in already, and return both."""
        user = self.telegram.add_user("Fox")
        chat = (
            self.telegram.add_group("Den", [user]) if in_group else self.telegram.private_chat(user)
        )
        chat.bot_status = "member"
        return user, chat

    async def ask(self, user: User, chat: Chat, command: str, words: str = "") -> Message:
        """Send a command, and return the bot's next message."""
        telegram = self.telegram
        asked = telegram.send_text(user, chat, f"/{command}@{telegram.bot.username} {words}")
        await telegram.until(lambda: chat.last_message_id > asked.id)
        return chat.messages[chat.last_message_id]


@asynccontextmanager
async def staged(has_app: bool = False, postgres_url: str = "") -> AsyncIterator[Stage]:
    """Set up a `Stage` with a migrated database, for the length of a `with` block.

    On PostgreSQL the bot runs as two workers.
    """
    settings = {"APP_URL": "http://127.0.0.1/app/"} if has_app else {}
    if postgres_url:
        settings |= {"DATABASE_URL": postgres_url, "WEBHOOK_URL": PUBLIC_URL}
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Database(postgres_url or Path(folder, "slidebot.db"))) as database,
    ):
        migrate(database)
        async with StrictTelegram(system_clock) as telegram:
            stage = Stage(telegram, Path(folder), database, settings)
            async with stage.running:
                yield stage


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return int(spare.getsockname()[1])


async def wait_for(condition: Callable[[], object], seconds: float, every: float = 0.02) -> bool:
    """Wait at most `seconds` for the condition to hold, and tell whether it does.

    The condition is polled, because testing it at each of the stand-in's many changes would slow
    what is being measured.
    """
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        await asyncio.sleep(every)
    return True
