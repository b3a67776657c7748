"""The menu in which a chat chooses the hour, zone and days of its daily post, by buttons alone.

Few people know the name of their zone, so the menu asks what their clock says. It then offers the
cities whose clocks say that, since only a city's zone follows summer time.
"""

from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from bot import play
from bot.base.clock import SECOND
from bot.chat import button_data as data
from bot.chat.buttons import Button, button, choice, in_rows
from bot.chat.features import daily_post
from bot.chat.request import ChatRequest, Toast
from bot.play import calendar
from bot.play.refusals import AdminsOnly, InvalidRequest
from bot.texts import wording, zones
from storage.schema import Chat

_ONE_MINUTE = timedelta(minutes=1)


def on_press(request: ChatRequest, press: data.DailyTime) -> Toast | None:
    """Handle a button of the menu, by showing its next step or storing what was chosen."""
    chat = request.chat
    if not request.is_admin():
        raise AdminsOnly
    if not chat.posts_daily and chat.daily_minute is not None:
        # Only say that the post is off. This menu was opened before the post was turned off, and
        # must not turn it on again.
        daily_post.confirm(request, chat, in_place=press.step != "open")
        return None
    match press.step:
        case "open":
            request.limit_posts(press)
            daily_post.ask_for_hour(request, chat)
        case "done":
            daily_post.confirm_or_ask(request, chat, in_place=True)
        case "hours":
            daily_post.ask_for_hour(request, chat, in_place=True)
        case "hour":
            daily_post.confirm(request, play.set_daily(request, press.number * 60), in_place=True)
        case "clocks":
            _show_clocks(request)
        case "cities":
            _show_cities(request, press.number * _ONE_MINUTE)
        case "zone":
            if press.zone and press.zone not in zones.PRINCIPAL:
                raise InvalidRequest
            zone = press.zone or zones.name_of_offset(press.number * _ONE_MINUTE)
            daily_post.ask_for_hour(
                request, daily_post.reschedule(request, zone, None), in_place=True
            )
        case "days":
            _show_days(request, chat)
        case "add_day":
            days = chat.daily_weekdays | {press.number}
            _show_days(request, daily_post.reschedule(request, None, days))
        case "skip_day":
            if not (days := chat.daily_weekdays - {press.number}):
                say = request.say_to_player
                return Toast(say("Keep at least one day."))
            _show_days(request, daily_post.reschedule(request, None, days))
    return None


def _show_days(request: ChatRequest, chat: Chat) -> None:
    """Offer the days of the week, with the chat's own ticked."""
    say = request.say

    def switch(day: int) -> Button:
        is_on = day in chat.daily_weekdays
        press = data.DailyTime("skip_day" if is_on else "add_day", day)
        return choice(wording.weekday_name(say, day), is_on, press)

    keys = [*map(switch, sorted(calendar.EVERY_DAY)), button(say("Done"), data.DailyTime("done"))]
    text = say("On which days do you want the daily puzzle?")
    request.tell("daily time", text, *in_rows(keys, 4), in_place=True)


def _show_clocks(request: ChatRequest) -> None:
    """Ask what time it is for the player, with a button for the current time at each offset."""
    say = request.say
    whole_hours = {timedelta(hours=hours) for hours in range(-10, 13)}
    offsets = whole_hours | {_offset_now(request, ZoneInfo(zone)) for zone in zones.PRINCIPAL}
    utc_minute = calendar.minute_of(request.now, UTC)
    clocks = [
        button(
            wording.clock_time((utc_minute + offset // _ONE_MINUTE) % (24 * 60)),
            data.DailyTime("cities", offset // _ONE_MINUTE),
        )
        for offset in sorted(offsets)
    ]
    text = say("What time is it now where you are?")
    request.tell("daily time", text, *in_rows(clocks, 4), [_back(request, "hours")], in_place=True)


def _show_cities(request: ChatRequest, offset: timedelta) -> None:
    """Offer the cities that are now this far from UTC, and that fixed offset itself."""
    say, minutes = request.say, offset // _ONE_MINUTE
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
