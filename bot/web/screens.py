"""Which screen a target leads to, and which of the hub's topics keep it up to date."""

from dataclasses import dataclass

from bot import play
from bot.play import rules, state
from bot.play.act import Act
from bot.texts.language import Language
from bot.web import protocol, views
from bot.web.access import game_id_in, link_in
from bot.web.views import Json
from storage.schema import Game


@dataclass(frozen=True)
class Screen:
    """What a page has open: a game, which is kept up to date, or else one fixed message."""

    target: str
    player_id: int
    topics: list[str]
    game: Game | None = None
    viewer_id: int | None = None
    message: Json | None = None


def find(act: Act, say: Language, request: protocol.Open) -> Game | Json:
    target, link = request.target, link_in(request.target)
    if (game_id := game_id_in(target)) is not None:
        return play.check_may_see(act, game_id)
    if target.startswith("past_"):
        return play.practise_daily(act, int(target.removeprefix("past_")))
    if link or target == "daily":
        contest = play.contest_to_enter(act, link)
        # A tap joins a round that is still to open. A lobby that refreshes itself does not.
        joins = contest and rules.is_waiting(contest) and not request.is_resumed
        if contest and not (request.is_ready or joins):
            return views.lobby(act, say, contest, target)
        found = play.follow_link(act, link) if link else play.enter_daily(act)
        return found if isinstance(found, Game) else views.lobby(act, say, found, target)
    return (target == "" and state.last_touched(act)) or views.gallery(act, say)


def enter(act: Act, found: Game | Json) -> Screen:
    player_id = act.known_player.id
    if not isinstance(found, Game):
        return Screen(found["target"], player_id, _topics(act, None), message=found)
    game, viewer_id = found, None
    if act.chat.is_group:
        viewer_id = play.note_viewer(act, game.id, None)
    elif game.chat_id == act.chat.id:
        play.note_seen(act, game.id, game.revision, None)
    return Screen(f"g{game.id}", player_id, _topics(act, game), game, viewer_id)


def is_unchanged(act: Act, screen: Screen) -> bool:
    """Whether its player would be shown the same now. Raises if they may no longer see it."""
    return screen.topics == _topics(act, screen.game and play.check_may_see(act, screen.game.id))


def _topics(act: Act, game: Game | None) -> list[str]:
    topics = [f"user {act.known_player.telegram_id}"]
    if game is None:
        return topics
    if game.contest_id is None:
        return [*topics, f"game {game.id}", f"chat {game.chat_id}"]
    scoreboards = play.scoreboards_open_to(act, game.contest_id)
    return [
        *topics,
        f"game {game.id}",
        *(f"scoreboard {scoreboard.id}" for scoreboard in scoreboards[:1]),
    ]
