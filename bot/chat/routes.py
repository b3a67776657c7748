"""The tables that map each command and button to its handler.

Another table maps each kind of message to its view, the function that builds its content.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import msgspec
from telegram import Message
from telegram.ext import filters

from bot import play
from bot.chat import button_data as data
from bot.chat.features import (
    bars,
    challenges,
    chat_status,
    clearings,
    contests,
    crops,
    daily_post,
    daily_time,
    gallery,
    help,
    matches,
    method,
    mini_app,
    newgame,
    own_pictures,
    photos,
    privacy,
    questions,
    replays,
    scoreboards,
    scores,
    settings,
    takedown,
)
from bot.chat.features.arguments import OF_A_CARD, OF_A_GAME, OF_A_MATCH, read
from bot.chat.features.board import commands as board_commands
from bot.chat.features.board import handlers as board
from bot.chat.features.board import view
from bot.chat.features.board.handlers import after_end, in_play
from bot.chat.features.cards import sending
from bot.chat.features.cards import view as card_view
from bot.chat.features.questions import QuestionForm, QuestionForms
from bot.chat.features.words import Field, Words
from bot.chat.messages import content
from bot.chat.messages.content import View
from bot.chat.request import ChatRequest, Toast
from bot.chat.updates.decode import Incoming, command_in
from bot.engine.access import Audience
from bot.play.refusals import InvalidRequest
from bot.texts.language import N_
from bot.texts.spellings import any_of, fold
from storage.schema import MessageKind

D = TypeVar("D", bound=data.ButtonData)
Handler = Callable[[ChatRequest], Toast | None]
ButtonHandler = Callable[[ChatRequest, D], Toast | None]


@dataclass(frozen=True)
class Command:
    """One of the bot's commands: its handler, the words that it takes and whom it is for."""

    handler: Callable[[ChatRequest, Words], Toast | None]
    # This is shown in Telegram's menu. With None, the command is not listed there.
    description: str | None
    # These are the kinds of word that may follow the command.
    takes: tuple[Field, ...] = ()
    # A command that only shows something is carried out even if a word after it is not understood.
    only_shows: bool = False
    audience: Audience = "allowed"
    # The command is listed only in the menu of a group's admins. This checks nobody's rights.
    is_for_admins: bool = False
    # The command is ignored in a group, where it may be meant for another bot.
    is_private_only: bool = False


@dataclass(frozen=True)
class Route:
    """The handler that has been chosen for a Telegram update, and who is allowed to use it."""

    handler: Handler
    # The update is Telegram's report of something that happened in a chat, and nobody's request.
    is_service_update: bool = False
    audience: Audience = "allowed"


_showing = partial(Command, only_shows=True)
_for_admins = partial(Command, takes=("name",), is_for_admins=True)
_in_private = partial(Command, description=None, is_private_only=True)

COMMANDS = {
    "newgame": Command(newgame.on_newgame, N_("Start a puzzle"), OF_A_GAME),
    "board": _showing(newgame.on_board, N_("Bring the board down here"), ("subject",)),
    "pictures": _showing(gallery.on_pictures, N_("Choose a picture")),
    "daily": Command(
        contests.on_daily,
        N_("Today’s puzzle, the same for everyone"),
        ("day", "time", "zone", "weekdays", "is_on"),
    ),
    "race": Command(contests.on_race, N_("Race each other on one puzzle"), OF_A_MATCH),
    "top": _showing(scores.on_top, N_("This chat’s leaders"), ("period",)),
    "stats": _showing(scores.on_stats, N_("Your records")),
    "send": Command(
        sending.on_send, N_("Send a puzzle to anyone"), OF_A_CARD, is_private_only=True
    ),
    "stop": Command(newgame.on_stop, N_("End the game"), ("subject",)),
    "settings": _showing(settings.on_settings, N_("Language, size and more")),
    "help": _showing(help.on_help, N_("How to play")),
    "privacy": _showing(privacy.on_privacy, N_("What is stored about you"), audience="on_record"),
    "forgetme": _showing(privacy.on_forgetme, N_("Delete your data"), audience="on_record"),
    "start": _showing(help.on_start, None, ("link",)),
    "new": _in_private(newgame.on_newgame, takes=OF_A_GAME),
    "hint": _in_private(board_commands.on_hint),
    "undo": _in_private(board_commands.on_undo),
    "restart": _in_private(board_commands.on_restart),
    "addpicture": _for_admins(own_pictures.on_add, N_("Add a picture of the group’s own")),
    "removepicture": _for_admins(own_pictures.on_remove, N_("Remove one of the group’s pictures")),
    "takedown": _for_admins(takedown.on_takedown, N_("Take a photo out of play"), takes=()),
    "bar": _for_admins(bars.on_bar, N_("Bar a member, or see who is barred")),
    "unbar": _for_admins(bars.on_unbar, N_("Lift a bar")),
    "strike": _for_admins(bars.on_strike, N_("Strike a member’s scores")),
}

