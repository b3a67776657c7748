"""Makes crowds, long games and long histories, by storing rows in place of playing their games."""

from dataclasses import replace
from datetime import UTC, timedelta

import sqlalchemy as sa

from bot.play import calendar
from bot.play.contests import tables
from bot.puzzle.board import Board, reverse
from bot.puzzle.notation import read_board
from storage import listings
from storage.schema import (
    Chat,
    Contest,
    Credit,
    Deal,
    Entrant,
    Game,
    Listing,
    Match,
    Member,
    Player,
    Scoreboard,
    Slide,
    Total,
)


def crowd(world, group, count, name="P{}"):
    """Put this many players on record in the group, and return their users."""
    users = [world.telegram.add_user(name.format(number)) for number in range(1, count + 1)]
    with world.database.transaction(writes=True) as tx:
        chat = tx.find(Chat, telegram_id=group.chat.id)
        for user in users:
            player = tx.add(Player(telegram_id=user.id, name=user.first_name))
            tx.add(Member(chat_id=chat.id, player_id=player.id))
    return users


def finish_all(world, group, users):
    """Store a win in the group's newest contest for each user, in the order of their places."""
    with world.database.transaction(writes=True) as tx:
        chat = tx.find(Chat, telegram_id=group.chat.id)
        contest = tx.get(Contest, tx.find(Scoreboard, chat_id=chat.id).contest_id)
        for place, user in enumerate(users, 1):
            game = tx.add(
                Game(
                    chat_id=chat.id,
                    topic=0,
                    deal_id=contest.deal_id,
                    starter_id=tx.find(Player, telegram_id=user.id).id,
                    status="won",
                    board="1 2 3 / 4 5 6 / 7 8 9 / _",
                    moves=100 + place,
                    revision=100,
                    created_at=0,
                    started_at=world.clock() - 754_300,
                    touched_at=world.clock(),
                    contest_id=contest.id,
                    score=place,
                )
            )
            tables.list_game(tx, game, contest)


def repeat(tx, row, count, **varying):
    """Insert `count` copies of a row with one statement, and return the id of the first.

    Each of `varying` gives a column's value as an SQL expression in n, which counts from 0.
    """
    if not count:
        return None
    numbers = sa.select(sa.literal(0, sa.BigInteger).label("n")).cte(recursive=True)
    numbers = numbers.union_all(sa.select(numbers.c.n + 1).where(numbers.c.n + 1 < count))
    columns = [column for column in row.table.c if column.key != "id"]
    values = [
        sa.literal_column(varying[column.key])
        if column.key in varying
        else sa.literal(getattr(row, column.key), column.type)
        for column in columns
    ]
    tx.connection.execute(
        sa.insert(row.table).from_select(columns, sa.select(*values).select_from(numbers))
    )
    return tx.connection.scalar(sa.select(sa.func.max(row.table.c.id))) - count + 1


def list_all(tx, after=0):
    """List the first attempts that `repeat` has added after a game, as playing them would have."""
    game, member, contest = Game.table.c, Member.table.c, Contest.table.c
    unranked = sa.case((game.status == "playing", listings.PLAYING), else_=listings.OUT)
    position = sa.func.coalesce(game.score, unranked)
    names = ["contest_id", "game_id", "player_id", "position", "has_moved"]
    attempts = sa.select(game.contest_id, game.id, game.starter_id, position, game.moves > 0).where(
        game.id > after, game.contest_id == contest.id, ~game.earns_nothing
    )
    in_groups = attempts.add_columns(member.chat_id).where(
        contest.day.is_not(None), member.player_id == game.starter_id
    )
    tx.connection.execute(sa.insert(Listing.table).from_select(names, attempts))
    tx.connection.execute(sa.insert(Listing.table).from_select([*names, "group_id"], in_groups))


