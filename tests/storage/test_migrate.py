from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from storage.database import Database, StorageError
from storage.migrate import migrate, revisions
from storage.tables import metadata
from tests.support.databases import contents, execute, fill, later_version, next_game_id


def start(url):
    with closing(Database(url)) as database:
        migrate(database)


def file_of(url):
    return Path(url.removeprefix("sqlite:///"))


def test_the_migrations_make_the_schema(empty_url):
    start(empty_url)
    with closing(Database(empty_url)) as database, database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


@pytest.mark.sqlite_only
def test_no_table_gives_out_an_id_twice(database_url):
    with closing(Database(database_url)) as database, database.engine.connect() as connection:
        query = "SELECT name FROM sqlite_master WHERE sql LIKE '%AUTOINCREMENT%'"
        assert set(connection.exec_driver_sql(query).scalars()) == set(metadata.tables)


def test_an_upgrade_keeps_the_rows_that_refer_to_a_rebuilt_table(database_url, tmp_path):
    fill(database_url)
    before = contents(database_url)
    with later_version(tmp_path):
        start(database_url)
    after = contents(database_url)
    assert [game["steps"] for game in after["games"]] == [101]
    assert after["slides"] == before["slides"]
    assert next_game_id(database_url) == 3


def test_a_failed_upgrade_changes_nothing(database_url, tmp_path):
    fill(database_url)
    before = contents(database_url)
    with later_version(tmp_path, "DELETE FROM chats_typo"), pytest.raises(StorageError):
        start(database_url)
    assert contents(database_url) == before


@pytest.mark.parametrize(
    ("change", "refusal"),
    [
        ("UPDATE alembic_version SET version_num = '9999'", "from a newer version"),
        ("DROP TABLE seats", "is damaged"),
    ],
)
def test_a_newer_or_incomplete_database_is_refused_untouched(database_url, change, refusal):
    fill(database_url)
    execute(database_url, change)
    before = contents(database_url)
    with pytest.raises(StorageError, match=refusal):
        start(database_url)
    assert contents(database_url) == before


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"These are not the tables that you want.\n" * 200,
        lambda data: data[: len(data) // 2],
        lambda data: data[:8192] + b"\xff" * 4096 + data[12288:],
    ],
    ids=["text", "cut short", "a bad page"],
)
def test_a_damaged_file_is_refused_untouched(database_url, damage):
    fill(database_url)
    file = file_of(database_url)
    file.write_bytes(damaged := damage(file.read_bytes()))
    with pytest.raises(StorageError, match="is damaged"):
        start(database_url)
    assert file.read_bytes() == damaged


@pytest.mark.sqlite_only
def test_another_programs_file_is_refused_untouched(empty_url):
    execute(empty_url, "CREATE TABLE recipes (name TEXT)")
    before = file_of(empty_url).read_bytes()
    with pytest.raises(StorageError, match="another program's tables"):
        start(empty_url)
    assert file_of(empty_url).read_bytes() == before


@pytest.mark.parametrize("revision", ["ae1027a6acf", "0001", None])
def test_another_programs_alembic_table_is_not_taken_for_ours(empty_url, revision):
    execute(empty_url, "CREATE TABLE games (name TEXT)")
    execute(empty_url, "CREATE TABLE alembic_version (version_num TEXT)")
    if revision:
        execute(empty_url, f"INSERT INTO alembic_version VALUES ('{revision}')")
    before = contents(empty_url)
    with pytest.raises(StorageError, match="another program's tables"):
        start(empty_url)
    assert contents(empty_url) == before


def test_workers_that_start_together_migrate_once(postgres_url):
    execute(postgres_url, "CREATE TABLE the_hosts_own (name TEXT)")
    with ProcessPoolExecutor(4) as workers:
        list(workers.map(start, [postgres_url] * 4))
    assert contents(postgres_url)["alembic_version"] == [{"version_num": revisions()[-1]}]
