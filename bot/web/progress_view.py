"""Builds a player's own page in the Mini App: their streak, records, groups and past solves."""

from datetime import date, timedelta

from msgspec.structs import replace

from bot import play
from bot.engine import targets
from bot.play import calendar, progress, records, state
from bot.play.act import Act
from bot.texts import bests, results, wording
from bot.texts.language import Language
from bot.texts.markup import dotted, plain
from bot.web import offers
from bot.web.home_view import day_of
from bot.web.readers import group_name, thumbnail_of, title_for
from bot.web.view_types import Bests, Calendar, Link, ProgressView, Solve
from storage import history
from storage.schema import Chat, Deal, Game

SOLVES_A_PAGE = 15
WEEKS_A_PAGE = 5
MOST_GROUPS = 50


def page(act: Act, say: Language, target: targets.ProgressTarget) -> ProgressView:
    """Return the player's own page, with the weeks and the solves that `target` names."""
    tx, player_id = act.tx, act.known_player.id
    today, kept = calendar.day_of(act.now, act.zone), records.of_player(tx, player_id)
    won = history.wins_before(tx, player_id, target.before or None, SOLVES_A_PAGE + 1)
    shown = won[:SOLVES_A_PAGE]
    games, solved = tx.by_id(Game, shown), records.solved_days(tx, player_id)
    return ProgressView(
        target=targets.write(target),
        solves=sum(record.solves for record in kept),
        stars=progress.total_stars(act, progress.ratings(tx, act.chat.id)),
        streak=records.streak(solved, today),
        longest_streak=records.longest_streak(solved),
        calendar=_calendar(say, target, solved, today),
        bests=[
            Bests(
                title=bests.heading(say, record),
                solves=plain(bests.solves(say, record.solves)),
                lines=list(map(plain, bests.lines_of(say, record))),
            )
            for record in kept
        ],
        footnote=plain(bests.footnote(say)),
        groups=_groups(act, say),
        wins=[_solve(act, say, games[game_id]) for game_id in shown if game_id in games],
        newer=_newer(act, target),
        older=targets.write(replace(target, before=shown[-1])) if won != shown else None,
    )


def _calendar(
    say: Language, target: targets.ProgressTarget, solved: set[date], today: date
) -> Calendar:
    """Return some weeks of the streak's calendar, each starting on the locale's first weekday.

    The calendar is paged by weeks, because early in a month a page for that month would show almost
    nothing of a streak.
    """
    days_into_week = (today.weekday() - say.locale.first_week_day) % 7
    first = today - timedelta(days_into_week, weeks=target.weeks_ago + WEEKS_A_PAGE - 1)
    days = [first + timedelta(past) for past in range(7 * WEEKS_A_PAGE)]
    earliest = min({*solved, today - timedelta(play.PRACTICE_DAYS)})

    def ending(weeks_ago: int) -> str:
        return targets.write(replace(target, weeks_ago=max(0, weeks_ago)))

    return Calendar(
        title=wording.span_of_months(say, first, min(days[-1], today)),
        weekdays=[wording.weekday_initial(say, day) for day in days[:7]],
        days=[day_of(say, day, str(day.day), solved, today) for day in days if day <= today],
        earlier=ending(target.weeks_ago + WEEKS_A_PAGE) if earliest < first else None,
        later=ending(target.weeks_ago - WEEKS_A_PAGE) if target.weeks_ago else None,
    )


def _groups(act: Act, say: Language) -> list[Link]:
    """Return a link to the leaderboard of each group that the player is on record in."""
    members = offers.open_memberships(act.tx, act.known_player, MOST_GROUPS)
    return [
        Link(
            targets.write(targets.LeadersTarget(group.id, "week")),
            group_name(say, group),
        )
        for member in members
        if (group := act.tx.get(Chat, member.chat_id)).removed_at is None and not group.is_venue
    ]


def _solve(act: Act, say: Language, won: Game) -> Solve:
    """Return a won game's entry in the list of past solves."""
    deal = act.tx.get(Deal, won.deal_id)
    is_shared = won.chat_id != act.chat.id
    title = dotted(title_for(say, deal.picture_name), wording.grid(deal.size))
    detail = dotted(wording.moves(say, won.moves), results.time_of(say, won))
    return Solve(
        target=targets.write(targets.GameTarget(won.id)),
        picture=thumbnail_of(act, deal),
        title=plain(dotted(title, say("together") if is_shared else None)),
        detail=plain(detail),
        stars=state.stars_of(won, deal),
        at=won.touched_at,
    )


def _newer(act: Act, target: targets.ProgressTarget) -> str | None:
    """Return the target of the page of newer solves, or None on the first page."""
    if not target.before:
        return None
    above = history.wins_from(act.tx, act.known_player.id, target.before, SOLVES_A_PAGE + 1)
    return targets.write(replace(target, before=above[-1] if len(above) > SOLVES_A_PAGE else 0))
