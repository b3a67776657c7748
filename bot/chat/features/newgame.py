"""/newgame, /board and /stop."""

from bot import play
from bot.chat import button_data as data
from bot.chat import buttons
from bot.chat.features import photos
from bot.chat.features.arguments import Words
from bot.chat.features.board import handlers as board
from bot.chat.messages.follow import announce_end
from bot.chat.request import BadArguments, ChatRequest, Toast
from bot.play import GameOptions, state
from bot.play.refusals import GameRunning, NoGame, NoMatch, NoRace
from storage import outbox
from storage.schema import Card, Contest, Game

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
    tx, (race, game) = request.tx, _named(request, words)
    for card in tx.all(Card, contest_id=race.id) if race else ():
        outbox.post_at_bottom(tx, card.chat_id, card.topic, "card", card.id, request.now)
    if game:
        request.show_board(game)


def on_stop(request: ChatRequest, words: Words) -> None:
    race, game = _named(request, words)
    if race and not game:
        _check_match_is_meant(request, race, words)
        play.end_race(request, race.id)
    elif game and game.contest_id and not game.is_repeat:
        # There is no second ranked attempt, so ask first.
        board.open_panel(request, game, "give_up")
        request.show_board(game)
    elif game:
        announce_end(request.tx, play.stop_game(request, game.id), request.now)


def _check_match_is_meant(request: ChatRequest, race: Contest, words: Words) -> None:
    """They may have meant a race or a game that has just ended, and a match can't come back."""
    if state.is_waiting(race) and race.round == 1 and words.get("subject") != "match":
        say, stop = request.say, request.command("stop")
        how = say("A match is set for later. To call it off:\n<code>{stop} match</code>", stop=stop)
        raise BadArguments(how, buttons.show_board(say))


def _named(request: ChatRequest, words: Words) -> tuple[Contest | None, Game | None]:
    """What is going here, or just the one that the words name. There is at least one."""
    subject = words.get("subject")
    race = state.live_race(request) if subject in (None, "race") else None
    race = race or (None if subject == "game" else state.live_round(request))
    game = state.last_touched(request) if subject in (None, "game") else None
    if not (race or game):
        raise {"race": NoRace, "match": NoMatch}.get(subject or "", NoGame)
    return race, game
