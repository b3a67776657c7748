"""The buttons under a board, and typed moves."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from markupsafe import Markup

from bot import play
from bot.base.clock import SECOND
from bot.chat import button_data as data
from bot.chat.features.help import on_unknown_message
from bot.chat.messages.follow import announce_end
from bot.chat.request import DOUBLE_TAP, ChatRequest, Toast
from bot.play import Moved, Wait, state
from bot.play.refusals import DoubleTap, HintCosts, InvalidRequest, NoGame
from bot.puzzle.typed import is_moves
from bot.texts import wording
from bot.texts.markup import dotted, lines, name_of
from bot.texts.refusals import reason
from bot.texts.spellings import with_arrows
from storage import outbox
from storage.schema import Game, OutboxMessage, Panel

D = TypeVar("D", bound=data.OnBoard)
BoardHandler = Callable[[ChatRequest, Game, D], Toast | None]

MOST_LISTED = 6  # a toast holds 200 characters
PANEL_LIFE = 15 * SECOND


def in_play(handler: BoardHandler[D]) -> Callable[[ChatRequest, D], Toast | None]:
    def handle(request: ChatRequest, press: D) -> Toast | None:
        tx, game = request.tx, state.game_in_play(request, press.game_id)
        if request.message and (shown := tx.find(OutboxMessage, kind="board", subject=game.id)):
            outbox.adopt_or_delete(tx, shown, request.message.message_id, request.now)
        return handler(_in_topic_of(request, game), game, press)

    return handle


def after_end(handler: BoardHandler[D]) -> Callable[[ChatRequest, D], Toast | None]:
    def handle(request: ChatRequest, press: D) -> Toast | None:
        game = state.game_here(request, press.game_id)
        if game.status == "playing":
            raise InvalidRequest
        return handler(_in_topic_of(request, game), game, press)

    return handle


def _in_topic_of(request: ChatRequest, game: Game) -> ChatRequest:
    """A press on a message that Telegram no longer shows us comes with no topic."""
    return request if request.topic == game.topic else replace(request, topic=game.topic)


# Slides


def on_text(request: ChatRequest) -> None:
    text = with_arrows(request.message.text or "" if request.message else "")
    if not is_moves(text):
        on_unknown_message(request)
    elif game := state.last_touched(request):
        _close_private_panel(request, play.type_moves(request, game.id, text).game)
        request.show_board(game)  # the typed message has pushed the board up
    else:
        raise NoGame


def on_tile(request: ChatRequest, game: Game, press: data.Tile) -> Toast:
    is_same_tap = game.tapped_tile == press.tile and request.is_one_of(game.mover_id)
    if is_same_tap and request.now - game.touched_at < DOUBLE_TAP:
        say = request.say_to_player
        return Toast(say("Double tap: {tile} moved once.", tile=press.tile))
    return _finish_slide(request, play.slide_tile(request, game.id, press.seen, press.tile))


def on_arrow(request: ChatRequest, game: Game, press: data.ArrowKey) -> Toast:
    return _finish_slide(request, play.slide_arrow(request, game.id, press.seen, press.arrow))


def on_undo(request: ChatRequest, game: Game, press: data.Undo) -> Toast:
    return _finish_slide(request, play.undo(request, game.id, press.seen), "↩️ ")


def _finish_slide(request: ChatRequest, result: Moved | Wait, prefix: str = "") -> Toast:
    say = request.say_to_player
    if isinstance(result, Wait):
        return Toast(wording.whose_go(say, result))
    game, left = result.game, result.slides_left
    _close_private_panel(request, game)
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


def on_gap(request: ChatRequest, game: Game, press: data.Gap) -> Toast:
    say = request.say_to_player
    return Toast(say("No tile here. Tap a number that has an arrow."))


def on_hint(request: ChatRequest, game: Game, press: data.Hint) -> Toast:
    say = request.say_to_player
    try:
        hint = play.take_hint(request, game.id, request.is_second_tap(press))
    except HintCosts as cost:
        return Toast(lines(reason(say, cost), say("Tap 💡 again if you want one.")), True)
    if hint is None:
        return Toast(say("💡 Still thinking. Ask again in a moment."), is_pending=True)
    if not (request.chat.is_group or game.shows_hint):
        _redraw(request, request.tx.change(game, shows_hint=True, shows_shuffle=False))
    warning = say("You’re now assisted on this puzzle: it earns you no points or records.")
    return Toast(lines(wording.hint(say, hint), warning if hint.is_first else None), hint.is_first)


def on_seat(request: ChatRequest, game: Game, press: data.Seat) -> Toast:
    say, seats = request.say_to_player, state.seats(request.tx, game)
    if not game.has_roster:
        raise InvalidRequest
    if not request.is_one_of(*(seat.player_id for seat in seats)):
        play.join_turns(request, game.id)
    elif len(seats) > 1 or request.is_second_tap(press):  # a starter may think that they must join
        play.leave_turns(request, game.id)
        return Toast(say("You’ve left. Tap 🙋 to join again."))
    return Toast(lines(say("You’re in! Tap 🙋 again to leave."), _list_turn_queue(request, game)))


def _list_turn_queue(request: ChatRequest, game: Game) -> Markup | None:
    say, seats = request.say_to_player, state.seats(request.tx, game)
    names = [name_of(request.tx, say, seat.player_id, 11) for seat in seats[:MOST_LISTED]]
    names += [say("and {count} more", count=len(seats) - len(names))] * (len(seats) > len(names))
    return say("In line: {names}", names=Markup(", ").join(names)) if names else None


def on_pass(request: ChatRequest, game: Game, press: data.Pass) -> Toast:
    play.pass_turn(request, game.id)
    return Toast(_list_turn_queue(request, game) or "")


# How the board is shown


def on_grid(request: ChatRequest, game: Game, press: data.Grid) -> Toast:
    say, is_full = request.say_to_player, bool(press.is_full)
    _redraw(request, request.tx.change(game, shows_grid=is_full))
    return Toast(say("Every tile") if is_full else say("Just the gap’s row, and then its column"))


def on_menu(request: ChatRequest, game: Game, press: data.Menu) -> Toast | None:
    open_panel(request, game, "menu")
    say = request.say_to_player
    legend = dotted(say("🖼 Goal"), say("🔀 Watch")), dotted(say("🔄 Restart"), say("🏳 Give up"))
    return Toast(lines(*legend, _list_turn_queue(request, game))) if request.chat.is_group else None


def on_back(request: ChatRequest, game: Game, press: data.Back) -> None:
    _redraw(request, game)


def on_goal(request: ChatRequest, game: Game, press: data.Goal) -> None:
    if game.panel:
        _redraw(request, game)
    request.limit_posts(press)
    request.post("goal", game.deal_id, game=game.id)


def on_shuffle(request: ChatRequest, game: Game, press: data.Shuffle) -> Toast:
    state.check_ordinary(game)
    _redraw(request, request.tx.change(game, shows_shuffle=True))
    if shown := request.tx.find(OutboxMessage, kind="board", subject=game.id):
        request.tx.change(shown, args={})  # a shuffle that was refused gets another try
    say = request.say_to_player
    if request.now < request.chat.no_animations_until:
        return Toast(say("I’m not allowed to send GIFs here."))
    return Toast(say("The shuffle again. Your moves are kept."))


def open_panel(request: ChatRequest, game: Game, panel: Panel) -> None:
    """Swap the bottom rows of buttons. They come back by themselves, as others may need them."""
    request.tx.change(game, panel=panel, panel_until=request.now + PANEL_LIFE)
    outbox.mark_stale(request.tx, "board", game.id, request.now)


def _redraw(request: ChatRequest, game: Game) -> None:
    """Any choice closes the panel that it was made from."""
    request.tx.change(game, panel=None)
    outbox.mark_stale(request.tx, "board", game.id, request.now)


def _close_private_panel(request: ChatRequest, game: Game) -> None:
    """After a slide. In a group, the panel may be someone else's."""
    if game.panel and not request.chat.is_group:
        _redraw(request, game)


