"""Decides whose turn it is when several players share a group's board, by keeping a turn queue.

The queue forms when someone slides on a board that another player has changed since they saw it,
and it ends when nobody is waiting. Turns mode is the same queue with a longer time limit, and with
a roster: players keep their seats between turns. A seat is a place in the queue, and the holder is
the player whose turn it is.
"""

from dataclasses import dataclass

from bot.base.clock import MINUTE
from bot.play.act import Act, Context
from bot.play.changes import (
    ClockStarted,
    GameChanged,
    GameChosen,
    QueueCrowded,
    TurnMissed,
    TurnRunningOut,
    TurnTaken,
)
from bot.play.games import state
from bot.play.games.state import FIRST_HOLD, HOLD, SLIDES_A_TURN
from bot.play.refusals import NeedsGroup, NotYourTurn, TooSoonToSkip
from storage import jobs
from storage.schema import Game, Player, Seat
from storage.transaction import Transaction

# Where turns have no time limit, the holder is reminded after this long.
NUDGE_WITHOUT_LIMIT = MINUTE
# In turns mode, a player who misses this many turns in a row loses their seat.
MOST_SKIPS = 2
# When this many are in a queue that formed by itself, the group is offered a race.
CROWD = 5
# A shared board that has had no slide for this long is at a standstill: a whole turn has been
# missed.
STANDSTILL = FIRST_HOLD + HOLD


@dataclass(frozen=True)
class Wait:
    """The result of a slide that was not made, because the player must wait for their turn.

    `holder` is the player whose turn it is, and `ahead` counts the players who are ahead in the
    turn queue. If `ahead` is 0, it is the player's turn, but they slid on an outdated picture.
    """

    holder: Player
    ahead: int


def join_turns(act: Act, game_id: int) -> None:
    """Add the actor to the turn queue of a group's game."""
    game = _shared_game(act, game_id)
    if not (state.seats(act.tx, game) or game.has_roster):
        _seat_mover(act, game)
    _join(act, game)
    act.tx.emit(GameChosen(act.player_id))


def leave_turns(act: Act, game_id: int) -> None:
    game = _shared_game(act, game_id)
    if seat := act.tx.find(Seat, game_id=game.id, player_id=act.known_player.id):
        leave(act.tx, seat)


def pass_turn(act: Act, game_id: int) -> None:
    """Pass the turn on a group's board to the next player.

    The actor may always end their own turn. They may skip another player's only where turns have no
    time limit, and only once that player has long been away.
    """
    tx, game = act.tx, _shared_game(act, game_id)
    queue = state.seats(tx, game)
    if queue and act.is_one_of(queue[0].player_id):
        _send_back(tx, queue[0], skips=0)
    elif (skip_at := state.may_skip_at(tx, game)) is None:
        raise NotYourTurn
    elif act.now < skip_at:
        raise TooSoonToSkip
    else:
        _pass_over(tx, game, queue[0])
    _begin_turn(tx, game)


def check_turn_deadline(context: Context, game_id: int, receiving_since: int) -> None:
    """Check a game's turn timer, and remind or skip the current player if that is due.

    If it is not due, the check is scheduled again. Updates have been reaching the bot since
    `receiving_since`. Time before that doesn't count, as the player could not be heard.
    """
    tx, now = context.tx, context.now
    if (game := tx.find(Game, id=game_id, status="playing")) is None:
        return
    queue = state.seats(tx, game)
    if game.turn_shown_at is None or not _is_timed(game, queue):
        tx.change(game, turn_shown_at=None)
        return
    since = max(game.turn_shown_at, receiving_since)
    limit = _time_limit(tx, game)
    if limit is None or now < since + limit:
        _set_alarm(tx, game, since)
    elif _is_to_be_nudged(tx, game):
        _set_alarm(tx, tx.change(game, was_nudged=True), since)
        tx.emit(TurnRunningOut(game.id))
    else:
        _pass_over(tx, game, queue[0])
        _begin_turn(tx, game)


def _shared_game(act: Act, game_id: int) -> Game:
    """Return an unfinished game of the actor's group by its id.

    The request is refused in a private chat.
    """
    game = state.game_in_play(act, game_id)
    if not act.chat.is_group:
        raise NeedsGroup
    return game


