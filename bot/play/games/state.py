"""Read-only lookups about stored games, such as whose turn it is and how long a win took."""

from collections import Counter

from bot.base.clock import MINUTE, SECOND
from bot.play.act import Act
from bot.play.games import sources
from bot.play.refusals import GameOver, NotInContests
from storage import queries
from storage.queries import LoggedSlide
from storage.schema import Assist, Challenge, Chat, Contribution, Deal, Game, Panel, Seat
from storage.transaction import Transaction

# After this long without a slide, anyone may end a game or skip an absent player.
IDLE_LIMIT = 10 * MINUTE
SLIDES_A_TURN = 3
# In a turn queue that formed by itself, the holder has this long for each slide.
HOLD = 5 * SECOND
# A holder who has been waiting has this long for their first slide, so that they have time to
# notice that it is their turn.
FIRST_HOLD = 15 * SECOND
# Where turns have no time limit, a holder who has begun has this long for each further slide.
REST_OF_A_TURN = 5 * MINUTE
# No real slide is quicker than this. Even a speed solver makes only 20 slides a second.
QUICKEST_SLIDE = SECOND // 30


def game_here(act: Act, game_id: int) -> Game:
    """Return a game by its id, or raise GameOver if the actor's chat has no such game.

    Another chat's game thus gets the same refusal as a deleted one.
    """
    game = act.tx.find(Game, id=game_id, chat_id=act.chat.id)
    if game is None:
        raise GameOver
    return game


def game_in_play(act: Act, game_id: int) -> Game:
    """Return a game by its id, or refuse unless it is in the actor's chat and is
    still being played.
    """
    game = game_here(act, game_id)
    if game.status != "playing":
        raise GameOver
    return game


def check_ordinary(game: Game) -> None:
    """Refuse if a game belongs to a contest."""
    if game.contest_id is not None:
        raise NotInContests


def running(act: Act) -> Game | None:
    """Return the unfinished game in the actor's chat and topic, or None.

    A game in a race or on the daily puzzle does not count.
    """
    return running_in(act.tx, act.chat.id, act.topic)


def running_in(tx: Transaction, chat_id: int, topic: int) -> Game | None:
    """Return the unfinished game in a chat and topic, or None. A contest's game does not count."""
    games = tx.all(Game, chat_id=chat_id, topic=topic, status="playing")
    return next((game for game in games if game.contest_id is None), None)


def last_touched(act: Act) -> Game | None:
    """Return the unfinished game that was most recently active in the actor's chat and topic.

    Typed commands act on this game. A private chat can have several unfinished games, as each
    contest's game is played beside the ordinary one.
    """
    games = act.tx.all(Game, chat_id=act.chat.id, topic=act.topic, status="playing")
    return max(games, key=lambda game: (game.touched_at, game.id), default=None)


def panel_at(game: Game, now: int) -> Panel | None:
    """Return the menu or confirmation that is open under a game's board, or None."""
    return game.panel if now < game.panel_until else None


def seats(tx: Transaction, game: Game) -> list[Seat]:
    """Return a game's turn queue, beginning with the player whose turn it is."""
    return tx.all(Seat, game_id=game.id)


def is_paused(queue: list[Seat]) -> bool:
    """Tell whether turns are paused because everyone in the turn queue missed their last turn.

    The turn timer does not run during a pause.
    """
    return all(seat.skips for seat in queue)


def turn_limit(tx: Transaction, game: Game) -> int | None:
    """Return how many milliseconds the player whose turn it is has for their next
    slide, or None if unlimited.
    """
    if not game.has_roster:
        is_moving = any(holder.player_id == game.mover_id for holder in seats(tx, game)[:1])
        return HOLD if is_moving else FIRST_HOLD
    limit = tx.get(Chat, game.chat_id).turn_seconds * SECOND
    return limit or (REST_OF_A_TURN if game.turn_slides else None)


def turn_ends_at(tx: Transaction, game: Game) -> int | None:
    """Return the time at which the current turn runs out, or None while no turn
    timer is running.
    """
    limit = turn_limit(tx, game)
    return game.turn_shown_at + limit if game.turn_shown_at and limit else None


