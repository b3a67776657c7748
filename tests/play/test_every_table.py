"""Checks that a group's upgrade, /forgetme and pruning each handle every table.

The rows are made from the schema, so a new table or column is tested with no change here. If a
test then fails, handle the table in play, or list it below with the reason for leaving it.
"""

import re
from dataclasses import MISSING, fields, replace
from itertools import count
from types import NoneType
from typing import Literal, get_args, get_origin

import pytest
from sqlalchemy import UniqueConstraint

from bot import play
from bot.chat.messages.follow import follow_upgrade
from storage.schema import Chat, Clearing
from storage.tables import Row, metadata

# A column with one of these names holds a person's user id, in whichever table it is.
USER_ID_NAMES = {"user_id", "poster", "requester"}
# These columns hold a player id without a foreign key.
LOOSE_PLAYER_IDS = {"messages.player_id"}
# These columns are named like references and have no foreign key, but need no handling.
OTHER_IDS = {
    "chats.telegram_id": "It is the chat's own id.",
    "chats.former_id": "It is the chat's own id before an upgrade.",
    "chats.pinned_id": "It is the id of a message in Telegram.",
    "players.telegram_id": "It is the player's own id.",
    "photo_copies.telegram_id": "It is the id of a message in Telegram.",
    "photo_copies.deal_id": "A copy outlasts its deal.",
    "clearings.copy_ids": "A copy that has gone counts as cleared.",
    "clearings.takedown_id": "The ban may be lifted before the report.",
    "clearings.message_id": "It is the id of a message in Telegram.",
    "uploads.file_id": "It is the id of a file in Telegram.",
    "uploads.message_id": "It is the id of a message in Telegram.",
    "uploads.deal_id": "An upload whose deal has gone can't be cut anew.",
    "messages.telegram_id": "It is the id of a message in Telegram.",
    "messages.inline_id": "It is the id of a message in Telegram.",
    "sent_cards.inline_id": "It is the id of a message in Telegram.",
}

DROPPED_BY_UPGRADE = {
    "questions.chat_id": "What a question points at stays behind in the old group.",
}
DROPPED_BY_MERGE = {
    "clearings.forgotten_chat_id": "It names only a private chat, which is never merged.",
    "sent_cards.chat_id": "It names only a venue, which is never merged.",
}
KEPT_BY_FORGETME = {
    "bars.user_id": "A bar must outlast its player, or /forgetme would lift it.",
    "messages.player_id": "It is the id of a deleted row, which is never used again.",
}
KEPT_AFTER_THEIR_CHAT = {
    "players": "A player stays until they send /forgetme.",
    "records": "A record is its player's, whichever chat it was set in.",
    "photo_copies": "The message may still show the photo, and its poster can still ask about it.",
    "jobs": "The scheduler deletes a job once it is done.",
    "timestamps": "There is only one row for each name.",
    "profile_parts": "It describes the bot, and has one row for each part of its profile.",
}
KEPT_WHILE_THEIR_CHAT_LASTS = {
    "chats": "A chat stays until the bot is removed or blocked.",
    "members": "A member stays until they leave.",
    "ratings": "It sums up won games, which stay too.",
    "own_pictures": "A group's own picture stays until it is removed.",
    "pictures": "A picture stays while a deal or a group has it.",
    "takedowns": "A ban on a file stays until an admin lifts it.",
    "bars": "A bar stays until it is lifted.",
    "clearings": "Its job deletes a clearing once it has reported.",
    "questions": "Its job deletes a question after ten minutes.",
}

ROW_TYPES = {row_type.table.name: row_type for row_type in Row.__subclasses__()}
COLUMNS = {
    f"{table.name}.{column.key}": column for table in metadata.tables.values() for column in table.c
}


def parent_of(column):
    """Return the name of the table that a column's foreign key refers to, or None."""
    return next((key.column.table.name for key in column.foreign_keys), None)


CHAT_COLUMNS = {name for name, column in COLUMNS.items() if parent_of(column) == "chats"}
PLAYER_COLUMNS = {name for name, column in COLUMNS.items() if parent_of(column) == "players"}
USER_ID_COLUMNS = {name for name, column in COLUMNS.items() if column.key in USER_ID_NAMES}


class Filler:
    """Makes rows for any table. Each number and text that it invents is unique."""

    def __init__(self, tx):
        self._tx = tx
        self._numbers = count(10_000)  # As times, these numbers all lie in 1970.

    def add(self, table, **given):
        """Add a row with the given values, and a new row for each other reference that it needs."""
        row_type = ROW_TYPES[table]
        if table == "deals":
            given["size"] = 3  # Forgetting a chat pays out its races, which needs a real size.
        for field in fields(row_type):
            is_needed = field.default is MISSING and field.default_factory is MISSING
            if is_needed and field.name not in given:
                given[field.name] = self._invent(row_type.table.c[field.name], field.type)
        return self._tx.add(row_type(**given))

    def add_one_for_each(self, column_names, value):
        """Add a row for each column, which has `value` there and strangers everywhere else."""
        for name in sorted(column_names):
            column = COLUMNS[name]
            self.add(column.table.name, **{column.key: value})

    def add_one_to_every_table(self, **given_by_table):
        """Add one row to each table, with every foreign key set to the other table's one row."""
        added = {}
        for table in metadata.sorted_tables:
            links = {each.key: added[parent_of(each)].id for each in table.c if parent_of(each)}
            added[table.name] = self.add(table.name, **links | given_by_table.get(table.name, {}))

    def _invent(self, column, annotation):
        if parent := parent_of(column):
            return self.add(parent).id
        if NoneType in get_args(annotation):
            annotation = get_args(annotation)[0]
        kind = get_origin(annotation) or annotation
        if kind is Literal:
            return get_args(annotation)[0]
        if kind in (int, str):
            return kind(next(self._numbers))
        return kind()


