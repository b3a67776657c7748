"""Races and the daily puzzle: one deal, a card in a chat, and a private board for each player."""

import secrets
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from bot.base.clock import MINUTE, SECOND
from bot.play import deals, games, state
from bot.play.act import Act, Context
from bot.play.changes import CardChanged, CardOpened, GameChanged, RaceClosed
from bot.play.deals import DealtPicture, GameOptions
from bot.play.refusals import (
    ContestOver,
    DeadLink,
    InvalidRequest,
    NeedsPrivateChat,
    NoRace,
    NoSuchDaily,
    NotYourRace,
    RaceRunning,
)
from storage import jobs, queries
from storage.schema import Card, Chat, Contest, Deal, Game, Member

RACE_MINUTES = 10
LONGEST_RACE_MINUTES = 24 * 60
FEW_FINISHERS = 20  # until there are more, each hears at once that their place has changed
PRACTICE_DAYS = 30
LINK_MARK = "c_"
DAILY = GameOptions(size=3, level="hard")


def start_race(act: Act, options: GameOptions) -> None:
    """On a gallery picture."""
    check_may_race(act, options)
    add_race(act, deals.choose_picture(act, options), options)


def rematch(act: Act, race_id: int) -> None:
    race = _race_here(act, race_id)
    deal = act.tx.get(Deal, race.deal_id)
    start_race(act, replace(deals.options_like(deal), race_minutes=race.minutes))


def check_may_end_race(act: Act, race_id: int) -> Contest:
    race = _race_here(act, race_id)
    if race.is_closed:
        raise NoRace
    is_theirs = act.is_one_of(race.starter_id) or act.has_posted(act.tx.get(Deal, race.deal_id))
    if not (is_theirs or act.is_admin()):
        raise NotYourRace
    return race


def end_race(act: Act, race_id: int) -> None:
    race = check_may_end_race(act, race_id)
    deal = act.tx.get(Deal, race.deal_id)
    if act.has_posted(deal) and not act.is_one_of(race.starter_id):
        # The poster objects to the photo's use, and those still playing would go on seeing it.
        deals.drop_photos(act, [deal])
    _close(act, race)


def close_race(context: Context, race_id: int) -> None:
    """If its time is up."""
    race = context.tx.find(Contest, id=race_id, day=None, is_closed=False)
    if race and race.ends_at <= context.now:
        _close(context, race)
    elif race:
        jobs.schedule(context.tx, "race_clock", race.id, race.ends_at)


def open_daily_card(act: Act) -> None:
    _open_card(act, _daily(act))


def contest_to_enter(act: Act, token: str | None) -> Contest | None:
    """The contest of a link, or else today's puzzle, if entering it would start a first attempt."""
    contest = act.tx.get(Contest, _card(act, token).contest_id) if token else _daily(act)
    if act.tx.find(Game, starter_id=act.known_player.id, contest_id=contest.id):
        return None
    if not state.is_open(contest, act.now):
        raise ContestOver
    return contest


def enter_daily(act: Act) -> Game:
    return _enter(act, _daily(act))


def practise_daily(act: Act, days_ago: int) -> Game:
    """A past day's puzzle. It never ranks."""
    if not 0 < days_ago <= PRACTICE_DAYS:
        raise NoSuchDaily
    day = state.day_of(act.now, act.zone) - timedelta(days_ago)
    return _enter(act, _daily(act, day), again=True)


def follow_link(act: Act, token: str) -> Game:
    card = _card(act, token)
    contest = act.tx.get(Contest, card.contest_id)
    game = _enter(act, contest, card.id)
    if act.tx.get(Chat, card.chat_id).is_group and state.is_open(contest, act.now):
        guest = Member(chat_id=card.chat_id, player_id=act.known_player.id, guest_of=contest.id)
        member = act.tx.ensure(guest, "chat_id", "player_id")
        if member.guest_of is not None and contest.day:
            act.tx.change(member, guest_of=contest.id)
    act.tx.emit(CardChanged(card.id))
    return game


def practise(act: Act, game_id: int) -> Game:
    """Another attempt at a game's contest."""
    game = state.game_here(act, game_id)
    if game.contest_id is None:
        raise InvalidRequest
    contest = act.tx.get(Contest, game.contest_id)
    return _enter(replace(act, topic=game.topic), contest, game.card_id, again=True)


# Steps for the other modules of play, which check the rules first.