# In a private chat, a message that begins with one of these words runs the command, with no slash.
_BARE_WORDS = {
    "help": N_("help, help me, how to play, rules"),
    "newgame": N_("new, new game, newgame, play"),
    "hint": N_("hint"),
    "undo": N_("undo"),
    "restart": N_("restart, start over"),
}

QUESTIONS: QuestionForms = {
    "take_down": QuestionForm(takedown.show_question, takedown.on_confirmed),
    "remove_picture": QuestionForm(own_pictures.show_question, own_pictures.on_confirmed),
    "strike": QuestionForm(bars.show_strike_question, bars.on_strike_confirmed),
    "bar": QuestionForm(bars.show_bar_question, bars.on_bar_confirmed),
    "end_race": QuestionForm(contests.show_end_question, contests.on_end_confirmed),
}


def _on_run(request: ChatRequest, press: data.Run) -> None:
    """Handle a button that stands for a command, by running that command with no arguments."""
    if request.chat.is_group and COMMANDS[press.command].is_private_only:
        raise InvalidRequest
    COMMANDS[press.command].handler(request, {})
    # The Race button needs no limit, since it starts a new race each time and repeats no post.
    if press.command != "race":
        request.limit_posts(press, per_player=press.command == "forgetme")


def _on(form: type[D], handler: ButtonHandler[D]) -> tuple[str, tuple[type[D], ButtonHandler[Any]]]:
    """Return the entry of `BUTTONS` that pairs a class of button data with its handler.

    Making the pair in a function lets mypy check that the handler takes that class.
    """
    return str(form.__struct_config__.tag), (form, handler)


