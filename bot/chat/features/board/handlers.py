"""The buttons under a board, and typed moves."""

from collections.abc import Callable
from dataclasses import replace

from bot.chat.buttons import dispatch
from bot.chat.features import help, newgame
from bot.chat.features.board import view
from bot.chat.request import Event, Toast
from bot.play import contests, games, hints, kinds, moves, queue
from bot.play.deals import Wish
from bot.play.moves import Moved
from bot.play.queue import Wait
from bot.play.refusals import GameOver, GameRunning, NoGame, UnknownButton
from bot.puzzle.board import SIZES, Arrow, Board
from bot.puzzle.notation import read_board
from bot.puzzle.typed import BadMove, NotMoves, parse_moves
from bot.texts import wording
from bot.texts.markup import dotted, lines, quoted
from storage import outbox
from storage.schema import Card, Contest, Deal, Game, Message, Seat


def on_game_button(event: Event, game_id: int, *fields: str) -> Toast | None:
    game = event.tx.find(Game, id=game_id, chat_id=event.chat.id)
    if game is None:
        raise GameOver
    if event.topic != game.topic:
        event = replace(event, topic=game.topic)
    if fields and fields[0] in _AFTER_THE_END and game.status != "playing":
        return dispatch(_AFTER_THE_END, list(fields), event, game)
    if game.status != "playing":
        raise GameOver
    if event.message and (shown := event.tx.find(Message, kind=kinds.BOARD, subject=game.id)):
        outbox.note_copy(event.tx, shown, event.message.message_id, event.now)
    return dispatch(_IN_PLAY, list(fields), event, game)


def on_text(event: Event) -> None:
    text, game = event.message.text or "" if event.message else "", games.last_touched(event)
    try:
        paths = parse_moves(text, read_board(game.board) if game else Board.solved(max(SIZES)))
    except NotMoves:
        help.point_the_way(event)
        return
    except BadMove:
        if game and game.contest_id is None:
            raise
        paths = []  # refused below, for the better reason
    if game is None:
        raise NoGame
    # The typed message has pushed the board up.
    games.bring_down(event, moves.type_moves(event, game, paths).game)


def on_tile(event: Event, game: Game, seen: int, tile: int) -> Toast:
    return _report(event, moves.slide_tile(event, game, seen, tile))


def on_arrow(event: Event, game: Game, seen: int, arrow: str) -> Toast:
    if arrow not in wording.ARROWS:
        raise UnknownButton
    return _report(event, moves.slide_arrow(event, game, seen, Arrow(arrow)))


def on_undo(event: Event, game: Game, seen: int) -> Toast:
    return _report(event, moves.undo(event, game, seen), "↩️ ")


def _report(event: Event, result: Moved | Wait, prefix: str = "") -> Toast:
    say = event.whisper
    if isinstance(result, Wait):
        name = quoted(result.holder.name)
        if result.ahead == 0:
            return Toast(say("Your go! The board has changed, so look again before you tap."))
        if result.ahead == 1:
            return Toast(say("It’s {name}’s go. You’re next.", name=name))
        return Toast(
            say("It’s {name}’s go. You’re number {place} in line.", name=name, place=result.ahead)
        )
    game, left = result.game, result.slides_left
    if game.status == "won":
        return Toast(say.plural("🎉 Solved in {n} move", "🎉 Solved in {n} moves", game.moves))
    slid = f"{prefix}{' '.join(map(str, result.tiles))} {wording.ARROWS[result.path[0]]}"
    turn = None
    if left is not None:
        turn = (
            say.plural("{n} slide left", "{n} slides left", left)
            if left
            else say("next player’s go")
        )
    return Toast(dotted(slid, wording.moves(say, game.moves), turn))


def on_gap(event: Event, game: Game) -> Toast:
    say = event.whisper
    return Toast(say("No tile here. Tap a number that has an arrow."))