def may_skip_at(tx: Transaction, game: Game) -> int | None:
    """Return the time from which anyone may skip the current turn, or None if nobody ever may.

    A turn that has a time limit is skipped by the clock instead.
    """
    if not (game.has_roster and game.turn_shown_at) or tx.get(Chat, game.chat_id).turn_seconds:
        return None
    return game.turn_shown_at + IDLE_LIMIT


def idle_limit(tx: Transaction, game: Game) -> int:
    """Return how many milliseconds a game must go without a slide before anyone may end it.

    In turns mode that is long enough for every seat to have its turn.
    """
    turns = len(seats(tx, game)) if game.has_roster else 0
    return max(IDLE_LIMIT, turns * tx.get(Chat, game.chat_id).turn_seconds * SECOND)


def counted_slides(game: Game, log: list[LoggedSlide]) -> list[LoggedSlide]:
    """Return those slides of a game's log that count toward its moves, leaving out any undone.

    In a contest every slide counts, and so does every undo.
    """
    counted: list[LoggedSlide] = []
    for slide in log:
        if slide.is_undo and game.contest_id is None:
            counted.pop()
        else:
            counted.append(slide)
    return counted


def counted_path(tx: Transaction, game: Game) -> str:
    """Return all the moves that count toward a game's move count, as one string of
    direction letters.
    """
    return "".join(slide.path for slide in counted_slides(game, queries.log(tx, game.id)))


def undoable_paths(tx: Transaction, game: Game, most: int) -> list[str]:
    """Return the moves of each slide that can still be undone, oldest first.

    At most `most` slides of the log are read, so the list may not reach back to the start.
    """
    paths: list[str] = []
    for slide in queries.slides(tx, game.id, game.undoable - most, game.undoable):
        paths = paths[:-1] if slide.is_undo else [*paths, slide.path]
    return paths


def moves_by_player(tx: Transaction, game: Game) -> Counter[int | None]:
    """Count each player's moves in a group's won game. None stands for forgotten players."""
    moves: Counter[int | None] = Counter()
    for each in tx.all(Contribution, game_id=game.id):
        moves[each.player_id] += each.moves
    return moves


def challenge_of(tx: Transaction, game: Game) -> Challenge | None:
    """Return the challenge that a game is an attempt at, or None if it is not one."""
    return tx.find(Challenge, game_id=game.id) if game.earns_nothing else None


def time_taken(game: Game) -> int | None:
    """Return a won game's time in milliseconds, cut to a tenth of a second, or None if unknown.

    A time that is too short to be real counts as unknown, so it is never shown, ranked or kept as
    a record. Slides that were held up on their way arrive all at once, and give such a time.
    """
    if game.is_time_unknown:
        return None
    time = (game.touched_at - (game.started_at or game.touched_at)) // 100 * 100
    # One typed message holds many slides.
    shortest = 0 if game.has_typing else (game.revision - 1) * QUICKEST_SLIDE
    return time if time > 0 and time >= shortest else None


def stars(moves: int, par: int) -> int:
    """Rate a win from one to three stars, by comparing its move count with the solver's (`par`)."""
    if moves <= par * 1.5:
        return 3
    return 2 if moves <= par * 3 else 1


def stars_of(game: Game, deal: Deal) -> int | None:
    """Return a won game's stars, or None while its par is unknown. Any win earns at least one."""
    return None if deal.par is None else stars(game.moves, deal.par)


def is_still_hidden(tx: Transaction, game: Game) -> bool:
    """Tell whether a game is on a surprise and was not won, so that its photo must not be shown."""
    return game.status != "won" and sources.hides_goal(tx.get(Deal, game.deal_id))


def is_assisted(tx: Transaction, deal_id: int, player_id: int | None) -> bool:
    """Tell whether a player has had help with a deal, such as a hint."""
    return tx.find(Assist, deal_id=deal_id, player_id=player_id) is not None