# The functions below are internal to `bot.play`. Their callers must check the game's rules first.


def wait_for_turn(act: Act, game: Game, seen: int) -> Wait | None:
    """Check whether the actor must wait for their turn, and add them to the turn queue if so.

    The result says whose turn it is, or is None if the actor may slide now. `seen` is the revision
    that they were looking at. They must wait if it is another's turn, or if another player has
    moved since.
    """
    if not act.chat.is_group:
        return None
    tx, player = act.tx, act.known_player
    # A player's own slides don't make their picture stale, or quick taps would be refused.
    last_by_others = game.mover_since if game.mover_id == player.id else game.revision
    is_stale = seen < last_by_others
    queue = state.seats(tx, game)
    if not (queue or is_stale or game.has_roster):
        return None
    if not queue and not game.has_roster:
        _seat_mover(act, game)
    queue = _join(act, game)
    if queue[0].player_id != player.id and _is_at_standstill(game, act.now):
        _put_first(tx, game, queue, player.id)
        queue = state.seats(tx, game)
    ahead = [seat.player_id for seat in queue].index(player.id)
    return Wait(tx.get(Player, queue[0].player_id), ahead) if ahead or is_stale else None


def _is_at_standstill(game: Game, now: int) -> bool:
    """Tell whether whoever taps a board may go ahead of the players who are waiting for it.

    They may once a whole turn has been missed, and the next holder has also had time for an
    ordinary slide. Otherwise each absent player in the queue would hold up the board for
    FIRST_HOLD.
    """
    if game.has_roster or game.turn_shown_at is None:
        return False
    return now >= max(game.touched_at + STANDSTILL, game.turn_shown_at + HOLD)


def _put_first(tx: Transaction, game: Game, queue: list[Seat], player_id: int) -> None:
    """Move a player to the front of the turn queue and begin their turn. The rest stay in order."""
    for seat in queue:
        if seat.player_id != player_id:
            tx.remove(Seat, id=seat.id)
            tx.add(seat)
    _begin_turn(tx, game)


def _seat_mover(act: Act, game: Game) -> None:
    """Give the first turn in a new turn queue to the player who was just moving tiles.

    That lets them finish what they were doing before the player who is joining gets a turn.
    """
    if game.mover_id is None or act.is_one_of(game.mover_id) or act.now >= game.touched_at + HOLD:
        return
    act.tx.add(Seat(game_id=game.id, player_id=game.mover_id))
    _begin_turn(act.tx, game)


def _join(act: Act, game: Game) -> list[Seat]:
    """Add the actor to the back of a game's turn queue, and return the queue.

    If everyone else has missed a turn, the actor goes to the front.
    """
    tx, player_id = act.tx, act.known_player.id
    queue = state.seats(tx, game)
    own = next((seat for seat in queue if seat.player_id == player_id), None)
    if own is None:
        tx.add(Seat(game_id=game.id, player_id=player_id, is_first_turn=True))
        tx.emit(GameChanged(game.id))
    elif own.skips:
        tx.change(own, skips=0)
    if state.is_paused(queue):
        _put_first(tx, game, queue, player_id)
    if own is None and len(queue) + 1 >= CROWD and not (game.was_crowded or game.has_roster):
        tx.change(game, was_crowded=True)
        tx.emit(QueueCrowded(game.id))
    return state.seats(tx, game)


def leave(tx: Transaction, seat: Seat) -> None:
    """Remove a player from a game's turn queue, and begin the next turn if it was their turn."""
    tx.lock_chats([tx.get(Game, seat.game_id).chat_id])
    game = tx.get(Game, seat.game_id)
    was_up = state.seats(tx, game)[:1] == [seat]
    tx.remove(Seat, id=seat.id)
    if was_up:
        _begin_turn(tx, game)
    tx.emit(GameChanged(game.id))


def count_slide(act: Act, game: Game) -> int | None:
    """Count a slide against the current turn's allowance, and return how many
    slides the turn has left.

    The result is None if nobody is waiting.
    """
    tx = act.tx
    queue = state.seats(tx, game) if act.chat.is_group else []
    if len(queue) < 2:
        if queue and not game.has_roster:
            disband(tx, game)
        return None
    left = SLIDES_A_TURN - game.turn_slides - 1
    if left > 0:
        _stop_clock(tx, game, turn_slides=game.turn_slides + 1)
    else:
        _send_back(tx, queue[0], skips=0)
        _begin_turn(tx, game)
    return left


