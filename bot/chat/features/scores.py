"""Handles /top, which shows a chat's leaderboard, and /stats, which shows a player's records."""

from functools import partial

from markupsafe import Markup

from bot.chat import button_data as data
from bot.chat import buttons
from bot.chat.buttons import choice, in_rows
from bot.chat.features import mini_app, pages
from bot.chat.features.daily_post import of_season
from bot.chat.features.words import Words
from bot.chat.messages.content import Content, ViewContext
from bot.chat.request import ChatRequest
from bot.engine import targets
from bot.play import Place, calendar, records, standings
from bot.play.act import Context
from bot.texts import bests, wording
from bot.texts.language import Language
from bot.texts.markup import bold, dotted, lines, name_of
from storage import queries
from storage.schema import Player, Record

MOST_PAST_CHAMPIONS = 4


def on_top(request: ChatRequest, words: Words) -> None:
    """Handle /top by posting the chat's leaderboard. The default period is this week."""
    period = words.get("period", "week")
    # Waiting messages with the same subject merge into one. So the subject encodes the period, and
    # also the requester if the table has an extra row for them below the leaders.
    requester = (request.player_id or 0) if _may_need_own_row(request, period) else 0
    subject = requester * len(calendar.PERIODS) + calendar.PERIODS.index(period)
    request.post("top", subject, period=period, asker=request.player_id)


def _may_need_own_row(request: ChatRequest, period: calendar.Period) -> bool:
    """Tell whether the actor may stand below the leaderboard's first page.

    While a running contest is crowded, the answer is always True, because the table is then too
    costly to work out at every request.
    """
    if standings.has_crowd(request.tx, request.chat.id):
        return True
    table = _table(request, request.chat.id, period, request.player_id, start=0)
    return request.is_one_of(*(place.player_id for place in table[pages.MOST_ROWS :]))


def on_period(request: ChatRequest, press: data.Top) -> None:
    """Handle a period button (such as Week) under the leaderboard by showing that period's leaders.

    The same message is edited to show them.
    """
    request.post("top", period=press.period, asker=request.player_id, in_place=True)


def on_page(request: ChatRequest, press: data.TopPage) -> None:
    asker = request.player_id
    request.post("top", period=press.period, start=press.start, asker=asker, in_place=True)


def on_stats(request: ChatRequest, _: Words) -> None:
    request.post("stats", request.known_player.id)


def top(context: ViewContext) -> Content:
    """Show a chat's leaderboard for one period, such as this week.

    The message also gives the place of the player who asked for it, and recent champions.
    """
    tx, say, args = context.tx, context.say, context.message.args
    period = args["period"]
    requester = tx.find(Player, id=args.get("asker"))
    names = {each: wording.period_name(say, each) for each in calendar.PERIODS}
    asker, start = requester.id if requester else None, args.get("start", 0)
    table = _table(context, context.chat.id, period, asker, start)
    page = pages.of_places(context, table, start, asker)
    rows = page.lines()
    if rows and asker and page.own is None:
        rows.append(say("{name}: no points yet", name=name_of(tx, say, asker)))
    heading = dotted(bold(say("🏆 Leaders")), names[period], say("so far") if rows else None)
    text = lines(
        heading,
        "",
        *(rows or [say("No points yet.")]),
        *_champions(context, period),
        "",
        _points_legend(context),
    )
    tabs = [choice(name, each == period, data.Top(each)) for each, name in names.items()]
    whole = mini_app.whole_table(context, targets.LeadersTarget(context.chat.id, period))
    keyboard = [*page.keyboard(partial(data.TopPage, period), whole), *in_rows(tabs, 2)]
    if not rows:
        keyboard.append([buttons.new_game(say)])
    return Content(text, keyboard)


def _table(
    context: Context, chat_id: int, period: calendar.Period, own: int | None, start: int
) -> list[Place]:
    """Return a chat's current leaderboard, up to one row past the page that begins at `start`.

    If the player whose id is `own` ranks lower, their row is added at the end.
    """
    today = calendar.day_of(context.now, context.zone)
    return standings.table(context, chat_id, period, today, start + pages.MOST_ROWS + 1, own)


def _champions(context: ViewContext, period: calendar.Period) -> list[Markup | str]:
    """Return the leaderboard's lines that name the winners of recent weeks or months.

    The all-time leaderboard names both, and today's names neither.
    """
    if period == "today":
        return []
    tx, say = context.tx, context.say
    crowned = queries.champions(tx, context.chat.id, since=0, most=100)
    # After downtime, the champions of several periods are crowned at the same moment.
    crowned.sort(key=lambda total: (total.crowned_at, total.period), reverse=True)
    if period != "all":
        crowned = of_season(crowned, period)
    rows = [
        Markup("👑 {}: {}").format(
            wording.season_name(say, total.period), name_of(tx, say, total.player_id, 12)
        )
        for total in crowned[:MOST_PAST_CHAMPIONS]
    ]
    return ["", *rows] if rows else []


def _points_legend(context: ViewContext) -> Markup:
    """Return the leaderboard's footnote, which says how points are earned."""
    say = context.say
    by_size = "/".join(map(str, standings.POINTS_BY_SIZE.values()))
    rules = [
        say(
            "A solve earns {points} points, by board size. Hard earns double, and easy earns none.",
            points=by_size,
        ),
        say(
            "In a race or the daily, each rival you beat adds {each}."
            " In a crowd each adds less, so that first place adds {most}.",
            each=standings.FOR_EACH_BEATEN,
            most=standings.MOST_FOR_PLACE,
        ),
    ]
    if context.chat.is_group:
        rules.append(say("Playing alone earns at most {most} a day.", most=standings.MOST_ALONE))
    return Markup("<i>{}</i>").format(lines(*rules))


def stats(context: ViewContext) -> Content | None:
    """Show a player's statistics: puzzles solved, daily streak, and records by board size and
    level.
    """
    tx, say = context.tx, context.say
    player = tx.find(Player, id=context.message.subject)
    if player is None:
        return None
    kept = records.of_player(tx, player.id)
    solved = records.solved_days(tx, player.id)
    streak = records.streak(solved, calendar.day_of(context.now, context.zone))
    longest = records.longest_streak(solved)
    summary = dotted(
        bests.solves(say, sum(record.solves for record in kept)),
        wording.streak_line(say, streak) if streak else None,
    )
    text = lines(
        bold(Markup("📊 {}").format(name_of(tx, say, player.id))),
        summary,
        say("Longest streak: {days}", days=longest) if longest > 1 else None,
        *(_record_lines(say, record) for record in kept),
        "",
        Markup("<i>{}</i>").format(bests.footnote(say)),
    )
    app = mini_app.way_in(context.api, context.chat, say, targets.ProgressTarget())
    return Content(text, [[buttons.new_game(say), buttons.daily(say)], app])


def _record_lines(say: Language, record: Record) -> Markup:
    """Return the lines of /stats for one board size and level, of which the first is blank."""
    heading = dotted(bold(bests.heading(say, record)), bests.solves(say, record.solves))
    return lines("", heading, *bests.lines_of(say, record))
