"""The buttons under a board, and typed moves."""

from collections.abc import Callable
from dataclasses import replace

from bot.chat.buttons import dispatch
from bot.chat.features import help, newgame
from bot.chat.features.board import view
from bot.chat.request import ChatRequest, Toast
from bot.play import contests, games, hints, kinds, moves, queue
from bot.play.deals import GameOptions
from bot.play.moves import Moved
from bot.play.queue import Wait
from bot.play.refusals import GameOver, GameRunning, NoGame, UnknownButton
from bot.puzzle.board import SIZES, Arrow, Board
from bot.puzzle.notation import read_board
from bot.puzzle.typed import BadMove, NotMoves, parse_moves
from bot.texts import wording
from bot.texts.markup import dotted, lines, quoted
from storage import outbox
from storage.schema import Card, Contest, Deal, Game, OutboxMessage, Seat


def on_game_button(request: ChatRequest, game_id: int, *fields: str) -> Toast | None:
    game = request.tx.find(Game, id=game_id, chat_id=request.chat.id)
    if game is None:
        raise GameOver
    if request.topic != game.topic:
        request = replace(request, topic=game.topic)
    if fields and fields[0] in _AFTER_THE_END and game.status != "playing":
        return dispatch(_AFTER_THE_END, list(fields), request, game)
    if game.status != "playing":
        raise GameOver
    if request.message and (
        shown := request.tx.find(OutboxMessage, kind=kinds.BOARD, subject=game.id)
    ):
        outbox.note_copy(request.tx, shown, request.message.message_id, request.now)
    return dispatch(_IN_PLAY, list(fields), request, game)


def on_text(request: ChatRequest) -> None:
    text, game = request.message.text or "" if request.message else "", games.last_touched(request)
    try:
        paths = parse_moves(text, read_board(game.board) if game else Board.solved(max(SIZES)))
    except NotMoves:
        help.on_unknown_message(request)
        return
    except BadMove:
        if game and game.contest_id is None:
            raise
        paths = []  # refused below, for the better reason
    if game is None:
        raise NoGame
    # The typed message has pushed the board up.
    games.post_at_bottom(request, moves.type_moves(request, game, paths).game)


def on_tile(request: ChatRequest, game: Game, seen: int, tile: int) -> Toast:
    return _report(request, moves.slide_tile(request, game, seen, tile))


def on_arrow(request: ChatRequest, game: Game, seen: int, arrow: str) -> Toast:
    if arrow not in wording.ARROWS:
        raise UnknownButton
    return _report(request, moves.slide_arrow(request, game, seen, Arrow(arrow)))


def on_undo(request: ChatRequest, game: Game, seen: int) -> Toast:
    return _report(request, moves.undo(request, game, seen), "↩️ ")


def _report(request: ChatRequest, result: Moved | Wait, prefix: str = "") -> Toast:
    say = request.say_to_player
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


def on_gap(request: ChatRequest, game: Game) -> Toast:
    say = request.say_to_player
    return Toast(say("No tile here. Tap a number that has an arrow."))


def on_hint(request: ChatRequest, game: Game) -> Toast:
    say, hint = request.say_to_player, hints.take(request, game)
    if hint is None:
        return Toast(say("💡 Still thinking. Ask again in a moment."), is_pending=True)
    advice = say("💡 Move {tile} {arrow}", tile=hint.tile, arrow=wording.ARROWS[hint.arrow])
    left = say.plural("{n} move to go", "{n} moves to go", hint.moves_left)
    warning = say("You’re now assisted on this puzzle: it earns you no points or records.")
    return Toast(lines(dotted(advice, left), warning if hint.is_first else None), hint.is_first)


def on_seat(request: ChatRequest, game: Game) -> Toast:
    say = request.say_to_player
    if not game.has_roster:
        raise UnknownButton
    if seat := request.tx.find(Seat, game_id=game.id, player_id=request.known_player.id):
        queue.leave(request.tx, seat, request.now)
        return Toast(say("You’ve left. Tap 🙋 to join again."))
    queue.join(request, game)
    return Toast(say("You’re in! Tap 🙋 again to leave."))


def on_grid(request: ChatRequest, game: Game, is_full: int) -> Toast:
    games.show(request, game, shows_grid=bool(is_full))
    say = request.say_to_player
    return Toast(say("Every tile") if is_full else say("Just the gap’s row, and then its column"))


def on_menu(request: ChatRequest, game: Game) -> None:
    games.open_panel(request, game, "menu")


def on_back(request: ChatRequest, game: Game) -> None:
    games.show(request, game)


def on_goal(request: ChatRequest, game: Game) -> None:
    if game.panel:
        games.show(request, game)
    request.post(view.GOAL, game.deal_id)


def on_shuffle(request: ChatRequest, game: Game) -> Toast | None:
    games.check_ordinary(game)
    games.show(request, game, shows_shuffle=True)
    say = request.say_to_player
    return _unless_animations_work(request) or Toast(say("The shuffle again. Your moves are kept."))


def on_restart(request: ChatRequest, game: Game) -> None:
    games.check_may_start_over(request, game)
    games.open_panel(request, game, "restart")


def on_give_up(request: ChatRequest, game: Game) -> None:
    games.check_may_end(request, game)
    games.open_panel(request, game, "give_up")


def on_resign(request: ChatRequest, game: Game) -> None:
    if game.contest_id is None:
        games.give_up(request, game)
    else:
        newgame.stop(request, game)


def on_again(request: ChatRequest, game: Game) -> None:
    if games.running(request):
        raise GameRunning
    deal = request.tx.get(Deal, game.deal_id)
    newgame.start(
        request, GameOptions(size=deal.size, level=deal.level, has_roster=game.has_roster)
    )


def on_replay(request: ChatRequest, game: Game) -> Toast | None:
    games.check_ordinary(game)
    if game.status != "won":
        raise UnknownButton
    request.post(view.REPLAY, game.id)
    return _unless_animations_work(request)


def on_practise(request: ChatRequest, game: Game) -> None:
    if game.contest_id is None:
        raise UnknownButton
    card = request.tx.find(Card, id=game.card_id)
    contests.enter(request, request.tx.get(Contest, game.contest_id), card, again=True)


def _unless_animations_work(request: ChatRequest) -> Toast | None:
    say, is_denied = request.say_to_player, request.now < request.chat.no_animations_until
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
