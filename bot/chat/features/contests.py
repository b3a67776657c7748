"""/race and /daily, and their cards: the goal, never the scramble, and the standings."""

from dataclasses import replace

from markupsafe import Markup

from bot.base.clock import HOUR, MINUTE
from bot.chat import buttons
from bot.chat.buttons import Keyboard, button, link
from bot.chat.features import photos
from bot.chat.features.arguments import read_wish
from bot.chat.features.board import captions, view
from bot.chat.messages.content import Content, Scene
from bot.chat.request import Event, Toast
from bot.play import contests, deals, scores
from bot.play.deals import Wish
from bot.play.refusals import ContestOver
from bot.texts import wording
from bot.texts.markup import bold, dotted, lines, name_of
from storage import queries
from storage.schema import Card, Contest, Deal

MOST_SHOWN = 10


def on_race(event: Event, words: str) -> None:
    wish = read_wish(words, event.setup.gallery, is_race=True)
    wish = replace(wish, race_minutes=wish.race_minutes or contests.RACE_MINUTES)
    if not photos.start_on_attached(event, wish):
        _start_race(event, wish)


def on_rematch(event: Event, race_id: int) -> None:
    race = _race_here(event, race_id)
    deal = event.tx.get(Deal, race.deal_id)
    _start_race(event, Wish(size=deal.size, level=deal.level, race_minutes=race.minutes))


def on_end_race(event: Event, race_id: int) -> Toast:
    contests.end_race(event, _race_here(event, race_id), event.setup.gallery)
    say = event.whisper
    return Toast(say("The race is over."))


def on_daily(event: Event, _: str) -> None:
    daily = contests.daily(event, event.setup.gallery)
    if event.chat.is_group:
        contests.post_card(event, daily)
    else:
        contests.enter(event, daily)


def _start_race(event: Event, wish: Wish) -> None:
    contests.check_may_race(event, wish)
    contests.start_race(event, deals.choose_picture(event, event.setup.gallery, wish), wish)


def _race_here(event: Event, race_id: int) -> Contest:
    is_here = event.tx.find(Card, contest_id=race_id, chat_id=event.chat.id) is not None
    if not is_here or (race := event.tx.find(Contest, id=race_id, day=None)) is None:
        raise ContestOver
    return race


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
            bold(say("🏁 Race")), wording.grid(deal.size), wording.level_name(say, deal.level)
        )
    if not contests.is_open(contest, scene.now):
        caption = lines(heading, say("Finished"), "", _standings(scene, contest))
        return Content(
            caption, [[buttons.daily(say)]] if contest.day else [], view.whole(scene, deal)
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
    return Content(caption, _keyboard(scene, row, contest), view.whole(scene, deal), lasts)


def _keyboard(scene: Scene, row: Card, contest: Contest) -> Keyboard:
    say = scene.say
    play = link(say("▶️ Play on my own board"), scene.setup.link(f"start={row.token}"), "primary")
    # A challenge has only its link, since forwarding drops a keyboard with any other button.
    if contest.day or not scene.chat.is_group:
        return [[play]]
    return [[play], [buttons.end_race(say, contest.id)]]


def podium(scene: Scene) -> Content | None:
    say, race = scene.say, scene.tx.find(Contest, id=scene.message.subject)
    if race is None:
        return None
    heading = bold(say("🏁 The race is over"))
    text = lines(
        heading,
        wording.describe(say, scene.tx.get(Deal, race.deal_id)),
        "",
        _standings(scene, race),
    )
    return Content(text, [[button(say("🔁 Rematch"), "rematch", race.id, style="primary")]])


def crowded(scene: Scene) -> Content:
    say = scene.say
    return Content(
        say("Crowded? In a race, everyone gets a board of their own."), [[buttons.race(say)]]
    )


def _standings(scene: Scene, contest: Contest) -> Markup:
    tx, say = scene.tx, scene.say
    among = scene.chat.id if contest.day else None
    best = queries.standings(tx, contest.id, MOST_SHOWN, among)
    order = [game.score for game in best]
    rows = []
    for game in best:
        result = [say.duration(scores.time_taken(game)), wording.moves(say, game.moves)]
        who = Markup("{} {}").format(
            wording.rank_mark(order.index(game.score) + 1), name_of(tx, say, game.starter_id, 12)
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
