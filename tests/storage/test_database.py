import asyncio
from contextlib import closing, suppress

import pytest
import sqlalchemy as sa

from storage import batching, jobs
from storage import database as database_module
from storage.database import Database, StorageError
from storage.migrate import migrate
from storage.schema import Bar, Chat, Job
from storage.transaction import NULL, MissingRow
from tests.support.databases import execute, fill


@pytest.fixture
def workers(postgres_url):
    """Two connections to one filled database."""
    with closing(Database(postgres_url)) as first, closing(Database(postgres_url)) as second:
        migrate(first)
        fill(postgres_url)
        yield first, second


@pytest.mark.parametrize("scheme", ["postgres", "postgresql", "postgresql+psycopg2"])
def test_the_addresses_that_hosts_hand_out_are_understood(scheme):
    with closing(Database(f"{scheme}://me:p%40ss@db.example:6543/bot?sslmode=require")) as database:
        _, options = database.engine.dialect.create_connect_args(database.engine.url)
    wanted = {"host": "db.example", "port": 6543, "password": "p@ss", "sslmode": "require"}
    assert options.items() >= wanted.items()


@pytest.mark.parametrize(
    "url",
    [
        "mysql://me:hunter2@db.example/bot",
        "postgres://me:hunter2@db.example:port/bot",
        "postgres://me:x@hunter2@db.example/bot",
        "hunter2",
        "sqlite://",
    ],
)
def test_a_bad_address_is_refused_without_being_quoted(url):
    with pytest.raises(StorageError, match="DATABASE_URL must") as refusal:
        Database(url)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.real_time
async def test_writes_from_two_processes_worth_of_connections_all_count(database_url):
    def add_one(tx):
        chat = tx.lock(Chat, id=1)
        tx.change(chat, size=chat.size + 1)

    fill(database_url)
    with closing(Database(database_url)) as first, closing(Database(database_url)) as second:
        await asyncio.gather(*(each.write(add_one) for each in [first, second] * 25))
        assert await first.read(lambda tx: tx.get(Chat, 1).size) == 3 + 50


@pytest.mark.parametrize("value", [{"id": 1}, 2**63])
def test_a_value_that_cannot_be_stored_is_not_taken_for_an_outage(database_url, value):
    refusal = pytest.raises(Exception, check=lambda error: not isinstance(error, StorageError))
    with (
        closing(Database(database_url)) as database,
        refusal,
        database.transaction(writes=True) as tx,
    ):
        tx.add(Job(kind="bell", subject=value, due_at=0))


def test_a_job_that_one_worker_looks_at_is_passed_over_by_another(workers):
    first, second = workers
    with first.transaction(writes=True) as tx:
        jobs.request(tx, "bell", 1, due_at=10)
        jobs.request(tx, "bell", 2, due_at=20)
    with first.transaction(writes=True) as mine, second.transaction(writes=True) as theirs:
        assert [jobs.earliest(tx, "bell").subject for tx in (mine, theirs)] == [1, 2]


def test_a_job_is_taken_once_and_not_after_it_was_set_anew(database_url):
    with closing(Database(database_url)) as database, database.transaction(writes=True) as tx:
        jobs.schedule(tx, "bell", 1, due_at=10)
        old = tx.find(Job)
        jobs.schedule(tx, "bell", 1, due_at=20)
        new = tx.find(Job)
        assert [jobs.take(tx, job) for job in (old, new, new)] == [False, True, False]


def test_a_frozen_worker_loses_its_locks(workers, postgres_url, monkeypatch):
    limits = database_module._POSTGRES_LIMITS
    with closing(Database(postgres_url)) as frozen:
        with monkeypatch.context() as patch:
            patch.setitem(limits, "idle_in_transaction_session_timeout", "200ms")
            frozen.engine.connect().close()
        with pytest.raises(StorageError), frozen.transaction(writes=True) as stuck:
            stuck.change(stuck.lock(Chat, id=1), size=4)
            with workers[0].transaction(writes=True) as tx:
                tx.change(tx.lock(Chat, id=1), size=5)
    with workers[1].transaction(writes=False) as tx:
        assert tx.get(Chat, 1).size == 5


