"""No statement reads more as the database grows. SQLite's plans show that without any timing."""

import asyncio
import inspect
import re
import sys

import pytest
import sqlalchemy as sa

from storage import history, listings, prepared, pruning, queries
from storage.schema import Scoreboard
from storage.tables import metadata
from tests.support import photos
from tests.support.cards import Elsewhere, as_challenge, play_card
from tests.support.crowds import crowd, fill_contest, finish_all
from tests.support.world import NEAR_THE_END

pytestmark = pytest.mark.sqlite_only

# A scan or a sort, or a search that is as bad: by a status alone, or among all idle messages.
GROWING = re.compile(r"^SCAN (?!CONSTANT)|TEMP B-TREE|AUTOMATIC|\((status|due_at)=\?\)")
# The step that a statement is excused, by a part of its text.
EXCUSED = {
    "FROM alembic_version": "SCAN alembic_version",  # one row
    "FROM cards, contests": "SCAN cards",  # the hourly pruning, which keeps them to a month's
    "LIMIT :most OFFSET :param_1) AS anon_1": "SCAN anon_1",  # the few who may be namesakes
}


@pytest.fixture
def issued(monkeypatch):
    """Each statement that any connection runs, with its values and the functions behind it."""
    statements, callers = {}, set()

    def note(connection, cursor, statement, values, *rest):
        if statement.startswith(("SELECT", "UPDATE", "DELETE")) and "sqlite_" not in statement:
            statements[statement] = values
            frame = sys._getframe()
            while frame := frame.f_back:
                callers.add(frame.f_code)

    def execute(connection, sql, values=None, execute=prepared.execute):
        note(connection, None, sql, values)
        return execute(connection, sql, values)

    monkeypatch.setattr(prepared, "execute", execute)
    sa.event.listen(sa.Engine, "before_cursor_execute", note)
    yield statements, callers
    sa.event.remove(sa.Engine, "before_cursor_execute", note)


@pytest.mark.slow
async def test_no_statement_in_any_kind_of_play_scans_or_sorts_a_table(
    world, app, group, chat, issued
):
    statements, callers = issued
    await play_alone(chat)
    await play_together(world, group)
    await compete(world, group)
    await chat.send("/settings")
    await chat.choose_language("Русский")
    await chat.choose_language("English")
    await use_the_app(world, app, group)
    await send_cards(world, chat)
    await keep_a_habit(world, group, chat)
    await leave(world, app, group, chat)
    assert not [each.__name__ for each in queries_written() if each.__code__ not in callers]
    with world.database.transaction(writes=False) as tx:
        plans = {text: plan(tx, text, values) for text, values in statements.items()}
    assert not [(text, step) for text in plans for step in plans[text] if is_growing(text, step)]
    # Counting a contest's listings must read only an index, so that large contests stay cheap.
    counts = [plans[text] for text in plans if "count(*) AS count_1 \nFROM listings" in text]
    assert counts and all("COVERING INDEX" in step for (step,) in counts)


def test_every_reference_leads_an_index():
    """Else deleting a row scans the tables that refer to it."""
    for table in metadata.tables.values():
        unique = [each for each in table.constraints if isinstance(each, sa.UniqueConstraint)]
        leading = {each.columns[0].name for each in (*table.indexes, *unique)}
        assert {key.parent.name for key in table.foreign_keys} <= leading, table.name


def plan(tx, text, values):
    steps = tx.connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {text}", values)
    return [step.detail for step in steps]


def is_growing(text, step):
    excused = [excuse for part, excuse in EXCUSED.items() if part in text]
    return GROWING.search(step) and step not in excused


def queries_written():
    """A new one fails the test until the play below makes use of it."""
    return [
        function
        for module in (queries, history, listings, pruning)
        for name, function in inspect.getmembers(module, inspect.isfunction)
        if function.__module__ == module.__name__ and not name.startswith("_")
        if "tx" in inspect.signature(function).parameters
    ]


