"""The code that decides which Mini App screen a request opens, and which updates it needs."""

from dataclasses import dataclass

from bot import play
from bot.engine import targets
from bot.play import contest_state, race_state, rules, state
from bot.play.act import Act
from bot.texts.language import Language
from bot.web import (
    course,
    home_view,
    offers,
    progress_view,
    protocol,
    settings_view,
    table_views,
    views,
)
from bot.web.feeds import Feed
from bot.web.view_types import FixedView, HomeView, LobbyView
from storage.schema import Contest, Game

# This is what a request to open a screen can lead to.
Destination = Game | FixedView


@dataclass(frozen=True)
class Screen:
    """What a Mini App page has open: a game, or a screen such as home or a contest's lobby.

    Only a game is kept up to date. The others are fixed views, which are sent once.
    """

    target: str
    player_id: int
    feeds: list[Feed]
    # This is the game's row as it was when the screen was opened.
    game: Game | None = None
    # On a shared board, this is the id of the row that lists the player as a viewer.
    viewer_id: int | None = None
    fixed_view: FixedView | None = None

    def shows_game(self, game_id: int) -> bool:
        return self.game is not None and self.game.id == game_id


def find(act: Act, say: Language, request: protocol.OpenRequest) -> Destination:
    """Return what a request asks to open: a game, or the view of another screen.

    Opening a contest or a past daily may start the player's game in it.
    """
    match target := request.parse_target():
        case targets.CurrentTarget():
            return state.last_touched(act) or home_view.home(act, say)
        case targets.HomeTarget():
            return home_view.home(act, say)
        case targets.SettingsTarget():
            return settings_view.panel(act, say)
        case targets.ProgressTarget():
            return progress_view.page(act, say, target)
        case targets.LeadersTarget():
            return table_views.leaders(act, say, target)
        case targets.StandingsTarget():
            return table_views.of_scoreboard(act, say, target)
        case targets.CourseTarget():
            return course.overview(act, say)
        case targets.LessonTarget(name):
            return course.lesson(act, say, name)
        case targets.DailyTarget():
            return _find_in_contest(act, say, request, None)
        case targets.PastDailyTarget(days_ago):
            return play.practise_daily(act, days_ago)
        case targets.GameTarget(game_id):
            return play.check_may_see(act, game_id)
        case targets.ScoreboardTarget(token):
            return _find_in_contest(act, say, request, token)


def _find_in_contest(
    act: Act, say: Language, request: protocol.OpenRequest, token: str | None
) -> Game | LobbyView:
    """Return the player's game in a contest, or the waiting screen if they can't start yet.

    The waiting screen (the lobby) is shown until the page says that the player is ready and the
    contest has opened. The player is then entered in the contest. The contest is that of the
    scoreboard with this token, or today's daily if the token is None.

    The player joins a match only if they tapped to open it. Otherwise a page that was left open
    would keep rejoining, and hold up every round.
    """
    if token and play.is_card_link(token) and (own := play.follow_card(act, token)):
        return own
    scoreboard = contest_state.scoreboard_of(act.tx, token)
    race = act.tx.get(Contest, scoreboard.contest_id) if scoreboard else None
    if token and race and race.match_id and not race.is_closed:
        if not request.is_resumed:
            play.sign_up(act, token)
        if rules.is_waiting(race) or not race_state.is_taking_part(
            act.tx, race, act.known_player.id
        ):
            return views.lobby(act, say, race, request.target)
    if (contest := play.contest_to_enter(act, token)) and not request.is_ready:
        return views.lobby(act, say, contest, request.target)
    found = play.follow_link(act, token) if token else play.enter_daily(act)
    return found if isinstance(found, Game) else views.lobby(act, say, found, request.target)


def enter(act: Act, destination: Destination) -> Screen:
    """Record that the player has opened a game or another screen, and return the `Screen`.

    On a shared board the player becomes a viewer. In their own contest game, their clock starts.
    """
    player_id = act.known_player.id
    if not isinstance(destination, Game):
        return Screen(destination.target, player_id, _feeds(act, None), fixed_view=destination)
    game, viewer_id = destination, None
    if act.chat.is_group:
        viewer_id = play.note_viewer(act, game.id, None)
    elif game.chat_id == act.chat.id:
        play.note_seen(act, game.id, game.revision, None)
    target = targets.write(targets.GameTarget(game.id))
    return Screen(target, player_id, _feeds(act, game), game, viewer_id)


def offers_course(act: Act, screen: Screen) -> bool:
    """Tell whether to offer the first lesson, which is done only on home or in a solo game."""
    is_solo = screen.game and screen.game.contest_id is None and not act.chat.is_group
    return bool(is_solo or isinstance(screen.fixed_view, HomeView)) and play.offer_course(act)


def is_unchanged(act: Act, screen: Screen) -> bool:
    """Tell whether a screen's subscriptions to updates are still the right ones for its player.

    A refusal is raised if the player may not see the screen's game any more.
    """
    game = play.check_may_see(act, screen.game.id) if screen.game else None
    # Differences in "races" feeds are ignored, since they have no view and so reveal nothing.
    return all(feed.kind == "races" for feed in {*screen.feeds} ^ {*_feeds(act, game)})


def _feeds(act: Act, game: Game | None) -> list[Feed]:
    """Return the things that a screen needs updates about, such as its game and its scoreboard.

    `game` is None for a screen that has a fixed view.
    """
    feeds = [Feed("user", act.known_player.telegram_id), Feed("player", act.known_player.id)]
    feeds += [
        Feed("races", each.chat_id) for each in offers.memberships(act.tx, act.known_player.id)
    ]
    if game is None:
        return feeds
    feeds += [Feed("game", game.id), Feed("deal", game.deal_id)]
    if game.chat_id == act.chat.id:
        feeds.append(Feed("chat", game.chat_id))
    if scoreboards := play.scoreboards_open_to(act, game.contest_id):
        feeds.append(Feed("scoreboard", scoreboards[0].id))
    return feeds
