"""/newgame, /board and /stop."""

from bot.chat import buttons
from bot.chat.buttons import button
from bot.chat.features import photos
from bot.chat.features.arguments import parse_options
from bot.chat.request import ChatRequest, Toast
from bot.play import contests, deals, games
from bot.play.deals import GameOptions
from bot.play.refusals import GameRunning, NoGame, UnknownButton
from storage.schema import Game

_OFFERS = {"usual": GameOptions(), "easy": GameOptions(size=3, level="easy")}


def on_newgame(request: ChatRequest, words: str) -> None:
    options = parse_options(words, request.engine.gallery)
    if not photos.start_on_attached(request, options):
        start(request, options)


def start(request: ChatRequest, options: GameOptions) -> None:
    games.check_may_replace(request, options)
    games.start(request, deals.choose_picture(request, request.engine.gallery, options), options)


def on_play(request: ChatRequest, offer: str) -> Toast | None:
    """These buttons stay in the chat for good, so a stray tap must not cost a game."""
    if offer not in _OFFERS:
        raise UnknownButton
    if (game := games.running(request)) is None:
        start(request, _OFFERS[offer])
        return None
    if request.chat.is_group:
        raise GameRunning
    games.resume(request, game)
    say = request.say_to_player
    return Toast(say("Here’s the game that you have going."))


def on_board(request: ChatRequest, words: str) -> None:
    race, game = contests.live_race(request), games.last_touched(request)
    if race is None and game is None:
        raise NoGame
    if race:
        contests.post_card(request, race)
    if game:
        games.post_at_bottom(request, game)


def on_stop(request: ChatRequest, words: str) -> None:
    race, game = contests.live_race(request), games.last_touched(request)
    if words.casefold() == "race" or (race and not game):
        contests.end_race(request, race, request.engine.gallery)
    elif game and game.contest_id and not game.is_repeat:
        # There is no second ranked attempt, so ask first.
        games.open_panel(request, game, "give_up")
        games.post_at_bottom(request, game)
    elif game:
        stop(request, game)
    else:
        raise NoGame


def stop(request: ChatRequest, game: Game) -> None:
    say = request.say
    games.stop(request, game)
    contests.redraw_cards(request.tx, game, request.now)
    practise = button(say("🔄 Practise"), "game", game.id, "practise")
    request.tell(
        "stopped",
        say("Game ended."),
        [buttons.new_game(say), *[practise] * bool(game.contest_id)],
    )
