"""The command `slidebot check`, which tests each thing that the bot needs.

It prints one line for each, and says how to fix whatever fails.
"""

import asyncio
import logging
from collections.abc import Callable
from contextlib import closing
from logging.handlers import BufferingHandler

from bot import app
from bot.base.clock import system_clock
from bot.base.setup import SetupError
from bot.chat.botapi import probe
from bot.pictures import gallery
from bot.settings import Settings, load
from bot.web.probe import reach
from storage import migrate, upkeep
from storage.database import StorageError


def report() -> bool:
    """Run the checks of `slidebot check`, print each result, and tell whether all passed."""
    try:
        settings = load()
    except SetupError as error:
        _print("FAIL", "Settings", error)
        return False
    _print("ok", "Settings", f"All are well formed. Days begin at midnight, {settings.timezone}.")
    checks: dict[str, Callable[[], str]] = {
        "Token": lambda: asyncio.run(probe.token(settings)),
        "Database": lambda: _database(settings),
        "Pictures": lambda: _pictures(settings),
        "Webhook": lambda: asyncio.run(probe.delivery(settings, system_clock)),
        "Inline": lambda: asyncio.run(probe.inline_mode(settings)),
    }
    if settings.app_url:
        checks["App"] = lambda: asyncio.run(reach(settings, system_clock))
    failed = set()
    for name, check in checks.items():
        try:
            if name in ("Webhook", "Inline") and "Token" in failed:
                _print("-", name, "Not tested, since that needs the token.")
            else:
                _print("ok", name, check())
        except (SetupError, StorageError) as error:
            _print("FAIL", name, error)
            failed.add(name)
    return not failed


def _print(verdict: str, name: str, finding: object) -> None:
    """Print one check's result, in aligned columns."""
    print(f"{verdict:<5} {name:<9} {finding}", flush=True)


def _database(settings: Settings) -> str:
    """Check that the database can be read and written, and return a sentence on its state."""
    with closing(app.open_database(settings)) as database:
        try:
            revision = migrate.examine(database)
        except StorageError as error:
            if database.is_sqlite or error.__cause__ is None:
                raise
            raise SetupError(f"{error} Check DATABASE_URL, and that the server is up.") from None
        try:
            with database.transaction(writes=True) as tx:
                if revision:
                    upkeep.try_writing(tx)
                else:
                    upkeep.try_creating(tx)
        except StorageError as error:
            raise SetupError(
                f"{error} The bot needs free space, and the right to write to the database."
            ) from None
    kind = "SQLite" if database.is_sqlite else "PostgreSQL"
    if revision is None:
        return f"{kind}, empty: the bot sets it up when it starts."
    if revision != migrate.revisions()[-1]:
        return f"{kind}, from an older version: the bot upgrades it when it starts."
    return f"{kind}, up to date."


def _pictures(settings: Settings) -> str:
    """Check that every gallery picture loads, and return a sentence that counts them.

    Raises `SetupError`, naming the files, if any can't be used.
    """
    # The gallery skips a bad file and only logs a warning, so its warnings are collected here.
    logger, complaints = logging.getLogger(gallery.__name__), BufferingHandler(10**6)
    logger.handlers, logger.propagate = [complaints], False
    try:
        pictures = app.open_gallery(settings)
        playable = sum(pictures.load(name) is not None for name in pictures.names())
    finally:
        logger.handlers, logger.propagate = [], True
    if complaints.buffer:
        found = "; ".join(record.getMessage().rstrip(".") for record in complaints.buffer)
        raise SetupError(f"{found}. Remove each skipped file, or save it again as a JPEG or PNG.")
    return " ".join([f"{playable} can be played.", *app.remarks_on_pictures(settings)])
