"""Points for a chat's table, and a player's own records."""

from collections import Counter, defaultdict
from itertools import pairwise

from bot.base.clock import DAY, SECOND
from bot.play import state
from bot.play.act import Act
from bot.puzzle.board import Board
from bot.puzzle.notation import read_board
from storage.schema import Card, Deal, Game, Record, Slide, Total
from storage.transaction import Transaction

POINTS_BY_SIZE = {3: 10, 4: 30, 5: 60, 6: 100}
LEVEL_FACTOR = {"easy": 0, "classic": 1, "hard": 2}
PERIOD_LIFE = 14 * DAY
QUICKEST_TAP = SECOND // 20


def record_win(act: Act, game: Game) -> None:
    tx = act.tx
    deal = tx.get(Deal, game.deal_id)
    slides = state.counted_slides(tx, game)
    for player_id in sorted(filter(None, state.moves_by_player(slides))):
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
    time = state.time_taken(game)
    # Taps that waited out our downtime all arrive at once.
    is_true = not game.has_typing and time >= (game.revision - 1) * QUICKEST_TAP
    if is_true and (record := _clean_solo_record(tx, game, deal)):
        tx.change(
            record,
            best_time=time if record.best_time is None else min(time, record.best_time),
            recent_times=[*record.recent_times, time][-state.LONGEST_AVERAGE :],
        )


def _clean_solo_record(tx: Transaction, game: Game, deal: Deal) -> Record | None:
    is_solo = game.mover_since == 0
    if game.mover_id is None or not is_solo or game.has_undo or game.is_repeat:
        return None
    return (
        None if state.is_assisted(tx, deal.id, game.mover_id) else _record(tx, game.mover_id, deal)
    )


def _record(tx: Transaction, player_id: int, deal: Deal) -> Record:
    blank = Record(player_id=player_id, size=deal.size, level=deal.level)
    return tx.ensure(blank, "player_id", "size", "level")


def _share_points(act: Act, game: Game, deal: Deal) -> None:
    pot = POINTS_BY_SIZE[deal.size] * LEVEL_FACTOR[deal.level]
    # The whole log, or undoing someone's moves and making them again would take their points.
    useful = _useful_moves(read_board(deal.board), act.tx.all(Slide, game_id=game.id))
    chat_id = act.tx.get(Card, game.card_id).chat_id if game.card_id else game.chat_id
    day = state.day_of(game.created_at if game.contest_id else act.now, act.zone)
    for player_id, moves in useful.items():
        points = round(pot * moves / useful.total())
        if not points or player_id is None or state.is_assisted(act.tx, deal.id, player_id):
            continue
        for period in state.PERIODS:
            earned = Total(
                chat_id=chat_id,
                period=state.period_key(period, day),
                player_id=player_id,
                points=points,
                expires_at=None if period == "all" else act.now + PERIOD_LIFE,
            )
            add_points(act.tx, earned)


def _useful_moves(start: Board, slides: list[Slide]) -> Counter[int | None]:
    """Each player's moves on the route that is left once every loop is cut out.

    A move goes to whoever made it more often than they took it back, so that going to and fro
    neither earns a move nor steals one.
    """
    route = {start: None}
    made: defaultdict[tuple[Board, Board], Counter[int | None]] = defaultdict(Counter)
    board = start
    for slide in slides:
        for arrow in slide.path:
            before, board = board, board.play(arrow)
            made[before, board][slide.player_id] += 1
            made[board, before][slide.player_id] -= 1
            while board in route:
                route.popitem()
            route[board] = None
    return Counter(made[step].most_common(1)[0][0] for step in pairwise(route))


def add_points(tx: Transaction, earned: Total) -> None:
    if not tx.add_if_new(earned):
        total = tx.ensure(earned, "chat_id", "period", "player_id")
        tx.change(total, points=total.points + earned.points)
