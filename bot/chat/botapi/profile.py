"""Tells Telegram the bot's commands and description, in each language."""

from telegram import BotCommand, BotCommandScopeAllGroupChats, BotCommandScopeDefault
from telegram.error import RetryAfter, TelegramError

from bot.base import logs
from bot.base.clock import sleep
from bot.chat.botapi.client import Api, backoff, flood_wait
from bot.chat.routes import COMMANDS
from bot.texts.language import Language, languages
from bot.texts.markup import plain

TRIES = 5
_NOT_IN_GROUP_MENUS = ("privacy", "forgetme")


async def register(api: Api) -> None:
    """The game works without them, so after a few tries this is left to the next start."""
    for failures in range(TRIES):
        try:
            for say in languages().values():
                await _register(api, say)
        except TelegramError as error:
            logs.report("Registering the menus", error)
            await sleep(flood_wait(error) if isinstance(error, RetryAfter) else backoff(failures))
        else:
            return


async def _register(api: Api, say: Language) -> None:
    code = None if say.code == "en" else say.locale.language
    commands = [
        BotCommand(name, plain(say(command.description)))
        for name, command in COMMANDS.items()
        if command.description
    ]
    for_groups = [each for each in commands if each.command not in _NOT_IN_GROUP_MENUS]
    await api.set_my_commands(commands, BotCommandScopeDefault(), code)
    await api.set_my_commands(for_groups, BotCommandScopeAllGroupChats(), code)
    description = say(
        "Watch a picture shuffle, then slide it back together. Play alone or with a group, race"
        " your friends, try the daily puzzle, or scramble a photo of your own."
    )
    await api.set_my_description(plain(description), code)
    summary = say("Sliding picture puzzles, alone or with a group.")
    await api.set_my_short_description(plain(summary), code)
