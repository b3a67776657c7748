"""Handles the buttons under a board, and moves that are typed."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from markupsafe import Markup

from bot import play
from bot.base.clock import SECOND
from bot.chat import button_data as data
from bot.chat.features.board import captions
from bot.chat.features.help import on_unknown_message
from bot.chat.messages.follow import announce_end
from bot.chat.request import DOUBLE_TAP, ChatRequest, Toast
from bot.play import Moved, Wait, coaching, records, sources, standings, state
from bot.play.refusals import DoubleTap, HintCosts, InvalidRequest, NoGame, NoGoal
from bot.puzzle.board import NotInLine
from bot.puzzle.notation import read_board
from bot.puzzle.typed import is_moves
from bot.texts import coaching as coaching_texts
from bot.texts import wording
from bot.texts.markup import dotted, lines, name_of
from bot.texts.refusals import reason
from bot.texts.spellings import with_arrows
from storage import outbox
from storage.schema import Deal, Game, OutboxMessage, Panel, Seat

D = TypeVar("D", bound=data.OnBoard)
BoardHandler = Callable[[ChatRequest, Game, D], Toast | None]

# A toast holds 200 characters, so it names at most this many players of the turn queue.
MOST_LISTED = 6
# A panel is the menu or a confirmation under a board. It closes by itself after this long.
PANEL_LIFE = 15 * SECOND


def in_play(handler: BoardHandler[D]) -> Callable[[ChatRequest, D], Toast | None]:
    """Wrap a button's handler so that it receives the button's game, and runs only if that game is
    still being played.
    """

    def handle(request: ChatRequest, press: D) -> Toast | None:
        tx = request.tx
        game = state.game_in_play(request, press.game_id)
        # The press may reveal a copy of the board that was sent without the bot learning its id.
        if request.message and (shown := tx.find(OutboxMessage, kind="board", subject=game.id)):
            outbox.adopt_or_delete(tx, shown, request.message.message_id, request.now)
        return handler(_in_topic_of(request, game), game, press)

    return handle


def after_end(handler: BoardHandler[D]) -> Callable[[ChatRequest, D], Toast | None]:
    """Wrap a button's handler so that it receives the button's game, and runs only if that game has
    ended.
    """

    def handle(request: ChatRequest, press: D) -> Toast | None:
        game = state.game_here(request, press.game_id)
        if game.status == "playing":
            raise InvalidRequest
        return handler(_in_topic_of(request, game), game, press)

    return handle


def _in_topic_of(request: ChatRequest, game: Game) -> ChatRequest:
    """Return the request, changed if need be so that replies go to the game's forum topic.

    A press comes with no topic if Telegram can't show the bot the message that was pressed.
    """
    return request if request.topic == game.topic else replace(request, topic=game.topic)


# These handlers play the game.


def on_text(request: ChatRequest) -> None:
    """Handle a text message in a private chat by playing the moves that it lists.

    Any other text gets a reply that says what the bot expects.
    """
    typed = request.message.text if request.message else None
    text = with_arrows(typed or "")
    if not is_moves(text):
        on_unknown_message(request)
        return
    game = current_game(request)
    play.type_moves(request, game.id, text)
    # Post the board again, since the typed message has pushed it up the chat.
    request.show_board(game)


def current_game(request: ChatRequest) -> Game:
    """Return the game that typed moves and words act on, or refuse if there is none."""
    if (game := state.last_touched(request)) is None:
        raise NoGame
    return game


def on_tile(request: ChatRequest, game: Game, press: data.Tile) -> Toast:
    """Handle a tile's button by sliding the tile. A double tap slides it only once."""
    say = request.say_to_player
    is_same_tap = game.tapped_tile == press.tile and request.is_one_of(game.mover_id)
    if is_same_tap and request.now - game.touched_at < DOUBLE_TAP:
        if _shows_numbers(request, game):
            return Toast(say("Double tap: {tile} moved once.", tile=press.tile))
        return Toast(say("Double tap: the tile moved once."))
    try:
        return _finish_slide(request, play.slide_tile(request, game.id, press.seen, press.tile))
    except NotInLine:
        if _shows_numbers(request, game):
            raise
        return Toast(say("That tile isn’t in the gap’s row or column."))


