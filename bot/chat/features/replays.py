"""Shows a game's replay and its solution, each as an animation with moves that can be copied."""

from itertools import groupby

from bot import play
from bot.chat import button_data as data
from bot.chat.buttons import button
from bot.chat.messages.content import Content, Media, ViewContext
from bot.chat.request import ChatRequest, Toast
from bot.pictures.animations import animate_replay
from bot.play import contest_state, state
from bot.play.refusals import InvalidRequest
from bot.puzzle.board import Board
from bot.puzzle.notation import read_board, tiles_of
from bot.texts import wording
from bot.texts.markup import bold, dotted, lines
from storage.schema import Deal, Game

# The list of moves may be this long, in a caption that holds 1,024 characters in all.
MOST_LETTERS = 800


def on_replay(request: ChatRequest, game: Game, press: data.Replay) -> None:
    if game.status != "won":
        raise InvalidRequest
    request.limit_posts(press)
    request.post("replay", game.id)


def on_solution(request: ChatRequest, game: Game, press: data.Solution) -> Toast | None:
    """Handle the Solution button: post the solution, or say that the solver is still working."""
    say = request.say_to_player
    if play.find_solution(request, game.id).solution is None:
        return Toast(say("💡 Still thinking. Ask again in a moment."), is_pending=True)
    request.limit_posts(press)
    request.post("solution", game.id)
    return None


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
        f"{deal.picture_hash} from {start}",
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
