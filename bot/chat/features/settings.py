"""Handles /settings, which shows a chat's settings in one message, with buttons to change them.

That message is called the chat's settings panel.
"""

from dataclasses import replace
from datetime import tzinfo
from typing import Any

from bot import play
from bot.base.clock import SECOND
from bot.chat import button_data as data
from bot.chat.buttons import Keyboard, button, choice, in_rows
from bot.chat.features import daily_post
from bot.chat.features.words import Words
from bot.chat.messages.content import Content, ViewContext
from bot.chat.request import ChatRequest, Toast
from bot.play.refusals import InvalidRequest
from bot.puzzle.board import SIZES
from bot.texts import wording
from bot.texts.language import Language, languages
from bot.texts.markup import bold, dotted, lines
from storage import jobs, outbox
from storage.schema import Chat, OutboxMessage

# This maps each setting's name in button data to its column in the chat's row.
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
    """Map each string that a button can send for a setting to the value that it stands for.

    The result is empty if no setting has that name.
    """
    if name == "language":
        return {code: code for code in languages()}
    if name not in _COLUMNS:
        return {}
    return {_name_in_data(value): value for value in play.SETTINGS[_COLUMNS[name]]}


def _name_in_data(value: object) -> str:
    """Return the string that stands for a setting's value in a button's callback data."""
    if isinstance(value, bool):
        return "on" if value else "off"
    return str(value)


def on_settings(request: ChatRequest, _: Words) -> None:
    """Handle /settings by posting a message with the chat's settings, and deleting any older one.

    A chat has just one such message, which is kept up to date, so that none shows an old value.
    """
    tx, chat_id = request.tx, request.chat.id
    posted = outbox.post_at_bottom(tx, chat_id, request.topic, "settings", chat_id, request.now)
    tx.change(posted, topic=request.topic, player_id=request.player_id)


def on_set(request: ChatRequest, press: data.Set) -> Toast:
    """Handle a button that gives a setting one particular value."""
    name = press.name
    if name == "daily" and press.value in ("on", "off"):
        chat = play.set_daily(request) if press.value == "on" else play.stop_daily(request)
        _redraw(request)
        if chat.posts_daily and request.chat.daily_minute is None:
            # The post has been set for the present time, which is seldom the best.
            daily_post.ask_for_hour(request, chat)
        say = request.say_to_player
        return Toast(dotted(say("Saved"), _daily_label(say, chat, request.zone)))
    values = _values(name)
    if press.value not in values:
        raise InvalidRequest
    value = values[press.value]
    if name == "language" and not request.chat.is_group and value == request.chat.detected_language:
        # Choosing the language of the player's Telegram makes the chat follow that again.
        value = None
    chat = play.change_setting(request, _COLUMNS[name], value)
    request = replace(request, chat=chat)
    _redraw(request)
    if name == "language":
        jobs.schedule(request.tx, "menu", request.chat.id, request.now)
    say = request.say_to_player
    return Toast(dotted(say("Saved"), _labels(say, request.chat).get(name)))


def on_cycle(request: ChatRequest, press: data.Cycle) -> Toast:
    """Handle a button that moves a setting on to its next value.

    The step is from the stored value, because the panel may be some taps behind.
    """
    if press.name not in _labels(request.say, request.chat):
        raise InvalidRequest
    values = _values(press.name)
    names = list(values)
    current = getattr(request.chat, _COLUMNS[press.name])
    index = list(values.values()).index(current)
    following = names[(index + 1) % len(names)]
    return on_set(request, data.Set(press.name, following))


def _redraw(request: ChatRequest) -> None:
    """Queue a redraw of the /settings message after one of its buttons was pressed.

    If the press was on an older such message, that one is kept up to date from then on, and the
    newer is deleted.
    """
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
    """Show a chat's settings, with a button for each."""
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
    if chat.is_group:
        # The switch shares the last row, so that a group's longer panel fits on one screen.
        rows += [[button(say("⏰ Daily: {value}", value=value), switch), *last]]
    else:
        rows += [last, [button(say("Reminder: {value}", value=value), switch)]]
    if chat.posts_daily:
        rows.append([button(say("🕒 Change the time"), data.DailyTime("open"))])
    return Content(text, rows, is_over=True)


def _keyboard(say: Language, chat: Chat) -> Keyboard:
    """Return the buttons of the /settings message, except the switch for the daily post."""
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
    """Return the line that says at what time a chat gets the daily puzzle, or that this is off."""
    value = say("off")
    if chat.posts_daily:
        value = dotted(wording.daily_days(say, chat), wording.daily_time(chat, zone))
    if chat.is_group:
        return say("Daily post: {value}", value=value)
    return say("Reminder: {value}", value=value)


def _labels(say: Language, chat: Chat) -> dict[str, str]:
    """Return the label of each settings button that cycles through its values when tapped.

    The keys are the settings' names.
    """

    def on_or_off(is_on: bool) -> str:
        return say("on") if is_on else say("off")

    who = {"all": say("everyone"), "admins": say("admins"), "nobody": say("nobody")}
    limit = say.duration(chat.turn_seconds * SECOND) if chat.turn_seconds else say("off")
    labels: dict[str, str] = {
        "numbers": say("Numbers on tiles: {value}", value=on_or_off(chat.shows_numbers)),
        "shuffle": say("Shuffle animation: {value}", value=on_or_off(chat.shows_shuffle)),
    }
    for_groups = {
        "turn": say("Time for a turn: {value}", value=limit),
        "starts": say("Who starts games: {value}", value=who[chat.who_starts]),
        "photos": say("Own photos: {value}", value=who[chat.who_uploads]),
        "tidy": say("🧹 Tidy: {value}", value=on_or_off(chat.is_tidy)),
    }
    return labels | for_groups if chat.is_group else labels
