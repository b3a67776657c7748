"""Questions about stored games, for the rules and the front ends alike. Nothing here writes."""

from collections import Counter
from datetime import date, timedelta

from bot.base.clock import DAY, MINUTE, SECOND
from bot.pictures.numbers import NUMBERS
from bot.play.act import Act, Context
from bot.play.refusals import GameOver, NotInContests
from storage import queries
from storage.schema import (
    Assist,
    Bar,
    Challenge,
    Chat,
    Contest,
    Deal,
    Game,
    Member,
    Record,
    Scoreboard,
    Seat,
    Slide,
)
from storage.transaction import Transaction

DAILY_GRACE = DAY  # to finish a game begun before midnight
IDLE_LIMIT = 10 * MINUTE
CHALLENGE_DAYS = 30
LONGEST_AVERAGE = 12
SLIDES_A_TURN = 3
HOLD = 5 * SECOND  # for each slide of a turn, in a queue that formed by itself
REST_OF_A_TURN = 5 * MINUTE  # where turns have no limit, after each slide


def find_chat(tx: Transaction, telegram_id: int) -> Chat | None:
    """Locked. An upgraded group still answers to its former id."""
    return tx.lock(Chat, telegram_id=telegram_id) or tx.lock(Chat, former_id=telegram_id)


def is_member(tx: Transaction, chat_id: int, player_id: int) -> bool:
    """By our own record. Someone who has only followed a link from the group is not."""
    return tx.find(Member, chat_id=chat_id, player_id=player_id, guest_of=None) is not None


def is_barred(tx: Transaction, user_id: int, chat_id: int | None) -> bool:
    """In this chat, or from the whole bot. The user's id is Telegram's."""
    return any(bar.chat_id in (None, chat_id) for bar in tx.all(Bar, user_id=user_id))


# Games


def game_here(act: Act, game_id: int) -> Game:
    """Another chat's game is refused like one that has been deleted."""
    game = act.tx.find(Game, id=game_id, chat_id=act.chat.id)
    if game is None:
        raise GameOver
    return game


def game_in_play(act: Act, game_id: int) -> Game:
    game = game_here(act, game_id)
    if game.status != "playing":
        raise GameOver
    return game


def check_ordinary(game: Game) -> None:
    if game.contest_id is not None:
        raise NotInContests


def running(act: Act) -> Game | None:
    """The ordinary game of this chat or topic."""
    return next((game for game in _playing(act) if game.contest_id is None), None)


def last_touched(act: Act) -> Game | None:
    """The game that commands act on: a private chat may have contest boards too."""
    return max(_playing(act), key=lambda game: (game.touched_at, game.id), default=None)


def _playing(act: Act) -> list[Game]:
    return act.tx.all(Game, chat_id=act.chat.id, topic=act.topic, status="playing")


def seats(tx: Transaction, game: Game) -> list[Seat]:
    """The queue, with whoever is up first."""
    return tx.all(Seat, game_id=game.id)


def is_paused(line: list[Seat]) -> bool:
    """Everyone has let a turn go by."""
    return all(seat.skips for seat in line)


def turn_limit(tx: Transaction, game: Game) -> int | None:
    """How long whoever is up has for their next slide."""
    if not game.has_roster:
        return HOLD
    limit = tx.get(Chat, game.chat_id).turn_seconds * SECOND
    return limit or (REST_OF_A_TURN if game.turn_slides else None)


def turn_ends_at(tx: Transaction, game: Game) -> int | None:
    """None while no clock runs."""
    limit = turn_limit(tx, game)
    return game.turn_shown_at + limit if game.turn_shown_at and limit else None


def idle_limit(tx: Transaction, game: Game) -> int:
    """After this long without a slide, anyone may end a game. It allows a turn for each seat."""
    turns = len(seats(tx, game)) if game.has_roster else 0
    return max(IDLE_LIMIT, turns * tx.get(Chat, game.chat_id).turn_seconds * SECOND)


def counted_slides(tx: Transaction, game: Game) -> list[Slide]:
    """The slides that make up the move count. In a contest that is all of them."""
    counted: list[Slide] = []
    for slide in tx.all(Slide, game_id=game.id):
        if slide.is_undo and game.contest_id is None:
            counted.pop()
        else:
            counted.append(slide)
    return counted


def counted_path(tx: Transaction, game: Game) -> str:
    return "".join(slide.path for slide in counted_slides(tx, game))


def undoable_paths(tx: Transaction, game: Game, most: int) -> list[str]:
    """What undo would take back, the next last, as far as the `most` slides before it tell."""
    paths: list[str] = []
    for slide in queries.slides(tx, game.id, game.undoable - most, game.undoable):
        paths = paths[:-1] if slide.is_undo else [*paths, slide.path]
    return paths


def moves_by_player(slides: list[Slide]) -> Counter[int | None]:
    moves: Counter[int | None] = Counter()
    for slide in slides:
        moves[slide.player_id] += len(slide.path)
    return moves


# Contests


def live_race(act: Act) -> Contest | None:
    race = queries.newest_race(act.tx, act.chat.id, act.topic, is_round=False)
    return race if race and not race.is_closed else None


def live_round(act: Act) -> Contest | None:
    """Of the match here. It may be still to open."""
    race = queries.newest_race(act.tx, act.chat.id, act.topic, is_round=True)
    return race if race and not race.is_closed else None


def latest_round(tx: Transaction, contest: Contest) -> Contest:
    """The latest round of the contest's match, or else the contest itself."""
    return (tx.find(Contest, match_id=contest.match_id) if contest.match_id else None) or contest


def open_round(tx: Transaction, game: Game) -> Contest | None:
    """The round that is running or still to open, in the match that a game is part of."""
    contest = tx.find(Contest, id=game.contest_id or 0)
    if contest is None or contest.match_id is None:
        return None
    return tx.find(Contest, match_id=contest.match_id, is_closed=False)