@pytest.mark.sqlite_only
@pytest.mark.real_time
async def test_a_write_and_a_crowd_of_bulk_ones_take_turns(database_url):
    order = []
    with closing(Database(database_url)) as database:
        slides = [database.write(lambda tx: order.append("slide"), is_bulk=True) for _ in range(50)]
        taps = [database.write(lambda tx: order.append("tap")) for _ in range(3)]
        await asyncio.gather(*slides, *taps)
    assert order == ["tap", "slide"] * 3 + ["slide"] * 47


@pytest.mark.sqlite_only
@pytest.mark.real_time
async def test_writes_of_both_lines_share_one_commit(database_url, monkeypatch):
    monkeypatch.setattr(batching, "LEAST_BATCH_S", 60)
    monkeypatch.setattr(batching, "LEAST_ORDINARY_BATCH_S", 60)
    monkeypatch.setattr(batching, "MOST_BATCH_S", 60)
    commits = []
    with closing(Database(database_url)) as database:
        sa.event.listen(database.engine, "commit", commits.append)
        await asyncio.gather(*(database.write(lambda tx: None, is_bulk=n > 3) for n in range(50)))
    assert len(commits) == 1


@pytest.mark.parametrize("inner_fails", [False, True])
def test_a_savepoint_takes_back_all_that_was_done_in_it_and_in_one_within(
    database_url, inner_fails
):
    with closing(Database(database_url)) as database, database.transaction(writes=True) as tx:
        jobs.request(tx, "bell", 1, due_at=0)
        with suppress(LookupError), tx.savepoint():
            jobs.request(tx, "bell", 2, due_at=0)
            with suppress(LookupError), tx.savepoint():
                jobs.request(tx, "bell", 3, due_at=0)
                if inner_fails:
                    raise LookupError
            assert len(tx.all(Job)) == len(tx.changes) == (2 if inner_fails else 3)
            raise LookupError
        assert [job.subject for job in tx.all(Job)] == [1] and len(tx.changes) == 1


def test_a_commit_waits_for_the_disk_though_the_server_is_set_not_to(postgres_url):
    name = sa.make_url(postgres_url).database
    execute(postgres_url, f'ALTER DATABASE "{name}" SET synchronous_commit = off')
    with closing(Database(postgres_url)) as database, database.transaction(writes=False) as tx:
        assert tx.connection.exec_driver_sql("SHOW synchronous_commit").scalar() == "on"


def test_a_look_up_by_none_matches_no_row_and_one_by_null_matches_the_empty(database_url):
    with closing(Database(database_url)) as database, database.transaction(writes=True) as tx:
        everywhere = tx.add(Bar(chat_id=None, user_id=1))
        assert tx.all(Bar, chat_id=None) == []
        assert tx.find(Bar, chat_id=None) is tx.lock(Bar, chat_id=None) is None
        assert tx.remove(Bar, chat_id=None) == 0
        assert tx.find(Bar, chat_id=NULL) == tx.lock(Bar, chat_id=NULL) == everywhere
        assert tx.remove(Bar, chat_id=NULL) == 1


@pytest.mark.real_time
@pytest.mark.parametrize("run", [Database.read, Database.write])
async def test_work_is_run_again_if_another_worker_deletes_its_rows_midway(workers, run):
    first, second = workers
    with second.transaction(writes=True) as tx:
        chat = tx.add(Chat(telegram_id=-77, is_group=True, detected_language="en"))
        tx.add(Bar(chat_id=chat.id, user_id=77))

    def chat_of_bar(tx):
        if (bar := tx.find(Bar, user_id=77)) is None:
            return "none"
        with second.transaction(writes=True) as other:
            other.remove(Chat, id=chat.id)
        return tx.get(Chat, bar.chat_id)

    assert await run(first, chat_of_bar) == "none"


@pytest.mark.real_time
async def test_a_row_that_was_never_there_is_an_error(database_url):
    with closing(Database(database_url)) as database, pytest.raises(MissingRow, match="Chat"):
        await database.write(lambda tx: tx.get(Chat, 404))
