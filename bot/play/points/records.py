"""Reads a player's records, averages and streaks. Nothing here writes."""

from collections import Counter
from datetime import date, timedelta

from bot.play.games import sources, state
from storage import queries
from storage.schema import Deal, Game, Record
from storage.transaction import Transaction

LONGEST_AVERAGE = 12


def is_clean_solo(tx: Transaction, game: Game) -> bool:
    """Whether a won game may set its player's records."""
    is_helped = (
        game.has_undo or game.earns_nothing or state.is_assisted(tx, game.deal_id, game.mover_id)
    )
    return game.mover_since == 0 and not is_helped


def record_size(deal: Deal) -> int:
    return deal.size**2 - 1 if sources.source_of(deal) == "numbers" else deal.size


def records_held(tx: Transaction, game: Game, deal: Deal) -> tuple[bool, bool]:
    """Whether a won game is its player's best in moves, and in time. A first solve is neither."""
    record = tx.find(Record, player_id=game.mover_id, size=record_size(deal), level=deal.level)
    if not (record and record.solves > 1 and deal.par and is_clean_solo(tx, game)):
        return False, False
    best_time = record.app_best_time if game.has_app_slides else record.best_time
    is_best = (record.best_moves, record.best_moves_par) == (game.moves, deal.par)
    return is_best, best_time is not None and best_time == state.time_taken(game)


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
