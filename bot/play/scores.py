"""Points for a chat's table, and a player's own records."""

from datetime import date, datetime, timedelta, tzinfo
from typing import Literal, get_args

from bot.base.clock import DAY, SECOND
from bot.play import credit
from bot.play.act import Act
from bot.puzzle.notation import read_board
from storage import queries
from storage.schema import Assist, Card, Deal, Game, Record, Slide, Total
from storage.transaction import Transaction

Period = Literal["today", "week", "all"]
PERIODS: tuple[Period, ...] = get_args(Period)

POINTS_BY_SIZE = {3: 10, 4: 30, 5: 60, 6: 100}
LEVEL_FACTOR = {"easy": 0, "classic": 1, "hard": 2}
PERIOD_LIFE = 14 * DAY
LONGEST_AVERAGE = 12
QUICKEST_TAP = SECOND // 20


def day_of(now: int, zone: tzinfo) -> date:
    return datetime.fromtimestamp(now / SECOND, zone).date()


def period_key(period: Period, day: date) -> str:
    return {"today": day.isoformat(), "week": f"{day:%G-W%V}", "all": "all"}[period]


def time_taken(game: Game) -> int:
    """Of a won game, in milliseconds, cut to a tenth of a second."""
    return max(0, game.touched_at - (game.started_at or game.touched_at)) // 100 * 100


def stars(moves: int, par: int) -> int:
    return 1 + (moves <= par * 3) + (moves <= par * 1.5)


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


def is_assisted(tx: Transaction, deal_id: int, player_id: int | None) -> bool:
    return tx.find(Assist, deal_id=deal_id, player_id=player_id) is not None


def record_win(act: Act, game: Game) -> None:
    tx = act.tx
    deal = tx.get(Deal, game.deal_id)
    slides = credit.counted_slides(tx, game)
    for player_id in sorted(filter(None, credit.moves_by_player(slides))):
        record = _record(tx, player_id, deal)
        tx.change(record, solves=record.solves + 1)
    record_moves(tx, game, deal)
    _record_time(tx, game, deal)
    is_unranked = game.is_repeat or (game.contest_id is not None and game.score is None)
    if not is_unranked:
        _share_points(act, game, deal)


def record_moves(tx: Transaction, game: Game, deal: Deal) -> None:
    """Called at the win and when par arrives, whichever is later being the one that counts."""
    if deal.par is None or (record := _clean_solo_record(tx, game, deal)) is None:
        return
    if (
        record.best_moves is None
        or record.best_moves_par is None
        or game.moves - deal.par < record.best_moves - record.best_moves_par
    ):
        tx.change(record, best_moves=game.moves, best_moves_par=deal.par)


def _record_time(tx: Transaction, game: Game, deal: Deal) -> None:
    time = time_taken(game)
    # Taps that waited out our downtime all arrive at once.
    is_true = not game.has_typing and time >= (game.revision - 1) * QUICKEST_TAP
    if is_true and (record := _clean_solo_record(tx, game, deal)):
        tx.change(
            record,
            best_time=time if record.best_time is None else min(time, record.best_time),
            recent_times=[*record.recent_times, time][-LONGEST_AVERAGE:],
        )


def _clean_solo_record(tx: Transaction, game: Game, deal: Deal) -> Record | None:
    is_solo = game.mover_since == 0
    if game.mover_id is None or not is_solo or game.has_undo or game.is_repeat:
        return None
    return None if is_assisted(tx, deal.id, game.mover_id) else _record(tx, game.mover_id, deal)


def _record(tx: Transaction, player_id: int, deal: Deal) -> Record:
    blank = Record(player_id=player_id, size=deal.size, level=deal.level)
    return tx.ensure(blank, "player_id", "size", "level")


def _share_points(act: Act, game: Game, deal: Deal) -> None:
    pot = POINTS_BY_SIZE[deal.size] * LEVEL_FACTOR[deal.level]
    # The whole log, or undoing someone's moves and making them again would take their points.
    useful = credit.useful_moves(read_board(deal.board), act.tx.all(Slide, game_id=game.id))
    chat_id = act.tx.get(Card, game.card_id).chat_id if game.card_id else game.chat_id
    day = day_of(game.created_at if game.contest_id else act.now, act.zone)
    for player_id, moves in useful.items():
        points = round(pot * moves / useful.total())
        if not points or player_id is None or is_assisted(act.tx, deal.id, player_id):
            continue
        for period in PERIODS:
            earned = Total(
                chat_id=chat_id,
                period=period_key(period, day),
                player_id=player_id,
                points=points,
                expires_at=None if period == "all" else act.now + PERIOD_LIFE,
            )
            add_points(act.tx, earned)


def add_points(tx: Transaction, earned: Total) -> None:
    if not tx.add_if_new(earned):
        total = tx.ensure(earned, "chat_id", "period", "player_id")
        tx.change(total, points=total.points + earned.points)
