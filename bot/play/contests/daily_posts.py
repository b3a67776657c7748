"""Posts the daily puzzle on the days and at the time that a chat has set.

A group gets the daily's scoreboard, and a private chat gets a reminder.
"""

from collections.abc import Set
from dataclasses import replace
from datetime import timedelta

from bot.base.clock import DAY
from bot.play import calendar
from bot.play.act import Act, Context, act_in
from bot.play.changes import DailyDue, DailyTimeChanged
from bot.play.contests import contest_state, dailies
from bot.play.refusals import AdminsOnly, InvalidRequest
from storage import jobs, listings
from storage.listings import Table
from storage.schema import Chat, Scoreboard
from storage.transaction import Transaction

# The posts stop in a chat that has not used the bot for this many days.
IGNORED_DAYS = 14


def set_daily(
    act: Act, minute: int | None = None, zone: str | None = None, weekdays: Set[int] | None = None
) -> Chat:
    """Turn on the posting of the daily puzzle in a chat, at `minute` minutes after midnight in
    `zone`, on these days of the week.

    What is not given stays as it was. A chat that has never set a time gets the present one.
    """
    act = replace(act, chat=prepare_daily(act, zone, weekdays))
    if minute is None:
        kept = act.chat.daily_minute
        present = calendar.minute_of(act.now, act.zone_in(act.chat))
        minute = present if kept is None else kept
    if not 0 <= minute < 24 * 60:
        raise InvalidRequest
    chat = act.tx.change(
        act.chat,
        posts_daily=True,
        daily_minute=minute,
        # A negative topic is the comments under one channel post, which nobody reads for long.
        daily_topic=max(act.topic, 0),
        daily_posted_at=act.chat.daily_posted_at if act.chat.posts_daily else act.now,
        used_at=act.now,
    )
    jobs.schedule(act.tx, "daily", chat.id, _next_at(act, chat))
    act.tx.emit(DailyTimeChanged(chat.id))
    return chat


def prepare_daily(act: Act, zone: str | None = None, weekdays: Set[int] | None = None) -> Chat:
    """Store the time zone or weekdays of a chat's daily post, without scheduling the post.

    This is for a chat that has yet to choose an hour. What is not given stays as it was.
    """
    if not act.is_admin():
        raise AdminsOnly
    weekdays = act.chat.daily_weekdays if weekdays is None else weekdays
    if not (weekdays and weekdays <= calendar.EVERY_DAY):
        raise InvalidRequest
    skipped = sorted(calendar.EVERY_DAY - weekdays)
    return act.tx.change(act.chat, zone=zone or act.chat.zone, skipped_weekdays=skipped)


def stop_daily(act: Act) -> Chat:
    """Stop posting the daily puzzle in the actor's chat, if the actor is an admin."""
    if not act.is_admin():
        raise AdminsOnly
    return cancel_daily(act.tx, act.chat.id)


def cancel_daily(tx: Transaction, chat_id: int) -> Chat:
    """Stop posting the daily puzzle in a chat, with no permission check.

    This is for a chat that has removed the bot, or that ignores it.
    """
    chat = tx.get(Chat, chat_id)
    if chat.posts_daily:
        jobs.cancel(tx, "daily", chat.id)
        tx.emit(DailyTimeChanged(chat.id))
    return tx.change(chat, posts_daily=False)


def post_daily(context: Context, chat_id: int) -> None:
    """Have today's puzzle posted in a chat at its scheduled time, and schedule the next post.

    If the chat has removed the bot or has long ignored it, the posts are turned off instead.
    """
    tx, now = context.tx, context.now
    if (chat := tx.find(Chat, id=chat_id, posts_daily=True)) is None:
        return
    today = calendar.day_of(now, context.zone)
    if chat.is_group and _was_played(context, chat):
        chat = tx.change(chat, used_at=max(chat.used_at, now - DAY))
    if chat.removed_at or now > chat.used_at + IGNORED_DAYS * DAY:
        cancel_daily(tx, chat.id)
        return
    jobs.schedule(tx, "daily", chat.id, following := _next_at(context, chat))
    zone, weekdays = context.zone_in(chat), chat.daily_weekdays
    due_at = calendar.last_time(now, chat.daily_minute or 0, zone, weekdays)
    # A post is late if downtime has delayed it until after its puzzle's day. A late post is dropped
    # if the chat skips today, or if the next post will also be for today's puzzle. Two posts that
    # are on time both go out, even if a clock change gives them the same puzzle.
    is_late = calendar.day_of(due_at, context.zone) != today
    is_day_off = calendar.day_of(now, zone).weekday() not in weekdays
    if not (is_late and (is_day_off or calendar.day_of(following, context.zone) == today)):
        act = act_in(context, chat, chat.daily_topic)
        scoreboard_id = dailies.daily_scoreboard(act).id if chat.is_group else None
        tx.emit(DailyDue(chat.id, scoreboard_id, chat.daily_posted_at))
        tx.change(chat, daily_posted_at=now)


def _next_at(context: Context, chat: Chat) -> int:
    zone = context.zone_in(chat)
    return calendar.next_time(context.now, chat.daily_minute or 0, zone, chat.daily_weekdays)


def _was_played(context: Context, chat: Chat) -> bool:
    """Tell whether any of a group's players played the puzzle of its last post, or yesterday's.

    A puzzle counts only if the group had a scoreboard for it. The daily is played in private, so a
    group can be silent and still want its post.
    """
    tx = context.tx
    yesterday = calendar.day_of(context.now, context.zone) - timedelta(1)
    for day in {yesterday, calendar.day_of(chat.daily_posted_at, context.zone)}:
        daily = contest_state.daily_of(tx, day)
        is_shown = daily and tx.find(Scoreboard, contest_id=daily.id, chat_id=chat.id)
        if daily and is_shown and listings.order(tx, Table(daily.id, chat.id), listings.WHOLE, 1):
            return True
    return False