def scoreboard_of(tx: Transaction, token: str | None) -> Scoreboard | None:
    """Any link of a match leads to its latest round."""
    if (scoreboard := tx.find(Scoreboard, token=token) if token else None) is None:
        return None
    latest = latest_round(tx, tx.get(Contest, scoreboard.contest_id))
    return (
        scoreboard
        if latest.id == scoreboard.contest_id
        else tx.find(Scoreboard, contest_id=latest.id)
    )


def daily_of(tx: Transaction, day: date) -> Contest | None:
    return tx.find(Contest, day=day.isoformat())


def is_waiting(contest: Contest) -> bool:
    return contest.opens_at is not None and not contest.is_closed


def is_open(contest: Contest, now: int) -> bool:
    return not contest.is_closed and now < contest.ends_at


def can_rank(contest: Contest, now: int) -> bool:
    return not contest.is_closed and now < ranks_until(contest)


def ranks_until(contest: Contest) -> int:
    return contest.ends_at + (DAILY_GRACE if contest.day else 0)


def secret_for(context: Context, game: Game) -> int:
    """How long until its contest can no longer rank. Its start and moves are withheld so long."""
    contest = context.tx.get(Contest, game.contest_id) if game.contest_id else None
    return max(0, ranks_until(contest) - context.now) if contest else 0


def place(tx: Transaction, game: Game) -> tuple[int, int] | None:
    """A game's place, shared with any equal score, and the number of ranked games."""
    if game.contest_id is None or game.score is None:
        return None
    ahead = queries.count_ranked(tx, game.contest_id, below=game.score)
    return ahead + 1, queries.count_ranked(tx, game.contest_id)


def rivals_of(tx: Transaction, scoreboard: Scoreboard) -> list[Game]:
    """Everyone in a race; of a daily's players, those of the scoreboard's group."""
    contest = tx.get(Contest, scoreboard.contest_id)
    return queries.first_attempts(tx, contest.id, scoreboard.chat_id if contest.day else None)


def scoreboard_ids(tx: Transaction, game: Game) -> list[int]:
    """A contest's game shows on the scoreboard that it came by, and in each of its player's groups."""
    if game.contest_id is None or game.starter_id is None:
        return []
    seen = [
        scoreboard.id
        for scoreboard in queries.scoreboards_seen_by(tx, game.contest_id, game.starter_id)
    ]
    return sorted({*seen, game.scoreboard_id or 0} - {0})


# Challenges


def challenge_of(tx: Transaction, game: Game) -> Challenge | None:
    """The one that this game answers."""
    return tx.find(Challenge, game_id=game.id) if game.earns_nothing else None


def is_shareable(context: Context, game: Game) -> bool:
    is_fresh = context.now < game.touched_at + CHALLENGE_DAYS * DAY
    return bool(game.token and is_fresh and not secret_for(context, game))


def may_challenge(context: Context, game: Game) -> bool:
    """A photo is shared only by whoever posted it, and in a private chat the two ids are one."""
    deal, chat = context.tx.get(Deal, game.deal_id), context.tx.get(Chat, game.chat_id)
    is_theirs = deal.photo_used_at is None or deal.poster == chat.telegram_id
    return is_theirs and is_shareable(context, game)


# Results


def time_taken(game: Game) -> int | None:
    """Return a won game's time in milliseconds, cut to a tenth of a second; None if unknown."""
    if game.is_time_unknown:
        return None
    return max(0, game.touched_at - (game.started_at or game.touched_at)) // 100 * 100


def stars(moves: int, par: int) -> int:
    return 1 + (moves <= par * 3) + (moves <= par * 1.5)


def is_assisted(tx: Transaction, deal_id: int, player_id: int | None) -> bool:
    return bool(player_id and tx.find(Assist, deal_id=deal_id, player_id=player_id))


def is_clean_solo(tx: Transaction, game: Game) -> bool:
    """Whether a won game may set its player's records."""
    is_helped = game.has_undo or game.earns_nothing or is_assisted(tx, game.deal_id, game.mover_id)
    return game.mover_since == 0 and not is_helped


def record_size(deal: Deal) -> int:
    return deal.size**2 - 1 if deal.picture_name == NUMBERS else deal.size


def records_held(tx: Transaction, game: Game, deal: Deal) -> tuple[bool, bool]:
    """Whether a won game is its player's best in moves, and in time. A first solve is neither."""
    record = tx.find(Record, player_id=game.mover_id or 0, size=record_size(deal), level=deal.level)
    if not (record and record.solves > 1 and deal.par and is_clean_solo(tx, game)):
        return False, False
    best_time = record.app_best_time if game.has_app_slides else record.best_time
    is_best = (record.best_moves, record.best_moves_par) == (game.moves, deal.par)
    return is_best, best_time is not None and best_time == time_taken(game)


def average(times: list[int], count: int) -> int | None:
    """Of the last `count` times, without the best and the worst, as speed solvers reckon it."""
    return sum(sorted(times[-count:])[1:-1]) // (count - 2) if len(times) >= count else None


def streak(tx: Transaction, player_id: int, today: date) -> int:
    """Daily puzzles solved on days in a row, up to today or yesterday."""
    solved = queries.daily_days(tx, player_id)
    day = today if today.isoformat() in solved else today - timedelta(1)
    length = 0
    while (day - timedelta(length)).isoformat() in solved:
        length += 1
    return length


def longest_streak(tx: Transaction, player_id: int) -> int:
    days = sorted(date.fromisoformat(day).toordinal() for day in queries.daily_days(tx, player_id))
    return max(Counter(day - place for place, day in enumerate(days)).values(), default=0)
