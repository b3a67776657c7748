"""The things that a Mini App page can subscribe to for updates, such as a game or a scoreboard.

Each is called a feed. This module also says which feeds each change affects.
"""

from collections.abc import Iterable
from typing import Literal, get_args

from msgspec import Struct

from bot.play import changes
from storage.transaction import Change

# - "game": the state of one game.
# - "scoreboard": the table of rivals on one scoreboard.
# - "chat": the game that is going in a chat, for a page whose own game has ended.
# - "player": the call from a player's match, and the games to offer them, on any screen.
# - "races": the races in a group. This kind has no view, but renews its pages' "player" views.
# - "deal": all the games on one deal. This kind has no view, but renews its pages' "game" views.
# - "user": what one person may see. This kind has no view, and its id is a user id.
FeedKind = Literal["game", "scoreboard", "chat", "player", "races", "deal", "user"]


class Feed(Struct, frozen=True):
    """One thing that a Mini App page can subscribe to for updates, such as the game with id 12."""

    kind: FeedKind
    id: int


def affected_by(changed: Iterable[Change]) -> list[Feed]:
    """Return the games, scoreboards, chats and people that the given changes affect.

    Each is returned once, as a `Feed` whose subscribers must be updated.
    """
    feeds = []
    for change in changed:
        match change:
            # GameStarted is a kind of GameChanged, so its case must come first.
            case changes.GameStarted(game_id, chat_id):
                feeds += [Feed("game", game_id), Feed("chat", chat_id)]
            case changes.GameChanged() | changes.ViewersChanged() | changes.ClockStarted():
                feeds.append(Feed("game", change.game_id))
            case changes.ScoreboardChanged() | changes.EntrantMoved():
                feeds.append(Feed("scoreboard", change.scoreboard_id))
            case changes.DealChanged(deal_id):
                feeds.append(Feed("deal", deal_id))
            case changes.GameEnded(chat_id):
                feeds.append(Feed("chat", chat_id))
            case changes.EntrantChanged():
                feeds.append(Feed("player", change.player_id))
            case changes.GameChosen(int(player_id)):
                feeds.append(Feed("player", player_id))
            case changes.RaceOpened(chat_id):
                feeds.append(Feed("races", chat_id))
            case changes.RightsChanged(user_id):
                feeds.append(Feed("user", user_id))
            case _:
                pass
    return list(dict.fromkeys(feeds))


def write(feed: Feed) -> str:
    """Return a `Feed` as text, such as "game 12", for a notification to the other workers."""
    return f"{feed.kind} {feed.id}"


def parse(text: str) -> Feed | None:
    """Parse text such as "game 12" into a `Feed`, or return None if its kind is unknown.

    During an upgrade, the other worker may be of a later release that has more kinds.
    """
    name, _, number = text.partition(" ")
    for kind in get_args(FeedKind):
        if kind == name:
            return Feed(kind, int(number))
    return None
