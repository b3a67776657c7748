"""The map: which function handles each command and button, and which shows each kind of message."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from telegram import Message
from telegram.ext import filters

from bot.chat.buttons import dispatch, scope
from bot.chat.features import (
    chat_status,
    contests,
    gallery,
    help,
    newgame,
    photos,
    privacy,
    scores,
    settings,
)
from bot.chat.features.board import handlers, view
from bot.chat.messages import content
from bot.chat.messages.content import View
from bot.chat.request import ChatRequest, Toast
from bot.chat.updates.decode import Incoming, command_in
from bot.play import kinds
from bot.play.refusals import UnknownButton
from bot.texts.language import N_

Handler = Callable[[ChatRequest], Toast | None]


@dataclass(frozen=True)
class Command:
    handler: Callable[[ChatRequest, str], None]  # given the words after the command
    description: str | None  # for Telegram's menu


@dataclass(frozen=True)
class Route:
    handler: Handler
    is_service_update: bool = False  # about a chat, rather than something asked of us


COMMANDS = {
    "newgame": Command(newgame.on_newgame, N_("Start a puzzle")),
    "board": Command(newgame.on_board, N_("Bring the board down here")),
    "pictures": Command(gallery.on_pictures, N_("Choose a picture")),
    "daily": Command(contests.on_daily, N_("Today’s puzzle, the same for everyone")),
    "race": Command(contests.on_race, N_("Race each other on one puzzle")),
    "top": Command(scores.on_top, N_("This chat’s leaders")),
    "stats": Command(scores.on_stats, N_("Your records")),
    "stop": Command(newgame.on_stop, N_("End the game")),
    "settings": Command(settings.on_settings, N_("Language, size and more")),
    "help": Command(help.on_help, N_("How to play")),
    "privacy": Command(privacy.on_privacy, N_("What is stored about you")),
    "forgetme": Command(privacy.on_forgetme, N_("Delete your data")),
    "start": Command(help.on_start, None),
}


def on_run(request: ChatRequest, name: str) -> None:
    """A button that stands for a command. None of these can cost anyone their game."""
    if name not in ("board", "pictures", "daily", "race", "help", "top", "forgetme"):
        raise UnknownButton
    COMMANDS[name].handler(request, "")


BUTTONS: dict[str, Callable[..., Toast | None]] = {
    "game": handlers.on_game_button,
    "run": on_run,
    "play": newgame.on_play,
    "picture": gallery.on_picture,
    "pictures": gallery.on_page,
    "ask_photo": photos.on_ask,
    "photo": photos.on_accept,
    "end_race": contests.on_end_race,
    "rematch": contests.on_rematch,
    "help": help.on_help_page,
    "top": scores.on_period,
    "set": settings.on_set,
    "forget": privacy.on_forget,
    "keep": privacy.on_keep,
}

VIEWS: dict[str, View] = {
    content.NOTICE: content.notice,
    kinds.BOARD: view.board,
    kinds.NUDGE: view.nudge,
    kinds.CARD: contests.card,
    kinds.PODIUM: contests.podium,
    kinds.CROWDED: contests.crowded,
    view.GOAL: view.goal,
    view.REPLAY: view.replay,
    gallery.SHEET: gallery.sheet,
    scores.TOP: scores.top,
    scores.STATS: scores.stats,
}

_SERVICE_UPDATES: dict[filters.BaseFilter, Handler] = {
    filters.StatusUpdate.MIGRATE: chat_status.on_upgrade,
    filters.StatusUpdate.LEFT_CHAT_MEMBER: chat_status.on_member_left,
    filters.StatusUpdate.FORUM_TOPIC_REOPENED: chat_status.on_topic_reopened,
}


def route(incoming: Incoming, username: str) -> Route | None:
    """None for what is none of our business, which then costs no transaction."""
    update = incoming.update
    if update.callback_query:
        return Route(
            partial(_on_press, data=update.callback_query.data or "", shown=incoming.buttons)
        )
    if update.my_chat_member:
        return Route(
            partial(chat_status.on_own_status, change=update.my_chat_member), is_service_update=True
        )
    if filters.StatusUpdate.ALL.check_update(update):
        news = (handler for kind, handler in _SERVICE_UPDATES.items() if kind.check_update(update))
        return next((Route(handler, is_service_update=True) for handler in news), None)
    handler = _for_message(update.message, incoming.is_group, username) if update.message else None
    return Route(handler) if handler else None


def _for_message(message: Message, is_group: bool, username: str) -> Handler | None:
    command = command_in(message)
    if command and not (message.forward_origin and message.caption):
        name, addressee, words = command
        if message.forward_origin or addressee not in ("", username.lower()):
            return None
        if name in COMMANDS:
            return lambda request: COMMANDS[name].handler(request, words)
    if message.photo or message.document:
        return photos.on_photo if not is_group or photos.answers_request(message) else None
    if is_group:
        return None
    return (
        handlers.on_text if message.text and not message.forward_origin else help.on_unknown_message
    )


def _on_press(request: ChatRequest, data: str, shown: tuple[str, ...]) -> Toast | None:
    if request.message and scope(data) not in map(scope, shown):
        raise UnknownButton
    return dispatch(BUTTONS, data.split(":"), request)
