"""/race and /daily, and their cards: the goal, never the scramble, and the standings."""

from dataclasses import replace

from markupsafe import Markup

from bot import play
from bot.chat import button_data as data
from bot.chat import buttons
from bot.chat.buttons import Keyboard, button, link
from bot.chat.features import mini_app, photos
from bot.chat.features.arguments import Words
from bot.chat.features.board import view
from bot.chat.messages.content import Content, ViewContext
from bot.chat.request import ChatRequest, Toast
from bot.play import GameOptions, state
from bot.texts import wording
from bot.texts.markup import bold, dotted, lines, name_of
from storage import queries
from storage.schema import Card, Contest, Deal

MOST_SHOWN = 10


def on_race(request: ChatRequest, words: Words) -> None:
    options = replace(GameOptions(race_minutes=play.RACE_MINUTES), **words)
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


def on_daily(request: ChatRequest, words: Words) -> None:
    if days_ago := words.get("day"):
        request.show_board(play.practise_daily(request, days_ago))
    elif request.chat.is_group:
        play.open_daily_card(request)
    else:
        request.show_board(play.enter_daily(request))


def card(context: ViewContext) -> Content | None:
    row = context.tx.find(Card, id=context.message.subject)
    if row is None:
        return None
    say, contest = context.say, context.tx.get(Contest, row.contest_id)
    deal = context.tx.get(Deal, contest.deal_id)
    if contest.day:
        heading = bold(say("🧩 Daily puzzle, {day}", day=wording.day_name(say, contest.day)))
    else:
        heading = dotted(
            bold(say("🏁 Race")), wording.grid(deal.size), wording.level_name(say, deal.level)
        )
    if not state.is_open(contest, context.now):
        caption = lines(heading, say("Finished"), "", _standings(context, contest))
        keyboard = [[buttons.daily(say)]] if contest.day else []
        return Content(caption, keyboard, view.whole(context, deal), is_over=True)
    rule = say("Fewest moves wins") if contest.day else say("Fastest wins")
    ends = wording.when(say, contest.ends_at, context.zone)
    countdown = None if contest.day else say("ends {when}", when=ends)
    is_challenge = not context.chat.is_group
    caption = lines(
        heading,
        dotted(rule, countdown),
        say("Forward this to challenge your friends.") if is_challenge else None,
        "",
        _standings(context, contest),
    )
    lasts = contest.ends_at - context.now
    return Content(caption, _keyboard(context, row, contest), view.whole(context, deal), lasts)


def _keyboard(context: ViewContext, row: Card, contest: Contest) -> Keyboard:
    say, url = context.say, context.api.deep_link(f"start={row.token}")
    if app := mini_app.by_link(context.api, say("📱 Play in the app"), row.token):
        ways_in = [app, [link(say("🔢 Play on buttons"), url)]]
    else:
        ways_in = [[link(say("▶️ Play on my own board"), url, "primary")]]
    # A challenge has only links, since forwarding drops a keyboard with any other button.
    if contest.day or not context.chat.is_group:
        return ways_in
    return [*ways_in, [buttons.end_race(say, contest.id)]]


def podium(context: ViewContext) -> Content | None:
    say, race = context.say, context.tx.find(Contest, id=context.message.subject)
    if race is None:
        return None
    heading = bold(say("🏁 The race is over"))
    text = lines(
        heading,
        wording.describe(say, context.tx.get(Deal, race.deal_id)),
        "",
        _standings(context, race),
    )
    return Content(text, [[button(say("🔁 Rematch"), data.Rematch(race.id), style="primary")]])


def crowded(context: ViewContext) -> Content:
    say = context.say
    return Content(
        say("Crowded? In a race, everyone gets a board of their own."), [[buttons.race(say)]]
    )


def _standings(context: ViewContext, contest: Contest) -> Markup:
    tx, say = context.tx, context.say
    among = context.chat.id if contest.day else None
    best = queries.standings(tx, contest.id, MOST_SHOWN, among)
    order = [game.score for game in best]
    rows = []
    for game in best:
        result = [say.duration(state.time_taken(game)), wording.moves(say, game.moves)]
        who = Markup("{} {}").format(
            wording.rank_mark(order.index(game.score) + 1), name_of(tx, say, game.starter_id, 12)
        )
        rows.append(dotted(who, *(reversed(result) if contest.day else result)))
    rest = queries.count_ranked(tx, contest.id, among=among) - len(best)
    is_open = state.is_open(contest, context.now)
    playing = queries.count_playing(tx, contest.id, among) if is_open and not contest.day else 0
    if not rows:
        rows.append(say("Nobody has finished yet.") if is_open else say("Nobody finished."))
    footer = dotted(
        say("and {count} more", count=rest) if rest else None,
        say("Playing now: {count}", count=playing) if playing else None,
    )
    return lines(*rows, footer or None)
