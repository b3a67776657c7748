"""The names of a chat's settings and of their values, for both the chat and the Mini App."""

from datetime import tzinfo
from typing import cast

from markupsafe import Markup

from bot.base.clock import SECOND
from bot.texts import wording
from bot.texts.language import N_, Language
from bot.texts.markup import dotted
from storage.schema import Chat, Level

TITLES = {
    "language": N_("Language"),
    "size": N_("Size"),
    "level": N_("Level"),
    "numbers": N_("Numbers on tiles"),
    "shuffle": N_("Shuffle animation"),
    "hints": N_("Hints"),
    "reminder": N_("Reminder"),
    "turn": N_("Time for a turn"),
    "starts": N_("Who starts games"),
    "photos": N_("Own photos"),
    "tidy": N_("🧹 Tidy"),
}
_WORDS = {
    "on": N_("on"),
    "off": N_("off"),
    "coach": N_("the coach"),
    "shortest": N_("shortest path"),
    "all": N_("everyone"),
    "admins": N_("admins"),
    "nobody": N_("nobody"),
}


def choice_name(say: Language, name: str, choice: str) -> str:
    """Return what a player calls one of a setting's values."""
    match name:
        case "size":
            return wording.grid(int(choice))
        case "level":
            return wording.level_name(say, cast(Level, choice))
        case "turn":
            return say.duration(int(choice) * SECOND) if int(choice) else say("off")
        case _:
            return say(_WORDS[choice])


def label(say: Language, name: str, value: str) -> Markup:
    """Return a setting's title with the name of its value, as in "Numbers on tiles: on"."""
    return say("{setting}: {value}", setting=say(TITLES[name]), value=value)


def daily_schedule(say: Language, chat: Chat, zone: tzinfo) -> str:
    """Return the days and the time at which a chat gets the daily puzzle, or "off"."""
    if not chat.posts_daily:
        return say("off")
    return dotted(wording.daily_days(say, chat), wording.daily_time(chat, zone))


def daily_promise(say: Language, chat: Chat, zone: tzinfo) -> Markup:
    """Return the sentence that tells a chat when it will get the daily puzzle, which must be on."""
    time = wording.daily_time(chat, zone)
    days = wording.daily_days(say, chat) or say("every day")
    if chat.is_group:
        return say("⏰ I’ll post the daily puzzle {days} at {time}.", days=days, time=time)
    return say("⏰ I’ll remind you {days} at {time}, unless you’ve played.", days=days, time=time)