# This gives the class of each button's data, and its handler, by the tag in the data.
BUTTONS = dict[str, tuple[type[data.ButtonData], ButtonHandler[Any]]](
    [
        _on(data.Tile, in_play(board.on_tile)),
        _on(data.ArrowKey, in_play(board.on_arrow)),
        _on(data.Undo, in_play(board.on_undo)),
        _on(data.Gap, in_play(board.on_gap)),
        _on(data.Hint, in_play(board.on_hint)),
        _on(data.StopCoach, in_play(board.on_stop_coach)),
        _on(data.Seat, in_play(board.on_seat)),
        _on(data.Pass, in_play(board.on_pass)),
        _on(data.OpenApp, in_play(mini_app.on_open)),
        _on(data.Grid, in_play(board.on_grid)),
        _on(data.Menu, in_play(board.on_menu)),
        _on(data.Back, in_play(board.on_back)),
        _on(data.Goal, in_play(board.on_goal)),
        _on(data.Shuffle, in_play(board.on_shuffle)),
        _on(data.AskRestart, in_play(board.on_ask_restart)),
        _on(data.Restart, in_play(board.on_restart)),
        _on(data.AskGiveUp, in_play(board.on_ask_give_up)),
        _on(data.GiveUp, in_play(board.on_give_up)),
        _on(data.PlayAgain, after_end(board.on_play_again)),
        _on(data.Next, after_end(board.on_next)),
        _on(data.PlayForPoints, after_end(board.on_play_for_points)),
        _on(data.Replay, after_end(replays.on_replay)),
        _on(data.Solution, after_end(replays.on_solution)),
        _on(data.SendGame, sending.on_send_game),
        _on(data.SendPhoto, sending.on_send_photo),
        _on(data.SendCard, sending.on_kind),
        _on(data.Withdraw, sending.on_withdraw),
        _on(data.ChooseCrop, crops.on_choice),
        _on(data.Practise, after_end(board.on_practise)),
        _on(data.Run, _on_run),
        _on(data.Play, newgame.on_play),
        _on(data.Show, newgame.on_show),
        _on(data.BringBack, newgame.on_bring_back),
        _on(data.Picture, gallery.on_picture),
        _on(data.Pictures, gallery.on_page),
        _on(data.AskPhoto, photos.on_ask),
        _on(data.AcceptPhoto, photos.on_accept),
        _on(data.EndRace, contests.on_end_race),
        _on(data.Rematch, contests.on_rematch),
        _on(data.Help, help.on_help_page),
        _on(data.Method, method.on_page),
        _on(data.TryPosition, newgame.on_try),
        _on(data.Top, scores.on_period),
        _on(data.TopPage, scores.on_page),
        _on(data.ScoreboardPage, scoreboards.on_page),
        _on(data.PodiumPage, matches.on_page),
        _on(data.Set, settings.on_set),
        _on(data.Cycle, settings.on_cycle),
        _on(data.Languages, settings.on_languages),
        _on(data.Forget, privacy.on_forget),
        _on(data.Keep, privacy.on_keep),
        _on(data.DailyPost, daily_post.on_switch),
        _on(data.DailyTime, daily_time.on_press),
        _on(data.LeaveMatch, matches.on_leave),
        _on(data.TakeDown, takedown.on_press),
        _on(data.AllowPhoto, takedown.on_allow),
        _on(data.Answer, partial(questions.on_answer, forms=QUESTIONS)),
        _on(data.Member, bars.on_press),
    ]
)

# A Together card has only these buttons, since the bot can't post other messages in its chat.
_ON_A_CARD = (
    *(data.Tile, data.ArrowKey, data.Undo, data.Gap, data.Hint, data.StopCoach, data.OpenApp),
    *(data.Grid, data.Menu, data.Back, data.AskRestart, data.Restart, data.Next, data.PlayAgain),
)

# Every kind of message that is drawn has its view here. messages/kinds.py describes the kinds.
VIEWS: dict[MessageKind, View] = {
    "notice": content.notice,
    "board": view.board,
    "ended": view.ended,
    "quit": view.quit_contest,
    "goal": view.goal,
    "playback": replays.playback,
    "replay": replays.replay,
    "solution": replays.solution,
    "challenge": challenges.outcome,
    "nudge": view.nudge,
    "card": scoreboards.scoreboard,
    "pointer": scoreboards.pointer,
    "podium": scoreboards.podium,
    "crowded": contests.crowded,
    "settings": settings.panel,
    "sheet": gallery.sheet,
    "top": scores.top,
    "stats": scores.stats,
    "method": method.page,
    "call": matches.call,
    "entrant": matches.entrant,
    "all_done": contests.all_done,
    "reminder": daily_post.reminder,
    "member": bars.member,
    "members": bars.members,
    "question": partial(questions.view, forms=QUESTIONS),
    "blank": clearings.blank,
    "sent_card": card_view.copy,
    "card_list": sending.card_list,
    "finisher": sending.finisher,
    "crop": crops.offer,
}

_SERVICE_UPDATES: dict[filters.BaseFilter, Handler] = {
    filters.StatusUpdate.MIGRATE: chat_status.on_upgrade,
    filters.StatusUpdate.LEFT_CHAT_MEMBER: chat_status.on_member_left,
    filters.StatusUpdate.FORUM_TOPIC_REOPENED: chat_status.on_chat_reopened,
    filters.StatusUpdate.WRITE_ACCESS_ALLOWED: chat_status.on_chat_reopened,
}


