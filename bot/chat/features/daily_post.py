"""Lets a chat get the daily puzzle at a set time, with a command such as /daily 09:00.

At that time a group gets the day's scoreboard, with news of its champions. A private chat gets a
reminder.
"""

from collections.abc import Sequence
from datetime import timedelta

from markupsafe import Markup

from bot import play
from bot.chat import button_data as data
from bot.chat import buttons
from bot.chat.buttons import Button, button, choice, in_rows
from bot.chat.features.schedule_words import days_example
from bot.chat.features.words import Words
from bot.chat.messages.content import Content, ViewContext
from bot.chat.request import BadArguments, ChatRequest
from bot.play import Place, calendar, contest_state, records, rules, standings
from bot.texts import settings, wording
from bot.texts.language import N_, Language
from bot.texts.markup import dotted, lines, name_of
from storage import queries
from storage.schema import Chat, Contest, Game, Player, Total

# Several players can tie for a week or a month, and at most this many are named.
MOST_NAMED_CHAMPIONS = 3
# A post names the champions of at most this many weeks, and as many months. Several can end while
# the bot is down.
MOST_NAMED_SEASONS = 2


def set_schedule(request: ChatRequest, words: Words) -> bool:
    """Set, change or turn off a chat's scheduled posting of the daily puzzle.

    `words` are the parsed arguments of /daily. The result is False if they are not about the
    schedule at all.
    """
    say = request.say
    if words.keys().isdisjoint(("time", "zone", "weekdays", "is_on")):
        return False
    if words.get("is_on") is False:
        if "weekdays" in words:
            raise BadArguments(days_example(request), buttons.how_to_play(say))
        if words.keys() != {"is_on"}:
            both = say(
                "Either set a time to get the puzzle every day, or turn that off, but not both."
            )
            raise BadArguments(both, buttons.how_to_play(say))
        confirm(request, play.stop_daily(request))
    elif "time" in words:
        chosen = words.get("time"), words.get("zone"), words.get("weekdays")
        confirm(request, play.set_daily(request, *chosen))
    else:
        _check_not_one_puzzle(request, words)
        confirm_or_ask(request, reschedule(request, words.get("zone"), words.get("weekdays")))
    return True


def _check_not_one_puzzle(request: ChatRequest, words: Words) -> None:
    """Refuse a lone day, as in /daily friday, which may mean that day's puzzle or a weekly post."""
    say, days = request.say, words.get("weekdays", frozenset())
    if len(days) == 1 and "is_weekly" not in words:
        today, (weekday,) = calendar.day_of(request.now, request.zone), days
        which = say(
            "To play that day’s puzzle:\n<code>{command} {date}</code>\n"
            "To get the puzzle on that day each week:\n<code>{command} {day} 09:00</code>",
            command=request.command("daily"),
            date=(today - timedelta((today.weekday() - weekday) % 7)).isoformat(),
            day=wording.weekday_name(say, weekday),
        )
        raise BadArguments(which, buttons.daily(say))


def reschedule(request: ChatRequest, zone: str | None, weekdays: frozenset[int] | None) -> Chat:
    """Change the zone or the days of a chat's daily post, and turn it on if it has an hour."""
    if request.chat.daily_minute is None:
        return play.prepare_daily(request, zone, weekdays)
    return play.set_daily(request, None, zone, weekdays)


def on_switch(request: ChatRequest, press: data.DailyPost) -> None:
    """Handle a button that turns a chat's scheduled post or reminder of the daily puzzle on or off.

    A chat that has never chosen an hour is asked for one. The "on" button is under a greeting,
    which must stay, so its answer is a new message. The "off" button's answer replaces the message
    that had the button.
    """
    if not press.is_on:
        confirm(request, play.stop_daily(request), in_place=True)
        return
    # The button says "every day", so it doesn't bring back the days of an earlier schedule.
    chat = reschedule(request, None, None if request.chat.posts_daily else calendar.EVERY_DAY)
    request.limit_posts(press)
    confirm_or_ask(request, chat)


def confirm_or_ask(request: ChatRequest, chat: Chat, in_place: bool = False) -> None:
    """Confirm a chat's schedule if its daily post is on, or else ask it to choose an hour."""
    if chat.posts_daily:
        confirm(request, chat, in_place)
    else:
        ask_for_hour(request, chat, in_place)


def ask_for_hour(request: ChatRequest, chat: Chat, in_place: bool = False) -> None:
    """Ask at what hour the chat wants its daily puzzle, with a button for each of the 24 hours.

    The hour that is currently set is ticked. Two more buttons let the chat choose its time zone and
    the days of the week. This is the first step of the menu in daily_time.py.
    """
    say = request.say
    hours = [
        choice(f"{hour:02}", hour * 60 == chat.daily_minute, data.DailyTime("hour", hour))
        for hour in range(24)
    ]
    text = lines(
        say("At what hour do you want the daily puzzle?"),
        dotted(
            say("Time zone: {zone}", zone=chat.zone or str(request.zone)),
            wording.daily_days(say, chat),
        ),
    )
    others = [button(say("🌍 Time zone"), data.DailyTime("clocks")), _days_button(say)]
    request.tell("daily time", text, *in_rows(hours, 6), others, in_place=in_place)