# Ending, and after


def on_ask_restart(request: ChatRequest, game: Game, press: data.AskRestart) -> None:
    open_panel(request, play.check_may_restart(request, game.id), "restart")


def on_restart(request: ChatRequest, game: Game, press: data.Restart) -> None:
    _check_not_double_tap(request, game)
    play.restart(request, game.id)


def on_ask_give_up(request: ChatRequest, game: Game, press: data.AskGiveUp) -> None:
    open_panel(request, play.check_may_end(request, game.id), "give_up")


def on_give_up(request: ChatRequest, game: Game, press: data.GiveUp) -> None:
    _check_not_double_tap(request, game)
    if (game := play.give_up(request, game.id)).status == "stopped":
        announce_end(request.tx, game, request.now)


def _check_not_double_tap(request: ChatRequest, game: Game) -> None:
    """In a group, a confirmation appears under the finger that asked for it."""
    if game.panel and request.now < game.panel_until - PANEL_LIFE + DOUBLE_TAP:
        raise DoubleTap


def on_play_again(request: ChatRequest, game: Game, press: data.PlayAgain) -> None:
    play.play_again(request, game.id)


def on_play_for_points(request: ChatRequest, game: Game, press: data.PlayForPoints) -> None:
    play.play_again(request, game.id, level="classic")


def on_practise(request: ChatRequest, game: Game, press: data.Practise) -> None:
    attempt = play.practise(request, game.id)
    if attempt.created_at < request.now:
        request.limit_posts(press)
    request.show_board(attempt)
