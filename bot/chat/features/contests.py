"""Handles /race and /daily, and shows their scoreboards and a race's final result.

A scoreboard shows the finished picture and the standings. It never shows the shuffled board, which
a player must not see before their clock starts.
"""

from dataclasses import replace
from datetime import timedelta

from markupsafe import Markup

from bot import play
from bot.chat import button_data as data
from bot.chat import buttons
from bot.chat.buttons import Button, Keyboard, button
from bot.chat.features import daily_post, matches, photos, questions
from bot.chat.features.arguments import game_options
from bot.chat.features.words import Words
from bot.chat.messages.content import Content, ViewContext
from bot.chat.request import BadArguments, ChatRequest, Toast
from bot.play import contest_state, race_state, rules, sources
from bot.texts import matches as match_texts
from bot.texts import results, wording
from bot.texts.language import Language
from bot.texts.markup import bold, dotted, lines, name_of
from storage import queries
from storage.schema import Contest, Deal, Match, Question, Scoreboard, Share

# A table of standings has at most this many rows.
MOST_SHOWN = 10
# A match's table is shorter when it stands under the table of a round that is being played.
MOST_MATCH_ROWS = 5
# A scheduled post of the daily puzzle names this many of the previous day's best players.
MOST_OF_YESTERDAY = 3


def on_race(request: ChatRequest, words: Words) -> None:
    """Handle /race by starting a race, or by setting up a match of several races.

    If the command comes with a photo, the puzzle is made from that photo.
    """
    options = replace(
        game_options(words),
        race_minutes=words.get("race_minutes", play.RACE_MINUTES),
        starts_at=matches.starts_at(request, words),
        zone=matches.start_zone(request, words),
    )
    if not photos.start_on_attached(request, options):
        play.start_race(request, options)


def on_rematch(request: ChatRequest, press: data.Rematch) -> None:
    play.rematch(request, press.race_id)


def on_end_race(request: ChatRequest, press: data.EndRace) -> Toast:
    """Handle the button that ends a race or a match for everyone.

    While anyone is playing, the first tap only shows a warning, and the second tap ends it.
    """
    say = request.say_to_player
    race = play.check_may_end_race(request, press.race_id)
    if not (race_state.are_all_done(request.tx, race) or request.is_second_tap(press)):
        warning = say("This ends the race for everyone. If you mean to, tap again.")
        return Toast(warning, is_alert=True)
    play.end_race(request, race.id)
    return Toast(say("The race is over."))


def show_end_question(context: ViewContext, question: Question) -> Content | None:
    """Show the message in which /stop asks for confirmation before it ends a race or a match."""
    say = context.say
    race = context.tx.find(Contest, id=question.subject)
    if race is None:
        return None
    if race.match_id:
        heading = say("End the match for everyone?")
    else:
        heading = say("End the race for everyone?")
    text = lines(
        bold(heading),
        wording.describe(say, context.tx.get(Deal, race.deal_id)),
        _status(context, race)[0],
        say("This can’t be undone."),
    )
    return Content(text, questions.answers(context, question, say("End it")))


def on_end_confirmed(request: ChatRequest, question: Question) -> None:
    play.end_race(request, question.subject)


def on_daily(request: ChatRequest, words: Words) -> None:
    """Handle /daily, which by default starts today's daily puzzle.

    With a day, it starts a practice game on that day's puzzle. With a time, it has the puzzle
    posted at that time every day. A group gets today's scoreboard, since each player's board is in
    their private chat.
    """
    days_ago = words.get("day")
    if days_ago is not None and len(words) > 1:
        say = request.say
        both = say(
            "Either name a day to play, or set a time to get the puzzle every day, but not both."
        )
        raise BadArguments(both, buttons.how_to_play(say))
    if daily_post.set_schedule(request, words):
        return
    if days_ago:
        request.show_board(play.practise_daily(request, days_ago))
    elif request.chat.is_group:
        play.open_daily_scoreboard(request)
    else:
        request.show_board(play.enter_daily(request))