def _days_button(say: Language) -> Button:
    return button(say("📆 Days"), data.DailyTime("days"))


def offer(say: Language, chat: Chat) -> list[Button]:
    """Return a list with the button that subscribes a chat to the daily puzzle.

    The list is empty if the chat gets the daily post or reminder already.
    """
    if chat.posts_daily:
        return []
    text = say("⏰ Post the daily every day") if chat.is_group else say("⏰ Remind me of the daily")
    return [button(text, data.DailyPost(1))]


def confirm(request: ChatRequest, chat: Chat, in_place: bool = False) -> None:
    """Tell a chat at what time it will get the daily puzzle, or that this is turned off."""
    say = request.say
    if not chat.posts_daily:
        off = say("I’ve stopped posting the daily.") if chat.is_group else say("No more reminders.")
        request.tell("daily time", off, in_place=in_place)
        return
    promise = settings.daily_promise(say, chat, request.zone)
    change_time = button(say("🕒 Change the time"), data.DailyTime("hours"))
    row = [buttons.daily(say), button(say("Turn off"), data.DailyPost(0))]
    request.tell("daily time", promise, [change_time], [_days_button(say)], row, in_place=in_place)


def reminder(context: ViewContext) -> Content | None:
    """Show the message that reminds a player of today's puzzle, unless they have played it."""
    tx, say = context.tx, context.say
    player = tx.find(Player, telegram_id=context.chat.telegram_id)
    if player is None or not context.chat.posts_daily:
        return None
    today = calendar.day_of(context.now, context.zone)
    daily = contest_state.daily_of(tx, today)
    attempts = tx.all(Game, starter_id=player.id, contest_id=daily.id) if daily else []
    if any(game.revision or game.status != "playing" for game in attempts):
        return None
    streak = records.streak(records.solved_days(tx, player.id), today)
    text = lines(
        say("📅 Today’s puzzle is ready."),
        wording.streak_line(say, streak) if streak else None,
    )
    row = [
        button(say("▶️ Play"), data.Run("daily"), "primary"),
        button(say("Turn off"), data.DailyPost(0)),
    ]
    return Content(text, [row])


def champion_lines(context: ViewContext, daily: Contest) -> list[Markup]:
    """Return the lines that announce new weekly and monthly champions in the daily puzzle's post.

    A champion is new if they were crowned since the previous post. A week or month that ended
    yesterday may have no champion yet, and then its leaders so far are named.
    """
    args = context.message.args
    since_last_post = queries.champions(
        context.tx, context.chat.id, args["since"], 10 * MOST_NAMED_CHAMPIONS
    )
    # Whoever was crowned after this post belongs to the next one, however often this is redrawn.
    crowned = [
        total
        for total in since_last_post
        if total.crowned_at is not None and total.crowned_at <= args["posted_at"]
    ]
    say = context.say
    seasons: dict[calendar.Period, tuple[str, str]] = {
        "week": (N_("👑 Champion of the week: {name}"), N_("Last week’s leader so far: {name}")),
        "month": (N_("👑 Champion of the month: {name}"), N_("Last month’s leader so far: {name}")),
    }
    found = []
    for season, (final, so_far) in seasons.items():
        champions = of_season(crowned, season)
        keys = sorted({total.period for total in champions})[-MOST_NAMED_SEASONS:]
        for key in keys:
            line = _leaders_line(context, final, [each for each in champions if each.period == key])
            found.append(dotted(line, wording.season_name(say, key) if len(keys) > 1 else None))
        if not champions and (leaders := _uncrowned_leaders(context, daily, season)):
            found.append(_leaders_line(context, so_far, leaders))
    return found


def _leaders_line(context: ViewContext, text: str, best: Sequence[Total | Place]) -> Markup:
    """Fill in `text` with the names of the players who share first place, and add their points."""
    say = context.say
    names = Markup(", ").join(
        name_of(context.tx, say, each.player_id, 12) for each in best[:MOST_NAMED_CHAMPIONS]
    )
    return dotted(say(text, name=names), str(best[0].points))


def _uncrowned_leaders(
    context: ViewContext, daily: Contest, season: calendar.Period
) -> list[Place]:
    """Return the provisional winners of the week or month that has just ended.

    The list is empty unless that week or month ended on the day before the daily puzzle `daily`. It
    is also empty once that puzzle's own day is over.
    """
    day = rules.date_of(daily)
    eve = day - timedelta(1)
    has_just_ended = calendar.period_key(season, eve) != calendar.period_key(season, day)
    if not (has_just_ended and rules.takes_players(daily, context.now)):
        return []
    table = standings.table(context, context.chat.id, season, eve, MOST_NAMED_CHAMPIONS, None)
    return [each for each in table if each.place == 1]


def of_season(crowned: list[Total], season: calendar.Period) -> list[Total]:
    """Filter a list of champions down to the weekly ones or the monthly ones, as `season` says."""
    # Only a week's key, such as 2026-W52, has a W in it.
    if season == "week":
        return [total for total in crowned if "W" in total.period]
    return [total for total in crowned if "W" not in total.period]
