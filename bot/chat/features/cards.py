"""A contest as its chat sees it: the goal, never the scramble, and the standings."""

from markupsafe import Markup

from bot.chat import next_steps, words
from bot.chat.buttons import Keyboard, button, link
from bot.chat.content import Content, Scene
from bot.chat.features import board, captions
from bot.chat.text import bold, dotted, lines, name_of
from bot.clock import HOUR, MINUTE
from bot.play import contests, scores
from storage import queries
from storage.schema import Card, Contest, Deal

MOST_SHOWN = 10


def card(scene: Scene) -> Content | None:
    row = scene.tx.find(Card, id=scene.message.subject)
    if row is None:
        return None
    say, contest = scene.say, scene.tx.get(Contest, row.contest_id)
    deal = scene.tx.get(Deal, contest.deal_id)
    if contest.day:
        heading = bold(say("🧩 Daily puzzle, {day}", day=captions.day_name(say, contest.day)))
    else:
        heading = dotted(
            bold(say("🏁 Race")), words.grid(deal.size), words.level_name(say, deal.level)
        )
    if not contests.is_open(contest, scene.now):
        caption = lines(heading, say("Finished"), "", _standings(scene, contest))
        return Content(
            caption, [[next_steps.daily(say)]] if contest.day else [], board.whole(scene, deal)
        )
    left = contest.ends_at - scene.now
    step = HOUR if left > HOUR else MINUTE
    rule = say("Fewest moves wins") if contest.day else say("Fastest wins")
    countdown = (
        None if contest.day else say("{time} left", time=say.duration(-(-left // step) * step))
    )
    is_challenge = not scene.chat.is_group
    caption = lines(
        heading,
        dotted(rule, countdown),
        say("Forward this to challenge your friends.") if is_challenge else None,
        "",
        _standings(scene, contest),
    )
    lasts = left if contest.day else left % step or step
    return Content(caption, _keyboard(scene, row, contest), board.whole(scene, deal), lasts)


def _keyboard(scene: Scene, row: Card, contest: Contest) -> Keyboard:
    say = scene.say
    play = link(say("▶️ Play on my own board"), scene.setup.link(f"start={row.token}"), "primary")
    # A challenge has only its link, since forwarding drops a keyboard with any other button.
    if contest.day or not scene.chat.is_group:
        return [[play]]
    return [[play], [next_steps.end_race(say, contest.id)]]


def podium(scene: Scene) -> Content | None:
    say, race = scene.say, scene.tx.find(Contest, id=scene.message.subject)
    if race is None:
        return None
    heading = bold(say("🏁 The race is over"))
    text = lines(
        heading, words.describe(say, scene.tx.get(Deal, race.deal_id)), "", _standings(scene, race)
    )
    return Content(text, [[button(say("🔁 Rematch"), "rematch", race.id, style="primary")]])


def crowded(scene: Scene) -> Content:
    say = scene.say
    return Content(
        say("Crowded? In a race, everyone gets a board of their own."), [[next_steps.race(say)]]
    )


def _standings(scene: Scene, contest: Contest) -> Markup:
    tx, say = scene.tx, scene.say
    among = scene.chat.id if contest.day else None
    best = queries.standings(tx, contest.id, MOST_SHOWN, among)
    order = [game.score for game in best]
    rows = []
    for game in best:
        result = [say.duration(scores.time_taken(game)), words.moves(say, game.moves)]
        who = Markup("{} {}").format(
            words.rank_mark(order.index(game.score) + 1), name_of(tx, say, game.starter_id, 12)
        )
        rows.append(dotted(who, *(reversed(result) if contest.day else result)))
    rest = queries.count_ranked(tx, contest.id, among=among) - len(best)
    is_open = contests.is_open(contest, scene.now)
    playing = queries.count_playing(tx, contest.id, among) if is_open and not contest.day else 0
    if not rows:
        rows.append(say("Nobody has finished yet.") if is_open else say("Nobody finished."))
    footer = dotted(
        say("and {count} more", count=rest) if rest else None,
        say("Playing now: {count}", count=playing) if playing else None,
    )
    return lines(*rows, footer or None)
