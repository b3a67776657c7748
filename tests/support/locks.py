"""Watches the bot's transactions for breaches of the order of locks.

A breach deadlocks or loses a write only now and then, and only on PostgreSQL. It can be seen every
time, and on SQLite too.
"""

import threading
import traceback
from contextlib import contextmanager
from unittest import mock

from storage.schema import Chat, Game
from storage.transaction import Transaction


@contextmanager
def watched():
    """Yield a list that collects each breach in this block, with the code that made it.

    Only the bot's own database threads are watched, so a test may rig rows as it likes.
    """
    faults = []
    lock, lock_chats, change = Transaction.lock, Transaction.lock_chats, Transaction.change

    def note(fault):
        if threading.current_thread().name.startswith("database"):
            frames = [each for each in traceback.extract_stack() if "/bot/" in each.filename]
            if frames:
                faults.append(f"{fault}, in {' < '.join(each.name for each in frames[:-5:-1])}")

    def check_first(tx):
        if not tx.locked_chats and (held := vars(tx).get("held")):
            note(f"a chat was locked after {held}")

    def watch_lock(tx, row_type, **where):
        if row_type is Chat:
            check_first(tx)
        elif not tx.locked_chats:
            tx.held = row_type.__name__
        return lock(tx, row_type, **where)

    def watch_lock_chats(tx, chat_ids):
        if chat_ids := list(chat_ids):
            check_first(tx)
        lock_chats(tx, chat_ids)

    def watch_change(tx, row, **changes):
        if isinstance(row, Game) and row.chat_id not in tx.locked_chats:
            note("a game was changed without its chat's lock")
        return change(tx, row, **changes)

    watchers = {"lock": watch_lock, "lock_chats": watch_lock_chats, "change": watch_change}
    with mock.patch.multiple(Transaction, **watchers):
        yield faults
