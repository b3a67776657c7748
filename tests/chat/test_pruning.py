import asyncio
from unittest import mock

import pytest

from bot import play
from storage import outbox, pruning
from storage.database import StorageError
from storage.schema import (
    Chat,
    Contest,
    Deal,
    Game,
    OutboxMessage,
    Scoreboard,
    SeenUpdate,
    Slide,
    StoredPicture,
)
from storage.transaction import Transaction
from tests.support import databases, photos
from tests.support.world import NEAR_THE_END

pytestmark = pytest.mark.slow


def row_counts(world):
    tables = databases.contents(world.settings.database_url)
    del tables["alembic_version"], tables["jobs"], tables["timestamps"], tables["profile_parts"]
    return {name: len(rows) for name, rows in tables.items() if rows}


async def test_only_chats_and_players_outlast_what_nobody_finished(world, chat, group):
    world.telegram.send_photo(world.fox, chat.chat, photos.square())
    await chat.watch_shuffle()
    await chat.tap("⬇️")
    await chat.confirm("💡")
    for command in ("/newgame", "/stop", "/newgame turns", "/daily", "/race", "/help"):
        await group.send(command)
    await group.follow_link(by=world.owl)
    await world.skip_days(32)
    # The race closed only after the first skip, so its scoreboard is kept for another month.
    await world.skip_days(31)
    # One board in the chat still shows a photo, and a takedown must be able to find it.
    assert row_counts(world) == {"chats": 3, "players": 2, "members": 2, "photo_copies": 1}


async def test_a_finished_game_stays_and_an_idle_one_has_thirty_days(world, chat):
    await chat.start_game(position=NEAR_THE_END)
    await chat.solve()
    await chat.start_game()
    await world.skip_days(29.9)
    assert "1 move" in await chat.tap("⬇️")
    await world.skip_days(29.9)
    assert [game.status for game in world.rows(Game)] == ["won", "playing"]
    await world.skip_days(0.2)
    assert [game.status for game in world.rows(Game)] == ["won"]
    assert (len(world.rows(Slide)), len(world.rows(Deal))) == (2, 1)
    assert await chat.tap("⬆️") == "That game is over."


async def test_update_ids_are_kept_for_longer_than_telegram_repeats_them(world, chat):
    await chat.send("/help")
    await world.skip_days(1.9)
    assert world.rows(SeenUpdate)
    await world.skip_days(0.2)
    assert not world.rows(SeenUpdate)


async def test_a_photo_goes_a_week_after_its_last_game(world, chat):
    world.telegram.send_photo(world.fox, chat.chat, photos.square())
    await chat.watch_shuffle()
    photo = chat.deal.picture_hash
    await world.skip_days(10)
    await chat.solve()
    await world.skip_days(6.9)
    assert world.rows(StoredPicture, hash=photo)
    await world.skip_days(0.2)
    assert not world.rows(StoredPicture, hash=photo)


async def test_a_group_is_forgotten_thirty_days_after_it_removed_the_bot(world, group):
    await group.start_game(position=NEAR_THE_END)
    await group.solve()
    world.telegram.remove_bot(world.fox, group.chat)
    await group.wait()
    await world.skip_days(29.9)
    assert world.rows(Chat)
    await world.skip_days(0.2)
    assert row_counts(world).keys() <= {"players", "records"}


async def test_a_backlog_is_worked_off_in_batches(world):
    with world.database.transaction(writes=True) as tx:
        for key in range(25):
            tx.add(SeenUpdate(key=str(key), at=0))
    with mock.patch.object(pruning, "BATCH", 1):
        await world.skip_days(1)
    assert not world.rows(SeenUpdate)


async def test_pruning_goes_on_however_often_it_has_failed(world, chat):
    await chat.send("/help")
    with mock.patch.object(play, "prune", side_effect=StorageError("full")) as prune:
        for _ in range(8):
            await world.skip_days(1)
    assert prune.call_count == 8
    await asyncio.sleep(60)
    assert not world.rows(SeenUpdate)


async def test_a_contest_that_is_pruned_while_its_scoreboard_is_drawn_is_no_fault(
    world, group, postgres_url, monkeypatch
):
    await group.send("/race")
    find = Transaction.find

    def find_and_prune(tx, row_type, **where):
        found = find(tx, row_type, **where)
        if found and row_type is Scoreboard and tx.find(OutboxMessage, kind="card").is_pending:
            with world.database.transaction(writes=True) as other:
                other.remove(Contest, id=found.contest_id)
        return found

    with world.database.transaction(writes=True) as tx:
        outbox.mark_stale(tx, "card", tx.find(Scoreboard).id, world.clock())
    monkeypatch.setattr(Transaction, "find", find_and_prune)
    await group.wait(3)
    assert world.rows(Contest) == world.rows(OutboxMessage, kind="card") == []
