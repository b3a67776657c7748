"""Filling a database with a long history in bulk, since playing a million games would take hours.

Players are in groups of fifty. A fifth of the games are daily puzzles, played by the same fifth of
the players every day; a fifth are races of ten; the rest are ordinary games, each with its deal. A
longer history has more groups and more days, and the tables shown in any group stay as full.
"""

from dataclasses import replace
from datetime import UTC, timedelta
from math import ceil

from benchmarks import photo
from benchmarks.players import Player as Tapper
from benchmarks.stage import Stage
from bot.base.clock import DAY, HOUR
from bot.demo import model
from bot.play import calendar
from bot.puzzle.board import Board
from storage.schema import (
    Chat,
    Contest,
    Deal,
    Game,
    Member,
    OutboxMessage,
    Player,
    Record,
    Scoreboard,
    SeenUpdate,
    Slide,
    StoredPicture,
    Total,
)
from storage.transaction import Transaction
from tests.support import crowds
from tests.support.crowds import repeat

GROUP = 50
RACERS = 10
_SOLVED = str(Board.solved(3))


def fill(stage: Stage, games: int, slides_each: int = 0) -> list[tuple[model.User, model.Chat]]:
    """Fill an empty database with finished games, and with their players and groups.

    Returns twenty of the groups as chats of the stand-in, each with a member who plays the daily.
    """
    players, now = max(20 * GROUP, games // GROUP), stage.telegram.clock()
    with stage.database.transaction(writes=True) as tx:
        tx.connection.exec_driver_sql("PRAGMA cache_size=-400000")
        _people(tx, players, now)
        _games(tx, games, players, now)
        crowds.list_all(tx)
        slide = Slide(game_id=0, revision=0, path="D", is_undo=False, previous=0, at=now)
        marks = {"game_id": f"1 + n % {games}", "revision": f"1 + n / {games}"}
        repeat(tx, slide, games * slides_each, player_id=f"1 + n % {players}", **marks)
        repeat(tx, SeenUpdate(key="", at=now), games * slides_each // 10, key="'past ' || n")
        known = [stage.newcomer(in_group=True) for _ in range(20)]
        for number, (user, chat) in enumerate(known):
            tx.change(tx.get(Chat, 1 + number), telegram_id=chat.id)
            tx.change(tx.get(Player, 1 + number * GROUP), telegram_id=user.id)
    return known


def lengthen(stage: Stage, players: list[Tapper], moves: int) -> None:
    """Give new games an even number of earlier moves, which go into the pocket and out again."""
    with stage.database.transaction(writes=True) as tx:
        for player in players:
            crowds.lengthen(tx, tx.get(Game, player.game_id), moves)
            player.earlier_moves = moves


def _people(tx: Transaction, count: int, now: int) -> None:
    """Add `count` players, with their groups, records and points."""
    chat = Chat(telegram_id=0, is_group=True, detected_language="en", was_greeted=True)
    repeat(tx, chat, count // GROUP, telegram_id="-1 - n")
    repeat(tx, Player(telegram_id=0, name="Fox"), count, telegram_id="1 + n")
    each = {"player_id": "1 + n", "chat_id": f"1 + n / {GROUP}"}
    repeat(tx, Member(chat_id=0, player_id=0), count, **each)
    record = Record(player_id=0, size=3, level="hard", solves=50, recent_times=[30_000] * 12)
    repeat(tx, record, count, player_id="1 + n")
    for period in calendar.PERIODS:
        key = calendar.period_key(period, calendar.day_of(now, UTC))
        total = Total(chat_id=0, period=key, player_id=0, points=0, expires_at=now + DAY)
        repeat(tx, total, count, points="1 + n * 7919 % 1000", **each)


def _games(tx: Transaction, count: int, players: int, now: int) -> None:
    """Add `count` won games, with their deals, contests, scoreboards and boards' messages."""
    fifth, entrants, groups = count // 5, players // 5, players // GROUP
    days, races = ceil(fifth / entrants), fifth // RACERS
    picture = tx.add(StoredPicture(hash="past", square=photo.square()))
    deal = Deal(
        picture_id=picture.id,
        picture_hash=picture.hash,
        picture_name="past",
        size=3,
        level="hard",
        board=_SOLVED,
        path=None,
    )
    repeat(tx, deal, races + days + 3 * fifth)
    # A group has at most one race running.
    is_over = f"n < {races - groups}"
    repeat(tx, Contest(deal_id=0, ends_at=now + HOUR), races, deal_id="1 + n", is_closed=is_over)
    scoreboard = Scoreboard(contest_id=0, chat_id=0, topic=0, token="")
    where = {"contest_id": "1 + n", "chat_id": f"1 + n % {groups}", "token": "'past' || n"}
    repeat(tx, scoreboard, races, is_paid_out=is_over, **where)
    for ago in range(days):
        day = (calendar.day_of(now, UTC) - timedelta(ago)).isoformat()
        tx.add(Contest(deal_id=races + 1 + ago, day=day, ends_at=now + (1 - ago) * DAY))

    def add(number: int, deal_id: str, player: str, is_contest: bool) -> None:
        """Add `number` won games. `deal_id` and `player` are SQL in n, the game's number."""
        game = Game(chat_id=0, topic=0, deal_id=0, board=_SOLVED, created_at=now, touched_at=now)
        ranked = {"contest_id": deal_id, "score": "n * 7919 % 100000"} if is_contest else {}
        who = {"starter_id": f"1 + {player}", "mover_id": f"1 + {player}"}
        won = replace(game, status="won", moves=30, started_at=now - 30_000)
        repeat(
            tx, won, number, deal_id=deal_id, chat_id=f"1 + ({player}) / {GROUP}", **who, **ranked
        )

    add(fifth, f"1 + n / {RACERS}", f"n / {RACERS} % {groups} * {GROUP} + n % {RACERS}", True)
    add(fifth, f"{races + 1} + n / {entrants}", f"n % {entrants} * 5", True)
    add(3 * fifth, f"{races + days + 1} + n", f"n % {players}", False)
    board = OutboxMessage(chat_id=0, topic=0, kind="board", drawn=1, due_at=None, painted_at=now)
    repeat(tx, board, count, subject="1 + n", telegram_id="1 + n", chat_id=f"1 + n % {groups}")