def fill_contest(tx, scoreboard, won, playing=0):
    """Add players who came by a group's scoreboard, and have won its contest or are playing it.

    They are all called Owl, and all have points in the group. Many of their scores are equal.
    """
    count, contest = won + playing, tx.get(Contest, scoreboard.contest_id)
    deal, here = tx.get(Deal, contest.deal_id), scoreboard.chat_id
    user_ids = f"{10**12 + scoreboard.id * 10**6} + n"
    first = repeat(tx, Player(telegram_id=0, name="Owl"), count, telegram_id=user_ids)
    private = Chat(telegram_id=0, is_group=False, detected_language="en", may_write=False)
    first_chat, player = repeat(tx, private, count, telegram_id=user_ids), f"{first} + n"
    repeat(tx, Member(chat_id=here, player_id=0, guest_of=contest.id), count, player_id=player)
    credit = Credit(contest_id=contest.id, chat_id=here, player_id=0)
    repeat(tx, credit, playing, player_id=f"{won} + {player}")
    repeat(tx, replace(credit, is_paid=contest.day is not None), won, player_id=player)
    total = Total(chat_id=here, period="all", player_id=0, points=0, expires_at=None)
    repeat(tx, total, count, player_id=player, points="1 + n % 50")
    begun = Game(
        chat_id=0,
        topic=0,
        deal_id=deal.id,
        board=deal.board,
        moves=40,
        revision=40,
        created_at=1,
        started_at=1,
        touched_at=contest.ends_at - 1,
        contest_id=contest.id,
        scoreboard_id=scoreboard.id,
    )
    solved = replace(begun, status="won", board=str(Board.solved(deal.size)))
    score = f"(2 + n * 7919 % 300) * {10**9} + 40"
    first_game = repeat(
        tx, solved, won, chat_id=f"{first_chat} + n", starter_id=player, score=score
    )
    repeat(tx, begun, playing, chat_id=f"{first_chat + won} + n", starter_id=f"{won} + {player}")
    list_all(tx, after=first_game - 1)


def lengthen(tx, game, slides, rival_id=None):
    """Give a new game an even number of earlier slides, which go to and fro.

    They are its starter's, except that the player `rival_id` makes the first two.
    """
    board, mover = read_board(game.board), game.starter_id
    way = next(way for way in "DLRU" if board.tile_for(way) and not board.play(way).is_solved)
    slide = Slide(
        game_id=game.id, revision=0, path="", is_undo=False, previous=0, at=game.created_at
    )
    repeat(
        tx,
        slide,
        slides,
        revision="n + 1",
        previous="n",
        path=f"CASE n % 2 WHEN 0 THEN '{way}' ELSE '{reverse(way)}' END",
        player_id=f"CASE WHEN n < 2 THEN {rival_id or mover} ELSE {mover} END",
    )
    counts = dict.fromkeys(("moves", "revision", "undoable"), slides)
    return tx.change(
        game, **counts, mover_id=mover, mover_since=2 if rival_id else 0, started_at=game.created_at
    )


def add_history(tx, game, count):
    """Add a history of past games, in `game`'s chat, for the player who started `game`.

    The player gets `count` won games, `count` stopped games and `count` finished matches. Each
    match has one round, in which the player has a further won game.
    """
    deal, here, player = tx.get(Deal, game.deal_id), game.chat_id, game.starter_id
    past = replace(game, token=None, mover_id=player, revision=0, undoable=0)
    for status in ("won", "stopped"):
        repeat(tx, replace(past, status=status), count, deal_id=f"{repeat(tx, deal, count)} + n")
    deals = f"{repeat(tx, deal, count)} + n"
    matches = f"{repeat(tx, Match(chat_id=here, rounds=1, keeps_picture=False), count)} + n"
    race = Contest(deal_id=0, minutes=1, ends_at=game.created_at, is_closed=True)
    races = f"{repeat(tx, race, count, deal_id=deals, match_id=matches)} + n"
    repeat(tx, Entrant(match_id=0, player_id=player, front_end="app"), count, match_id=matches)
    scoreboard = Scoreboard(contest_id=0, chat_id=here, topic=0, token="", is_paid_out=True)
    repeat(tx, scoreboard, count, contest_id=races, token=f"'past ' || ({races})")
    raced = replace(past, status="won", score=1)
    list_all(tx, after=repeat(tx, raced, count, deal_id=deals, contest_id=races) - 1)


def add_dailies(tx, game, days):
    """Give a won game's starter a first-try win of the daily puzzle on each of these dates."""
    for day in days:
        deal = tx.add(tx.get(Deal, game.deal_id))
        ends_at = calendar.moment_of(day + timedelta(1), 0, UTC)
        daily = tx.add(Contest(deal_id=deal.id, day=day.isoformat(), ends_at=ends_at))
        times = {"started_at": ends_at - 90_000, "touched_at": ends_at - 30_000}
        tx.add(replace(game, deal_id=deal.id, contest_id=daily.id, score=1, token=None, **times))