def on_arrow(request: ChatRequest, game: Game, press: data.ArrowKey) -> Toast:
    return _finish_slide(request, play.slide_arrow(request, game.id, press.seen, press.arrow))


def on_undo(request: ChatRequest, game: Game, press: data.Undo) -> Toast:
    return _finish_slide(request, play.undo(request, game.id, press.seen), is_undo=True)


def _shows_numbers(request: ChatRequest, game: Game) -> bool:
    if request.chat.shows_numbers:
        return True
    deal = request.tx.get(Deal, game.deal_id)
    return captions.shows_numbers(request.chat, deal, read_board(game.board))


def _finish_slide(request: ChatRequest, result: Moved | Wait, is_undo: bool = False) -> Toast:
    """Return the pop-up notice that says which tiles a tap moved, or why the player must wait.

    While the coach is on, it names the next move instead.
    """
    say = request.say_to_player
    if isinstance(result, Wait):
        return Toast(wording.whose_go(say, result))
    game = result.game
    if game.status == "won":
        return Toast(say.plural("🎉 Solved in {n} move", "🎉 Solved in {n} moves", game.moves))
    if hint := coaching.shown_hint(request.chat, game):
        advice = coaching_texts.hint(say, hint, _shows_numbers(request, game))
        return Toast(dotted(advice, wording.moves(say, game.moves)))
    tiles = result.tiles if _shows_numbers(request, game) else []
    slid = " ".join([*map(str, tiles), wording.ARROWS[result.path[0]]])
    if result.slides_left is None:
        turn = None
    elif result.slides_left == 0:
        turn = say("next player’s go")
    else:
        turn = say.plural("{n} slide left", "{n} slides left", result.slides_left)
    summary = dotted(f"↩️ {slid}" if is_undo else slid, wording.moves(say, game.moves), turn)
    if is_undo and game.contest_id:
        return Toast(lines(summary, say("Here an undo adds to your moves.")))
    return Toast(summary)


def on_gap(request: ChatRequest, game: Game, press: data.Gap) -> Toast:
    """Handle a tap on a blank button of the board by telling the player that no tile is there."""
    say = request.say_to_player
    return Toast(say("No tile here. Tap one that has an arrow."))


def on_hint(request: ChatRequest, game: Game, press: data.Hint) -> Toast:
    say = request.say_to_player
    return give_hint(request, game, say("Tap 💡 again if you want one."))


def give_hint(request: ChatRequest, game: Game, how_to_confirm: str) -> Toast:
    """Return the answer that tells a player their next move.

    A hint that would cost points must be asked for twice. The first answer is then a warning, which
    ends with the text `how_to_confirm`.
    """
    say = request.say_to_player
    loses_record = _may_lose_record_unwarned(request, game)
    try:
        hint = play.take_hint(request, game.id, request.is_second_tap(data.Hint(game.id)))
    except HintCosts as cost:
        return Toast(lines(reason(say, cost), how_to_confirm), is_alert=True)
    if hint is None:
        return Toast(say("💡 Still thinking. Ask again in a moment."), is_pending=True)
    advice = coaching_texts.hint(say, hint, _shows_numbers(request, game))
    if hint.step and request.chat.is_group:
        # Put the whole step in the toast, since the group's board may not show it.
        why = coaching_texts.sentence(say, hint.step)
        row, column = read_board(game.board).place(hint.step.cell)
        where = say("Marked cell: row {row}, column {column}", row=row + 1, column=column + 1)
        return Toast(lines(advice, why, where), is_alert=True)
    stays = say("I’ll coach you until you tap 🔕.") if hint.step and not game.shows_hint else None
    return Toast(lines(advice, stays, reason(say, HintCosts(False)) if loses_record else None))


