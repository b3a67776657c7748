"""Shows a game's replay and its solution, each as an animation with moves that can be copied.

A game has one message for both, called its playback, which switches between the two.
"""

from dataclasses import replace
from itertools import groupby
from typing import Literal
from zlib import crc32

from bot import play
from bot.base.clock import MINUTE
from bot.chat import button_data as data
from bot.chat.buttons import button, choice
from bot.chat.messages.content import Content, Media, ViewContext
from bot.chat.request import ChatRequest, Toast
from bot.pictures.animations import animate_replay
from bot.play import contest_state, state
from bot.play.refusals import InvalidRequest
from bot.puzzle.board import Board
from bot.puzzle.notation import read_board, tiles_of
from bot.texts import wording
from bot.texts.markup import bold, dotted, lines
from storage import outbox
from storage.schema import Deal, Game, OutboxMessage

# The list of moves may be this long, in a caption that holds 1,024 characters in all.
MOST_LETTERS = 800
# A playback that was drawn less than this long ago is edited in place. An older one is posted again
# at the bottom of the chat, unless its own button was pressed.
FRESH_FOR = 5 * MINUTE

Animation = Literal["replay", "solution"]


def on_replay(request: ChatRequest, game: Game, press: data.Replay) -> Toast | None:
    if game.status != "won":
        raise InvalidRequest
    return _show(request, game, "replay")


def on_solution(request: ChatRequest, game: Game, press: data.Solution) -> Toast | None:
    """Handle the Solution button: show the solution, or say that the solver is still working."""
    say = request.say_to_player
    if play.find_solution(request, game.id).solution is None:
        return Toast(say("💡 Still thinking. Ask again in a moment."), is_pending=True)
    return _show(request, game, "solution")


def _show(request: ChatRequest, game: Game, animation: Animation) -> Toast | None:
    """Show the replay or the solution in a game's playback, by editing it or posting it anew."""
    tx, now, say = request.tx, request.now, request.say_to_player
    posted = tx.find(OutboxMessage, kind="playback", subject=game.id)
    is_pressed = posted and request.message and posted.telegram_id == request.message.message_id
    is_fresh = posted and (posted.is_pending or now < posted.painted_at + FRESH_FOR)
    if posted and (is_pressed or is_fresh):
        # The edit is made even if nothing changes, to find out whether the message was deleted.
        outbox.mark_stale(tx, "playback", game.id, now)
    else:
        posted = outbox.post_at_bottom(tx, game.chat_id, game.topic, "playback", game.id, now)
    request.spend("playbacks", 1)
    tx.change(posted, args={"shows": animation}, player_id=request.player_id)
    return Toast(say("👇 Look further down the chat.")) if is_fresh and not is_pressed else None


def playback(context: ViewContext) -> Content | None:
    """Show a game's replay or its solution, with buttons to switch if it has both to show."""
    say, game_id, animation = context.say, context.message.subject, context.message.args["shows"]
    shown = replay(context) if animation == "replay" else solution(context)
    if shown is None:
        return None
    game = context.tx.get(Game, game_id)
    has_both = game.status == "won" and not contest_state.is_secret(context, game)
    switch = [
        choice(say("🎞 Replay"), animation == "replay", data.Replay(game_id)),
        choice(say("🎓 Solution"), animation == "solution", data.Solution(game_id)),
    ]
    keyboard = [switch, *shown.keyboard] if has_both else shown.keyboard
    return replace(shown, keyboard=keyboard, is_over=True)


def replay(context: ViewContext) -> Content | None:
    """Show the animation of the moves by which a game was won."""
    say = context.say
    game = context.tx.find(Game, id=context.message.subject)
    if game is None:
        return None
    start = read_board(context.tx.get(Deal, game.deal_id).board)
    return animation_of(context, game, say("🎞 Replay"), start, state.counted_path(context.tx, game))


def solution(context: ViewContext) -> Content | None:
    """Show an animation of the solver's solution, from a game's starting board."""
    say = context.say
    game = context.tx.find(Game, id=context.message.subject)
    if game is None:
        return None
    deal = context.tx.get(Deal, game.deal_id)
    # This message is posted only once the solver has answered.
    assert deal.solution is not None
    if deal.is_par_fewest:
        title = say("🎓 The best solution")
    else:
        title = say("🎓 The shortest solution I found")
    return animation_of(context, game, title, read_board(deal.board), deal.solution)


def animation_of(context: ViewContext, game: Game, title: str, start: Board, path: str) -> Content:
    """Build a message that animates the moves in `path` from the board `start`, and lists them.

    The board and the moves are left out of the caption while others can still rank on the deal.
    Where animations are refused, the message has the finished picture instead.
    """
    say = context.say
    deal = context.tx.get(Deal, game.deal_id)
    caption = dotted(bold(title), wording.moves(say, len(path)))
    if not contest_state.is_secret(context, game):
        listed = _listed(start, path)
        caption = lines(
            caption,
            say("Start: <code>{board}</code>", board=start),
            say("Moves: <code>{moves}</code>", moves=listed) if listed else None,
        )
    picture = context.picture(deal)
    numbers = context.chat.shows_numbers
    media = Media(
        f"{deal.picture_hash} from {start} by {crc32(path.encode())}",
        lambda: animate_replay(picture, start, path, numbers=numbers),
        is_animation=True,
    )
    again = button(say("🧩 Play again"), data.PlayAgain(game.id), style="primary")
    return Content(caption, [[again]], media if context.may_play(media) else context.whole(deal))


def _listed(start: Board, path: str) -> str | None:
    """Format a series of moves as text that a player could type.

    The result is None if the text is too long for a caption. The moves are tile numbers if those
    fit. Otherwise they are directions with counts, such as "R2D".
    """
    runs = ((arrow, len(list(run))) for arrow, run in groupby(path))
    arrows = "".join(f"{arrow}{count}" if count > 1 else arrow for arrow, count in runs)
    if len(arrows) > MOST_LETTERS:
        return None
    tiles = " ".join(map(str, tiles_of(start, path)))
    return tiles if len(tiles) <= MOST_LETTERS else arrows
