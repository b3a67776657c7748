import asyncio
import gzip
import json
import tracemalloc
from contextlib import closing
from random import Random

import pytest

from storage import backup
from storage.database import Database, StorageError
from storage.migrate import migrate
from storage.schema import Game, Player, StoredPicture
from tests.support.databases import (
    contents,
    drop_tables,
    execute,
    fill,
    later_version,
    next_game_id,
)
from tests.support.mutations import mutate_bytes, mutate_json

pytestmark = pytest.mark.slow


def save(url, file, *progress):
    with closing(Database(url)) as database:
        return backup.save(database, file, *progress)


def restore(url, file, *progress):
    with closing(Database(url)) as database:
        return backup.restore(database, file, *progress)


def lines_of(file):
    return [json.loads(line) for line in gzip.decompress(file.read_bytes()).splitlines()]


def packed(lines):
    return gzip.compress("".join(json.dumps(line) + "\n" for line in lines).encode())


@pytest.fixture
def file(database_url, tmp_path):
    fill(database_url)
    save(database_url, tmp_path / "backup.gz")
    return tmp_path / "backup.gz"


def test_every_value_comes_back_and_progress_is_told(database_url, empty_url, file):
    saved, loaded = [], []
    save(database_url, file, lambda *step: saved.append(step))
    restore(empty_url, file, lambda *step: loaded.append(step))
    assert contents(empty_url) == contents(database_url)
    assert saved == loaded == [(done, 6) for done in range(1, 7)]
    assert file.stat().st_mode & 0o077 == 0


def test_it_is_the_way_from_sqlite_to_postgres_and_back(postgres_url, tmp_path):
    first, last = (f"sqlite:///{tmp_path / name}" for name in ("first.db", "last.db"))
    with closing(Database(first)) as database:
        migrate(database)
    fill(first)
    execute(postgres_url, "CREATE TABLE the_hosts_own (name TEXT)")
    for source, target in ((first, postgres_url), (postgres_url, last)):
        save(source, tmp_path / "backup.gz")
        restore(target, tmp_path / "backup.gz")
    assert contents(postgres_url) == contents(first) | {"the_hosts_own": []}
    assert contents(last) == contents(first)


def test_no_id_is_given_again_not_even_one_given_after_the_backup(database_url, empty_url, file):
    given_later = next_game_id(database_url)
    restore(empty_url, file)
    assert next_game_id(empty_url) > given_later


def test_the_copy_is_of_one_moment_and_holds_up_no_writer(database_url, empty_url, file):
    def play_on(done, total):
        with closing(Database(database_url)) as bot, bot.transaction(writes=True) as tx:
            tx.add(Player(telegram_id=done, name="Owl"))
            tx.remove(Game)

    before = contents(database_url)
    save(database_url, file, play_on)
    restore(empty_url, file)
    assert contents(empty_url) == before != contents(database_url)


def test_a_later_version_restores_it_and_backs_up_without_upgrading(
    database_url, empty_url, file, tmp_path
):
    before = contents(database_url)
    with later_version(tmp_path):
        save(database_url, file)
        restore(empty_url, file)
    assert contents(database_url) == before
    assert [game["steps"] for game in contents(empty_url)["games"]] == [101]
    assert contents(empty_url)["slides"] == before["slides"]


def test_nothing_is_loaded_if_the_upgrade_after_it_fails(empty_url, file, tmp_path):
    with later_version(tmp_path, "DELETE FROM chats_typo"), pytest.raises(StorageError):
        restore(empty_url, file)
    assert contents(empty_url) == {}


@pytest.mark.parametrize("change", [{"revision": "9999"}, {"slidebot_backup": 2}])
def test_a_backup_from_a_newer_version_is_refused(empty_url, file, change):
    heading, *rows = lines_of(file)
    file.write_bytes(packed([heading | change, *rows]))
    with pytest.raises(StorageError, match="newer version"):
        restore(empty_url, file)


def test_a_database_with_data_is_refused(database_url, file):
    before = contents(database_url)
    with pytest.raises(StorageError, match="already has data"):
        restore(database_url, file)
    assert contents(database_url) == before


async def test_a_database_that_the_bot_has_only_started_on_counts_as_empty(
    world, database_url, empty_url, tmp_path
):
    await asyncio.sleep(60)
    await world.stop()
    with closing(Database(empty_url)) as database:
        migrate(database)
    fill(empty_url)
    save(empty_url, tmp_path / "backup.gz")
    restore(database_url, tmp_path / "backup.gz")
    assert contents(database_url) == contents(empty_url)


def test_only_a_backup_is_written_over(database_url, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("precious")
    with pytest.raises(StorageError, match="is not a backup"):
        save(database_url, notes)
    assert notes.read_text() == "precious"


def test_an_interrupted_backup_leaves_the_last_one(database_url, file):
    def interrupt(done, total):
        raise KeyboardInterrupt

    before = file.read_bytes()
    with pytest.raises(KeyboardInterrupt):
        save(database_url, file, interrupt)
    assert file.read_bytes() == before
    assert not list(file.parent.glob(".*"))


@pytest.mark.parametrize(
    "damage",
    [
        lambda data, lines: data[:-5],
        lambda data, lines: packed(lines[:-1]),
        lambda data, lines: packed([*lines, lines[-1]]),
        lambda data, lines: packed([*lines[:-1], [lines[-1][0], lines[-1][1] | {"game_id": 7}]]),
        lambda data, lines: packed([*lines[:-1], [lines[-1][0], lines[-1][1] | {"at": "noon"}]]),
    ],
    ids=["cut in its checksum", "a row short", "a row twice", "an orphan", "a wrong type"],
)
def test_damage_at_the_very_end_leaves_nothing_loaded(empty_url, file, damage):
    file.write_bytes(damage(file.read_bytes(), lines_of(file)))
    with pytest.raises(StorageError, match="damaged"):
        restore(empty_url, file)
    assert contents(empty_url) == {}


def test_fuzzed_backups_load_whole_or_are_refused(empty_url, file, rounds=100):
    rng, data, lines = Random(rounds), file.read_bytes(), lines_of(file)
    refusals = 0
    for _ in range(rounds):
        is_raw = rng.random() < 0.3
        mutant, index = list(lines), rng.randrange(len(lines))
        mutant[index] = mutate_json(rng, lines[index])
        file.write_bytes(mutate_bytes(rng, data) if is_raw else packed(mutant))
        try:
            restore(empty_url, file)
        except StorageError as refusal:
            assert str(refusal).startswith(("That file is damaged", "That backup is from a newer"))
            assert contents(empty_url) == {}
            refusals += 1
        else:
            # The revision is a row, in place of the heading.
            assert sum(map(len, contents(empty_url).values())) == len(lines)
            drop_tables(empty_url)
    assert refusals > rounds / 2


def test_neither_needs_the_memory_of_the_whole_database(database_url, empty_url, tmp_path):
    rng, size, count = Random(0), 200_000, 200
    with closing(Database(database_url)) as database, database.transaction(writes=True) as tx:
        for number in range(count):
            tx.add(StoredPicture(hash=str(number), square=rng.randbytes(size)))
    tracemalloc.start()
    try:
        save(database_url, tmp_path / "backup.gz")
        assert restore(empty_url, tmp_path / "backup.gz") == count
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < size * count / 3
