"""/top and /stats."""

from markupsafe import Markup

from bot import play
from bot.chat import button_data as data
from bot.chat import buttons
from bot.chat.buttons import choice
from bot.chat.features.arguments import Words
from bot.chat.messages.content import Content, ViewContext
from bot.chat.request import ChatRequest
from bot.play import state
from bot.puzzle.board import SIZES
from bot.texts import wording
from bot.texts.language import Language
from bot.texts.markup import bold, dotted, lines, name_of
from storage import queries
from storage.schema import Player, Record

MOST_LEADERS = 10


def on_top(request: ChatRequest, words: Words) -> None:
    request.post("top", period=words.get("period", "week"))


def on_period(request: ChatRequest, press: data.Top) -> None:
    request.post("top", period=press.period, in_place=True)


def on_stats(request: ChatRequest, _: Words) -> None:
    request.post("stats", request.known_player.id)


def top(context: ViewContext) -> Content:
    say, period = context.say, context.message.args["period"]
    names: dict[state.Period, str] = {
        "today": say("Today"),
        "week": say("Week"),
        "all": say("All time"),
    }
    key = state.period_key(period, state.day_of(context.now, context.zone))
    leaders = queries.leaders(context.tx, context.chat.id, key, MOST_LEADERS)
    points = [total.points for total in leaders]
    rows = [
        Markup("{} {} · {}").format(
            wording.rank_mark(points.index(total.points) + 1),
            name_of(context.tx, say, total.player_id),
            bold(str(total.points)),
        )
        for total in leaders
    ]
    rules = say(
        "<i>Points for a solve: {points} by size, doubled on hard, shared by useful moves."
        " Easy boards, hints and repeats earn none.</i>",
        points="/".join(map(str, play.POINTS_BY_SIZE.values())),
    )
    heading = dotted(bold(say("🏆 Leaders")), names[period])
    text = lines(heading, "", *(rows or [say("No points yet.")]), "", rules)
    tabs = [choice(name, each == period, data.Top(each)) for each, name in names.items()]
    return Content(text, [tabs] if rows else [tabs, [buttons.new_game(say)]])


def stats(context: ViewContext) -> Content | None:
    tx, say = context.tx, context.say
    player = tx.find(Player, id=context.message.subject)
    if player is None:
        return None
    levels = list(wording.LEVEL_WORDS)
    records = tx.all(Record, player_id=player.id)
    records.sort(key=lambda record: (record.size, levels.index(record.level)))
    streak = state.streak(tx, player.id, state.day_of(context.now, context.zone))
    longest = state.longest_streak(tx, player.id)
    summary = dotted(
        _solves(say, sum(record.solves for record in records)),
        wording.streak_line(say, streak) if streak else None,
    )
    text = lines(
        bold(Markup("📊 {}").format(name_of(tx, say, player.id))),
        summary,
        say("Longest streak: {days}", days=longest) if longest > 1 else None,
        *(_record(say, record) for record in records),
        "",
        say("<i>Records come from solo games with no hint or undo.</i>"),
    )
    return Content(text, [[buttons.new_game(say), buttons.daily(say)]])


def _record(say: Language, record: Record) -> Markup:
    is_classic = record.size not in SIZES
    kind = say("{tiles}-puzzle", tiles=record.size) if is_classic else wording.grid(record.size)
    heading = bold(f"{kind} {wording.level_name(say, record.level)}")
    best_moves = None
    if record.best_moves is not None:
        excess = record.best_moves - (record.best_moves_par or 0)
        best_moves = say("Closest to par: {moves} over", moves=wording.moves(say, excess))
        best_moves = best_moves if excess > 0 else say("⭐ Par reached")
    in_app = _times(say, record.app_best_time, record.app_recent_times)
    return lines(
        "",
        dotted(heading, _solves(say, record.solves)),
        best_moves,
        *_times(say, record.best_time, record.recent_times),
        *(Markup("📱 {}").format(line) for line in in_app),
    )


def _times(say: Language, best: int | None, recent: list[int]) -> list[Markup]:
    averages = [
        say("Average of {count}: {time}", count=count, time=say.duration(time))
        for count in (5, state.LONGEST_AVERAGE)
        if (time := state.average(recent, count)) is not None
    ]
    return [] if best is None else [say("Fastest: {time}", time=say.duration(best)), *averages]


def _solves(say: Language, count: int) -> Markup:
    return say.plural("{n} solve", "{n} solves", count)
