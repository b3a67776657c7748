"""Questions about stored games, for the rules and the front ends alike. Nothing here writes."""

from collections import Counter

from bot.base.clock import DAY, MINUTE, SECOND
from bot.play.act import Act, Context
from bot.play.contests import contest_state
from bot.play.games import sources
from bot.play.refusals import GameOver, NotInContests
from storage import queries
from storage.schema import Assist, Challenge, Chat, Deal, Game, Seat, Slide
from storage.transaction import Transaction

IDLE_LIMIT = 10 * MINUTE
CHALLENGE_DAYS = 30
SLIDES_A_TURN = 3
HOLD = 5 * SECOND  # for each slide of a turn, in a queue that formed by itself
REST_OF_A_TURN = 5 * MINUTE  # where turns have no limit, after each slide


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


def is_paused(queue: list[Seat]) -> bool:
    """Everyone has let a turn go by."""
    return all(seat.skips for seat in queue)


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


# Challenges


def challenge_of(tx: Transaction, game: Game) -> Challenge | None:
    """The one that this game answers."""
    return tx.find(Challenge, game_id=game.id) if game.earns_nothing else None


def is_shareable(context: Context, game: Game) -> bool:
    is_fresh = context.now < game.touched_at + CHALLENGE_DAYS * DAY
    return bool(game.token and is_fresh and not contest_state.is_secret(context, game))


def may_challenge(context: Context, game: Game) -> bool:
    """A photo is shared only by whoever posted it, and in a private chat the two ids are one."""
    deal, chat = context.tx.get(Deal, game.deal_id), context.tx.get(Chat, game.chat_id)
    is_theirs = not sources.has_photo(deal) or deal.poster == chat.telegram_id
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