def scoreboard(context: ViewContext) -> Content | None:
    """Show a contest's scoreboard: its picture, its standings and the buttons to play it."""
    row = context.tx.find(Scoreboard, id=context.message.subject)
    if row is None:
        return None
    message = context.message
    contest = context.tx.get(Contest, row.contest_id)
    is_open = rules.takes_players(contest, context.now)
    # Only a scheduled post of the daily puzzle has this argument.
    is_unasked = "posted_at" in message.args
    if is_unasked and not is_open and not message.telegram_id:
        # The scoreboard could not be posted on its day, and is of no use afterwards.
        return None
    deal = context.tx.get(Deal, contest.deal_id)
    caption = lines(
        _heading(context, contest, deal),
        *_status(context, contest),
        *_tables(context, contest),
        *(_news(context, contest) if is_unasked else ()),
    )
    # A daily changes phase by the clock alone, so its scoreboard asks to be redrawn at that time.
    phase_ends_at = contest.ends_at if is_open else rules.ranks_until(contest)
    left = phase_ends_at - context.now
    return Content(
        caption,
        _keyboard(context, row, contest),
        context.whole(deal),
        lasts=left if rules.is_daily(contest) and left > 0 else None,
        is_over=not is_open,
        is_pinned=is_unasked and context.chat.posts_daily,
    )


def _match_of(context: ViewContext, contest: Contest) -> Match | None:
    """Return the multi-round match that a contest belongs to, or None if there is none.

    A match of a single round is only a race with a set start, so it gives None too.
    """
    match = context.tx.find(Match, id=contest.match_id)
    return match if match and match.rounds > 1 else None


def _heading(context: ViewContext, contest: Contest, deal: Deal) -> Markup:
    """Return a scoreboard's title line, which says what contest it is for."""
    say = context.say
    match rules.kind_of(contest):
        case "daily":
            return bold(wording.daily_title(say, contest))
        case "race":
            title = say("🏁 Race")
    match = _match_of(context, contest)
    if match and contest.round == 1 and not rules.has_opened(contest):
        title = say.plural("🏁 Match of {n} round", "🏁 Match of {n} rounds", match.rounds)
    elif match:
        title = "🏁 " + wording.round_name(say, contest, match)
    return dotted(bold(title), wording.grid(deal.size), wording.level_name(say, deal.level))


def _status(context: ViewContext, contest: Contest) -> list[Markup | None]:
    """Return a scoreboard's status lines, which say how the contest is won and when it starts or
    ends.
    """
    say = context.say
    zone = context.zone_in(context.chat)
    aim = wording.aim_of(say, contest)
    match rules.phase_of(contest, context.now):
        case "over":
            return [say("Finished")]
        case "called_off":
            return [say("Not played")]
        case "grace":
            return [dotted(say("Finished"), say("places so far"))]
        case "waiting":
            opens_at = rules.opening_time(contest)
            countdown = say("starts {when}", when=wording.when(say, opens_at, zone))
        case "open":
            if rules.is_daily(contest):
                return [dotted(aim, say("places so far"))]
            countdown = say("ends {when}", when=wording.when(say, contest.ends_at, zone))
    note = None
    if not context.chat.is_group:
        note = say("Forward this to challenge your friends.")
    elif race_state.are_all_done(context.tx, contest):
        note = say("Everyone who has joined is done.")
    return [dotted(aim, countdown), matches.start_as_given(context, contest), note]


def _tables(context: ViewContext, contest: Contest) -> list[Markup | str]:
    """Return the lines of standings that make up the body of a scoreboard.

    The contest's own standings come first. If it is a round of a match, the match's standings
    follow. A round that is still to open has the number of entrants in place of its own standings.
    """
    say = context.say
    match = _match_of(context, contest)
    parts: list[Markup | str] = []
    if rules.is_waiting(contest):
        joined = contest_state.entrants_taking_part(context.tx, contest)
        parts.append(say("Joined: {count}", count=len(joined)))
    elif rules.has_opened(contest):
        parts += ["", _standings(context, contest)]
    if match and not contest.is_closed:
        most = MOST_SHOWN if rules.is_waiting(contest) else MOST_MATCH_ROWS
        if rows := matches.table(context, match.id, most):
            parts += ["", bold(say("The match so far")), *rows]
    return parts


def _news(context: ViewContext, daily: Contest) -> list[Markup | str]:
    """Return the lines about yesterday's best players and new champions, for a daily puzzle's post.

    Only a post that is sent at the chat's scheduled time has these lines.
    """
    say = context.say
    parts: list[Markup | str] = []
    last = contest_state.daily_of(context.tx, rules.date_of(daily) - timedelta(1))
    if last and (rows := _ranked_rows(context, last, MOST_OF_YESTERDAY)):
        is_final = not rules.can_rank(last, context.now)
        title = wording.day_name(say, rules.date_of(last)) if is_final else say("Yesterday, so far")
        parts += ["", bold(title), *rows]
    if champions := daily_post.champion_lines(context, daily):
        parts += ["", *champions]
    return parts


