"""The operator's commands that count players, find them, and bar them from the bot.

The commands are `stats`, `players`, `bar`, `unbar` and `strike`. All of them are safe to use while
the bot is running.
"""

import asyncio
import sys
from argparse import Namespace
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from datetime import date, timedelta
from random import Random, SystemRandom
from typing import TypeVar

from bot import app, play
from bot.base.clock import system_clock
from bot.base.setup import SetupError
from bot.chat.messages.follow import follow_changes
from bot.engine.engine import with_reruns
from bot.play import calendar, card_state
from bot.play.act import Context
from bot.settings import Settings
from storage import migrate, usage
from storage.database import StorageError
from storage.schema import Bar, Player, Total
from storage.transaction import NULL, Transaction

T = TypeVar("T")

MOST_FOUND = 50


def carry_out(settings: Settings, options: Namespace) -> None:
    """Run one of the operator's commands about players, and print its result.

    At a terminal, a command that can't be undone asks for confirmation first.
    """
    gallery = app.open_gallery(settings)
    with closing(app.open_database(settings)) as database:
        database.before_commit.append(lambda tx: follow_changes(tx, system_clock()))

        def run(work: Callable[[Context, Namespace], T], writes: bool) -> T:
            """Run a function in a transaction, or refuse if the database is empty or outdated."""
            # Every rerun uses this seed, so that it picks the same gallery picture as the run
            # before, which stopped to have that picture loaded.
            seed = SystemRandom().getrandbits(128)

            def once(tx: Transaction) -> T:
                if migrate.stored_revision(tx.connection) != migrate.revisions()[-1]:
                    raise StorageError(
                        "The database is empty or out of date: check DATA_DIR and DATABASE_URL,"
                        " and start the bot once."
                    )
                now, zone, rng = system_clock(), settings.timezone, Random(seed)
                context = Context(
                    tx=tx, now=now, zone=zone, rng=rng, gallery=gallery, signing_key=b""
                )
                return work(context, options)

            transact = database.write if writes else database.read
            return asyncio.run(with_reruns(lambda: transact(once)))

        # No transaction is open while the operator decides, since one would hold up the bot.
        if sys.stdin and sys.stdin.isatty() and (question := run(_question, writes=False)):
            _confirm(question)
        answer = run(_answer, writes=options.command not in ("stats", "players"))
    print("\n".join(answer))


def _question(context: Context, options: Namespace) -> str | None:
    """Return the prompt that confirms an irreversible command, or None if none is needed."""
    if options.command not in ("bar", "strike") or options.yes:
        return None
    tx, who = context.tx, _described(context, options.id)
    if (player := tx.find(Player, telegram_id=options.id)) is None:
        return None
    if options.command == "strike":
        points = [total.points for total in tx.all(Total, player_id=player.id, period="all")]
        return (
            f"{who} has been awarded {sum(points)} points in {len(points)} of the bot's chats."
            " Delete all their points and titles for good?"
        )
    losses = []
    if play.bar_costs_a_place(tx, None, options.id):
        losses.append("their place in a race that is still going")
    if card_state.sent_by(context, player.id):
        losses.append("the cards that they have sent")
    return f"{who} would permanently lose {', and '.join(losses)}. Bar them?" if losses else None


def _confirm(question: str) -> None:
    """Ask a question at the terminal, and exit the program unless the answer is yes."""
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().casefold() not in ("y", "yes"):
        sys.exit("Cancelled: nothing was changed.")


def _answer(context: Context, options: Namespace) -> list[str]:
    """Run one of the operator's commands about players, and return the lines to print."""
    if options.command == "stats":
        return _stats(context, options.days)
    if options.command == "players":
        return _players(context, options.name)
    who = _described(context, options.id)
    if options.command == "bar":
        play.bar_everywhere(context, options.id)
        is_known = context.tx.find(Player, telegram_id=options.id) is not None
        return [f"Barred {who}." if is_known else f"Barred {who}, though no player has that id."]
    if options.command == "unbar":
        if not play.lift_bar_everywhere(context, options.id):
            raise SetupError(f"{who} is not barred: `slidebot players` lists those who are.")
        return [f"Lifted the bar on {who}."]
    if not play.strike_everywhere(context, options.id):
        raise SetupError(f"No player has the id {options.id}: `slidebot players NAME` finds one.")
    return [f"Deleted the points of {who} in every chat."]


def _stats(context: Context, count: int) -> list[str]:
    """Return the lines of a table that counts players, chats and games on each recent day.

    `count` is the number of days. The last line gives the totals in the database.
    """
    tx, today = context.tx, calendar.day_of(context.now, context.zone)
    days = [today - timedelta(ago) for ago in reversed(range(count))]
    # Each day has three sets of ids: its players, its chats and its games.
    seen: defaultdict[date, list[set[int | None]]] = defaultdict(lambda: [set(), set(), set()])
    for at, *ids in usage.activity(tx, calendar.moment_of(days[0], 0, context.zone)):
        for found, each in zip(seen[calendar.day_of(at, context.zone)], ids, strict=True):
            found.add(each)
    rows: list[tuple[object, ...]] = [("Day", "Players", "Chats", "Games")]
    rows += [(day, *(len(found - {None}) for found in seen[day])) for day in days]
    rows += [("On record", *usage.totals(tx))]
    return ["{!s:<10} {:>9} {:>9} {:>9}".format(*row) for row in rows]


def _players(context: Context, name: str | None) -> list[str]:
    """Return a line for each player whose name contains `name`.

    With no name, the lines list everyone who is barred from the whole bot.
    """
    barred = [bar.user_id for bar in context.tx.all(Bar, chat_id=NULL)]
    if name is None:
        return [f"{_described(context, each)}: barred" for each in barred] or ["Nobody is barred."]
    found = [
        user_id
        for user_id, called in usage.names(context.tx)
        if name.casefold() in called.casefold()
    ]
    rows = []
    for user_id in found[:MOST_FOUND]:
        who = _described(context, user_id)
        rows.append(f"{who}: barred" if user_id in barred else who)
    if len(found) > MOST_FOUND:
        rows.append(f"and {len(found) - MOST_FOUND} more")
    return rows or ["No player's name contains that text."]


def _described(context: Context, user_id: int) -> str:
    """Return a user id as text, followed by the player's name if there is such a player."""
    player = context.tx.find(Player, telegram_id=user_id)
    return f"{user_id} ({player.name})" if player else str(user_id)
