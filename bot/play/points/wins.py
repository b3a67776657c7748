"""Awards the points for a won game, and updates its stars and its players' personal bests."""

from collections import Counter
from itertools import pairwise

from bot.play import calendar
from bot.play.act import Act
from bot.play.cards import card_state
from bot.play.contests import rules
from bot.play.games import sources, state
from bot.play.points import payouts, records, standings
from bot.puzzle.board import Board
from bot.puzzle.notation import read_board
from storage import queries
from storage.queries import LoggedSlide
from storage.schema import Contest, Contribution, Deal, Game, Rating, Record, Share
from storage.transaction import Transaction

# A player who made this share of the useful moves played alone. A friend's one move doesn't make a
# game a shared one.
ALONE_SHARE = 0.9


# The functions below are internal to `bot.play`. Their callers must check the game's rules first.


def record_win(act: Act, game: Game, deal: Deal) -> None:
    """Update the personal statistics of a won game's players, and award the points
    that are due at once.

    A pasted position earns neither.
    """
    tx = act.tx
    # Skip reading the log, which may be long, if one player made every move.
    log = [] if game.mover_since == 0 else queries.log(tx, game.id)
    moves = _counted_moves(game, log) if log else Counter({game.mover_id: game.moves})
    if act.chat.is_group:
        tx.add_all(
            [Contribution(game_id=game.id, player_id=who, moves=moves[who]) for who in moves]
        )
    if deal.is_pasted:
        return
    for player_id in sorted(filter(None, moves)):
        record = _record(tx, player_id, deal)
        tx.change(record, solves=record.solves + 1)
    compare_with_par(tx, game, deal)
    _record_time(tx, game, deal)
    if game.contest_id is not None:
        _pay_contest(act, game, tx.get(Contest, game.contest_id), standings.pot(deal))
    elif not game.earns_nothing:
        # Undone slides are weighed too. Otherwise a player could take another's points by undoing
        # their moves and making them again.
        _pay_together(act, game, deal, _useful_moves(read_board(deal.board), log) if log else moves)


def _counted_moves(game: Game, log: list[LoggedSlide]) -> Counter[int | None]:
    """Count each player's moves in a game, leaving out those that were undone."""
    moves: Counter[int | None] = Counter()
    for slide in state.counted_slides(game, log):
        moves[slide.player_id] += len(slide.path)
    return moves


def compare_with_par(tx: Transaction, game: Game, deal: Deal) -> None:
    """Update what depends on how a won game compares with par, which is the solver's move count.

    This is called at the win and again when par is known, since either may come first.
    """
    _record_moves(tx, game, deal)
    if not (deal.is_pasted or sources.has_photo(deal)):
        assert deal.picture_name is not None
        stars = state.stars_of(game, deal) or 1
        keep_if_better(
            tx,
            Rating(
                chat_id=game.chat_id, picture_name=deal.picture_name, stars=stars, size=deal.size
            ),
        )


def keep_if_better(tx: Transaction, rating: Rating) -> None:
    """Store the stars that a chat has won on a picture, if they beat its best result there so far.

    A result is better if it has more stars, or as many stars on a larger board.
    """
    kept = tx.ensure(rating, "chat_id", "picture_name")
    if (rating.stars, rating.size) > (kept.stars, kept.size):
        tx.change(kept, stars=rating.stars, size=rating.size)


def _record_moves(tx: Transaction, game: Game, deal: Deal) -> None:
    """Update a player's personal best for moves, if a won game took fewer moves over par."""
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


def _pay_contest(act: Act, game: Game, contest: Contest, points: int) -> None:
    """Award the points for a won contest game, if that kind of contest awards them straight away.

    A race pays only at its end, when it is known whether there were any rivals.
    """
    if rules.of(contest).pays_solve_at == "win" and game.starter_id and game.score is not None:
        act.tx.add(Share(game_id=game.id, player_id=game.starter_id, points=points))
        payouts.credit_player(act, game.starter_id)
        # A daily that was entered by a card pays as one that was begun in private does.
        if game.scoreboard_id is None or card_state.card_of(act.tx, game):
            day = standings.counts_for(act, contest)
            payouts.award(act, game.chat_id, game.starter_id, points, day)


def _pay_together(act: Act, game: Game, deal: Deal, useful: Counter[int | None]) -> None:
    """Divide a won game's points among its players, in proportion to their moves
    toward the solution.

    This is for games outside contests.
    """
    tx, day = act.tx, calendar.day_of(act.now, act.zone)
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


def _useful_moves(start: Board, slides: list[LoggedSlide]) -> Counter[int | None]:
    """Count how many moves each player contributed to a solution, ignoring detours.

    A detour is a series of moves that returns to an earlier board. A move goes to whoever made it
    more often than they took it back, so that going to and fro neither earns a move nor steals one.
    """
    boards = list(start.trace("".join(slide.path for slide in slides)))
    movers = [slide.player_id for slide in slides for _ in slide.path]
    # Build the route without detours, by always continuing from the last visit to each board.
    last_visit = {board: index for index, board in enumerate(boards)}
    route, at = [boards[0]], last_visit[boards[0]]
    while at < len(movers):
        route.append(boards[at + 1])
        at = last_visit[boards[at + 1]]
    made: dict[tuple[bytes, bytes], dict[int | None, int]] = {step: {} for step in pairwise(route)}
    for (before, after), mover in zip(pairwise(boards), movers, strict=True):
        if (onward := made.get((before, after))) is not None:
            onward[mover] = onward.get(mover, 0) + 1
        elif (back := made.get((after, before))) is not None:
            back[mover] = back.get(mover, 0) - 1
    return Counter(max(counts, key=counts.__getitem__) for counts in made.values())