def _keyboard(context: ViewContext, row: Scoreboard, contest: Contest) -> Keyboard:
    """Return the buttons under a scoreboard, by which players join its contest.

    A group's race also has buttons that end it.
    """
    say = context.say
    if not rules.takes_players(contest, context.now):
        return [[buttons.daily(say)]] if rules.is_daily(contest) else []
    join_buttons = matches.join_buttons(context, row, contest)
    # A scoreboard in a private chat is meant to be forwarded, and Telegram keeps the buttons of a
    # forwarded message only if all of them are links.
    if rules.is_daily(contest) or not context.chat.is_group:
        return join_buttons
    if race_state.are_all_done(context.tx, contest):
        return [*join_buttons, _ways_to_finish(say, contest)]
    end = buttons.end_match if _match_of(context, contest) else buttons.end_race
    return [*join_buttons, [end(say, contest.id)]]


def _ways_to_finish(say: Language, race: Contest) -> list[Button]:
    """Return the buttons that end a race whose racers are all done, with or without a rematch."""
    return [
        button(say("🏆 End the race"), data.EndRace(race.id)),
        button(say("🔁 Rematch"), data.Rematch(race.id)),
    ]


def all_done(context: ViewContext) -> Content | None:
    """Offer the podium and a rematch in a private chat whose race's racers are all done.

    A group has these buttons on its scoreboard. A private chat's scoreboard can have only links.
    """
    say = context.say
    race = context.tx.find(Contest, id=context.message.subject)
    if race is None:
        return None
    text = say("Everyone who has joined is done.")
    return Content(text, [_ways_to_finish(say, race)], is_over=True)


def podium(context: ViewContext) -> Content | None:
    """Show the final result of a race or a match, with a button for a rematch."""
    say = context.say
    race = context.tx.find(Contest, id=context.message.subject)
    if race is None:
        return None
    deal = context.tx.get(Deal, race.deal_id)
    match = context.tx.find(Match, id=race.match_id)
    if match and (match.rounds > 1 or rules.is_called_off(race)):
        text = matches.result(context, race, match)
    else:
        heading = bold(match_texts.ending(say, race, match))
        text = lines(heading, wording.describe(say, deal), "", _standings(context, race))
    keyboard = [[button(say("🔁 Rematch"), data.Rematch(race.id), style="primary")]]
    # The racers can go on practising on an uploaded photo, so its poster may want to stop that.
    if sources.source_of(deal) == "upload":
        keyboard.append([button(say("🗑 Take the photo down"), data.TakeDown(deal.id))])
    return Content(text, keyboard)


def crowded(context: ViewContext) -> Content:
    """Suggest a race to a group in which many players are waiting for one shared board."""
    say = context.say
    text = say("Crowded? In a race, everyone gets a board of their own.")
    return Content(text, [[buttons.race(say)]])


def _ranked_rows(context: ViewContext, contest: Contest, most: int) -> list[Markup]:
    """Return a line of standings for each of the best games in a contest, up to `most` of them.

    The games are ranked as this chat sees them.
    """
    tx, say = context.tx, context.say
    among = contest_state.rivals_chat_id(contest, context.chat.id)
    best = queries.best_ranked(tx, contest.id, most, among)
    scores = [game.score for game in best]
    rows = []
    for game in best:
        time = results.time_of(say, game)
        moves = wording.moves(say, game.moves)
        match rules.of(contest).ranks_by:
            case "time":
                result = [time, moves]
            case "moves":
                result = [moves, time]
        # Games with equal scores share a place.
        place = scores.index(game.score) + 1
        name = name_of(tx, say, game.starter_id, 12)
        who = Markup("{} {}").format(wording.rank_mark(place), name)
        share = tx.find(Share, game_id=game.id) if contest.is_closed else None
        earned = bold(f"+{share.points}") if share else None
        rows.append(dotted(who, *result, earned))
    return rows


def _standings(context: ViewContext, contest: Contest) -> Markup:
    """Return the text of a contest's standings, which lists its best games.

    A last line counts the other players who have finished or are still playing.
    """
    tx, say = context.tx, context.say
    among = contest_state.rivals_chat_id(contest, context.chat.id)
    rows = _ranked_rows(context, contest, MOST_SHOWN)
    rest = queries.count_ranked(tx, contest.id, among=among) - len(rows)
    is_open = rules.takes_players(contest, context.now)
    playing = 0
    if is_open and not rules.is_daily(contest):
        playing = queries.count_playing(tx, contest.id, among)
    if not rows:
        rows.append(say("Nobody has finished yet.") if is_open else say("Nobody finished."))
    footer = dotted(
        say("and {count} more", count=rest) if rest else None,
        say("Playing now: {count}", count=playing) if playing else None,
    )
    return lines(*rows, footer or None)