def check_may_race(act: Act, options: GameOptions) -> None:
    if not 0 <= (options.race_minutes or 0) <= LONGEST_RACE_MINUTES:
        raise InvalidRequest
    games.check_may_start(act, options)
    check_no_race(act)


def check_no_race(act: Act) -> None:
    if race := state.live_race(act):
        raise RaceRunning(race.id)


def add_race(act: Act, picture: DealtPicture, options: GameOptions) -> None:
    minutes = options.race_minutes or RACE_MINUTES
    race = Contest(
        deal_id=deals.deal(act, picture, options).id,
        starter_id=act.player_id,
        minutes=minutes,
        ends_at=act.now + minutes * MINUTE,
    )
    race = act.tx.add(race)
    jobs.schedule(act.tx, "race_clock", race.id, race.ends_at)
    _open_card(act, race)


def rank(act: Act, game: Game) -> Game:
    """Give a won contest game its score, if it is a first attempt that was in time."""
    if game.contest_id is None or game.is_repeat:
        return game
    contest = act.tx.get(Contest, game.contest_id)
    if not state.can_rank(contest, act.now):
        return game
    tenths = state.time_taken(game) // 100
    first, second = (game.moves, tenths) if contest.day else (tenths, game.moves)
    games.emit_cards(act.tx, game)
    if len(earlier := queries.standings(act.tx, contest.id, FEW_FINISHERS)) < FEW_FINISHERS:
        for rival in earlier:
            act.tx.emit(GameChanged(rival.id))
    return act.tx.change(game, score=first * 10**9 + second)


def _card(act: Act, token: str) -> Card:
    if (card := act.tx.find(Card, token=token)) is None:
        raise DeadLink
    return card


def _race_here(act: Act, race_id: int) -> Contest:
    is_here = act.tx.find(Card, contest_id=race_id, chat_id=act.chat.id) is not None
    if not is_here or (race := act.tx.find(Contest, id=race_id, day=None)) is None:
        raise ContestOver
    return race


def _close(context: Context, race: Contest) -> None:
    tx = context.tx
    tx.change(race, is_closed=True, ends_at=min(race.ends_at, context.now))
    jobs.cancel(tx, "race_clock", race.id)
    for game in tx.all(Game, contest_id=race.id):
        tx.emit(GameChanged(game.id))  # it has its final place, or can no longer rank
    for card in tx.all(Card, contest_id=race.id):
        tx.emit(CardChanged(card.id))
    tx.emit(RaceClosed(race.id))


def _daily(act: Act, day: date | None = None) -> Contest:
    """A day's puzzle, dealt at random for whoever asks first and stored for everyone else."""
    today = day or state.day_of(act.now, act.zone)
    if contest := act.tx.find(Contest, day=today.isoformat()):
        return contest
    avoid = queries.last_daily_pictures(act.tx, len(act.gallery.names()) - 1)
    deal = deals.deal(act, deals.from_gallery(act, avoid=avoid), DAILY)
    midnight = datetime.combine(today + timedelta(1), time(), act.zone)
    ends_at = int(midnight.timestamp()) * SECOND
    return act.tx.add(Contest(deal_id=deal.id, day=today.isoformat(), ends_at=ends_at))


def _open_card(act: Act, contest: Contest) -> None:
    card = act.tx.find(Card, contest_id=contest.id, chat_id=act.chat.id, topic=act.topic)
    card = card or act.tx.add(
        Card(
            contest_id=contest.id,
            chat_id=act.chat.id,
            topic=act.topic,
            token=LINK_MARK + secrets.token_hex(12),
        )
    )
    act.tx.emit(CardOpened(card.id))


def _enter(act: Act, contest: Contest, card_id: int | None = None, *, again: bool = False) -> Game:
    """The player's game or result, or else a new game. Only the first attempt will rank."""
    if act.chat.is_group:
        raise NeedsPrivateChat
    attempts = act.tx.all(Game, starter_id=act.known_player.id, contest_id=contest.id)
    if attempts and (last := attempts[-1]).status == "playing":
        return act.tx.change(last, card_id=last.card_id or card_id, touched_at=act.now)
    if attempts and attempts[0].status == "won" and not again:
        return attempts[0]
    if not (state.is_open(contest, act.now) or again):
        raise ContestOver
    game = replace(
        games.new_game(act, act.tx.get(Deal, contest.deal_id)),
        contest_id=contest.id,
        card_id=card_id,
        is_repeat=again or bool(attempts),
    )
    return games.add_game(act, game, [])
