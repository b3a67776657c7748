"""Points for a chat's table, and a player's own records."""

from collections import Counter, defaultdict
from itertools import pairwise

from bot.base.clock import DAY, SECOND
from bot.play import state
from bot.play.act import Act
from bot.puzzle.board import Board
from bot.puzzle.notation import read_board
from storage.schema import Card, Deal, Game, Record, Share, Slide, Total
from storage.transaction import Transaction

POINTS_BY_SIZE = {3: 10, 4: 30, 5: 60, 6: 100}
LEVEL_FACTOR = {"easy": 0, "classic": 1, "hard": 2}
PERIOD_LIFE = 14 * DAY
QUICKEST_TAP = SECOND // 30  # a speed solver makes 20 slides a second


# Steps for the other modules of play.


def has_stake(act: Act, game: Game) -> bool:
    """Whether this player could still earn points by the game."""
    is_assisted = state.is_assisted(act.tx, game.deal_id, act.player_id)
    return not (is_assisted or game.is_repeat) and _pot(act.tx.get(Deal, game.deal_id)) > 0


def record_win(act: Act, game: Game) -> None:
    tx = act.tx
    deal = tx.get(Deal, game.deal_id)
    if deal.is_pasted:
        return
    slides = state.counted_slides(tx, game)
    for player_id in sorted(filter(None, state.moves_by_player(slides))):
        record = _record(tx, player_id, deal)
        tx.change(record, solves=record.solves + 1)
    record_moves(tx, game, deal)
    _record_time(tx, game, deal)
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
    """A finger is quicker than buttons, so the app's times are kept apart."""
    time = state.time_taken(game)
    # Taps that waited out our downtime all arrive at once.
    is_true = (
        not (game.has_typing or game.has_backlog) and time >= (game.revision - 1) * QUICKEST_TAP
    )
    if not is_true or (record := _clean_solo_record(tx, game, deal)) is None:
        return
    if game.has_app_slides:
        best, recent = _with_time(time, record.app_best_time, record.app_recent_times)
        tx.change(record, app_best_time=best, app_recent_times=recent)
    else:
        best, recent = _with_time(time, record.best_time, record.recent_times)
        tx.change(record, best_time=best, recent_times=recent)


def _with_time(time: int, best: int | None, recent: list[int]) -> tuple[int, list[int]]:
    return time if best is None else min(time, best), [*recent, time][-state.LONGEST_AVERAGE :]


def _clean_solo_record(tx: Transaction, game: Game, deal: Deal) -> Record | None:
    return (
        _record(tx, game.mover_id, deal)
        if game.mover_id and state.is_clean_solo(tx, game)
        else None
    )


def _record(tx: Transaction, player_id: int, deal: Deal) -> Record:
    blank = Record(player_id=player_id, size=state.record_size(deal), level=deal.level)
    return tx.ensure(blank, "player_id", "size", "level")


def _pot(deal: Deal) -> int:
    return POINTS_BY_SIZE[deal.size] * LEVEL_FACTOR[deal.level]


def _points(tx: Transaction, game: Game, deal: Deal) -> dict[int, int]:
    if game.is_repeat or (game.contest_id is not None and game.score is None):
        return {}
    # The whole log, or undoing someone's moves and making them again would take their points.
    useful = _useful_moves(read_board(deal.board), tx.all(Slide, game_id=game.id))
    return {
        player_id: points
        for player_id, moves in useful.items()
        if (points := round(_pot(deal) * moves / useful.total()))
        and player_id is not None
        and not state.is_assisted(tx, deal.id, player_id)
    }


def _share_points(act: Act, game: Game, deal: Deal) -> None:
    chat_id = act.tx.get(Card, game.card_id).chat_id if game.card_id else game.chat_id
    day = state.day_of(game.created_at if game.contest_id else act.now, act.zone)
    for player_id, points in _points(act.tx, game, deal).items():
        act.tx.add(Share(game_id=game.id, player_id=player_id, points=points))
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
