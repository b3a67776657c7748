"""Keeps contests' tables up to date, by storing a `Listing` for each game in each of its tables.

Every contest has a table of everyone. A daily puzzle also has one for each of its players' groups.
"""

from bot.base.clock import DAY
from bot.play.contests import rules
from bot.play.people import membership
from bot.puzzle.notation import read_board
from storage import history, listings, queries
from storage.schema import Chat, Contest, Game, Listing
from storage.transaction import Transaction

# A group's table of a daily puzzle is kept for this many days, which outlasts its scoreboards.
GROUP_TABLE_DAYS = 31


# The functions below are internal to `bot.play`. Their callers must check the game's rules first.


def list_game(tx: Transaction, game: Game, contest: Contest) -> None:
    """Put a player's first attempt in each table that should show it, and take it out of the rest.

    The chat of the game must be locked.
    """
    assert game.starter_id is not None
    wanted = _groups_showing(tx, game, contest)
    for listing in tx.all(Listing, game_id=game.id):
        if listing.group_id in wanted:
            wanted.remove(listing.group_id)
        else:
            tx.remove(Listing, id=listing.id)
    for group_id in wanted:
        listing = Listing(
            contest_id=contest.id,
            group_id=group_id,
            game_id=game.id,
            player_id=game.starter_id,
            position=_position(game),
            has_moved=game.revision > 0,
            expires_at=contest.ends_at + GROUP_TABLE_DAYS * DAY if group_id else None,
        )
        tx.add(listing)


def relist(tx: Transaction, player_id: int) -> None:
    """Bring recent daily puzzles' tables up to date, after a player's groups or bars change."""
    for game in history.daily_attempts(tx, player_id, GROUP_TABLE_DAYS):
        tx.lock_chats([game.chat_id])
        assert game.contest_id is not None
        list_game(tx, game, tx.get(Contest, game.contest_id))


def follow_game(tx: Transaction, game: Game) -> Game:
    """Move a game to its position in its contest's tables, after a change to it, and return it."""
    if game.is_first_attempt:
        listings.move(tx, game.id, _position(game), game.revision > 0)
    return game


def _groups_showing(tx: Transaction, game: Game, contest: Contest) -> list[int | None]:
    """Return the ids of the groups whose tables show a game. None stands for the table of everyone.

    A barred player's game in a race stays listed, because the bar has already removed its place for
    good. Their game on a daily puzzle is only hidden, so that it returns if the bar is lifted.
    """
    match rules.of(contest).scope:
        case "one_chat":
            return [None]
        case "every_chat":
            assert game.starter_id is not None
            # A private chat has the same Telegram id as its player.
            if membership.is_barred(tx, tx.get(Chat, game.chat_id).telegram_id, None):
                return []
            return [None, *queries.groups_listing(tx, contest.id, game.starter_id)]


def _position(game: Game) -> int:
    """Return the number by which a game is sorted in a table, where lower comes first.

    Ranked wins come first, by score. Games in play follow, and then the rest. In those two
    sections, a game with fewer tiles out of place comes first.
    """
    if game.score is not None:
        return game.score
    board = read_board(game.board)
    section = listings.PLAYING if game.status == "playing" else listings.OUT
    return section + board.tiles - board.placed
