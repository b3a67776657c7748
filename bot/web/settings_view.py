"""Builds the Mini App's view of a private chat's settings, and stores the player's choices."""

from bot import play
from bot.engine import targets
from bot.play import choices
from bot.play.act import Act
from bot.play.refusals import MayNotWrite
from bot.texts import settings, wording, zones
from bot.texts.language import Language, language, languages
from bot.texts.markup import plain
from bot.texts.refusals import reason
from bot.web.protocol import RemindRequest, SetRequest
from bot.web.view_types import Setting, SettingsView
from storage.schema import Chat


def panel(act: Act, say: Language) -> SettingsView:
    """Return the contents of the settings screen."""
    spoken = [(code, each.own_name) for code, each in languages().items()]
    names = ("size", "level", "numbers", "shuffle", "hints")
    return SettingsView(
        target=targets.write(targets.SettingsTarget()),
        settings=[
            Setting("language", _title(say, "language"), spoken, say.code),
            *(setting(say, act.chat, name) for name in names),
        ],
        reminder=_reminder(say, act.chat),
        reminder_note=_reminder_note(act, say, act.chat),
    )


def setting(say: Language, chat: Chat, name: str) -> Setting:
    named = [(each, plain(settings.choice_name(say, name, each))) for each in choices.of(name)]
    return Setting(name, _title(say, name), named, choices.made_in(chat, name))


def change(act: Act, request: SetRequest) -> Language:
    """Change one of the chat's settings, and return the language that the chat then has."""
    if request.name == "language":
        chat = play.change_language(act, request.choice, languages())
    else:
        chat = play.change_setting(act, request.name, request.choice)
    return language(chat.language)


def remind(act: Act, say: Language, request: RemindRequest) -> str:
    """Turn the reminder of the daily puzzle on or off, and return a sentence that confirms it.

    A chat that has no time zone takes the device's.
    """
    if not request.is_on:
        play.stop_daily(act)
        return plain(say("No more reminders."))
    zone = act.chat.zone or (request.zone if zones.is_known(request.zone) else None)
    chat = play.set_daily(act, request.minute, zone)
    return plain(settings.daily_promise(say, chat, act.zone))


def _reminder(say: Language, chat: Chat) -> Setting:
    """Return the reminder as a setting, whose values are "off" and minutes past midnight."""
    own = chat.daily_minute if chat.posts_daily else None
    minutes = sorted({*range(0, 24 * 60, 60), own or 0})
    named = [("off", plain(say("off"))), *((str(at), wording.clock_time(at)) for at in minutes)]
    return Setting("reminder", _title(say, "reminder"), named, "off" if own is None else str(own))


def _reminder_note(act: Act, say: Language, chat: Chat) -> str | None:
    """Say when the reminder is sent or why it can't be, or return None if it is off."""
    if not chat.posts_daily:
        return None
    if not chat.may_write:
        return plain(reason(say, MayNotWrite()))
    return plain(settings.daily_promise(say, chat, act.zone))


def _title(say: Language, name: str) -> str:
    return plain(say(settings.TITLES[name]))
