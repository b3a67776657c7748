"""Slides, typed moves and undo: the only ways in which a board changes.

`seen` is the revision of the board that the player was looking at.
"""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from bot.play.act import Act
from bot.play.changes import EntrantMoved, GameChanged, SlidInApp
from bot.play.contests import entries, scoreboards
from bot.play.games import challenges, hints, state, turns
from bot.play.games.turns import Wait
from bot.play.points import wins
from bot.play.refusals import (
    BoardChanged,
    GameOver,
    GameTooLong,
    InvalidRequest,
    NeedsPrivateChat,
    NothingToUndo,
    NotYourSlide,
)
from bot.puzzle.board import Arrow, NoSuchTile, reverse
from bot.puzzle.notation import read_board, tiles_of
from bot.puzzle.typed import parse_moves
from storage import queries
from storage.schema import Game, Slide

UNDO = "undo"
MOST_SLIDES_ON_TIME = 20  # more slides at once than this were held up on the way
LONGEST_GAME = 10_000  # slides; a win and a replay each read them all


@dataclass(frozen=True)
class Moved:
    game: Game
    tiles: list[int]
    path: str
    slides_left: int | None  # in this turn; None when nobody waits


@dataclass(frozen=True)
class Saved:
    revision: int  # after the last of the slides that counted
    wait: Wait | None = None  # why the rest did not


def slide_tile(act: Act, game_id: int, seen: int, tile: int) -> Moved | Wait:
    game = state.game_in_play(act, game_id)
    board = read_board(game.board)
    if not 1 <= tile <= board.tiles:
        raise NoSuchTile(tile)  # forged, so it earns no place in the queue
    if wait := _wait_for_turn(act, game, seen):
        return wait
    board.slide(tile)  # raises if it can't
    return _apply(act, game, [board.path_of(tile)], tile=tile)


def slide_arrow(act: Act, game_id: int, seen: int, arrow: Arrow) -> Moved | Wait:
    game = state.game_in_play(act, game_id)
    return _wait_for_turn(act, game, seen) or _apply(act, game, [arrow.value])


def type_moves(act: Act, game_id: int, text: str) -> Moved:
    """All of them or none. Not in a group, where they would be many slides in one turn."""
    game = state.game_in_play(act, game_id)
    state.check_ordinary(game)
    if act.chat.is_group:
        raise NeedsPrivateChat
    act.spend("typed", 0)  # before the work of reading them
    paths = parse_moves(text, read_board(game.board))
    act.spend("typed", len(paths))
    return _apply(act, game, paths, is_typed=True)


def undo(act: Act, game_id: int, seen: int) -> Moved | Wait:
    return _undo(act, state.game_in_play(act, game_id), seen)


def slide_in_order(act: Act, game_id: int, seen: int, slides: list[str], is_late: bool) -> Saved:
    """Slides that were made one after another, from revision `seen`. Each is a path, or UNDO.

    Those that the log already has are skipped, so sending any again does no harm.
    """
    game = state.game_here(act, game_id)
    if seen > game.revision or any(each != UNDO and len(set(each)) != 1 for each in slides):
        raise InvalidRequest
    revision = seen + _count_logged(act, game, seen, slides)
    fresh = slides[revision - seen :]
    # The clock starts with the first slide, so that one must come alone.
    if fresh and (is_late or len(fresh) > (MOST_SLIDES_ON_TIME if revision else 1)):
        game = act.tx.change(game, has_backlog=True)
    for run in _runs(fresh, act.chat.is_group):
        if game.status != "playing":
            raise GameOver
        if revision < game.revision and (
            not act.chat.is_group or _only_they_moved_since(act, game, revision)
        ):
            raise BoardChanged
        if run == [UNDO]:
            result = _undo(act, game, revision)
        else:
            result = _wait_for_turn(act, game, revision) or _apply(act, game, run)
        if isinstance(result, Wait):
            return Saved(revision, result)
        # The queue changes a shared game's row too.
        game = state.game_here(act, game_id) if act.chat.is_group else result.game
        revision = game.revision
    return Saved(revision)


