"""Races and the daily puzzle: one deal, a card in a chat, and a private board for each player."""

import secrets
from datetime import datetime, time, timedelta

from bot.base.clock import DAY, HOUR, MINUTE, SECOND
from bot.pictures.gallery import Gallery
from bot.play import games, kinds, scores
from bot.play.act import Act
from bot.play.deals import DealtPicture, GameOptions, deal, drop_photos, from_gallery
from bot.play.refusals import ContestOver, DeadLink, NoRace, NotYourRace, RaceRunning
from storage import jobs, outbox, queries
from storage.schema import Card, Chat, Contest, Deal, Game, Member
from storage.transaction import Transaction

RACE_MINUTES = 10
LONGEST_RACE_MINUTES = 24 * 60
DAILY_GRACE = DAY  # to finish a game begun before midnight
LINK_MARK = "c_"
DAILY = GameOptions(size=3, level="hard")


def is_open(contest: Contest, now: int) -> bool:
    return not contest.is_closed and now < contest.ends_at


def live_race(act: Act) -> Contest | None:
    race = queries.newest_race(act.tx, act.chat.id, act.topic)
    return race if race and not race.is_closed else None


def check_may_race(act: Act, options: GameOptions) -> None:
    games.check_may_start(act, options)
    check_no_race(act)


def check_no_race(act: Act) -> None:
    if race := live_race(act):
        raise RaceRunning(race.id)


def start_race(act: Act, source: DealtPicture, options: GameOptions) -> None:
    """The caller has checked that this is allowed."""
    minutes = options.race_minutes or RACE_MINUTES
    race = Contest(
        deal_id=deal(act, source, options).id,
        starter_id=act.player_id,
        minutes=minutes,
        ends_at=act.now + minutes * MINUTE,
    )
    race = act.tx.add(race)
    jobs.schedule(act.tx, kinds.RACE_CLOCK, race.id, race.ends_at)
    post_card(act, race)


def end_race(act: Act, race: Contest | None, gallery: Gallery) -> None:
    if race is None or race.is_closed:
        raise NoRace
    dealt, is_starter = act.tx.get(Deal, race.deal_id), act.is_one_of(race.starter_id)
    if act.has_posted(dealt) and not is_starter:
        # They object to their photo's use, and those still playing would go on seeing it.
        drop_photos(act.tx, [dealt], gallery, act.rng, act.now)
    elif not (is_starter or act.is_admin()):
        raise NotYourRace
    close_race(act.tx, race, act.now)


def close_race(tx: Transaction, race: Contest, now: int) -> None:
    tx.change(race, is_closed=True, ends_at=min(race.ends_at, now))
    jobs.cancel(tx, kinds.RACE_CLOCK, race.id)
    for game in tx.all(Game, contest_id=race.id):
        outbox.mark_stale(tx, kinds.BOARD, game.id, now)  # with its final place, or as unranked
    for card in tx.all(Card, contest_id=race.id):
        outbox.mark_stale(tx, kinds.CARD, card.id, now)
        outbox.reply(tx, card.chat_id, card.topic, kinds.PODIUM, now, subject=race.id, life=HOUR)


def daily(act: Act, gallery: Gallery) -> Contest:
    """Today's puzzle, dealt at random for whoever asks first and stored for everyone else."""
    today = scores.day_of(act.now, act.zone)
    if contest := act.tx.find(Contest, day=today.isoformat()):
        return contest
    yesterday = act.tx.find(Contest, day=(today - timedelta(1)).isoformat())
    avoid = act.tx.get(Deal, yesterday.deal_id).picture_name if yesterday else None
    dealt = deal(act, from_gallery(gallery, act.rng, avoid=avoid), DAILY)
    midnight = datetime.combine(today + timedelta(1), time(), act.zone)
    ends_at = int(midnight.timestamp()) * SECOND
    return act.tx.add(Contest(deal_id=dealt.id, day=today.isoformat(), ends_at=ends_at))


def post_card(act: Act, contest: Contest) -> None:
    card = act.tx.find(Card, contest_id=contest.id, chat_id=act.chat.id, topic=act.topic)
    card = card or act.tx.add(
        Card(
            contest_id=contest.id,
            chat_id=act.chat.id,
            topic=act.topic,
            token=LINK_MARK + secrets.token_hex(12),
        )
    )
    outbox.post_at_bottom(act.tx, card.chat_id, card.topic, kinds.CARD, card.id, act.now)


def follow_link(act: Act, token: str) -> None:
    card = act.tx.find(Card, token=token)
    if card is None or act.chat.is_group:
        raise DeadLink
    contest = act.tx.get(Contest, card.contest_id)
    enter(act, contest, card)
    if act.tx.get(Chat, card.chat_id).is_group:
        guest = Member(chat_id=card.chat_id, player_id=act.known_player.id, guest_of=contest.id)
        member = act.tx.ensure(guest, "chat_id", "player_id")
        if member.guest_of is not None and contest.day and is_open(contest, act.now):
            act.tx.change(member, guest_of=contest.id)
    outbox.mark_stale(act.tx, kinds.CARD, card.id, act.now)


def enter(act: Act, contest: Contest, card: Card | None = None, *, again: bool = False) -> None:
    """Show the player's board or result, or deal them one. Only the first attempt will rank."""
    attempts = act.tx.all(Game, starter_id=act.known_player.id, contest_id=contest.id)
    card_id = card.id if card else None
    if attempts and (last := attempts[-1]).status == "playing":
        games.resume(act, act.tx.change(last, card_id=last.card_id or card_id))
    elif attempts and attempts[0].status == "won" and not again:
        games.post_at_bottom(act, attempts[0])
    elif is_open(contest, act.now) or (again and attempts):
        dealt = act.tx.get(Deal, contest.deal_id)
        games.create_game(
            act, dealt, contest_id=contest.id, card_id=card_id, is_repeat=bool(attempts)
        )
    else:
        raise ContestOver


def can_rank(contest: Contest, now: int) -> bool:
    return now < contest.ends_at + (DAILY_GRACE if contest.day else 0)


def rank(act: Act, game: Game) -> Game:
    """Give a won contest game its score, if it is a first attempt that was in time."""
    if game.contest_id is None or game.is_repeat:
        return game
    contest = act.tx.get(Contest, game.contest_id)
    if not can_rank(contest, act.now):
        return game
    tenths = scores.time_taken(game) // 100
    first, second = (game.moves, tenths) if contest.day else (tenths, game.moves)
    game = act.tx.change(game, score=first * 10**9 + second)
    redraw_cards(act.tx, game, act.now)
    return game


def redraw_cards(tx: Transaction, game: Game, now: int) -> None:
    if game.contest_id is None or game.starter_id is None:
        return
    card_ids = {card.id for card in queries.cards_seen_by(tx, game.contest_id, game.starter_id)}
    for card_id in sorted(card_ids | ({game.card_id} if game.card_id else set())):
        outbox.mark_stale(tx, kinds.CARD, card_id, now)


def place(tx: Transaction, game: Game) -> tuple[int, int] | None:
    """A game's place, shared with any equal score, and the number of ranked games."""
    if game.contest_id is None or game.score is None:
        return None
    ahead = queries.count_ranked(tx, game.contest_id, below=game.score)
    return ahead + 1, queries.count_ranked(tx, game.contest_id)
