"""Keeps a pasted position from giving a player the solution to another game of theirs.

The bot will solve any pasted position. In a contest that would be unfair to the others, so the
paste is refused. In any other game, pasting a copy of the board counts as taking a hint.
"""

from collections.abc import Iterator
from itertools import chain

from bot.play.act import Act
from bot.play.contests import contest_state, rules
from bot.play.refusals import FinishFirst
from bot.puzzle.board import GAP, Arrow, Board, reverse
from bot.puzzle.notation import read_board
from storage import queries
from storage.schema import Assist, Chat, Contest, Deal, Game, Status

# A pasted position is a copy of any board that is at most this many moves from it.
NEAR = 4
# A position is compared with this many of the player's latest unfinished games, and in each of
# them with the starting board and with the boards of this many of the latest slides.
RECENT_GAMES = 20
RECENT_SLIDES = 200
# The unfinished games are picked from each chat's newest games: this many that are in play, and
# this many that are stopped.
NEWEST_GAMES = 100


def check_not_competing(act: Act, position: Board) -> None:
    """Refuse a pasted position while the player is in a contest on a board of its size.

    A card's race refuses only a copy of its own board, since it lasts for days and earns no points.
    """
    if act.player is None:
        return
    near = _cells_near(position)
    for game in contest_state.unfinished_entries(act.tx, act.player):
        deal = act.tx.get(Deal, game.deal_id)
        is_competing = game.is_first_attempt and contest_state.is_secret(act, game)
        if not is_competing or deal.size != position.size:
            continue
        assert game.contest_id is not None
        is_card = rules.kind_of(act.tx.get(Contest, game.contest_id)) == "sent"
        if not (is_card and near.isdisjoint(_recent_boards(act, game, deal))):
            raise FinishFirst


def note_copies(act: Act, position: Board) -> None:
    """Mark the actor as assisted in each unfinished game of theirs that a position is a copy of.

    Games in the actor's groups count, as do stopped games, which can be brought back.
    """
    if act.player is None:
        return
    near = _cells_near(position)
    for game in _unfinished_games(act):
        deal = act.tx.get(Deal, game.deal_id)
        if deal.size != position.size or deal.is_pasted:
            continue
        if not near.isdisjoint(_recent_boards(act, game, deal)):
            act.tx.add_if_new(Assist(deal_id=deal.id, player_id=act.player.id, is_pasted=True))


def note_solver_used(act: Act, game: Game) -> None:
    """Call `note_copies` on a pasted game's present board, as the actor is shown how to solve it.

    The check at the paste is not enough, because the player may since have moved the tiles until
    they match another game's board.
    """
    if act.tx.get(Deal, game.deal_id).is_pasted:
        note_copies(act, read_board(game.board))


def _unfinished_games(act: Act) -> list[Game]:
    """Return the latest games outside contests that the actor could still win, in any chat."""
    user_id = act.known_player.telegram_id
    chats = [*act.tx.all(Chat, telegram_id=user_id), *queries.groups_of(act.tx, user_id)]
    statuses: tuple[Status, ...] = ("playing", "stopped")
    games = [
        game
        for chat in chats
        for status in statuses
        for game in queries.latest_games(act.tx, chat.id, status, NEWEST_GAMES)
        if game.contest_id is None
    ]
    return sorted(games, key=lambda game: game.touched_at)[-RECENT_GAMES:]


def _recent_boards(act: Act, game: Game, deal: Deal) -> Iterator[bytes]:
    """Yield the cells of a game's starting board and of its latest boards, without any pocket."""
    board = read_board(game.board)
    slides = queries.log(act.tx, game.id, after=game.revision - RECENT_SLIDES)
    way_back = reverse("".join(slide.path for slide in slides))
    # Parking the last tile in the pocket leaves the gap in its place.
    parked = bytes.maketrans(bytes([board.pocket]), bytes([GAP]))
    for cells in chain([bytes(read_board(deal.board).cells)], board.trace(way_back)):
        yield cells[: board.pocket].translate(parked)


def _cells_near(position: Board) -> set[bytes]:
    """Return the cells of every board within NEAR moves of a position, without any pocket."""
    near = {position.without_pocket()}
    for _ in range(NEAR):
        near |= {board.play(arrow) for board in near for arrow in Arrow if board.tile_for(arrow)}
    return {bytes(board.cells) for board in near}
