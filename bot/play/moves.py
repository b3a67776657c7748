"""Slides, typed moves and undo: the only ways in which a board changes."""

from dataclasses import dataclass
from typing import Any

from bot.play import contests, games, hints, kinds, queue, scores
from bot.play.act import Act
from bot.play.queue import Wait
from bot.play.refusals import DoubleTap, NothingToUndo, NotYourSlide, UnknownButton
from bot.puzzle.board import Arrow, NoSuchTile, reverse
from bot.puzzle.notation import read_board, tiles_of
from storage import outbox
from storage.schema import Game, Slide

DOUBLE_TAP = 500


@dataclass(frozen=True)
class Moved:
    game: Game
    tiles: list[int]
    path: str
    slides_left: int | None  # in this turn; None when nobody waits


def slide_tile(act: Act, game: Game, seen: int, tile: int) -> Moved | Wait:
    is_same_tap = game.tapped_tile == tile and act.is_one_of(game.mover_id)
    if is_same_tap and act.now - game.touched_at < DOUBLE_TAP:
        raise DoubleTap(tile)
    board = read_board(game.board)
    if not 1 <= tile <= board.pocket:
        raise NoSuchTile(tile)  # forged, so it earns no place in the queue
    if wait := _admit(act, game, seen):
        return wait
    board.slide(tile)  # raises if it can't
    return _apply(act, game, [board.path_of(tile)], tapped_tile=tile)


def slide_arrow(act: Act, game: Game, seen: int, arrow: Arrow) -> Moved | Wait:
    return _admit(act, game, seen) or _apply(act, game, [arrow.value])


def type_moves(act: Act, game: Game, paths: list[str]) -> Moved:
    games.check_ordinary(game)
    return _apply(act, game, paths, has_typing=True)


def undo(act: Act, game: Game, seen: int) -> Moved | Wait:
    last = act.tx.find(Slide, game_id=game.id, revision=game.undoable)
    if last is None:
        raise NothingToUndo
    if not (act.is_one_of(last.player_id, game.starter_id) or act.is_admin()):
        raise NotYourSlide
    if wait := _admit(act, game, seen):
        return wait
    moves = game.moves + len(last.path) * (1 if game.contest_id else -1)
    changes = {"moves": moves, "undoable": last.previous, "has_undo": True}
    return _apply(act, game, [reverse(last.path)], is_undo=True, **changes)


def _admit(act: Act, game: Game, seen: int) -> Wait | None:
    if seen > game.revision:
        raise UnknownButton
    return queue.admit(act, game, seen)


def _apply(act: Act, game: Game, paths: list[str], is_undo: bool = False, **extra: Any) -> Moved:
    tx, path = act.tx, "".join(paths)
    before = read_board(game.board)
    after = before.play(path)
    revision = _log(act, game, paths, is_undo)
    if game.revision == 0:
        hints.want_par(tx, game.deal_id, act.now)
    changes = {
        "board": str(after),
        "moves": game.moves + len(path),
        "revision": revision,
        "undoable": revision,
        "started_at": game.started_at or (game.created_at if game.contest_id else act.now),
        "touched_at": act.now,
        "mover_id": act.player_id,
        "mover_since": game.mover_since if act.is_one_of(game.mover_id) else game.revision,
        "tapped_tile": None,
        "plan": hints.follow(game.plan, path),
        "shows_hint": False,
        "shows_shuffle": False,
        "panel": game.panel if act.chat.is_group else None,
        "status": "won" if after.is_solved else "playing",
    }
    game = tx.change(game, **(changes | extra))
    outbox.mark_stale(tx, kinds.BOARD, game.id, act.now)
    if not after.is_solved:
        return Moved(game, tiles_of(before, path), path, queue.count_slide(act, game))
    queue.disband(tx, game)
    game = contests.rank(act, game)
    scores.record_win(act, game)
    return Moved(game, tiles_of(before, path), path, None)


def _log(act: Act, game: Game, paths: list[str], is_undo: bool) -> int:
    revision, previous = game.revision, game.undoable
    for path in paths:
        revision += 1
        act.tx.add(
            Slide(
                game_id=game.id,
                revision=revision,
                player_id=act.player_id,
                path=path,
                is_undo=is_undo,
                previous=previous,
                at=act.now,
            )
        )
        previous = revision
    return revision
