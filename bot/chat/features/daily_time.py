"""The menu in which a chat chooses the hour and the time zone of its daily post, by buttons alone.

Few people know the name of their zone, so the menu asks what their clock says. It then offers the
cities whose clocks say that, since only a city's zone follows summer time.
"""

from dataclasses import replace
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from bot import play
from bot.base.clock import SECOND
from bot.chat import button_data as data
from bot.chat.buttons import Button, button, choice, in_rows
from bot.chat.features import daily_post
from bot.chat.request import ChatRequest
from bot.play import calendar
from bot.play.refusals import AdminsOnly, InvalidRequest
from bot.texts import wording, zones
from bot.texts.markup import lines

MINUTE = timedelta(minutes=1)


def on_press(request: ChatRequest, press: data.DailyTime) -> None:
    """Handle a button of the menu, by showing its next step or storing what was chosen."""
    if not request.is_admin():
        raise AdminsOnly
    if not request.chat.posts_daily:
        # The menu is left over from before the post was turned off, and must not turn it on again.
        daily_post.confirm(request, request.chat, in_place=press.step != "open")
        return
    match press.step:
        case "open":
            request.limit_posts(press)
            _show_hours(request, in_place=False)
        case "hours":
            _show_hours(request, in_place=True)
        case "hour":
            daily_post.confirm(request, play.set_daily(request, press.number * 60), in_place=True)
        case "clocks":
            _show_clocks(request)
        case "cities":
            _show_cities(request, press.number * MINUTE)
        case "zone":
            if press.zone and press.zone not in zones.PRINCIPAL:
                raise InvalidRequest
            zone = press.zone or zones.name_of_offset(press.number * MINUTE)
            _show_hours(replace(request, chat=play.set_daily(request, None, zone)), in_place=True)


def _show_hours(request: ChatRequest, in_place: bool) -> None:
    """Offer every hour of the day, with the chat's present one ticked, and a way to the zones."""
    say, chat = request.say, request.chat
    hours = [
        choice(f"{hour:02}", hour * 60 == chat.daily_minute, data.DailyTime("hour", hour))
        for hour in range(24)
    ]
    text = lines(
        say("At what hour do you want the daily puzzle?"),
        say("Time zone: {zone}", zone=chat.zone or str(request.zone)),
    )
    zone = button(say("🌍 Change the time zone"), data.DailyTime("clocks"))
    request.tell("daily time", text, *in_rows(hours, 6), [zone], in_place=in_place)


def _show_clocks(request: ChatRequest) -> None:
    """Offer each time that it is now, somewhere in the world."""
    say = request.say
    whole_hours = {timedelta(hours=hours) for hours in range(-10, 13)}
    offsets = whole_hours | {_offset_now(request, ZoneInfo(zone)) for zone in zones.PRINCIPAL}
    utc_minute = calendar.minute_of(request.now, UTC)
    clocks = [
        button(
            wording.clock_time((utc_minute + offset // MINUTE) % (24 * 60)),
            data.DailyTime("cities", offset // MINUTE),
        )
        for offset in sorted(offsets)
    ]
    text = say("What time is it now where you are?")
    request.tell("daily time", text, *in_rows(clocks, 4), [_back(request, "hours")], in_place=True)


def _show_cities(request: ChatRequest, offset: timedelta) -> None:
    """Offer the cities that are now this far from UTC, and that fixed offset itself."""
    say, minutes = request.say, offset // MINUTE
    cities = [
        button(zones.city_of(say, zone), data.DailyTime("zone", minutes, zone))
        for zone in zones.PRINCIPAL
        if _offset_now(request, ZoneInfo(zone)) == offset
    ]
    fixed = button(zones.name_of_offset(offset), data.DailyTime("zone", minutes))
    rows = [*in_rows([*cities, fixed], 2), [_back(request, "clocks")]]
    request.tell("daily time", say("Whose clocks do yours follow?"), *rows, in_place=True)


def _back(request: ChatRequest, step: data.DailyTimeStep) -> Button:
    say = request.say
    return button(say("◀️ Back"), data.DailyTime(step))


def _offset_now(request: ChatRequest, zone: tzinfo) -> timedelta:
    return datetime.fromtimestamp(request.now / SECOND, zone).utcoffset() or timedelta()
