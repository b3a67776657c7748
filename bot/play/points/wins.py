"""Awards the points for a won game, and updates its players' personal bests."""

from collections import Counter, defaultdict
from itertools import pairwise

from bot.play import calendar
from bot.play.act import Act
from bot.play.contests import rules
from bot.play.games import state
from bot.play.points import payouts, records, standings
from bot.puzzle.board import Board
from bot.puzzle.notation import read_board
from storage.schema import Contest, Deal, Game, Record, Share, Slide
from storage.transaction import Transaction

# A player who made this share of the useful moves played alone. A friend's one move doesn't make a
# game a shared one.
ALONE_SHARE = 0.9


# The functions below are steps for the rest of play, whose callers have checked the rules.


def record_win(act: Act, game: Game) -> None:
    """Update the personal statistics of a won game's players, and award the points
    that are due at once.

    A pasted position earns neither.
    """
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
    """Update a player's personal best for moves, if a won game beats it.

    Wins are compared by how many moves they took over par, the solver's count. This is called at
    the win and again when par is known, since either may come first.
    """
    if deal.par is None or (record := _clean_solo_record(tx, game, deal)) is None:
        return
    if (
        record.best_moves is None
        or record.best_moves_par is None
        or game.moves - deal.par < record.best_moves - record.best_moves_par
    ):
        tx.change(record, best_moves=game.moves, best_moves_par=deal.par)


def _record_time(tx: Transaction, game: Game, deal: Deal) -> None:
    """Update a player's best and recent solving times with a won game's time, if
    that time can be trusted.

    Times in the app are kept apart, because a finger is quicker than buttons.
    """
    time = state.time_taken(game)
    if time is None or game.has_typing or game.has_backlog:
        return
    if (record := _clean_solo_record(tx, game, deal)) is None:
        return
    if game.has_app_slides:
        best, recent = _with_time(time, record.app_best_time, record.app_recent_times)
        tx.change(record, app_best_time=best, app_recent_times=recent)
    else:
        best, recent = _with_time(time, record.best_time, record.recent_times)
        tx.change(record, best_time=best, recent_times=recent)


def _with_time(time: int, best: int | None, recent: list[int]) -> tuple[int, list[int]]:
    """Return a player's best time and list of recent times, updated with a new solving time."""
    return time if best is None else min(time, best), [*recent, time][-records.LONGEST_AVERAGE :]


def _clean_solo_record(tx: Transaction, game: Game, deal: Deal) -> Record | None:
    """Return the row of personal bests that a won game may improve.

    The result is None if several players shared the game, or its player had help.
    """
    if game.mover_id and records.is_clean_solo(tx, game):
        return _record(tx, game.mover_id, deal)
    return None


def _record(tx: Transaction, player_id: int, deal: Deal) -> Record:
    """Return the row of a player's personal bests for a deal's size and level,
    creating it if it is missing.
    """
    blank = Record(player_id=player_id, size=records.record_size(deal), level=deal.level)
    return tx.ensure(blank, "player_id", "size", "level")


def _share_points(act: Act, game: Game, deal: Deal) -> None:
    """Award the points that are due as soon as a game is won."""
    if game.contest_id is not None:
        _pay_contest(act, game, act.tx.get(Contest, game.contest_id), standings.pot(deal))
    elif not game.earns_nothing:
        _pay_together(act, game, deal)


def _pay_contest(act: Act, game: Game, contest: Contest, points: int) -> None:
    """Award the points for a won contest game, if that kind of contest awards them straight away.

    A race pays only at its end, when it is known whether there were any rivals.
    """
    if rules.of(contest).pays_solve_at == "win" and game.starter_id and game.score is not None:
        act.tx.add(Share(game_id=game.id, player_id=game.starter_id, points=points))
        payouts.credit_player(act, game.starter_id)
        if game.scoreboard_id is None:
            day = standings.counts_for(act, contest)
            payouts.award(act, game.chat_id, game.starter_id, points, day)


def _pay_together(act: Act, game: Game, deal: Deal) -> None:
    """Divide a won game's points among its players, in proportion to their moves
    toward the solution.

    This is for games outside contests.
    """
    tx, day = act.tx, calendar.day_of(act.now, act.zone)
    # Undone slides are read too. Otherwise a player could take another's points by undoing their
    # moves and making them again.
    useful = _useful_moves(read_board(deal.board), tx.all(Slide, game_id=game.id))
    for player_id, due in _split(standings.pot(deal), useful).items():
        is_alone = useful[player_id] >= ALONE_SHARE * useful.total()
        # The share of a player who took a hint goes to nobody. If it went to the others, they would
        # profit from a friend's hints.
        if due and player_id is not None and not state.is_assisted(tx, deal.id, player_id):
            points = (
                standings.within_limit(tx, game.chat_id, player_id, due, day) if is_alone else due
            )
            tx.add(
                Share(game_id=game.id, player_id=player_id, points=points, is_capped=points < due)
            )
            payouts.award(act, game.chat_id, player_id, points, day, is_alone)


def _split(pot: int, moves: Counter[int | None]) -> dict[int | None, int]:
    """Split `pot` in proportion to each player's moves, into whole points that add up to it.

    The points that are left over go to the largest remainders.
    """
    total = moves.total()
    shares = {player_id: pot * count // total for player_id, count in moves.items()}
    by_remainder = sorted(moves, key=lambda player_id: -(pot * moves[player_id] % total))
    for player_id in by_remainder[: pot - sum(shares.values())]:
        shares[player_id] += 1
    return shares


def _useful_moves(start: Board, slides: list[Slide]) -> Counter[int | None]:
    """Count how many moves each player contributed to a solution, ignoring detours.

    A detour is a series of moves that returns to an earlier board. A move goes to whoever made it
    more often than they took it back, so that going to and fro neither earns a move nor steals one.
    """
    # The dictionary serves as a list of boards that can be searched quickly.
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
