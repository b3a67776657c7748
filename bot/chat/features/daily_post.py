"""/daily 09:00: the scoreboard that posts itself, and its news. In private it is a reminder."""

from datetime import timedelta

from markupsafe import Markup

from bot import play
from bot.chat import button_data as data
from bot.chat import buttons
from bot.chat.buttons import Button, button
from bot.chat.features.arguments import Words, time_example
from bot.chat.messages.content import Content, ViewContext
from bot.chat.request import BadArguments, ChatRequest
from bot.play import calendar, contest_state, records, rules, standings
from bot.texts import wording
from bot.texts.language import N_, Language
from bot.texts.markup import dotted, lines, name_of
from storage import queries
from storage.schema import Chat, Contest, Game, Player, Total

MOST_NAMED_CHAMPIONS = 3  # who are level


def set_schedule(request: ChatRequest, words: Words) -> bool:
    """False if they set nothing."""
    say = request.say
    if words.keys().isdisjoint(("time", "zone", "is_on")):
        return False
    if words.get("is_on") is False:
        if words.keys() != {"is_on"}:
            raise BadArguments(say("Either set a time or turn it off."), buttons.how_to_play(say))
        _confirm(request, play.stop_daily(request))
    elif "time" not in words and "zone" in words and request.chat.daily_minute is None:
        raise BadArguments(time_example(request, "daily"), buttons.daily(say))
    else:
        _confirm(request, play.set_daily(request, words.get("time"), words.get("zone")))
    return True


def on_switch(request: ChatRequest, press: data.DailyPost) -> None:
    """A greeting stays as it is, and whatever offered to turn it off gives way to the answer."""
    if press.is_on:
        _confirm(request, play.set_daily(request))
        request.limit_posts(press)
    else:
        _confirm(request, play.stop_daily(request), in_place=True)


def offer(say: Language, chat: Chat) -> list[Button]:
    text = say("⏰ Post the daily every day") if chat.is_group else say("⏰ Remind me of the daily")
    return [] if chat.posts_daily else [button(text, data.DailyPost(1))]


def _confirm(request: ChatRequest, chat: Chat, in_place: bool = False) -> None:
    say, time = request.say, wording.daily_time(chat, request.zone)
    if not chat.posts_daily:
        off = say("I’ve stopped posting the daily.") if chat.is_group else say("No more reminders.")
        request.tell("daily time", off, in_place=in_place)
        return
    text = lines(
        say("⏰ I’ll post the daily puzzle every day at {time}.", time=time)
        if chat.is_group
        else say("⏰ I’ll remind you every day at {time}, unless you’ve played.", time=time),
        time_example(request, "daily"),
    )
    request.tell(
        "daily time", text, [buttons.daily(say), button(say("Turn off"), data.DailyPost(0))]
    )


def reminder(context: ViewContext) -> Content | None:
    tx, say, today = context.tx, context.say, calendar.day_of(context.now, context.zone)
    player, daily = (
        tx.find(Player, telegram_id=context.chat.telegram_id),
        contest_state.daily_of(tx, today),
    )
    if player is None or not context.chat.posts_daily:
        return None
    attempts = tx.all(Game, starter_id=player.id, contest_id=daily.id) if daily else []
    if any(game.revision or game.status != "playing" for game in attempts):
        return None
    streak = records.streak(tx, player.id, today)
    text = lines(
        say("📅 Today’s puzzle is ready."), wording.streak_line(say, streak) if streak else None
    )
    row = [
        button(say("▶️ Play"), data.Run("daily"), "primary"),
        button(say("Turn off"), data.DailyPost(0)),
    ]
    return Content(text, [row])


def champion_lines(context: ViewContext, daily: Contest) -> list[Markup]:
    """Who has been crowned since the last post; or leads what has ended and is not yet settled."""
    tx, say, args, chat_id = context.tx, context.say, context.message.args, context.chat.id
    day, found = rules.date_of(daily), []
    crowned = queries.champions(tx, chat_id, args["since"], 10 * MOST_NAMED_CHAMPIONS)
    crowned = [total for total in crowned if (total.crowned_at or 0) <= args["posted_at"]]
    seasons: dict[calendar.Period, tuple[str, str]] = {
        "week": (N_("👑 Champion of the week: {name}"), N_("Last week, so far: {name}")),
        "month": (N_("👑 Champion of the month: {name}"), N_("Last month, so far: {name}")),
    }
    for season, (final, so_far) in seasons.items():
        last = day - timedelta(1)
        best = [(each.player_id, each.points) for each in of_season(crowned, season)]
        text = final
        has_just_ended = calendar.period_key(season, last) != calendar.period_key(season, day)
        if has_just_ended and not best and rules.takes_players(daily, context.now):
            table = standings.table(context, chat_id, season, last, MOST_NAMED_CHAMPIONS, None)
            best, text = (
                [(each.player_id, each.points) for each in table if each.place == 1],
                so_far,
            )
        if best:
            names = Markup(", ").join(
                name_of(tx, say, each, 12) for each, _ in best[:MOST_NAMED_CHAMPIONS]
            )
            found.append(dotted(say(text, name=names), str(best[0][1])))
    return found


def of_season(crowned: list[Total], season: calendar.Period) -> list[Total]:
    return [total for total in crowned if ("W" in total.period) == (season == "week")]