async def play_alone(chat):
    await chat.start_game("easy")
    await chat.tap("⬇️")
    await chat.tap("↩️")
    await chat.confirm("💡")
    await chat.solve()
    await chat.tap("Replay")
    owl = chat.world.private(chat.world.owl)
    await owl.send(f"/start vs_{as_challenge(chat.world.database, chat.game).token}")
    await owl.solve()
    chat.telegram.send_photo(chat.user, chat.chat, chat.square)
    await chat.watch_shuffle()
    await chat.send("/stats")
    await chat.send(f"/newgame {NEAR_THE_END}")


async def play_together(world, group):
    await group.start_game("turns", position=NEAR_THE_END)
    await group.tap("🙋", by=world.owl)
    await group.wait(2)
    world.telegram.leave(world.owl, group.chat)
    await group.solve()
    await group.send("/top")


async def compete(world, group):
    for command in ("/race easy", "/daily"):
        await group.send(command)
        await (await group.follow_link("on buttons", by=world.bear)).solve()
        await group.wait()
        assert "🥇 Bear" in group.last.text
    finish_all(world, group, crowd(world, group, 21))
    await group.send("/daily")
    with world.database.transaction(writes=True) as tx:
        fill_contest(tx, world.rows(Scoreboard, chat_id=group.game.chat_id)[0], won=60)
    await group.send("/top all")
    await group.send("/stop race")


async def use_the_app(world, app, group):
    await group.start_game(position=NEAR_THE_END)
    page = await app.open(world.bear, group.game)
    await page.slide("L", "undo")
    await page.close()
    for target in ("gallery", "me_0_0", "me_0_2", f"top_{group.game.chat_id}_all_0"):
        await app.open(world.fox, target)
    await group.send("/race easy")
    for scoreboard in world.rows(Scoreboard, chat_id=group.game.chat_id)[
        -2:
    ]:  # the daily's, and that race's
        page = await app.open(world.hare, scoreboard.token, is_ready=True)
        assert page.latest["rivals"]["rows"]
        await app.open(world.fox, f"table_{scoreboard.token}_1")


async def send_cards(world, chat):
    pair = Elsewhere.pair(world)
    for words in ("reef easy", "today"):
        await play_card(world, world.owl, await pair.send_card(words))
    await pair.send_card("reef together")
    await pair.tap("⬇️", by=world.owl)
    world.telegram.send_photo(
        world.fox, chat.chat, photos.encode(photos.scene(size=(900, 400)), "JPEG"), "/newgame"
    )
    await chat.watch_shuffle()
    for label in ("Left", "🎁", "Send my photo"):
        await chat.tap(label)
    await chat.send("/send")
    await chat.tap("Cards I’ve sent")
    await chat.confirm("🗑")


async def keep_a_habit(world, group, chat):
    await group.send("/race 2 rounds in 1m easy")
    owl = await group.follow_link("Join on buttons", by=world.owl)
    await asyncio.sleep(60)
    await owl.solve()
    await group.send("/stop match")
    photo = world.telegram.send_photo(world.owl, group.chat, photos.square())
    for command in ("/addpicture cat", "/newgame cat", "/stop race", "/race cat"):
        await group.send(command, reply_to=photo)
    for command in ("/takedown", "/strike Bear"):
        await group.send(command)
        await group.agree()
    await group.send("/bar Hare")
    await group.send("/unbar Hare")
    for room in (group, chat):
        await room.send("/daily 09:00")
    for time in ("06-16 09:00", "06-23 09:00"):
        await world.skip_to(time)


async def leave(world, app, group, chat):
    await app.start(allowed_chats=frozenset([group.chat.id]))
    await chat.send("/forgetme")
    await chat.tap("Delete")
    world.telegram.upgrade(world.owl, group.chat)
    await group.wait()
    world.telegram.remove_bot(world.owl, group.chat.upgraded_to)
    await group.wait()
    await world.skip_days(40)
