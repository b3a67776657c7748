"""Read-only lookups of a player's personal bests, average times and daily puzzle streaks."""

from collections import Counter
from datetime import date, timedelta
from typing import get_args

from bot.play.games import sources, state
from bot.puzzle.shuffles import WARM_UPS
from storage import history
from storage.schema import Deal, Game, Level, Record
from storage.transaction import Transaction

# The longest average covers this many wins, so a record keeps this many recent times.
LONGEST_AVERAGE = 12


def has_won(tx: Transaction, player_id: int | None) -> bool:
    """Tell whether a player has ever solved a board, alone or with others."""
    return any(record.solves for record in tx.all(Record, player_id=player_id))


def of_player(tx: Transaction, player_id: int) -> list[Record]:
    """Return a player's personal bests, from the smallest and easiest board to the hardest."""
    levels = get_args(Level)
    kept = tx.all(Record, player_id=player_id)
    return sorted(kept, key=lambda record: (record.size, levels.index(record.level)))


def is_clean_solo(tx: Transaction, game: Game) -> bool:
    """Tell whether one player won a game alone and with no help, which personal bests need."""
    return game.mover_since == 0 and is_unaided(tx, game, game.mover_id)


def is_unaided(tx: Transaction, game: Game, player_id: int | None) -> bool:
    """Tell whether a player has had no help in a game so far, so that a hint would cost records.

    A warm-up counts as help, because it would set a best time that no ordinary game could beat.
    """
    return not (
        game.has_undo
        or game.earns_nothing
        or state.is_assisted(tx, game.deal_id, player_id)
        or tx.get(Deal, game.deal_id).path in WARM_UPS
    )


def record_size(deal: Deal) -> int:
    """Return the `size` key under which personal bests on this kind of deal are stored.

    It is normally the board's width. For the numbered puzzle it is the number of tiles, which keeps
    those records apart.
    """
    return deal.size**2 - 1 if sources.source_of(deal) == "numbers" else deal.size


def records_held(tx: Transaction, game: Game, deal: Deal) -> tuple[bool, bool]:
    """Tell whether a won game holds its player's personal bests, as the pair (best
    moves, best time).

    A player's first win at a size and level counts as neither.
    """
    record = tx.find(Record, player_id=game.mover_id, size=record_size(deal), level=deal.level)
    if not (record and record.solves > 1 and deal.par and is_clean_solo(tx, game)):
        return False, False
    best_time = record.app_best_time if game.has_app_slides else record.best_time
    is_best = (record.best_moves, record.best_moves_par) == (game.moves, deal.par)
    return is_best, best_time is not None and best_time == state.time_taken(game)


def average(times: list[int], count: int) -> int | None:
    """Average the last `count` times without the best and the worst, as speed solvers do.

    The result is None if there are fewer times than that.
    """
    return sum(sorted(times[-count:])[1:-1]) // (count - 2) if len(times) >= count else None


def solved_days(tx: Transaction, player_id: int) -> set[date]:
    """Return the days whose daily puzzle a player solved on time, at the first try."""
    return set(map(date.fromisoformat, history.daily_days(tx, player_id)))


def streak(solved: set[date], today: date) -> int:
    """Count the days in a row, up to today or yesterday, in a player's `solved_days`."""
    day = today if today in solved else today - timedelta(1)
    length = 0
    while day - timedelta(length) in solved:
        length += 1
    return length


def longest_streak(solved: set[date]) -> int:
    """Return the most days in a row that are among a player's `solved_days`."""
    days = sorted(day.toordinal() for day in solved)
    # Within a run of days, each day less its index gives the same number.
    runs = Counter(day - index for index, day in enumerate(days))
    return max(runs.values(), default=0)
