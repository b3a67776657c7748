import asyncio
import re
import subprocess
from pathlib import Path

import pytest
import sqlalchemy as sa

from storage.schema import Chat, Game, StoredPicture
from storage.tables import metadata
from tests.support import photos


def everything_stored(world):
    with world.database.transaction(writes=False) as tx:
        tables = metadata.sorted_tables
        return str(
            [tuple(row) for table in tables for row in tx.connection.execute(sa.select(table))]
        )


async def test_privacy_says_what_is_kept_and_for_how_long(chat):
    text = await chat.send("/privacy")
    assert "7 days after its last game" in text
    assert "30 days after I’m removed" in text
    await chat.tap("Delete my data")
    await chat.tap("Cancel")
    assert chat.last.text == "Cancelled."


@pytest.mark.slow
async def test_a_forgotten_player_is_in_no_row_and_others_play_on(world, group, caplog):
    telegram = world.telegram
    pangolin = telegram.add_user("Pangolin")
    private = world.private(pangolin)
    await group.send("/race easy", by=pangolin)
    scoreboard = group.last
    await (await group.follow_link(by=pangolin)).solve()
    await private.send("/daily")
    await private.solve()
    telegram.send_photo(pangolin, private.chat, photos.square(2), "a private remark")
    await group.start_game(by=pangolin)
    await group.solve(by=pangolin)
    await group.send(
        "/newgame turns", reply_to=telegram.send_photo(pangolin, group.chat, photos.square(1))
    )
    await group.watch_shuffle()
    await group.confirm("🙋")
    await group.confirm("💡", by=pangolin)
    await group.tap("⬇️", by=pangolin)
    await group.tap("🙋", by=world.owl)
    own_photos = {group.deal.picture_hash, private.deal.picture_hash}
    position = group.position
    for trace in ("Pangolin", str(pangolin.id)):
        assert trace in everything_stored(world)

    await group.send("/forgetme", by=pangolin)
    assert await group.tap("Delete", by=world.owl) == "That button is for someone else."
    presses = [group.press("Delete", by=pangolin) for _ in range(2)]
    await group.wait(8)

    assert all("are deleted" in press.answer.text for press in presses)
    for trace in ("Pangolin", str(pangolin.id), "a private remark"):
        assert trace not in everything_stored(world)
        assert trace not in caplog.text + scoreboard.text + group.board.text
    assert own_photos.isdisjoint(picture.hash for picture in world.rows(StoredPicture))
    assert group.pictured == position
    await group.solve(by=world.owl)
    assert "Someone: 1" in group.board.text
    assert "Pangolin" not in await group.send("/top")


def sqlite_files(world):
    database = Path(world.database.engine.url.database)
    return list(database.parent.glob(f"{database.name}*"))


@pytest.mark.sqlite_only
@pytest.mark.parametrize("backup_takes", [0, 25])
async def test_a_forgotten_player_is_soon_in_no_file(world, group, backup_takes, monkeypatch):
    monkeypatch.setattr("storage.database.SQLITE_TIMEOUT_S", 0)  # it would wait in real time
    await world.restart()
    pangolin = world.telegram.add_user("Pangolin")
    private = world.private(pangolin)
    await group.send("/top", by=pangolin)
    world.telegram.send_photo(pangolin, private.chat, photos.square(2))
    await private.watch_shuffle()
    traces = [b"Pangolin", pangolin.id.to_bytes(6), str(pangolin.id).encode()]
    traces += [private.square[at : at + 32] for at in range(1000, len(private.square) - 32, 9000)]
    await private.send("/forgetme")

    def found():
        # In a child: closing a file here would let go of SQLite's locks on it.
        stored = subprocess.check_output(["cat", *sqlite_files(world)])
        return [trace for trace in traces if trace in stored]

    assert found()[:4] == traces[:4]
    with world.database.transaction(writes=False) as backup:
        backup.all(Chat)
        await private.tap("Delete")
        await asyncio.sleep(backup_takes)
    await asyncio.sleep(25)
    assert not found()


@pytest.mark.sqlite_only
async def test_only_its_owner_can_read_the_database(world, chat, tmp_path):
    await chat.send("/start")
    for file in sqlite_files(world):
        file.chmod(0o644)  # as version 1.0.0 left them
    await world.restart()
    assert [file.stat().st_mode & 0o777 for file in sqlite_files(world)] == [0o600] * 3
    await world.restart(database_url=None, data_dir=tmp_path / "new")
    await chat.send("/start")
    made = [tmp_path / "new", *(tmp_path / "new").iterdir()]
    assert [each.stat().st_mode & 0o777 for each in made] == [0o700, 0o600, 0o600, 0o600]


def test_git_ignores_the_backups_and_databases_that_the_manual_names(tmp_path):
    root = Path(__file__).parents[2]
    manual = (root / "docs" / "operating.md").read_text()
    names = re.findall(r"slidebot backup (\w\S*)", manual)
    names += [f"{folder}/slidebot.db-wal" for folder in re.findall(r"DATA_DIR=(\w+)", manual)]
    (tmp_path / ".gitignore").write_bytes((root / ".gitignore").read_bytes())
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    ignored = subprocess.check_output(["git", "check-ignore", *names], cwd=tmp_path, text=True)
    assert len(names) > 1 and ignored.split() == names


async def test_forgetting_in_private_leaves_not_even_the_chat(world, chat):
    await chat.start_game()
    await chat.send("/forgetme")
    assert "are deleted" in await chat.tap("Delete")
    await chat.wait(3)
    assert str(world.fox.id) not in everything_stored(world)
    assert await chat.tap("⬇️") == "That game is over."


async def test_a_chats_data_goes_thirty_days_after_the_bot_does_unless_it_returns(world, group):
    other = await world.group()
    for room in (group, other):
        await room.start_game("easy")
        await room.solve()
        world.telegram.remove_bot(world.fox, room.chat)
    await group.wait()
    await world.skip_days(29)
    world.telegram.add_bot(world.fox, other.chat)
    assert len(world.rows(Game)) == 2
    await other.wait()
    await world.skip_days(1.1)
    assert [chat.telegram_id for chat in world.rows(Chat)] == [other.chat.id]
    assert len(world.rows(Game)) == 1
