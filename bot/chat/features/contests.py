"""/race and /daily."""

from dataclasses import replace

from bot.chat.event import Event, Toast
from bot.chat.features import photos
from bot.chat.wishes import read_wish
from bot.play import contests, deals
from bot.play.deals import Wish
from bot.play.refusals import ContestOver
from storage.schema import Card, Contest, Deal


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
