"""/settings: one message of buttons."""

from dataclasses import replace
from datetime import tzinfo
from typing import Any

from bot import play
from bot.base.clock import SECOND
from bot.chat import button_data as data
from bot.chat.buttons import Keyboard, button, choice, in_rows
from bot.chat.features.arguments import Words
from bot.chat.messages.content import Content, ViewContext
from bot.chat.request import ChatRequest, Toast
from bot.play.refusals import InvalidRequest
from bot.puzzle.board import SIZES
from bot.texts import wording
from bot.texts.language import Language, languages
from bot.texts.markup import bold, dotted, lines
from storage import jobs, outbox
from storage.schema import Chat, OutboxMessage

# Each setting's column, by its name in button data.
_COLUMNS = {
    "language": "chosen_language",
    "size": "size",
    "level": "level",
    "numbers": "shows_numbers",
    "shuffle": "shows_shuffle",
    "turn": "turn_seconds",
    "starts": "who_starts",
    "photos": "who_uploads",
    "tidy": "is_tidy",
}


def _values(name: str) -> dict[str, Any]:
    """A setting's values, by their names in button data."""
    values = languages() if name == "language" else play.SETTINGS.get(_COLUMNS.get(name, ""), ())
    return {
        "on" if each is True else "off" if each is False else str(each): each for each in values
    }


def on_settings(request: ChatRequest, _: Words) -> None:
    """A chat has one panel, which is kept up to date, so that none shows an old value."""
    tx, chat_id = request.tx, request.chat.id
    posted = outbox.post_at_bottom(tx, chat_id, request.topic, "settings", chat_id, request.now)
    tx.change(posted, topic=request.topic, player_id=request.player_id)


def on_set(request: ChatRequest, press: data.Set) -> Toast:
    name, values = press.name, _values(press.name)
    if name == "daily" and press.value in ("on", "off"):
        chat = play.set_daily(request) if press.value == "on" else play.stop_daily(request)
        _redraw(request)
        say = request.say_to_player
        return Toast(dotted(say("Saved"), _daily_label(say, chat, request.zone)))
    if press.value not in values:
        raise InvalidRequest
    value = values[press.value]
    if name == "language" and not request.chat.is_group and value == request.chat.detected_language:
        value = None  # back to following the player's Telegram
    request = replace(request, chat=play.change_setting(request, _COLUMNS[name], value))
    _redraw(request)
    if name == "language":
        jobs.schedule(request.tx, "menu", request.chat.id, request.now)
    say = request.say_to_player
    return Toast(dotted(say("Saved"), _labels(say, request.chat).get(name)))


def on_cycle(request: ChatRequest, press: data.Cycle) -> Toast:
    """From the stored value, since the panel may be some taps behind."""
    if press.name not in _labels(request.say, request.chat):
        raise InvalidRequest
    values = _values(press.name)
    following = list(values.values()).index(getattr(request.chat, _COLUMNS[press.name])) + 1
    return on_set(request, data.Set(press.name, list(values)[following % len(values)]))


def _redraw(request: ChatRequest) -> None:
    """The panel that was pressed becomes the chat's one, if it was not."""
    tx, chat_id, now = request.tx, request.chat.id, request.now
    kept = tx.find(OutboxMessage, kind="settings", subject=chat_id)
    pressed = request.message.message_id if request.message else None
    if pressed and not (kept and pressed in (kept.telegram_id, kept.replaces)):
        outbox.withdraw(tx, "settings", chat_id, now)
        kept = outbox.post_at_bottom(tx, chat_id, request.topic, "settings", chat_id, now)
        tx.change(kept, telegram_id=pressed)
    if kept:
        tx.change(kept, player_id=request.player_id)
        outbox.mark_stale(tx, "settings", chat_id, now)


def panel(context: ViewContext) -> Content:
    say, chat = context.say, context.chat
    text = lines(
        bold(say("⚙️ Settings")),
        say("Size and level are the defaults for new games."),
        _daily_label(say, chat, context.zone) if chat.posts_daily else None,
        say("Only admins can change these.") if chat.is_group else None,
    )
    *rows, last = _keyboard(say, chat)
    value = say("on") if chat.posts_daily else say("off")
    switch = data.Set("daily", "off" if chat.posts_daily else "on")
    if chat.is_group:  # beside the tidying, to keep the panel on one screen
        rows += [[button(say("⏰ Daily: {value}", value=value), switch), *last]]
    else:
        rows += [last, [button(say("Reminder: {value}", value=value), switch)]]
    return Content(text, rows, is_over=True)


def _keyboard(say: Language, chat: Chat) -> Keyboard:
    language_choices = [
        choice(each.own_name, each is say, data.Set("language", code))
        for code, each in languages().items()
    ]
    return [
        *in_rows(language_choices, 3),
        [
            choice(wording.grid(size), size == chat.size, data.Set("size", str(size)))
            for size in SIZES
        ],
        [
            choice(wording.level_name(say, level), level == chat.level, data.Set("level", level))
            for level in wording.LEVEL_WORDS
        ],
        *([button(label, data.Cycle(name))] for name, label in _labels(say, chat).items()),
    ]


def _daily_label(say: Language, chat: Chat, zone: tzinfo) -> str:
    value = wording.daily_time(chat, zone) if chat.posts_daily else say("off")
    if chat.is_group:
        return say("Daily post: {value}", value=value)
    return say("Reminder: {value}", value=value)


def _labels(say: Language, chat: Chat) -> dict[str, str]:
    """Of the settings that have one button each."""
    state = {True: say("on"), False: say("off")}
    who = {"all": say("everyone"), "admins": say("admins"), "nobody": say("nobody")}
    limit = say.duration(chat.turn_seconds * SECOND) if chat.turn_seconds else state[False]
    labels: dict[str, str] = {
        "numbers": say("Numbers on tiles: {value}", value=state[chat.shows_numbers]),
        "shuffle": say("Shuffle animation: {value}", value=state[chat.shows_shuffle]),
    }
    for_groups = {
        "turn": say("Time for a turn: {value}", value=limit),
        "starts": say("Who starts games: {value}", value=who[chat.who_starts]),
        "photos": say("Own photos: {value}", value=who[chat.who_uploads]),
        "tidy": say("🧹 Tidy: {value}", value=state[chat.is_tidy]),
    }
    return labels | for_groups if chat.is_group else labels
