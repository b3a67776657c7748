"""/race and /daily, and their scoreboards: the goal, never the scramble, and the standings."""

from dataclasses import replace
from datetime import timedelta

from markupsafe import Markup

from bot import play
from bot.chat import button_data as data
from bot.chat import buttons
from bot.chat.buttons import Keyboard, button
from bot.chat.features import daily_post, matches, photos, questions
from bot.chat.features.arguments import OF_A_RACE, Words
from bot.chat.messages.content import Content, ViewContext
from bot.chat.request import BadArguments, ChatRequest, Toast
from bot.play import GameOptions, contest_state, rules, sources
from bot.texts import results, wording
from bot.texts.markup import bold, dotted, lines, name_of
from storage import queries
from storage.schema import Contest, Deal, Entrant, Match, Question, Scoreboard, Share

MOST_SHOWN = 10
MOST_MATCH_ROWS = 5  # of a match, under its round
MOST_OF_YESTERDAY = 3


def on_race(request: ChatRequest, words: Words) -> None:
    options = replace(
        GameOptions(race_minutes=play.RACE_MINUTES, starts_at=matches.starts_at(request, words)),
        **{field: words[field] for field in (*OF_A_RACE, "rounds") if field in words},
    )
    if not photos.start_on_attached(request, options):
        play.start_race(request, options)


def on_rematch(request: ChatRequest, press: data.Rematch) -> None:
    play.rematch(request, press.race_id)


def on_end_race(request: ChatRequest, press: data.EndRace) -> Toast:
    say, race = request.say_to_player, play.check_may_end_race(request, press.race_id)
    if not request.is_second_tap(press):
        return Toast(say("This ends the race for everyone. If you mean to, tap again."), True)
    play.end_race(request, race.id)
    return Toast(say("The race is over."))


def show_end_question(context: ViewContext, question: Question) -> Content | None:
    say, race = context.say, context.tx.find(Contest, id=question.subject)
    if race is None:
        return None
    text = lines(
        bold(
            say("End the match for everyone?")
            if race.match_id
            else say("End the race for everyone?")
        ),
        wording.describe(say, context.tx.get(Deal, race.deal_id)),
        _status(context, race)[0],
        say("This can’t be undone."),
    )
    return Content(text, questions.answers(context, question, say("End it")))


def on_end_confirmed(request: ChatRequest, question: Question) -> None:
    play.end_race(request, question.subject)


def on_daily(request: ChatRequest, words: Words) -> None:
    if (days_ago := words.get("day")) is not None and len(words) > 1:
        say = request.say
        raise BadArguments(say("Either name a day or set a time."), buttons.how_to_play(say))
    if daily_post.set_schedule(request, words):
        return
    if days_ago:
        request.show_board(play.practise_daily(request, days_ago))
    elif request.chat.is_group:
        play.open_daily_scoreboard(request)
    else:
        request.show_board(play.enter_daily(request))


def scoreboard(context: ViewContext) -> Content | None:
    row = context.tx.find(Scoreboard, id=context.message.subject)
    if row is None:
        return None
    message, contest = context.message, context.tx.get(Contest, row.contest_id)
    is_open, is_unasked = rules.takes_players(contest, context.now), "posted_at" in message.args
    if is_unasked and not (is_open or message.telegram_id):
        return None  # it could not be posted on its day
    deal = context.tx.get(Deal, contest.deal_id)
    caption = lines(
        _heading(context, contest, deal),
        *_status(context, contest),
        *_tables(context, contest),
        *(_news(context, contest) if is_unasked else ()),
    )
    left = (contest.ends_at if is_open else rules.ranks_until(contest)) - context.now
    return Content(
        caption,
        _keyboard(context, row, contest),
        context.whole(deal),
        lasts=left if rules.is_daily(contest) and left > 0 else None,
        is_over=not is_open,
        is_pinned=is_unasked and context.chat.posts_daily,
    )


def _match_of(context: ViewContext, contest: Contest) -> Match | None:
    """One of a single round reads like any race."""
    match = context.tx.find(Match, id=contest.match_id)
    return match if match and match.rounds > 1 else None


def _heading(context: ViewContext, contest: Contest, deal: Deal) -> Markup:
    say, match = context.say, _match_of(context, contest)
    match rules.kind_of(contest):
        case "daily":
            return bold(wording.daily_title(say, contest))
        case "race":
            title = say("🏁 Race")
    if match and contest.round == 1 and not rules.has_opened(contest):
        title = say.plural("🏁 Match of {n} round", "🏁 Match of {n} rounds", match.rounds)
    elif match:
        title = "🏁 " + wording.round_name(say, contest, match)
    return dotted(bold(title), wording.grid(deal.size), wording.level_name(say, deal.level))


def _status(context: ViewContext, contest: Contest) -> list[Markup | None]:
    say, zone = context.say, context.zone_in(context.chat)
    aim = wording.aim_of(say, contest)
    match rules.phase_of(contest, context.now):
        case "over" | "called_off":
            return [say("Finished")]
        case "grace":
            return [dotted(say("Finished"), say("places so far"))]
        case "waiting":
            countdown = say(
                "starts {when}", when=wording.when(say, rules.opening_time(contest), zone)
            )
        case "open":
            if rules.is_daily(contest):
                return [dotted(aim, say("places so far"))]
            countdown = say("ends {when}", when=wording.when(say, contest.ends_at, zone))
    return [
        dotted(aim, countdown),
        None if context.chat.is_group else say("Forward this to challenge your friends."),
    ]


