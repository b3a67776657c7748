"""Helpers that start games cheaply, and read from the log of calls how boards were drawn."""

import asyncio
from contextlib import contextmanager

from storage.schema import Chat, OutboxMessage
from tests.support.virtual_time import slow_jobs
from tests.support.world import Room


async def deal(room, by=None):
    """Start a game with no shuffle animation, and return the room.

    The animation takes longer to draw than most tests take to run.
    """
    if not room.world.rows(Chat, telegram_id=room.chat.id):
        await room.send("/start")
    with room.world.database.transaction(writes=True) as tx:
        tx.change(tx.find(Chat, telegram_id=room.chat.id), shows_shuffle=False)
    await room.send("/newgame harbour", by)
    return room


@contextmanager
def slow_solver(seconds):
    """Make each search that the solver begins in this block take `seconds` of virtual time.

    A search is recognised by its function's name. The block fails if it has slowed none, so that a
    rename can't leave a test running at full speed.
    """
    slowed = []

    def is_search(executor, job):
        if getattr(job, "__name__", "") != "solve":
            return False
        slowed.append(job)
        return True

    with slow_jobs(seconds, only=is_search):
        yield
    assert slowed, "no search of the solver was slowed"


def open_topic(forum, name):
    """Open a new topic in a forum, and return its room."""
    topic = forum.telegram.open_topic(forum.user, forum.chat, name)
    return Room(forum.world, forum.chat, forum.user, topic)


async def shuttle(room, taps, every, by=None):
    """Slide the last tile in and out of the pocket, and return the presses.

    A tap comes once in `every` seconds, without waiting for the board to be redrawn.
    """
    presses, made, board = [], room.game.moves, room.board
    for count in range(made, made + taps):
        presses.append(room.press("⬆️" if count % 2 else "⬇️", by, board))
        await asyncio.sleep(every)
    return presses


def revision_in(content):
    """Return the revision that a message's keyboard was drawn for, or None if it isn't a board."""
    keys = (key for row in content.keyboard for key in row if key["text"] == "↩️")
    return next((int(key["callback_data"].rpartition(":")[2]) for key in keys), None)


def drawings(room):
    """Return the time and the revision of each drawing of a board that has landed in a room."""
    landed = [call for call in room.telegram.writes(room.chat) if call.content]
    shown = [(c.landed_at, revision_in(c.content)) for c in landed if c.message.topic == room.topic]
    return [(at, revision) for at, revision in shown if revision is not None]


def worst_lag(room, slides):
    """Return the longest time, in seconds, that any of these slides took to appear in a picture."""
    drawn = drawings(room)
    lags = (min(at for at, seen in drawn if seen >= each.revision) - each.at for each in slides)
    return max(lags) / 1000


def busiest_minute(calls):
    """Return the greatest number of these calls that were made within any 60 seconds."""
    return max(sum(0 <= other.at - call.at < 60_000 for other in calls) for call in calls)


def assert_at_rest(room, moves):
    """Assert that the game has so many moves, its board is up to date, and no message is due."""
    game = room.game
    waiting = [message for message in room.world.rows(OutboxMessage) if message.due_at]
    assert game.moves == moves, f"{game.moves} moves, not {moves}"
    assert revision_in(room.board.content) == game.revision, "the keyboard is behind"
    assert room.pictured == room.position, "the picture is wrong"
    assert not waiting, waiting