def _may_lose_record_unwarned(request: ChatRequest, game: Game) -> bool:
    """Tell whether a hint would stop a game from setting records, without a warning first.

    Only a hint that costs points must be confirmed by a second tap.
    """
    is_free = request.chat.is_group or not records.is_unaided(request.tx, game, request.player_id)
    return not (is_free or standings.can_earn_points(request, game))


def on_stop_coach(request: ChatRequest, game: Game, press: data.StopCoach) -> Toast:
    play.stop_coach(request, game.id)
    say = request.say_to_player
    return Toast(say("The coach is off. 💡 brings it back."))


def on_seat(request: ChatRequest, game: Game, press: data.Seat) -> Toast:
    """Handle the 🙋 button, by which a player joins or leaves the queue for turns at a board.

    A player who is alone in the queue must tap twice to leave. A game's starter is seated from the
    outset, and may think that they still have to join. A double tap counts as one.
    """
    say = request.say_to_player
    seats = state.seats(request.tx, game)
    if not game.has_roster:
        raise InvalidRequest
    if not request.is_double_tap(press):
        if not request.is_one_of(*(seat.player_id for seat in seats)):
            play.join_turns(request, game.id)
        elif len(seats) > 1 or request.is_second_tap(press):
            play.leave_turns(request, game.id)
    if not request.tx.find(Seat, game_id=game.id, player_id=request.player_id):
        return Toast(say("You’ve left. Tap 🙋 to join again."))
    return Toast(lines(say("You’re in! Tap 🙋 again to leave."), _list_turn_queue(request, game)))


def _list_turn_queue(request: ChatRequest, game: Game) -> Markup | None:
    """Return a line that lists the players in turn order, or None if nobody is taking turns."""
    say = request.say_to_player
    seats = state.seats(request.tx, game)
    if not seats:
        return None
    names = [name_of(request.tx, say, seat.player_id, 11) for seat in seats[:MOST_LISTED]]
    if len(seats) > MOST_LISTED:
        names.append(say("and {count} more", count=len(seats) - MOST_LISTED))
    return say("Turn order: {names}", names=Markup(", ").join(names))


def on_pass(request: ChatRequest, game: Game, press: data.Pass) -> Toast:
    """Handle the ⏭ button, which passes the turn to the next player.

    A player may pass their own turn, or skip someone who has been away for long.
    """
    play.pass_turn(request, game.id)
    return Toast(_list_turn_queue(request, game) or "")


# These handlers change how the board is shown.


def on_grid(request: ChatRequest, game: Game, press: data.Grid) -> Toast:
    """Handle the 🔢 button, which switches a large board between its full and compact keyboards.

    The full keyboard has a button for every tile, and the compact one only for the tiles that can
    move.
    """
    say = request.say_to_player
    is_full = bool(press.is_full)
    _redraw(request, request.tx.change(game, shows_grid=is_full))
    if is_full:
        return Toast(say("The buttons show every tile."))
    return Toast(say("The buttons show only the gap’s row, with its column underneath."))


def on_menu(request: ChatRequest, game: Game, press: data.Menu) -> Toast | None:
    """Handle the ⋯ button by opening the board's menu.

    A group's menu has only icons, so a toast says what they mean.
    """
    open_panel(request, game, "menu")
    if not request.chat.is_group or request.chat.is_venue:
        return None
    say = request.say_to_player
    legend = lines(
        dotted(say("🖼 Goal"), say("🔀 Watch")),
        dotted(say("🔄 Restart"), say("🏳 Give up")),
    )
    return Toast(lines(legend, _list_turn_queue(request, game)))


def on_back(request: ChatRequest, game: Game, press: data.Back) -> None:
    """Handle a button that closes the board's menu or cancels a confirmation."""
    _redraw(request, game)


def on_goal(request: ChatRequest, game: Game, press: data.Goal) -> None:
    """Handle the Goal button by posting the finished picture."""
    if sources.hides_goal(request.tx.get(Deal, game.deal_id)):
        raise NoGoal
    if game.panel:
        _redraw(request, game)
    request.limit_posts(press)
    request.post("goal", game.deal_id, game=game.id)


