"""Builds the bot's parts from the settings, runs them, and stops them in order."""

import asyncio
import hmac
import logging
import tempfile
from collections.abc import Coroutine
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from random import Random, SystemRandom
from typing import Any

import images
from bot.base.clock import MINUTE, Clock, sleep, steady_clock, system_clock
from bot.base.setup import SetupError
from bot.chat.botapi import profile
from bot.chat.botapi.client import Api, retry_forever
from bot.chat.botapi.members import Members
from bot.chat.features import chat_status, clearings, photo_job
from bot.chat.messages.follow import follow_changes
from bot.chat.messages.painter import Painter
from bot.chat.routes import VIEWS
from bot.chat.updates import sources
from bot.chat.updates.dispatch import Dispatcher
from bot.chat.updates.sources import Webhook
from bot.engine import server
from bot.engine.engine import Engine
from bot.engine.health import UpdateHealth
from bot.engine.job_kinds import JOB_HANDLERS
from bot.engine.scheduler import Scheduler
from bot.engine.solver_pool import Solvers
from bot.pictures.gallery import Gallery, subfolders
from bot.puzzle import exact
from bot.settings import Settings
from bot.texts import zones
from bot.web import site
from bot.web.access import Access
from storage import jobs
from storage.database import Database, StorageError
from storage.migrate import migrate
from storage.transaction import Transaction

USUAL_PORT = 8080
# Each step of stopping may take this long. Together the steps stay under five seconds.
STOP_STEP_S = 1.0

log = logging.getLogger(__name__)


def open_database(settings: Settings) -> Database:
    """Open the database at DATABASE_URL, or else the SQLite file in DATA_DIR.

    The data folder is created if need be. Raises `SetupError` if it can't be written to.
    """
    if settings.database_url:
        return Database(settings.database_url)
    try:
        settings.data_dir.mkdir(0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=settings.data_dir).close()
    except OSError as error:
        raise SetupError(
            f"The data folder {settings.data_dir} can't be written to ({error.strerror}):"
            " make it writable, or set DATA_DIR to another folder."
        ) from None
    return Database(settings.data_dir / "slidebot.db")


def open_gallery(settings: Settings, clock: Clock = system_clock) -> Gallery:
    """Return a gallery that holds the built-in pictures, plus those in IMAGES_DIR if it is set."""
    bundled = Path(images.__file__).parent
    return Gallery([bundled, settings.images_dir] if settings.images_dir else [bundled], clock)


def remarks_on_pictures(settings: Settings) -> list[str]:
    """Return warnings for the operator about IMAGES_DIR, such as that anyone can see it."""
    if settings.images_dir is None:
        return []
    remarks = []
    if not settings.allowed_chats:
        remarks.append(
            "Anyone who finds the bot can see the pictures in IMAGES_DIR. For private photos, set"
            " ALLOWED_CHATS, or add them to your group with /addpicture instead."
        )
    if skipped := subfolders(settings.images_dir):
        remarks.append(
            f"The subfolders of IMAGES_DIR are not read: {', '.join(map(repr, skipped))}."
            " To offer their pictures, move them up into IMAGES_DIR itself."
        )
    return remarks


async def run(
    settings: Settings,
    clock: Clock = system_clock,
    rng: Random | None = None,
    solvers: Solvers | None = None,
) -> None:
    """Run the whole bot until it is cancelled, migrating its database first.

    Tests pass their own `clock`, `rng` and `solvers`.
    """
    async with AsyncExitStack() as stack:
        api = Api(settings)
        stack.push_async_callback(api.request.shutdown)
        database = open_database(settings)
        stack.callback(database.close)
        await asyncio.to_thread(migrate, database)
        if solvers is None:
            solvers = Solvers()
            stack.callback(solvers.close)
        engine = Engine(
            database=database,
            gallery=await asyncio.to_thread(open_gallery, settings, steady_clock()),
            solvers=solvers,
            health=UpdateHealth(clock),
            clock=clock,
            rng=rng or SystemRandom(),
            zone=settings.timezone,
            allowed_chats=settings.allowed_chats,
            signing_key=hmac.digest(settings.token.encode(), b"signing key", "sha256"),
        )
        await _serve(engine, api, settings, stack)


async def _serve(engine: Engine, api: Api, settings: Settings, stack: AsyncExitStack) -> None:
    """Build the bot's Telegram side and its web server, and run them until cancelled.

    The steps that stop the parts are pushed onto `stack`.
    """
    painter = Painter(engine, api, VIEWS, settings.calls_per_second)
    scheduler = Scheduler(
        engine,
        {
            **JOB_HANDLERS,
            **clearings.JOB_HANDLERS,
            **profile.job_handlers(api),
            "greet": chat_status.greeting_job(api),
            "photo": photo_job.job_handler(api),
        },
    )
    members = Members(api, engine.steady_clock)
    dispatcher = Dispatcher(engine, api, painter, members)
    url = settings.webhook_url
    webhook = Webhook(engine, api, dispatcher, url, settings) if url else None
    engine.database.before_commit.append(lambda tx: follow_changes(tx, engine.clock()))
    engine.database.after_commit += [painter.on_commit, scheduler.on_commit, members.on_commit]

    async def stop() -> None:
        """Stop the job scheduler, and wait briefly for messages and pop-ups to be sent."""
        answers = (dispatcher.toaster.tasks, dispatcher.inline_mode.tasks)
        parts = (
            scheduler.stop(),
            painter.stop(STOP_STEP_S),
            *(tasks.finish(STOP_STEP_S) for tasks in answers),
        )
        with suppress(TimeoutError):
            async with asyncio.timeout(2 * STOP_STEP_S):
                await asyncio.gather(*parts, return_exceptions=True)

    stack.push_async_callback(stop)
    routes = webhook.routes() if webhook else []
    if settings.app_url:
        access = Access(engine, members, dispatcher.inline_mode, api.deep_link, api.has_main_app)
        routes += await stack.enter_async_context(site.routes(access, settings))
    if routes or settings.port is not None:
        port = USUAL_PORT if settings.port is None else settings.port
        serving = server.serve(engine, routes, settings.host, port, settings.app_url)
        await stack.enter_async_context(serving)
    await retry_forever(api.initialize, engine.health)
    log.info("Running as @%s, by %s", api.username, "webhook" if webhook else "long polling")
    for remark in remarks_on_pictures(settings):
        log.warning("%s", remark)
    await _together(
        webhook.run() if webhook else sources.poll(engine, api, dispatcher),
        painter.run(),
        scheduler.run(),
        engine.gallery.watch(),
        engine.clock_watch.run(),
        _prepare(engine),
    )


async def _prepare(engine: Engine) -> None:
    """Build the solver's 3×3 table and the index of time zones, and queue the start-up jobs."""

    def request_jobs(tx: Transaction) -> None:
        jobs.request(tx, "profile", 0, engine.clock())
        jobs.request(tx, "greet", 0, engine.clock())
        jobs.request(tx, "prune", 0, engine.clock())

    await asyncio.to_thread(exact.warm)
    await asyncio.to_thread(zones.warm)
    while True:
        with suppress(StorageError):
            await engine.database.write(request_jobs)
            return
        await sleep(MINUTE)


async def _together(*parts: Coroutine[Any, Any, None]) -> None:
    """Run coroutines concurrently. If one fails, cancel the others and raise its error."""
    try:
        async with asyncio.TaskGroup() as group:
            for part in parts:
                group.create_task(part)
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
