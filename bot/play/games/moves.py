"""Applies slides, typed moves and undo, which are the only ways in which a board changes.

Throughout, `seen` is the revision of the board that the player was looking at.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from bot.base.clock import SECOND
from bot.play.act import Act
from bot.play.cards import cards
from bot.play.changes import (
    EntrantMoved,
    GameChanged,
    GameEnded,
    GameReplaced,
    GameStarted,
    SlidInApp,
)
from bot.play.contests import entries, scoreboards, tables
from bot.play.games import challenges, hints, lifecycle, pasting, state, turns
from bot.play.games.turns import Wait
from bot.play.photos import crops
from bot.play.points import wins
from bot.play.refusals import (
    REFUSALS,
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
# The Mini App marks slides as late if it sends them more than this long after they were made.
LATE_AFTER = 3 * SECOND
# If more slides than this arrive together, they were delayed, and count as late.
MOST_SLIDES_ON_TIME = 20
# A game may have this many slides. A win and a replay each read all of them.
LONGEST_GAME = 10_000


@dataclass(frozen=True)
class Moved:
    """The result of a slide that was made: the game as it now is, and what moved."""

    game: Game
    tiles: list[int]
    path: str
    # The player has this many slides left in their turn. It is None when nobody is waiting.
    slides_left: int | None


@dataclass(frozen=True)
class Saved:
    """The result of storing a batch of slides from the Mini App, which tells how
    many were accepted.
    """

    # This is the game's revision after the last slide that counted.
    revision: int
    # If some slides did not count because the player must wait for their turn, this says so.
    wait: Wait | None = None
    # If some slides did not count for any other reason, this is why the first of them was refused.
    refusal: Exception | None = None
    # This is set if these slides caused the coach to be offered.
    offers_coach: bool = False


def slide_tile(act: Act, game_id: int, seen: int, tile: int) -> Moved | Wait:
    """Slide a tile toward the gap, together with any tiles between it and the gap.

    If the player must wait for their turn, nothing moves and the result is a Wait.
    """
    game = state.game_in_play(act, game_id)
    board = read_board(game.board)
    if not 1 <= tile <= board.tiles:
        # No button names such a tile, so the press is forged and earns no seat in the queue.
        raise NoSuchTile(tile)
    if wait := _wait_for_turn(act, game, seen):
        return wait
    board.slide(tile)  # This raises if the tile is not in line with the gap.
    return _apply(act, game, [board.path_of(tile)], tile=tile)


def slide_arrow(act: Act, game_id: int, seen: int, arrow: Arrow) -> Moved | Wait:
    """Move one tile into the gap, in the direction of `arrow`.

    If the player must wait for their turn, nothing moves and the result is a Wait.
    """
    game = state.game_in_play(act, game_id)
    return _wait_for_turn(act, game, seen) or _apply(act, game, [arrow.value])


def type_moves(act: Act, game_id: int, text: str) -> Moved:
    """Play the moves that a player has typed: all of them, or none if one is illegal.

    This is refused in a group, where it would make many slides in one turn.
    """
    game = state.game_in_play(act, game_id)
    state.check_ordinary(game)
    if act.chat.is_group:
        raise NeedsPrivateChat
    # A cost of 0 refuses a player who has no budget left, before the work of reading their moves.
    act.spend("typed", 0)
    paths = parse_moves(text, read_board(game.board))
    act.spend("typed", len(paths))
    return _apply(act, game, paths, is_typed=True)


def undo(act: Act, game_id: int, seen: int) -> Moved | Wait:
    """Take back a game's last slide.

    If the player must wait for their turn, nothing moves and the result is a Wait.
    """
    return _undo(act, state.game_in_play(act, game_id), seen)


def slide_in_order(act: Act, game_id: int, seen: int, slides: list[str], is_late: bool) -> Saved:
    """Apply a batch of slides from the Mini App to a game, in order.

    `seen` is the game's revision (its count of slides) before the first of them. Each slide is a
    path, or UNDO. Those that the log already has are skipped, so it does no harm to send any of
    them again. `is_late` says that the slides were made a while ago, as when the app was offline.

    If a slide is refused, the slides before it still count and the refusal is returned in the
    result. The refusal is raised instead if the batch's first slide is the one refused.
    """
    game = state.game_here(act, game_id)
    if seen > game.revision or any(each != UNDO and len(set(each)) != 1 for each in slides):
        raise InvalidRequest
    revision = seen + _count_logged(act, game, seen, slides)
    fresh = slides[revision - seen :]
    # The clock starts with the first slide, so that one must come alone.
    is_late = is_late or len(fresh) > (MOST_SLIDES_ON_TIME if revision else 1)
    runs, offered_until = list(_runs(fresh, act.chat.is_group)), game.coach_offered_until
    while runs:
        run = runs.pop(0)
        try:
            result = _apply_run(act, game, revision, run, is_late)
        except REFUSALS as refusal:
            if len(run) > 1:
                # The run's slides are tried one at a time, to find the one that is refused.
                runs[:0] = [[each] for each in run]
                continue
            if revision == seen:
                raise
            return Saved(revision, refusal=refusal)
        if isinstance(result, Wait):
            return Saved(revision, result)
        # A shared game is read again, because its turn queue has changed its row too.
        game = state.game_here(act, game_id) if act.chat.is_group else result.game
        revision = game.revision
    return Saved(revision, offers_coach=game.coach_offered_until != offered_until)


def _apply_run(act: Act, game: Game, seen: int, run: list[str], is_late: bool) -> Moved | Wait:
    """Apply one undo, or a series of paths, that a player made in the Mini App.

    A refusal is raised before anything is written, so the caller may catch it and go on.
    """
    if not (game.status == "playing" or _takes_unsaved_slides(act, game)):
        raise GameOver
    # If another player has moved first on a shared board in play, the turn queue decides.
    may_queue = act.chat.is_group and game.status == "playing"
    if seen < game.revision and (not may_queue or _only_they_moved_since(act, game, seen)):
        raise BoardChanged
    if run == [UNDO]:
        return _undo(act, game, seen)
    return _wait_for_turn(act, game, seen) or _apply(act, game, run, is_late=is_late)


def _takes_unsaved_slides(act: Act, game: Game) -> bool:
    """Tell whether an ended game still accepts slides that the actor's app had not yet saved.

    A stopped game accepts them if the actor could bring it back and make the same slides. That
    rules out a contest's game and one that was given up. In a group, it also rules out a game that
    someone objected to, and one in turns mode, whose slides would have had to wait for a turn.
    """
    if game.status != "stopped" or game.contest_id is not None:
        return False
    if not act.chat.is_group:
        return True
    may_start = act.chat.who_starts == "all" or act.is_admin()
    return game.may_return and may_start and not game.has_roster


def _runs(slides: list[str], is_shared: bool) -> Iterator[list[str]]:
    """Split a list of slides into batches, each of which can be applied in one step.

    Each undo is a batch of its own, and so is each slide on a group's board.
    """
    for is_undo, group in groupby(slides, lambda slide: slide == UNDO):
        if is_undo or is_shared:
            yield from ([each] for each in group)
        else:
            yield list(group)


def _count_logged(act: Act, game: Game, seen: int, slides: list[str]) -> int:
    """Count how many slides at the start of a batch were already stored, as happens
    when the app resends them.
    """
    if seen >= game.revision:
        return 0
    logged = queries.slides(act.tx, game.id, seen, seen + len(slides))
    for count, (stored, sent) in enumerate(zip(logged, slides, strict=False)):
        if not act.is_one_of(stored.player_id) or sent != (UNDO if stored.is_undo else stored.path):
            return count
    return len(logged)


def _only_they_moved_since(act: Act, game: Game, since: int) -> bool:
    """Tell whether the actor made all of a game's slides after slide number `since`.

    The turn queue lets a player press buttons under a picture that only their own slides have
    outdated. A path from the app would be played on the wrong board, so it is refused.
    """
    return act.is_one_of(game.mover_id) and since >= game.mover_since


def _undo(act: Act, game: Game, seen: int) -> Moved | Wait:
    """Undo a game's last slide, if the actor made that slide, started the game or is an admin."""
    last = act.tx.find(Slide, game_id=game.id, revision=game.undoable)
    if last is None:
        raise NothingToUndo
    if not (act.is_one_of(last.player_id, game.starter_id) or act.is_admin()):
        raise NotYourSlide
    return _wait_for_turn(act, game, seen) or _apply(act, game, [reverse(last.path)], undone=last)