def on_shuffle(request: ChatRequest, game: Game, press: data.Shuffle) -> Toast:
    """Handle the 🔀 button by playing the shuffle's animation again in the board's message."""
    state.check_ordinary(game)
    _redraw(request, request.tx.change(game, shows_shuffle=True))
    if shown := request.tx.find(OutboxMessage, kind="board", subject=game.id):
        # Forget that Telegram refused the animation, if it did, so that it gets another try.
        request.tx.change(shown, args={})
    say = request.say_to_player
    if request.now < request.chat.no_animations_until:
        return Toast(say("I’m not allowed to send GIFs here."))
    return Toast(say("I’ll show the shuffle again. Your moves are kept."))


def open_panel(request: ChatRequest, game: Game, panel: Panel) -> None:
    """Show the menu or a confirmation in place of a board's bottom rows of buttons.

    The usual rows come back by themselves after PANEL_LIFE, as other players may need them.
    """
    request.tx.change(game, panel=panel, panel_until=request.now + PANEL_LIFE)
    outbox.mark_stale(request.tx, "board", game.id, request.now)


def _redraw(request: ChatRequest, game: Game) -> None:
    """Close any menu or confirmation under a board, and queue a redraw of the board's message.

    Any choice that is made from a menu or a confirmation closes it.
    """
    request.tx.change(game, panel=None)
    outbox.mark_stale(request.tx, "board", game.id, request.now)


# These handlers end a game, or follow its end.


def on_ask_restart(request: ChatRequest, game: Game, press: data.AskRestart) -> None:
    """Handle the menu's Restart button by asking for confirmation."""
    open_panel(request, play.check_may_restart(request, game.id), "restart")


def on_restart(request: ChatRequest, game: Game, press: data.Restart) -> None:
    """Handle the button that confirms a restart."""
    _check_not_double_tap(request, game)
    play.restart(request, game.id)


def on_ask_give_up(request: ChatRequest, game: Game, press: data.AskGiveUp) -> None:
    """Handle the menu's "Give up" button by asking for confirmation."""
    open_panel(request, play.check_may_end(request, game.id), "give_up")


def on_give_up(request: ChatRequest, game: Game, press: data.GiveUp) -> None:
    """Handle the button that confirms giving up.

    An ordinary game's board goes on to show the solution. A contest's game is just stopped, and a
    message says so.
    """
    _check_not_double_tap(request, game)
    game = play.give_up(request, game.id)
    if game.status == "stopped":
        announce_end(request.tx, game, request.now)


def _check_not_double_tap(request: ChatRequest, game: Game) -> None:
    """Refuse a tap on a confirmation button that has only just appeared, as a likely double tap.

    In a group, the confirming button appears under the finger that asked for it.
    """
    opened_at = game.panel_until - PANEL_LIFE
    if game.panel and request.now < opened_at + DOUBLE_TAP:
        raise DoubleTap


def on_play_again(request: ChatRequest, game: Game, press: data.PlayAgain) -> None:
    play.play_again(request, game.id)


def on_next(request: ChatRequest, game: Game, press: data.Next) -> None:
    """Handle the Next button by starting the game that should follow a win.

    If a private game is already running with no board in the chat, as when it was started in the
    Mini App, that game's board is posted instead.
    """
    going = state.running(request)
    is_shown = going and request.tx.find(OutboxMessage, kind="board", subject=going.id)
    if going and not (is_shown or request.chat.is_group):
        request.show_board(going)
    else:
        play.play_next(request, game.id)


def on_play_for_points(request: ChatRequest, game: Game, press: data.PlayForPoints) -> None:
    """Handle the "A harder one, for points" button by starting a game at the medium level.

    The button is shown after a group's win at the easy level.
    """
    play.play_again(request, game.id, level="classic")


def on_practise(request: ChatRequest, game: Game, press: data.Practise) -> None:
    """Handle the Practise button by starting or resuming an unranked game on a contest's puzzle."""
    attempt = play.practise(request, game.id)
    # An attempt that was already going is only posted again, which is rate limited.
    if attempt.created_at < request.now:
        request.limit_posts(press)
    request.show_board(attempt)
