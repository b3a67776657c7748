"""Handles /hint, /undo and /restart, which do in a private chat what a board's buttons do."""

from bot import play
from bot.chat.features.board import handlers
from bot.chat.features.words import Words
from bot.chat.request import ChatRequest, Toast
from bot.play import standings, state
from storage.schema import Game


def on_hint(request: ChatRequest, _: Words) -> Toast:
    """Handle /hint like the hint button, and repost the board if the hint is marked on it."""
    say, game = request.say, handlers.current_game(request)
    answer = handlers.give_hint(request, game, say("Send /hint again if you want one."))
    if request.tx.get(Game, game.id).shows_hint:
        request.show_board(game)
    return answer


def on_undo(request: ChatRequest, _: Words) -> Toast | None:
    """Handle /undo by taking back the last slide. In a contest, warn that undoing adds moves."""
    say, game = request.say, handlers.current_game(request)
    play.undo(request, game.id, game.revision)
    request.show_board(game)
    return Toast(say("Here an undo adds to your moves.")) if game.contest_id else None


def on_restart(request: ChatRequest, _: Words) -> None:
    """Handle /restart by starting the game over.

    If restarting would cost points, the board asks for confirmation, and a second /restart gives
    it.
    """
    game = play.check_may_restart(request, handlers.current_game(request).id)
    is_asking = state.panel_at(game, request.now) == "restart"
    if standings.can_earn_points(request, game) and not is_asking:
        handlers.open_panel(request, game, "restart")
        request.show_board(game)
    else:
        play.restart(request, game.id)
