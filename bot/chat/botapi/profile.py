"""The bot's profile in Telegram: its menus of commands and its description, in each language.

Telegram tightly limits the calls that set the profile, and may ask for a wait of several minutes.
So background jobs make the calls, and all obey one wait that is stored in the database. A part of
the profile that Telegram already has is not sent again.
"""

import hashlib
import json
from collections.abc import Coroutine
from functools import partial
from math import inf

from telegram import (
    BotCommand,
    BotCommandScope,
    BotCommandScopeAllChatAdministrators,
    BotCommandScopeAllGroupChats,
    BotCommandScopeChat,
    BotCommandScopeChatAdministrators,
    BotCommandScopeDefault,
)
from telegram.error import BadRequest, ChatMigrated, Forbidden, RetryAfter

from bot.base import logs
from bot.chat.botapi.client import Api, flood_wait
from bot.chat.routes import COMMANDS
from bot.engine.engine import Engine
from bot.engine.scheduler import JobHandler, RunJob, finish
from bot.texts.language import Language, language, languages
from bot.texts.markup import plain
from storage import jobs
from storage.schema import Chat, Job, JobKind, ProfilePart, Timestamp
from storage.transaction import Transaction

_NOT_IN_GROUP_MENUS = ("privacy", "forgetme")

# This is one call to Telegram, with its arguments filled in.
_Call = partial[Coroutine[None, None, bool]]


class _MustWait(Exception):
    """The error for a call that Telegram does not allow before the time `until`."""

    def __init__(self, until: int) -> None:
        self.until = until


def job_handlers(api: Api) -> dict[JobKind, JobHandler]:
    """Return the handlers of the jobs that publish the bot's profile and a chat's own menu."""
    return {
        "profile": _handler(partial(_publish_profile, api)),
        "menu": _handler(partial(_publish_chat_menus, api)),
    }


def _handler(publish: RunJob) -> JobHandler:
    """Return a job handler that runs `publish`, and puts the job off if Telegram asks for a wait.

    While Telegram can't be reached, the job fails, and the scheduler keeps trying it.
    """

    async def run(engine: Engine, job: Job) -> None:
        try:
            await publish(engine, job)
        except _MustWait as wait:
            again = partial(jobs.request, kind=job.kind, subject=job.subject, due_at=wait.until)
            await finish(engine, job, lambda context: again(context.tx))
        else:
            await finish(engine, job, lambda context: None)

    return JobHandler(run, at_once=1, most_attempts=inf)


async def _publish_profile(api: Api, engine: Engine, job: Job) -> None:
    """Send Telegram each part of the bot's profile that differs from what was last sent."""
    database = engine.database
    stored = await database.read(lambda tx: tx.all(ProfilePart, bot=api.id))
    published = {part.name: part.fingerprint for part in stored}
    calls = {name: call for say in languages().values() for name, call in _parts(api, say).items()}
    for name, call in calls.items():
        part = ProfilePart(bot=api.id, name=name, fingerprint=_fingerprint(call))
        if published.get(name) == part.fingerprint:
            continue
        # Forget the old fingerprint first. The call may take effect without being answered, and the
        # old fingerprint would then be wrong.
        if name in published:
            await database.write(partial(_forget, part))
        if await _send(engine, call):
            await database.write(partial(Transaction.add_if_new, row=part))


def _forget(part: ProfilePart, tx: Transaction) -> None:
    tx.remove(ProfilePart, bot=part.bot, name=part.name)


def _fingerprint(call: _Call) -> str:
    """Return a hash of a call's arguments."""
    arguments = json.dumps(call.args, default=lambda value: value.to_dict(), sort_keys=True)
    return hashlib.sha256(arguments.encode()).hexdigest()


async def _publish_chat_menus(api: Api, engine: Engine, job: Job) -> None:
    """Give a chat, and a group's admins, a command menu in the language that the chat has chosen.

    Without a menu of the chat's own, Telegram shows each user the menu in that user's language. So
    the chat's menu is deleted if it has chosen no language.
    """
    chat = await engine.database.read(lambda tx: tx.find(Chat, id=job.subject))
    if chat is None:
        return
    scopes: list[tuple[BotCommandScope, bool]] = [(BotCommandScopeChat(chat.telegram_id), False)]
    if chat.is_group:
        scopes.append((BotCommandScopeChatAdministrators(chat.telegram_id), True))
    for scope, is_admin in scopes:
        if chat.chosen_language:
            menu = _menu(language(chat.language), chat.is_group, is_admin)
            await _send(engine, partial(api.set_my_commands, menu, scope))
        else:
            await _send(engine, partial(api.delete_my_commands, scope))


async def _send(engine: Engine, call: _Call) -> bool:
    """Make a call, and tell whether Telegram accepted it. A refusal is logged and not retried.

    Raises `_MustWait` if Telegram asks for a wait, or if an earlier wait is not over.
    """
    wait = await engine.database.read(lambda tx: tx.find(Timestamp, name="profile"))
    if wait and wait.at > engine.clock():
        raise _MustWait(wait.at)
    try:
        await call()
    except RetryAfter as error:
        logs.report("Publishing the menus", error)
        until = engine.clock() + flood_wait(error)
        await engine.database.write(partial(_store_wait, until))
        raise _MustWait(until) from None
    except (BadRequest, ChatMigrated, Forbidden) as error:
        logs.report("Publishing the menus", error)
        return False
    return True


def _store_wait(until: int, tx: Transaction) -> None:
    """Record for every worker that no profile or menu call may be made before a time."""
    wait = tx.ensure(Timestamp(name="profile", at=until), "name")
    tx.change(wait, at=max(wait.at, until))


def _menu(say: Language, is_group: bool, is_admin: bool = False) -> list[BotCommand]:
    """Return the commands to list in the menu of a private chat, a group or a group's admins."""
    return [
        BotCommand(name, plain(say(command.description)))
        for name, command in COMMANDS.items()
        if command.description and not (is_group and name in _NOT_IN_GROUP_MENUS)
        if is_admin or not command.is_for_admins
        if not (is_group and command.is_private_only)
    ]


def _parts(api: Api, say: Language) -> dict[str, _Call]:
    """Return the calls that publish the bot's profile in one language, by the name of each part."""
    # English is registered with no code, which makes it the fallback for every other language.
    code = None if say.code == "en" else say.locale.language
    menus: dict[BotCommandScope, list[BotCommand]] = {
        BotCommandScopeDefault(): _menu(say, is_group=False),
        BotCommandScopeAllGroupChats(): _menu(say, is_group=True),
        BotCommandScopeAllChatAdministrators(): _menu(say, is_group=True, is_admin=True),
    }
    description = say(
        "Watch a picture shuffle, then slide it back together. Play alone or with a group, race"
        " your friends, try the daily puzzle, or scramble a photo of your own."
    )
    summary = say("Sliding picture puzzles, alone or with a group.")
    calls: dict[str, _Call] = {
        f"menu {scope.type}": partial(api.set_my_commands, menu, scope, code)
        for scope, menu in menus.items()
    }
    calls["description"] = partial(api.set_my_description, plain(description), code)
    calls["summary"] = partial(api.set_my_short_description, plain(summary), code)
    return {f"{say.locale.language} {name}": call for name, call in calls.items()}
