"""The bot's profile in Telegram: its menus of commands and its description, in each language."""

from telegram import (
    BotCommand,
    BotCommandScope,
    BotCommandScopeAllChatAdministrators,
    BotCommandScopeAllGroupChats,
    BotCommandScopeChat,
    BotCommandScopeChatAdministrators,
    BotCommandScopeDefault,
)
from telegram.error import RetryAfter, TelegramError

from bot.base import logs
from bot.base.clock import sleep
from bot.chat.botapi.client import Api, backoff, flood_wait
from bot.chat.routes import COMMANDS
from bot.engine.engine import Engine
from bot.engine.scheduler import JobHandler, finish
from bot.texts.language import Language, language, languages
from bot.texts.markup import plain
from storage.schema import Chat, Job

TRIES = 5
_NOT_IN_GROUP_MENUS = ("privacy", "forgetme")


async def register(api: Api) -> None:
    """Register the bot's command menus and description with Telegram, in every language.

    The game works without them, so after a few failures this is left until the bot's next start.
    """
    for failures in range(TRIES):
        try:
            for say in languages().values():
                await _register(api, say)
        except TelegramError as error:
            logs.report("Registering the menus", error)
            await sleep(flood_wait(error) if isinstance(error, RetryAfter) else backoff(failures))
        else:
            return


def menu_handler(api: Api) -> JobHandler:
    """Return the handler of the job that sets a chat's command menu in the chat's language.

    Without a menu of the chat's own, Telegram would show each user the menu in that user's
    language.
    """

    async def set_menu(engine: Engine, job: Job) -> None:
        if chat := await engine.database.read(lambda tx: tx.find(Chat, id=job.subject)):
            await _set_chat_menu(api, chat, BotCommandScopeChat(chat.telegram_id), is_admin=False)
            if chat.is_group:
                admins = BotCommandScopeChatAdministrators(chat.telegram_id)
                await _set_chat_menu(api, chat, admins, is_admin=True)
        await finish(engine, job, lambda context: None)

    return JobHandler(set_menu, at_once=1)


async def _set_chat_menu(api: Api, chat: Chat, scope: BotCommandScope, is_admin: bool) -> None:
    """Give a chat a command menu in the language that it has chosen.

    If the chat has chosen none, its own menu is deleted, so that the default one applies.
    `is_admin` selects the menu for a group's admins.
    """
    if chat.chosen_language:
        await api.set_my_commands(_menu(language(chat.language), chat.is_group, is_admin), scope)
    else:
        await api.delete_my_commands(scope)


def _menu(say: Language, is_group: bool, is_admin: bool = False) -> list[BotCommand]:
    """Return the commands to list in the menu of a private chat, a group or a group's admins."""
    return [
        BotCommand(name, plain(say(command.description)))
        for name, command in COMMANDS.items()
        if command.description and not (is_group and name in _NOT_IN_GROUP_MENUS)
        if is_admin or not command.is_for_admins
    ]


async def _register(api: Api, say: Language) -> None:
    """Register the bot's command menus and description with Telegram, in one language."""
    # English is registered with no code, which makes it the fallback for every other language.
    code = None if say.code == "en" else say.locale.language
    await api.set_my_commands(_menu(say, is_group=False), BotCommandScopeDefault(), code)
    await api.set_my_commands(_menu(say, is_group=True), BotCommandScopeAllGroupChats(), code)
    for_admins = _menu(say, is_group=True, is_admin=True)
    await api.set_my_commands(for_admins, BotCommandScopeAllChatAdministrators(), code)
    description = say(
        "Watch a picture shuffle, then slide it back together. Play alone or with a group, race"
        " your friends, try the daily puzzle, or scramble a photo of your own."
    )
    await api.set_my_description(plain(description), code)
    summary = say("Sliding picture puzzles, alone or with a group.")
    await api.set_my_short_description(plain(summary), code)