def _runs(slides: list[str], is_shared: bool) -> Iterator[list[str]]:
    """Slides that can be stored together. Undos, and slides on a shared board, go singly."""
    for is_undo, group in groupby(slides, lambda slide: slide == UNDO):
        run = list(group)
        yield from ([each] for each in run) if is_undo or is_shared else [run]


def _count_logged(act: Act, game: Game, seen: int, slides: list[str]) -> int:
    logged = (
        queries.slides(act.tx, game.id, seen, seen + len(slides)) if seen < game.revision else []
    )
    for count, (stored, sent) in enumerate(zip(logged, slides, strict=False)):
        if not act.is_one_of(stored.player_id) or sent != (UNDO if stored.is_undo else stored.path):
            return count
    return len(logged)


def _only_they_moved_since(act: Act, game: Game, since: int) -> bool:
    """The queue allows that, for buttons. A page's path would be played on the wrong board."""
    return act.is_one_of(game.mover_id) and since >= game.mover_since


def _undo(act: Act, game: Game, seen: int) -> Moved | Wait:
    last = act.tx.find(Slide, game_id=game.id, revision=game.undoable)
    if last is None:
        raise NothingToUndo
    if not (act.is_one_of(last.player_id, game.starter_id) or act.is_admin()):
        raise NotYourSlide
    return _wait_for_turn(act, game, seen) or _apply(act, game, [reverse(last.path)], undone=last)


def _wait_for_turn(act: Act, game: Game, seen: int) -> Wait | None:
    if seen > game.revision:
        raise InvalidRequest
    return turns.wait_for_turn(act, game, seen)


def _apply(
    act: Act,
    game: Game,
    paths: list[str],
    *,
    tile: int | None = None,
    undone: Slide | None = None,
    is_typed: bool = False,
) -> Moved:
    if game.revision + len(paths) > LONGEST_GAME:
        raise GameTooLong
    tx, path = act.tx, "".join(paths)
    before = after = read_board(game.board)
    for each in paths:
        if after.is_solved:
            raise GameOver
        after = after.play(each)
    revision = _log(act, game, paths, is_undo=undone is not None)
    if game.revision == 0:
        hints.request_par(act, game.deal_id)
    # Columns that have an index are written only when they change.
    if not act.is_one_of(game.mover_id):
        game = tx.change(game, mover_id=act.player_id, mover_since=game.revision)
    if after.is_solved:
        token = None if act.chat.is_group else secrets.token_hex(10)
        game = tx.change(game, status="won", token=token)
    game = tx.change(
        game,
        board=str(after),
        moves=game.moves + (-len(path) if undone and not game.contest_id else len(path)),
        revision=revision,
        undoable=undone.previous if undone else revision,
        has_undo=game.has_undo or undone is not None,
        has_typing=game.has_typing or is_typed,
        has_app_slides=game.has_app_slides or act.front_end == "app",
        started_at=game.started_at or (game.created_at if game.contest_id else act.now),
        touched_at=act.now,
        tapped_tile=tile,
        plan=hints.rest_of_plan(game.plan, path),
        shows_hint=False,
        shows_shuffle=False,
    )
    may_delay_redraw = act.front_end == "app" and not act.chat.is_group and game.status == "playing"
    tx.emit(SlidInApp(game.id) if may_delay_redraw else GameChanged(game.id))
    scoreboards.emit_scoreboards(tx, game, EntrantMoved)
    if game.status == "playing":
        return Moved(game, tiles_of(before, path), path, turns.count_slide(act, game))
    turns.disband(tx, game)
    game = entries.rank(act, game)
    wins.record_win(act, game)
    challenges.note_win(act, game)
    return Moved(game, tiles_of(before, path), path, None)


def _log(act: Act, game: Game, paths: list[str], is_undo: bool) -> int:
    slides = [
        Slide(
            game_id=game.id,
            revision=game.revision + earlier + 1,
            player_id=act.player_id,
            path=path,
            is_undo=is_undo,
            previous=game.revision + earlier if earlier else game.undoable,
            front_end=act.front_end,
            at=act.now,
        )
        for earlier, path in enumerate(paths)
    ]
    act.tx.add_all(slides)
    return slides[-1].revision
