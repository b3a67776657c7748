"""/newgame, /board and /stop."""

from bot import play
from bot.chat import button_data as data
from bot.chat.features import photos
from bot.chat.features.arguments import Words
from bot.chat.features.board import handlers as board
from bot.chat.messages.follow import announce_end
from bot.chat.request import ChatRequest, Toast
from bot.play import GameOptions, contest_state, state
from bot.play.refusals import GameRunning, NoGame, NoMatch, NoRace
from storage import outbox
from storage.schema import Contest, Game, Scoreboard

_OFFERS: dict[data.Offer, GameOptions] = {
    "usual": GameOptions(),
    "easy": GameOptions(size=3, level="easy"),
}


def on_newgame(request: ChatRequest, words: Words) -> None:
    options = GameOptions(**words)
    if not photos.start_on_attached(request, options):
        play.start_game(request, options)


def on_play(request: ChatRequest, press: data.Play) -> Toast | None:
    """These buttons stay in the chat for good, so a stray tap must not cost a game."""
    if (game := state.running(request)) is None:
        play.start_game(request, _OFFERS[press.offer])
        return None
    if request.chat.is_group:
        raise GameRunning
    request.limit_posts(press)
    request.show_board(play.resume(request, game.id))
    say = request.say_to_player
    return Toast(say("Here’s the game that you have going."))


def on_show(request: ChatRequest, press: data.Show) -> None:
    game = state.game_in_play(request, press.game_id)
    request.limit_posts(press)
    request.show_board(game if request.chat.is_group else play.resume(request, game.id))


def on_bring_back(request: ChatRequest, press: data.BringBack) -> None:
    play.bring_back(request, press.game_id)
    say = request.say
    request.tell("back", say("That game is back."), in_place=True)


def on_board(request: ChatRequest, words: Words) -> None:
    tx, (race, game) = request.tx, _race_and_game(request, words)
    for scoreboard in tx.all(Scoreboard, contest_id=race.id) if race else ():
        outbox.post_at_bottom(
            tx, scoreboard.chat_id, scoreboard.topic, "card", scoreboard.id, request.now
        )
    if game:
        request.show_board(game)


def on_stop(request: ChatRequest, words: Words) -> None:
    race, game = _race_and_game(request, words)
    if race and not game and _needs_asking(request, race, words):
        play.ask_to_end_race(request, race.id)
    elif race and not game:
        play.end_race(request, race.id)
    elif game and game.is_first_attempt:
        # There is no second ranked attempt, so ask first.
        board.open_panel(request, game, "give_up")
        request.show_board(game)
    elif game:
        announce_end(request.tx, play.stop_game(request, game.id), request.now)


def _needs_asking(request: ChatRequest, race: Contest, words: Words) -> bool:
    """Tell whether /stop would end, unnamed, a match or a race that someone has entered.

    Neither can be brought back, and the sender may have meant a game that has just ended.
    """
    if race.match_id:
        return words.get("subject") != "match"
    return words.get("subject") != "race" and request.tx.find(Game, contest_id=race.id) is not None


def _race_and_game(request: ChatRequest, words: Words) -> tuple[Contest | None, Game | None]:
    """What is going here, or just the one that the words name. There is at least one."""
    subject = words.get("subject")
    race = contest_state.live_race(request) if subject in (None, "race") else None
    race = race or (None if subject == "game" else contest_state.live_round(request))
    game = state.last_touched(request) if subject in (None, "game") else None
    if not (race or game):
        raise {"race": NoRace, "match": NoMatch}.get(subject or "", NoGame)
    return race, game