def route(incoming: Incoming, username: str) -> Route | None:
    """Choose the handler for an update, or return None if the bot should ignore it.

    An update that is ignored here costs no transaction.
    """
    update = incoming.update
    if update.callback_query:
        text = update.callback_query.data or ""
        audience = privacy.audience_of_button(text)
        return Route(partial(_on_press, text=text, shown=incoming.buttons), audience=audience)
    if update.my_chat_member:
        return Route(
            partial(chat_status.on_own_status, change=update.my_chat_member), is_service_update=True
        )
    if filters.StatusUpdate.ALL.check_update(update):
        for kind, handler in _SERVICE_UPDATES.items():
            if kind.check_update(update):
                return Route(handler, is_service_update=True)
        return None
    return _for_message(update.message, incoming.is_group, username) if update.message else None


def _for_message(message: Message, is_group: bool, username: str) -> Route | None:
    """Choose the handler for a message that someone has sent, or return None to ignore it."""
    # Ignore a card that someone sends in a chat with the bot, so that it is not taken for a photo
    # to play or for typed moves.
    if message.via_bot and photos.is_ours(message):
        return None
    command = command_in(message)
    # A forwarded command is never carried out. If it is a caption, its photo is still looked at.
    if command and not (message.forward_origin and message.caption):
        name, addressee, words = command
        if message.forward_origin or addressee not in ("", username.lower()):
            return None
        if name in COMMANDS and not (is_group and COMMANDS[name].is_private_only):
            handler = partial(_on_command, name=name, text=words)
            return Route(handler, audience=COMMANDS[name].audience)
    if message.photo or message.document:
        if asked_for := own_pictures.name_asked_for(message):
            return Route(partial(own_pictures.on_answer, name=asked_for))
        if not is_group or photos.answers_request(message):
            return Route(photos.on_photo)
    if is_group:
        return None
    if message.text and not message.forward_origin:
        folded = fold(message.text)
        for name, listed in _BARE_WORDS.items():
            if found := re.match(rf"(?:{any_of(listed)})(?!\w)", folded):
                return Route(partial(_on_command, name=name, text=folded[found.end() :]))
        return Route(board.on_text)
    return Route(help.on_unknown_message)


def _on_command(request: ChatRequest, name: str, text: str) -> Toast | None:
    """Parse the words that follow a command, and run the command's handler with them."""
    command = COMMANDS[name]
    words, faults = read(request, name, text, command.takes)
    if faults and not command.only_shows:
        raise faults[0]
    if faults:
        request.refuse(faults[0])
    return command.handler(request, words)


def _on_press(request: ChatRequest, text: str, shown: tuple[str, ...]) -> Toast | None:
    """Parse the data of a pressed button, and run that button's handler.

    `shown` is the data of all the buttons on the pressed message. A client can send any data, so a
    press is refused if it is malformed or has nothing to do with those buttons.
    """
    if request.message and data.scope(text) not in map(data.scope, shown):
        raise InvalidRequest
    if request.inline_id and (drafted := re.fullmatch(r"card:([\w-]+):(.+)", text)):
        # The button was drawn before the card had a game. Open the game, and handle the press as
        # one on that game's board.
        game = play.open_together(request, drafted[1], request.inline_id)
        text = f"game:{game.id}:{drafted[2]}"
    try:
        fields = data.fields_of(text)
        form, handler = BUTTONS[fields[0]]
        press = msgspec.convert(fields, form, strict=False)
    except (KeyError, msgspec.ValidationError):
        raise InvalidRequest from None
    # Data that has too many fields, or spells one as the bot never does, is not the bot's own.
    if str(press) != text or (request.inline_id and form not in _ON_A_CARD):
        raise InvalidRequest
    return handler(request, press)