def _tables(context: ViewContext, contest: Contest) -> list[Markup | str]:
    say, match, parts = context.say, _match_of(context, contest), list[Markup | str]()
    if rules.is_waiting(contest):
        entrants = context.tx.all(Entrant, match_id=contest.match_id)
        parts += [say("Joined: {count}", count=sum(each.is_taking_part for each in entrants))]
    elif rules.has_opened(contest):
        parts += ["", _standings(context, contest)]
    if match and not contest.is_closed:
        most = MOST_SHOWN if rules.is_waiting(contest) else MOST_MATCH_ROWS
        if rows := matches.table(context, match.id, most):
            parts += ["", bold(say("The match so far")), *rows]
    return parts


def _news(context: ViewContext, daily: Contest) -> list[Markup | str]:
    say, parts = context.say, list[Markup | str]()
    last = contest_state.daily_of(context.tx, rules.date_of(daily) - timedelta(1))
    if last and (rows := _ranked_rows(context, last, MOST_OF_YESTERDAY)):
        is_final = not rules.can_rank(last, context.now)
        title = wording.day_name(say, rules.date_of(last)) if is_final else say("Yesterday, so far")
        parts += ["", bold(title), *rows]
    titles = daily_post.champion_lines(context, daily)
    return [*parts, "", *titles] if titles else parts


def _keyboard(context: ViewContext, row: Scoreboard, contest: Contest) -> Keyboard:
    say = context.say
    if not rules.takes_players(contest, context.now):
        return [[buttons.daily(say)]] if rules.is_daily(contest) else []
    join_buttons = matches.join_buttons(context, row, contest)
    # A private race's scoreboard has only links, since forwarding drops any other keyboard.
    if rules.is_daily(contest) or not context.chat.is_group:
        return join_buttons
    end = buttons.end_match if _match_of(context, contest) else buttons.end_race
    return [*join_buttons, [end(say, contest.id)]]


def podium(context: ViewContext) -> Content | None:
    say, race = context.say, context.tx.find(Contest, id=context.message.subject)
    if race is None:
        return None
    deal, match = context.tx.get(Deal, race.deal_id), _match_of(context, race)
    if rules.is_called_off(race) and race.round == 1:
        text = say("The match has been called off.")
    elif match:
        rows = matches.table(context, match.id, MOST_SHOWN) or [say("Nobody finished.")]
        text = lines(bold(say("🏆 The match is over")), "", *rows)
    else:
        heading = bold(say("🏁 The race is over"))
        text = lines(heading, wording.describe(say, deal), "", _standings(context, race))
    rematch = [button(say("🔁 Rematch"), data.Rematch(race.id), style="primary")]
    # Its racers can go on practising on it.
    take_down = [button(say("🗑 Take the photo down"), data.TakeDown(deal.id))]
    return Content(text, [rematch, take_down] if sources.source_of(deal) == "upload" else [rematch])


def crowded(context: ViewContext) -> Content:
    say = context.say
    return Content(
        say("Crowded? In a race, everyone gets a board of their own."), [[buttons.race(say)]]
    )


def _ranked_rows(context: ViewContext, contest: Contest, most: int) -> list[Markup]:
    tx, say = context.tx, context.say
    best = queries.best_ranked(
        tx, contest.id, most, contest_state.rivals_chat_id(contest, context.chat.id)
    )
    order = [game.score for game in best]
    rows = []
    for game in best:
        time, moves = results.time_of(say, game), wording.moves(say, game.moves)
        match rules.of(contest).ranks_by:
            case "time":
                result = [time, moves]
            case "moves":
                result = [moves, time]
        who = Markup("{} {}").format(
            wording.rank_mark(order.index(game.score) + 1), name_of(tx, say, game.starter_id, 12)
        )
        share = tx.find(Share, game_id=game.id) if contest.is_closed else None
        earned = bold(f"+{share.points}") if share else None
        rows.append(dotted(who, *result, earned))
    return rows


def _standings(context: ViewContext, contest: Contest) -> Markup:
    tx, say = context.tx, context.say
    among = contest_state.rivals_chat_id(contest, context.chat.id)
    rows = _ranked_rows(context, contest, MOST_SHOWN)
    rest = queries.count_ranked(tx, contest.id, among=among) - len(rows)
    is_open = rules.takes_players(contest, context.now)
    playing = (
        queries.count_playing(tx, contest.id, among)
        if is_open and not rules.is_daily(contest)
        else 0
    )
    if not rows:
        rows.append(say("Nobody has finished yet.") if is_open else say("Nobody finished."))
    footer = dotted(
        say("and {count} more", count=rest) if rest else None,
        say("Playing now: {count}", count=playing) if playing else None,
    )
    return lines(*rows, footer or None)