@pytest.fixture
def fill(engine):
    """Provide a function that gives a `Filler` to some work, and commits what the work adds."""

    def fill(work):
        with engine.database.transaction(writes=True) as tx:
            return work(Filler(tx))

    return fill


def counts(db, column_names, value):
    """Count, for each column, the rows that have `value` in it."""
    columns = {name: COLUMNS[name] for name in column_names}
    return {
        name: len(db.rows(ROW_TYPES[column.table.name], **{column.key: value}))
        for name, column in columns.items()
    }


def holding(db, column_names, value):
    """Return the columns in which some row has `value`."""
    return {name for name, rows in counts(db, column_names, value).items() if rows}


def tables_with_rows(db):
    return {name for name in metadata.tables if db.rows(ROW_TYPES[name])}


def add_group(filler, telegram_id):
    """Add a group, and a row that refers to it by each column that can."""
    chat = filler.add("chats", telegram_id=telegram_id, is_group=True)
    filler.add_one_for_each(CHAT_COLUMNS - {"messages.chat_id"}, chat.id)
    # An upgrade drops the messages that are done with, so this one must still be to send.
    filler.add("messages", chat_id=chat.id, kind="top", telegram_id=None)
    return chat


async def upgrade(engine):
    await engine.transact(lambda context: follow_upgrade(context, -1, -2))


async def prune_all(engine):
    while await engine.transact(play.prune):
        pass


def test_every_column_that_is_named_like_a_reference_is_accounted_for():
    loose = {
        name
        for name, column in COLUMNS.items()
        if re.search(r"_(ids?|by)$", column.key) and not column.foreign_keys
    }
    assert loose - USER_ID_COLUMNS == LOOSE_PLAYER_IDS | OTHER_IDS.keys()


async def test_an_upgrade_carries_over_every_row_of_the_group(engine, fill, db):
    fill(lambda filler: add_group(filler, -1))
    await upgrade(engine)
    assert holding(db, CHAT_COLUMNS, db.chat_id(-2)) == CHAT_COLUMNS - DROPPED_BY_UPGRADE.keys()


async def test_a_merge_keeps_every_row_of_both_chats(engine, fill, db):
    fill(lambda filler: [add_group(filler, -1), add_group(filler, -2)])
    await upgrade(engine)
    expected = dict.fromkeys(CHAT_COLUMNS, 2)
    expected |= dict.fromkeys(DROPPED_BY_UPGRADE | DROPPED_BY_MERGE, 1)
    assert counts(db, CHAT_COLUMNS, db.chat_id(-2)) == expected


async def test_a_merge_makes_one_row_of_two_that_a_chat_can_have_only_once(engine, fill, db):
    old = fill(lambda filler: add_group(filler, -1))
    new = db.add(Chat(telegram_id=-2, is_group=True, detected_language="en"))
    unique = {
        f"{table.name}.{column.key}"
        for table in metadata.tables.values()
        for constraint in table.constraints
        if isinstance(constraint, UniqueConstraint)
        for column in constraint.columns
        if parent_of(column) == "chats"
    }
    for column in map(COLUMNS.get, unique):
        row = db.one(ROW_TYPES[column.table.name], **{column.key: old.id})
        db.add(replace(row, **{column.key: new.id}))
    await upgrade(engine)
    assert "totals.chat_id" in unique
    assert counts(db, unique, db.chat_id(-2)) == dict.fromkeys(unique, 1)


async def test_forgetme_leaves_no_reference_to_the_person(engine, fill, fox, db):
    await fox.in_private.show_up()
    references = [
        (USER_ID_COLUMNS | {"players.telegram_id", "chats.telegram_id"}, fox.user_id),
        (PLAYER_COLUMNS | LOOSE_PLAYER_IDS, fox.player_id),
        (CHAT_COLUMNS, db.chat_id(fox.user_id)),
    ]

    def refer_to_fox(filler):
        filler.add_one_for_each(USER_ID_COLUMNS, fox.user_id)
        for column_names, value in references[1:]:
            filler.add_one_for_each(column_names, value)

    def finish_clearings(context):
        context.tx.remove(Clearing, forgotten_chat_id=clearing.forgotten_chat_id)
        play.forget_chat(context, clearing.forgotten_chat_id)

    fill(refer_to_fox)
    clearing = await fox.in_private(play.forget_player)
    await engine.transact(finish_clearings)
    left = {name for names, value in references for name in holding(db, names, value)}
    assert left == KEPT_BY_FORGETME.keys()


async def test_forgetme_leaves_other_peoples_rows_as_they_are(fill, fox, db):
    fill(lambda filler: filler.add_one_to_every_table())
    before = [row for row_type in ROW_TYPES.values() for row in db.rows(row_type)]
    await fox.in_private(play.forget_player)
    assert [db.reread(row) for row in before] == before


async def test_pruning_empties_every_table_once_the_chat_is_long_removed(engine, fill, db):
    removed = {"chats": {"removed_at": 1}, "games": {"status": "won"}}
    fill(lambda filler: filler.add_one_to_every_table(**removed))
    await prune_all(engine)
    assert tables_with_rows(db) == KEPT_AFTER_THEIR_CHAT.keys()


async def test_pruning_empties_every_table_of_a_chats_old_and_unfinished_rows(engine, fill, db):
    fill(lambda filler: filler.add_one_to_every_table(messages={"due_at": None}))
    await prune_all(engine)
    assert tables_with_rows(db) == (KEPT_AFTER_THEIR_CHAT | KEPT_WHILE_THEIR_CHAT_LASTS).keys()
