"""/newgame, /board and /stop."""

from bot.chat import buttons
from bot.chat.buttons import button
from bot.chat.features import photos
from bot.chat.features.arguments import read_wish
from bot.chat.request import Event, Toast
from bot.play import contests, deals, games
from bot.play.deals import Wish
from bot.play.refusals import GameRunning, NoGame, UnknownButton
from storage.schema import Game

_OFFERS = {"usual": Wish(), "easy": Wish(size=3, level="easy")}


def on_newgame(event: Event, words: str) -> None:
    wish = read_wish(words, event.setup.gallery)
    if not photos.start_on_attached(event, wish):
        start(event, wish)


def start(event: Event, wish: Wish) -> None:
    games.check_may_replace(event, wish)
    games.start(event, deals.choose_picture(event, event.setup.gallery, wish), wish)


def on_play(event: Event, offer: str) -> Toast | None:
    """These buttons stay in the chat for good, so a stray tap must not cost a game."""
    if offer not in _OFFERS:
        raise UnknownButton
    if (game := games.running(event)) is None:
        start(event, _OFFERS[offer])
        return None
    if event.chat.is_group:
        raise GameRunning
    games.resume(event, game)
    say = event.whisper
    return Toast(say("Here’s the game that you have going."))


def on_board(event: Event, words: str) -> None:
    race, game = contests.live_race(event), games.last_touched(event)
    if race is None and game is None:
        raise NoGame
    if race:
        contests.post_card(event, race)
    if game:
        games.bring_down(event, game)


def on_stop(event: Event, words: str) -> None:
    race, game = contests.live_race(event), games.last_touched(event)
    if words.casefold() == "race" or (race and not game):
        contests.end_race(event, race, event.setup.gallery)
    elif game and game.contest_id and not game.is_repeat:
        # There is no second ranked attempt, so ask first.
        games.open_panel(event, game, "give_up")
        games.bring_down(event, game)
    elif game:
        stop(event, game)
    else:
        raise NoGame


def stop(event: Event, game: Game) -> None:
    say = event.say
    games.stop(event, game)
    contests.redraw_cards(event.tx, game, event.now)
    practise = button(say("🔄 Practise"), "game", game.id, "practise")
    event.tell(
        "stopped",
        say("Game ended."),
        [buttons.new_game(say), *[practise] * bool(game.contest_id)],
    )