def disband(tx: Transaction, game: Game) -> None:
    """Empty a game's turn queue, and stop its turn timer."""
    if tx.remove(Seat, game_id=game.id):
        _stop_clock(tx, game, turn_slides=0)


def start_clock(context: Context, game: Game, holder_id: int) -> None:
    """Start the timer for a player's turn, once the board shows that it is their turn."""
    tx, now = context.tx, context.now
    queue = state.seats(tx, game)
    if game.turn_shown_at is None and _is_timed(game, queue) and queue[0].player_id == holder_id:
        game = tx.change(game, turn_shown_at=now)
        _set_alarm(tx, game, now)
        tx.emit(ClockStarted(game.id))


def reset_clock(tx: Transaction, game: Game) -> None:
    """Reset a game's turn timer after the chat has changed its time limit for turns.

    The timer starts again when the board is next shown.
    """
    _stop_clock(tx, game, turn_slides=game.turn_slides)


def _pass_over(tx: Transaction, game: Game, seat: Seat) -> None:
    """Skip the turn of a player whose time has run out.

    The player goes to the back of the turn queue, or is dropped from it if they have missed too
    many turns. A turn in which they made any slide doesn't count as missed.
    """
    skips = 0 if game.turn_slides else seat.skips + 1
    is_dropped = skips >= (MOST_SKIPS if game.has_roster else 1)
    if is_dropped:
        tx.remove(Seat, id=seat.id)
    else:
        _send_back(tx, seat, skips)
    if skips and (game.has_roster or game.was_nudged):
        tx.emit(TurnMissed(game.id, seat.player_id, is_dropped and game.has_roster))


def _is_timed(game: Game, queue: list[Seat]) -> bool:
    """Tell whether a game's turn timer should run, given the players in its turn queue."""
    # In turns mode a lone player keeps nobody waiting. A queue that formed by itself is timed even
    # with one player, so that it ends if they stop.
    fewest_seats = 2 if game.has_roster else 1
    return len(queue) >= fewest_seats and not state.is_paused(queue)


def _is_to_be_nudged(tx: Transaction, game: Game) -> bool:
    """Tell whether the holder should still get a reminder before their time runs out.

    Outside turns mode, a player is reminded only on their first turn. Otherwise a busy board would
    fill the chat with reminders.
    """
    if game.was_nudged or game.turn_slides:
        return False
    if game.has_roster:
        return True
    holders = state.seats(tx, game)[:1]
    return any(seat.is_first_turn and seat.player_id != game.mover_id for seat in holders)


def _time_limit(tx: Transaction, game: Game) -> int | None:
    """Return how many milliseconds to wait before reminding or skipping the current player.

    The wait counts from when the board is shown. It lasts until the reminder if one is still to
    come, and otherwise until the end of the turn. None means that neither will happen.
    """
    limit = state.turn_limit(tx, game)
    if _is_to_be_nudged(tx, game):
        return limit // 2 if limit else NUDGE_WITHOUT_LIMIT
    return limit


def _set_alarm(tx: Transaction, game: Game, since: int) -> None:
    """Schedule the job that reminds or skips the player whose turn it is, counting
    from the time `since`.
    """
    if (limit := _time_limit(tx, game)) is not None:
        jobs.schedule(tx, "turn_clock", game.id, since + limit)


def _send_back(tx: Transaction, seat: Seat, skips: int) -> None:
    """Move a player to the back of a turn queue, and set their count of missed turns to `skips`."""
    tx.remove(Seat, id=seat.id)
    tx.add(Seat(game_id=seat.game_id, player_id=seat.player_id, skips=skips))


def _begin_turn(tx: Transaction, game: Game) -> None:
    _stop_clock(tx, game, turn_slides=0)
    tx.emit(GameChanged(game.id))


def _stop_clock(tx: Transaction, game: Game, turn_slides: int) -> None:
    tx.change(game, turn_slides=turn_slides, turn_shown_at=None, was_nudged=False)
    jobs.cancel(tx, "turn_clock", game.id)
    if game.was_nudged:
        tx.emit(TurnTaken(game.id))