def _wait_for_turn(act: Act, game: Game, seen: int) -> Wait | None:
    """Check whether the actor must wait for their turn, and return whose turn it is if so.

    The result is None if the actor may slide now.
    """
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
    is_late: bool = False,
) -> Moved:
    """Play these slides on a game's board, log them, and score the game if they win it."""
    if game.revision + len(paths) > LONGEST_GAME:
        raise GameTooLong
    tx, path = act.tx, "".join(paths)
    before = after = read_board(game.board)
    for each in paths:
        if after.is_solved:
            raise GameOver
        after = after.play(each)
    revision = _log(act, game, paths, is_undo=undone is not None)
    loses_time = is_late and _hides_time(act, game, is_win=after.is_solved)
    was_stopped = game.status == "stopped"
    if was_stopped:
        game = lifecycle.skip_time_stopped(act, game)
    # Stopping a game cancels the search for its par, which a win needs.
    if game.revision == 0 or (was_stopped and after.is_solved):
        hints.request_par(act, game.deal_id)
    if game.revision == 0:
        crops.note_first_move(tx, game)
    # Columns that have an index are written only when they change.
    if not act.is_one_of(game.mover_id):
        game = tx.change(game, mover_id=act.player_id, mover_since=game.revision)
    if after.is_solved:
        game = tx.change(game, status="won")
    # An undo takes its moves off the count, except in a contest, where it adds them.
    takes_back = undone is not None and game.contest_id is None
    # Time a contest's game, or one that begins with typed moves, from when it was dealt. Typed
    # moves were worked out before they were sent.
    starts_at = game.created_at if game.contest_id or is_typed else act.now
    # A slide closes the menu or confirmation under the board. A group's confirmation stays open,
    # because otherwise nobody could end a game in which others keep moving.
    keeps_panel = act.chat.is_group and game.panel != "menu"
    game = tx.change(
        game,
        board=str(after),
        moves=game.moves - len(path) if takes_back else game.moves + len(path),
        revision=revision,
        undoable=undone.previous if undone else revision,
        has_undo=game.has_undo or undone is not None,
        has_typing=game.has_typing or is_typed,
        has_app_slides=game.has_app_slides or act.front_end == "app",
        has_backlog=game.has_backlog or is_late,
        is_time_unknown=game.is_time_unknown or loses_time,
        started_at=game.started_at or starts_at,
        touched_at=act.now,
        tapped_tile=tile,
        shows_shuffle=False,
        panel=game.panel if keeps_panel else None,
        **hints.after_slides(act, game, path, after, revision),
    )
    if game.shows_hint and act.front_end == "chat":
        # The chat shows the coach's next step without being asked, so check here for a pasted copy
        # of another game. The Mini App asks for each step, and `take_hint` checks then.
        pasting.note_solver_used(act, game)
    may_delay_redraw = act.front_end == "app" and not act.chat.is_group and game.status == "playing"
    tx.emit(SlidInApp(game.id) if may_delay_redraw else GameChanged(game.id))
    scoreboards.emit_scoreboards(tx, game, EntrantMoved)
    if game.is_first_attempt and revision == len(paths):
        entries.note_first_move(act, game)
    if was_stopped and revision == len(paths) and not after.is_solved:
        # Offer to bring the game back now that it has a slide. No offer was made when it was
        # replaced, because it had no slides then.
        tx.emit(GameReplaced(game.id))
    if not after.is_solved:
        tables.follow_game(tx, game)
        return Moved(game, tiles_of(before, path), path, turns.count_slide(act, game))
    if was_stopped:
        # The game's board was withdrawn from the chat, and has to come back to show the win.
        tx.emit(GameStarted(game.id, game.chat_id))
    return Moved(_score_win(act, game), tiles_of(before, path), path, None)


def _hides_time(act: Act, game: Game, is_win: bool) -> bool:
    """Tell whether slides that reached the server late make a game's solving time unknown.

    They do if they include the game's first slide or its winning one, because the clock starts and
    stops when those arrive. A game in a race or daily puzzle is the exception: every win there must
    be ranked, so its clock simply runs until the last slide arrives.
    """
    # The first slide may have been delayed in transit without being marked late. If late slides
    # arrive within LATE_AFTER of the clock's start, they were made before it started.
    starts_late = game.started_at is None or act.now < game.started_at + LATE_AFTER
    return game.contest_id is None and (starts_late or is_win)


def _score_win(act: Act, game: Game) -> Game:
    """Process a game that has just been won: rank it in its contest, award points
    and update personal bests.
    """
    turns.disband(act.tx, game)
    act.tx.emit(GameEnded(game.chat_id))
    deal = hints.deal_at_win(act.tx, game)
    game = tables.follow_game(act.tx, entries.rank(act, game))
    wins.record_win(act, game, deal)
    challenges.note_win(act, game)
    cards.note_win(act, game)
    return game


def _log(act: Act, game: Game, paths: list[str], is_undo: bool) -> int:
    """Append slides to a game's history, and return the sequence number (revision) of the last."""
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
