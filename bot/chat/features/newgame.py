"""Handles /newgame, /board and /stop, and the buttons that start, show or bring back a game."""

from bot import play
from bot.chat import button_data as data
from bot.chat.features import photos, scoreboards
from bot.chat.features.arguments import game_options
from bot.chat.features.board import handlers as board
from bot.chat.features.words import Words
from bot.chat.messages.follow import announce_end
from bot.chat.request import ChatRequest
from bot.pictures.numbers import NUMBERS
from bot.play import GameOptions, contest_state, state
from bot.play.refusals import GameRunning, NoGame, NoMatch, NoRace
from bot.puzzle import lessons
from storage.schema import Contest, Game, Scoreboard

# These are the games that a Play button can start.
_OFFERS: dict[data.Offer, GameOptions] = {
    "usual": GameOptions(),
    "easy": GameOptions(size=3, level="easy", may_warm_up=True),
}


def on_newgame(request: ChatRequest, words: Words) -> None:
    options = game_options(words)
    if not photos.start_on_attached(request, options):
        play.start_game(request, options)


def on_play(request: ChatRequest, press: data.Play) -> None:
    _start_by_button(request, press, _OFFERS[press.offer])


def on_try(request: ChatRequest, press: data.TryPosition) -> None:
    """Start a game from a method page's position, with the coach on if the chat uses the coach."""
    board = lessons.position(press.page, 0)
    options = GameOptions(NUMBERS, board.size, position=str(board))
    game = _start_by_button(request, press, options)
    if game and request.player and request.chat.hints == "coach":
        play.take_hint(request, game.id)


def _start_by_button(
    request: ChatRequest, press: data.ButtonData, options: GameOptions
) -> Game | None:
    """Start and return a game for a button such as New game. A double tap's second half gives None.

    These buttons stay in the chat for good, so a stray tap must not cost anyone their game. A
    group's running game is never replaced, and a private one is offered back, as after /newgame.
    """
    if request.chat.is_group and state.running(request):
        raise GameRunning
    return None if request.is_double_tap(press) else play.start_game(request, options)


def on_show(request: ChatRequest, press: data.Show) -> None:
    """Handle the "Show the board" button by posting a game's board at the bottom of the chat."""
    game = state.game_in_play(request, press.game_id)
    request.limit_posts(press)
    if not request.chat.is_group:
        game = play.resume(request, game.id)
    request.show_board(game)


def on_bring_back(request: ChatRequest, press: data.BringBack) -> None:
    """Handle the "Bring it back" button, which resumes a game that was stopped or replaced."""
    play.bring_back(request, press.game_id)
    say = request.say
    request.tell("back", say("That game is back."), in_place=True)


def on_board(request: ChatRequest, words: Words) -> None:
    """Handle /board by posting the current game's board again at the bottom of the chat.

    If a race is going, its scoreboard is posted again instead. If there is both a game and a race,
    the board is posted and the scoreboard gets at most a pointer, so that the answer has only one
    picture.
    """
    race, game = _race_and_game(request, words)
    if race and (row := request.tx.find(Scoreboard, contest_id=race.id)):
        if game is None:
            scoreboards.move_down(request, row)
        elif game.contest_id != race.id:
            scoreboards.point_to(request, row)
    if game:
        request.show_board(game)


def on_stop(request: ChatRequest, words: Words) -> None:
    """Handle /stop by ending the current game.

    The race or match is ended instead if the command names it, or if no game is going.
    """
    race, game = _race_and_game(request, words)
    if game and game.is_first_attempt:
        # There is no second ranked attempt, so ask first.
        board.open_panel(request, game, "give_up")
        request.show_board(game)
    elif game:
        stopped = play.stop_game(request, game.id)
        announce_end(request.tx, stopped, request.now)
    elif race and _needs_asking(request, race, words):
        play.ask_to_end_race(request, race.id)
    elif race:
        play.end_race(request, race.id)


def _needs_asking(request: ChatRequest, race: Contest, words: Words) -> bool:
    """Tell whether /stop must ask for confirmation before it ends a race or a match.

    It asks about a match, unless the command was "/stop match". It asks about a race that someone
    has entered, unless the command was "/stop race". Neither can be brought back, and the sender
    may have meant a game that has just ended.
    """
    if race.match_id:
        return words.get("subject") != "match"
    return words.get("subject") != "race" and request.tx.find(Game, contest_id=race.id) is not None


def _race_and_game(request: ChatRequest, words: Words) -> tuple[Contest | None, Game | None]:
    """Return the chat's current race and current game, for /board or /stop to act on.

    Either may be None, but the command is refused if both are. If its arguments say "game", "race"
    or "match", only that is looked for. A match's round counts as a race.
    """
    subject = words.get("subject")
    race = None
    game = None
    if subject in (None, "race"):
        race = contest_state.live_race(request)
    if race is None and subject != "game":
        race = contest_state.live_round(request)
    if subject in (None, "game"):
        game = state.last_touched(request)
    if race or game:
        return race, game
    if subject == "race":
        raise NoRace
    if subject == "match":
        raise NoMatch
    raise NoGame