def on_hint(event: Event, game: Game) -> Toast:
    say, hint = event.whisper, hints.take(event, game)
    if hint is None:
        return Toast(say("💡 Still thinking. Ask again in a moment."), is_pending=True)
    advice = say("💡 Move {tile} {arrow}", tile=hint.tile, arrow=wording.ARROWS[hint.arrow])
    left = say.plural("{n} move to go", "{n} moves to go", hint.moves_left)
    warning = say("You’re now assisted on this puzzle: it earns you no points or records.")
    return Toast(lines(dotted(advice, left), warning if hint.is_first else None), hint.is_first)


def on_seat(event: Event, game: Game) -> Toast:
    say = event.whisper
    if not game.has_roster:
        raise UnknownButton
    if seat := event.tx.find(Seat, game_id=game.id, player_id=event.known_player.id):
        queue.leave(event.tx, seat, event.now)
        return Toast(say("You’ve left. Tap 🙋 to join again."))
    queue.join(event, game)
    return Toast(say("You’re in! Tap 🙋 again to leave."))


def on_grid(event: Event, game: Game, is_full: int) -> Toast:
    games.show(event, game, shows_grid=bool(is_full))
    say = event.whisper
    return Toast(say("Every tile") if is_full else say("Just the gap’s row, and then its column"))


def on_menu(event: Event, game: Game) -> None:
    games.open_panel(event, game, "menu")


def on_back(event: Event, game: Game) -> None:
    games.show(event, game)


def on_goal(event: Event, game: Game) -> None:
    if game.panel:
        games.show(event, game)
    event.post(view.GOAL, game.deal_id)


def on_shuffle(event: Event, game: Game) -> Toast | None:
    games.check_ordinary(game)
    games.show(event, game, shows_shuffle=True)
    say = event.whisper
    return _unless_animations_work(event) or Toast(say("The shuffle again. Your moves are kept."))


def on_restart(event: Event, game: Game) -> None:
    games.check_may_start_over(event, game)
    games.open_panel(event, game, "restart")


def on_give_up(event: Event, game: Game) -> None:
    games.check_may_end(event, game)
    games.open_panel(event, game, "give_up")


def on_resign(event: Event, game: Game) -> None:
    if game.contest_id is None:
        games.give_up(event, game)
    else:
        newgame.stop(event, game)


def on_again(event: Event, game: Game) -> None:
    if games.running(event):
        raise GameRunning
    deal = event.tx.get(Deal, game.deal_id)
    newgame.start(event, Wish(size=deal.size, level=deal.level, has_roster=game.has_roster))


def on_replay(event: Event, game: Game) -> Toast | None:
    games.check_ordinary(game)
    if game.status != "won":
        raise UnknownButton
    event.post(view.REPLAY, game.id)
    return _unless_animations_work(event)


def on_practise(event: Event, game: Game) -> None:
    if game.contest_id is None:
        raise UnknownButton
    card = event.tx.find(Card, id=game.card_id)
    contests.enter(event, event.tx.get(Contest, game.contest_id), card, again=True)


def _unless_animations_work(event: Event) -> Toast | None:
    say, is_denied = event.whisper, event.now < event.chat.no_animations_until
    return Toast(say("I’m not allowed to send GIFs here.")) if is_denied else None


_IN_PLAY: dict[str, Callable[..., Toast | None]] = {
    "tile": on_tile,
    "arrow": on_arrow,
    "undo": on_undo,
    "gap": on_gap,
    "hint": on_hint,
    "seat": on_seat,
    "grid": on_grid,
    "menu": on_menu,
    "back": on_back,
    "goal": on_goal,
    "shuffle": on_shuffle,
    "restart": on_restart,
    "start_over": games.start_over,
    "give_up": on_give_up,
    "resign": on_resign,
}
_AFTER_THE_END: dict[str, Callable[..., Toast | None]] = {
    "again": on_again,
    "replay": on_replay,
    "practise": on_practise,
}
