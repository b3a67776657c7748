"""Handles the challenge links that version 1.1.0 handed out. Wins are now sent as cards instead.

Whoever follows a link plays the same deal as the won game. Each gets one attempt, for no points.
"""

from dataclasses import replace

from bot.base.clock import DAY
from bot.play.act import Act
from bot.play.changes import ChallengeMet, GameChanged
from bot.play.contests import contest_state
from bot.play.games import lifecycle, state
from bot.play.refusals import DeadLink, NeedsPrivateChat
from storage.schema import Challenge, Deal, Game

CHALLENGE_MARK = "vs_"
CHALLENGE_DAYS = 30


def accept_challenge(act: Act, link: str) -> Game:
    """Follow a challenge's link, and return the player's game, starting it if need be.

    A new attempt takes the place of the player's running game. Someone who follows their own link
    gets their own won game.
    """
    tx, player = act.tx, act.known_player
    if act.chat.is_group:
        raise NeedsPrivateChat
    rival = tx.find(Game, token=link.removeprefix(CHALLENGE_MARK))
    if rival is None or act.now >= rival.touched_at + CHALLENGE_DAYS * DAY:
        raise DeadLink
    if contest_state.is_secret(act, rival):
        raise DeadLink
    if rival.chat_id == act.chat.id:
        return rival
    if earlier := tx.find(Challenge, rival_id=rival.id, player_id=player.id):
        game = tx.get(Game, earlier.game_id)
        return lifecycle.bring_back(act, game.id) if game.status == "stopped" else game
    act.spend("deals", 1)
    lifecycle.stop_running_game(act)
    game = lifecycle.new_game(act, tx.get(Deal, rival.deal_id))
    game = lifecycle.add_game(act, replace(game, earns_nothing=True), [])
    tx.add(Challenge(game_id=game.id, rival_id=rival.id, player_id=player.id))
    return game


# The functions below are internal to `bot.play`. Their callers must check the game's rules first.


def note_win(act: Act, game: Game) -> None:
    """Record that a player has solved a challenge, and have the challenge's sender told.

    The game's move count is stored on the challenge. A game that was not started from a challenge
    is ignored.
    """
    if challenge := state.challenge_of(act.tx, game):
        act.tx.change(challenge, moves=game.moves)
        act.tx.emit(GameChanged(challenge.rival_id))
        act.tx.emit(ChallengeMet(challenge.rival_id))
