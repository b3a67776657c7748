"""Handles /settings, which shows a chat's settings in one message, with buttons to change them.

That message is called the chat's settings panel.
"""

from dataclasses import replace
from datetime import tzinfo

from bot import play
from bot.chat import button_data as data
from bot.chat.buttons import Button, Keyboard, button, choice, in_rows
from bot.chat.features import daily_post
from bot.chat.features.words import Words
from bot.chat.messages.content import Content, ViewContext
from bot.chat.request import ChatRequest, Toast
from bot.play import choices
from bot.play.refusals import AdminsOnly, InvalidRequest
from bot.texts import settings
from bot.texts.language import Language, languages
from bot.texts.markup import bold, dotted, lines
from storage import outbox
from storage.schema import Chat, OutboxMessage

# Each of these settings has one button, which moves it on to its next value.
_CYCLED = ("numbers", "shuffle", "hints")
_CYCLED_IN_GROUPS = (*_CYCLED, "turn", "starts", "photos", "tidy")


def on_settings(request: ChatRequest, _: Words) -> None:
    """Handle /settings by posting a message with the chat's settings, and deleting any older one.

    A chat has just one such message, which is kept up to date, so that none shows an old value.
    """
    tx, chat_id = request.tx, request.chat.id
    posted = outbox.post_at_bottom(tx, chat_id, request.topic, "settings", chat_id, request.now)
    tx.change(posted, topic=request.topic, player_id=request.player_id, args={})


def on_set(request: ChatRequest, press: data.Set) -> Toast:
    """Handle a button that gives a setting one particular value."""
    name = press.name
    if name == "daily" and press.value in ("on", "off"):
        chat = play.set_daily(request) if press.value == "on" else play.stop_daily(request)
        _redraw(request)
        if chat.posts_daily and request.chat.daily_minute is None:
            # Ask for an hour, since the post has defaulted to the current time, which seldom suits.
            daily_post.ask_for_hour(request, chat)
        say = request.say_to_player
        return Toast(dotted(say("Saved"), _daily_label(say, chat, request.zone)))
    if name == "language":
        chat = play.change_language(request, press.value, languages())
    else:
        chat = play.change_setting(request, name, press.value)
    request = replace(request, chat=chat)
    _redraw(request)
    say = request.say_to_player
    return Toast(dotted(say("Saved"), _labels(say, request.chat).get(name)))


def on_cycle(request: ChatRequest, press: data.Cycle) -> Toast:
    """Handle a button that moves a setting on to its next value.

    The step is from the stored value, because the panel may be some taps behind.
    """
    if press.name not in _labels(request.say, request.chat):
        raise InvalidRequest
    words = choices.of(press.name)
    index = words.index(choices.made_in(request.chat, press.name))
    following = words[(index + 1) % len(words)]
    return on_set(request, data.Set(press.name, following))


def on_languages(request: ChatRequest, press: data.Languages) -> None:
    """Handle a button that shows the languages in the panel's place, or that goes back."""
    if not request.is_admin():
        raise AdminsOnly
    _redraw(request, shows_languages=press.step == "open")


def _redraw(request: ChatRequest, shows_languages: bool = False) -> None:
    """Queue a redraw of the /settings message after one of its buttons was pressed.

    If the press was on an older /settings message, that one is kept up to date from then on, and
    the newer one is deleted.
    """
    tx, chat_id, now = request.tx, request.chat.id, request.now
    kept = tx.find(OutboxMessage, kind="settings", subject=chat_id)
    pressed = request.message.message_id if request.message else None
    if pressed and not (kept and pressed in (kept.telegram_id, kept.replaces)):
        outbox.withdraw(tx, "settings", chat_id, now)
        kept = outbox.post_at_bottom(tx, chat_id, request.topic, "settings", chat_id, now)
        tx.change(kept, telegram_id=pressed)
    if kept:
        args = {"shows_languages": shows_languages}
        tx.change(kept, player_id=request.player_id, args=args)
        outbox.mark_stale(tx, "settings", chat_id, now)


def panel(context: ViewContext) -> Content:
    """Show a chat's settings, with a button for each."""
    say, chat = context.say, context.chat
    if context.message.args.get("shows_languages"):
        return _languages(say)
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
        rows += [last, [button(settings.label(say, "reminder", value), switch)]]
    if chat.posts_daily:
        rows.append([button(say("🕒 Change the time"), data.DailyTime("open"))])
    return Content(text, rows, is_over=True)


def _languages(say: Language) -> Content:
    """Show every language by its own name, with the chat's ticked."""
    offered = [
        choice(each.own_name, each is say, data.Set("language", code))
        for code, each in languages().items()
    ]
    keyboard = [*in_rows(offered, 2), [button(say("◀️ Back"), data.Languages("close"))]]
    return Content(bold("🌐 " + say(settings.TITLES["language"])), keyboard, is_over=True)


def _keyboard(say: Language, chat: Chat) -> Keyboard:
    """Return the buttons of the /settings message, except the switch for the daily post."""
    # The globe lets someone find the button in a language that they can't read.
    spoken = "🌐 " + settings.label(say, "language", say.own_name)
    return [
        [button(spoken, data.Languages("open"))],
        _choices(say, chat, "size"),
        _choices(say, chat, "level"),
        *([button(label, data.Cycle(name))] for name, label in _labels(say, chat).items()),
    ]


def _choices(say: Language, chat: Chat, name: str) -> list[Button]:
    """Return a button for each value of a setting, with the chat's own ticked."""
    chosen = choices.made_in(chat, name)
    return [
        choice(settings.choice_name(say, name, each), each == chosen, data.Set(name, each))
        for each in choices.of(name)
    ]


def _daily_label(say: Language, chat: Chat, zone: tzinfo) -> str:
    """Return the line that says at what time a chat gets the daily puzzle, or that this is off."""
    value = settings.daily_schedule(say, chat, zone)
    if chat.is_group:
        return say("Daily post: {value}", value=value)
    return settings.label(say, "reminder", value)


def _labels(say: Language, chat: Chat) -> dict[str, str]:
    """Return the label of each button that cycles through a setting's values, by its name."""
    return {
        name: settings.label(
            say, name, settings.choice_name(say, name, choices.made_in(chat, name))
        )
        for name in (_CYCLED_IN_GROUPS if chat.is_group else _CYCLED)
    }
