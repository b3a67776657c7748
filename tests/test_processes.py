"""What only a real process can show: signals, a second worker, a database that goes away."""

import asyncio
import re
import shutil
import signal
from contextlib import asynccontextmanager
from itertools import cycle

import psutil
import pytest

from storage.schema import Chat, Contest, Job, Slide
from tests.support import photos, postgres
from tests.support.ports import request
from tests.support.processes import RealWorld, eventually
from tests.support.telegram import faults
from tests.support.world import ARROW_KEYS

pytestmark = [pytest.mark.real_time, pytest.mark.slow]


@asynccontextmanager
async def real_world(url, folder):
    world = RealWorld(url, folder)
    async with world.telegram:
        try:
            yield world
        finally:
            await world.stop()
            world.database.close()
    assert not world.telegram.violations
    output = "".join(process.output for process in world.processes)
    assert not [line for line in output.splitlines() if ".py" in line]
    assert world.telegram.token.partition(":")[2][:20] not in output


@pytest.fixture
async def world(database_url, tmp_path):
    async with real_world(database_url, tmp_path) as world:
        yield world


async def deal(room, words=""):
    room.write(f"/newgame {words}")
    await room.telegram.until(lambda: room.boards)


async def move(room, arrow, by=None):
    press = room.press(ARROW_KEYS[arrow], by)
    return (await room.telegram.until(lambda: press.answer)).text


def paths(world):
    return "".join(slide.path for slide in world.rows(Slide))


@pytest.mark.sqlite_only
@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
async def test_a_tap_is_synced_to_the_disk_before_its_toast_and_off_the_event_loop(
    world, chat, tmp_path
):
    trace = tmp_path / "trace"
    calls = "trace=pwrite64,fsync,fdatasync,sendto,sendmsg,writev"
    # With -D the process is the bot itself, and with -z a call is one line, written at its end.
    await world.start(under=["strace", "-Dfyz", "-s", "5000", "-e", calls, "-o", trace])
    await deal(chat)
    press = chat.press("⬇️")
    await world.telegram.until(lambda: press.answer)
    await eventually(lambda: "answerCallbackQuery" in trace.read_text())
    lines = trace.read_text().splitlines()

    def first(pattern, after=0):
        return next(at for at in range(after, len(lines)) if re.search(pattern, lines[at]))

    written = first(rf"pwrite64\(\d+<[^>]*-wal>.*{press.id}")
    synced, toasted = first(r"sync\(\d+<[^>]*-wal>", written), first("answerCallbackQuery")
    assert written < synced < toasted
    event_loop = lines[toasted].split()[0]
    assert lines[synced].split()[0] != event_loop


async def test_kill_9_while_the_shuffle_is_sent_and_while_it_plays(world, chat):
    bot = await world.start()
    unanswered = world.telegram.inject(faults.LANDS_THEN_SILENT, on="sendAnimation")
    await deal(chat)
    assert unanswered.hits
    await bot.kill()

    bot = await world.start()
    first = chat.board
    await eventually(lambda: chat.board is not first and chat.game.shows_shuffle is False)
    assert chat.board.file.kind == "animation"
    await bot.kill()

    await world.start()
    await world.shows_the_truth(chat)
    press = chat.press("⬇️", on=first)
    await world.telegram.until(lambda: press.answer and len(chat.boards) == 1)
    await world.shows_the_truth(chat)
    assert paths(world) == "D"


async def test_kill_9_during_a_download(world, chat):
    bot = await world.start()
    hung = world.telegram.inject(faults.SILENT, on="download")
    world.telegram.send_photo(chat.user, chat.chat, photos.square())
    await eventually(lambda: hung.hits)
    await bot.kill()
    await world.start()
    await world.telegram.until(lambda: chat.boards, seconds=25)


async def test_kill_9_in_a_burst_of_taps_loses_and_doubles_none(world, chat):
    bot = await world.start()
    await deal(chat)
    for answered in (0, 1, 6):
        presses = [chat.press(ARROW_KEYS[arrow]) for arrow in "DRLU" * 2]
        await eventually(lambda: sum(bool(each.answer) for each in presses) >= answered)  # noqa: B023
        await bot.kill()
        bot = await world.start()
        await eventually(lambda: not world.telegram.updates.pending)
    assert paths(world) == "DRLU" * 6
    await world.shows_the_truth(chat)


async def test_kill_9_with_a_toast_and_an_edit_in_flight(world, chat):
    bot = await world.start()
    await deal(chat)
    methods = ("answerCallbackQuery", "editMessageMedia")
    lost = [world.telegram.inject(faults.SILENT, on=method) for method in methods]
    press = chat.press("⬇️")
    await eventually(lambda: all(each.hits for each in lost))
    await bot.kill()
    world.telegram.deliver_again(press)
    await world.start()
    await world.shows_the_truth(chat)
    assert paths(world) == "D"


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
async def test_a_stop_with_a_call_in_flight_hands_back_the_lease(world, chat, how):
    bot = await world.start()
    hung = world.telegram.inject(faults.SILENT)
    chat.write("/newgame")
    await eventually(lambda: hung.hits)
    assert await bot.terminate(how) == 0
    assert world.rows(Chat)[0].lease is None


async def test_a_stop_with_the_solver_at_work_leaves_no_process_behind(world, chat):
    bot = await world.start()
    await chat.use_shortest_hints()
    await deal(chat, "6 hard")
    await chat.tap("💡")
    chat.press("💡")
    solvers = await eventually(lambda: bot.children)
    for solver in solvers:
        solver.suspend()  # so that it is still at work, however quick the machine
    assert await bot.terminate() == 0
    assert not psutil.wait_procs(solvers, 5)[1]
    assert [job.attempts for job in world.rows(Job, kind="plan")] == [0]


async def test_a_stop_while_telegram_is_unreachable_in_play_and_at_the_start(world, chat):
    bot = await world.start()
    async with world.telegram.unreachable():
        for each in (bot, await world.launch()):
            await each.says("Reaching Telegram failed")
            assert await each.terminate() == 0


async def test_a_stop_while_the_database_does_not_answer(world):
    is_asked = asyncio.Event()
    callers = []

    def say_nothing(reader, writer):
        callers.append(writer)
        is_asked.set()

    async with await asyncio.start_server(say_nothing, "127.0.0.1") as mute:
        port = mute.sockets[0].getsockname()[1]
        bot = await world.launch(DATABASE_URL=f"postgres://127.0.0.1:{port}/x?connect_timeout=60")
        await is_asked.wait()
        assert await bot.terminate() == 0
        callers[0].close()


async def test_a_revoked_token_ends_the_process_with_a_clear_message(world, chat):
    bot = await world.start()
    await deal(chat)
    world.telegram.revoke_token()
    assert await bot.status() == 2
    assert bot.output.splitlines()[-1].startswith("Telegram rejected BOT_TOKEN: copy it again")


async def test_a_backup_taken_in_play_is_restored_and_played_on(world, chat, empty_url):
    bot = await world.start()
    await deal(chat)
    await move(chat, "D")
    saving = await world.launch("backup", "bot.backup")
    assert await saving.status() == 0
    assert await bot.terminate() == 0
    for status, words in ((0, "Restored"), (1, "already has data")):
        restoring = await world.launch("restore", "bot.backup", DATABASE_URL=empty_url)
        assert await restoring.status() == status
        assert words in restoring.output
    await world.start(DATABASE_URL=empty_url)
    assert (await move(chat, "R")).endswith("2 moves")
    await world.stop()  # before its database is dropped


async def painting(workers, telegram):
    """The worker whose call is in flight: it has drawn one more picture than it has seen land."""
    for worker in workers:
        _, text = await request("GET", f"{worker.url}/metrics")
        counts = dict(line.split() for line in text.splitlines() if "_seconds_count" in line)
        if counts["slidebot_render_seconds_count"] != counts["slidebot_board_lag_seconds_count"]:
            return worker
    raise AssertionError(f"neither is painting: {telegram.calls[-3:]}")


async def test_two_workers_share_a_game_and_one_is_killed(postgres_url, tmp_path):
    async with real_world(postgres_url, tmp_path) as world:
        telegram = world.telegram
        workers = await asyncio.gather(world.start_worker(), world.start_worker())
        group = await world.group()
        await deal(group)

        async def play(arrows):
            for arrow in arrows:
                assert "move" in await move(group, arrow)
                await asyncio.sleep(0.3)

        # No position comes twice, so every edit has a picture to draw.
        path = "D" + "RRDDLLUU" * 6
        await play(path[:40])
        answered = {each.url for each in telegram.webhook.deliveries if each.status == 200}
        assert len(answered) == 2
        # Were the allowance each worker's own, their edits would come twice as thick.
        edits = [call.at for call in telegram.writes() if call.method == "editMessageMedia"]
        assert 2 <= len(edits) <= (edits[-1] - edits[0]) / 3000 + 1

        hung = telegram.inject(faults.SILENT, on="editMessageMedia")
        await play(path[40:42])
        await eventually(lambda: hung.hits)
        await (await painting(workers, telegram)).kill()
        await play(path[42:])
        await world.shows_the_truth(group, seconds=30)
        assert paths(world) == path
        assert not telegram.throttled
        assert len(group.boards) == 1


async def test_each_deadline_fires_once_between_two_workers(postgres_url, tmp_path):
    async with real_world(postgres_url, tmp_path) as world:
        await asyncio.gather(world.start_worker(), world.start_worker())
        rooms = await asyncio.gather(*(world.group() for _ in range(12)))
        for room, player in zip(rooms, cycle([world.fox, world.owl])):
            room.write("/race", player)
        await eventually(lambda: all(len(room.messages) == 2 for room in rooms))
        soon = world.clock() + 6000  # by then both workers have looked, and wait for that moment
        with world.database.transaction(writes=True) as tx:
            for job in tx.all(Job, kind="race_clock"):
                tx.change(job, due_at=soon)
                tx.change(tx.get(Contest, job.subject), ends_at=soon)
        await eventually(lambda: all("is over" in room.last.text for room in rooms))
        await rooms[0].wait(2)
        assert [len(room.posts) for room in rooms] == [3] * 12  # hello, scoreboard and result
        assert not world.rows(Contest, is_closed=False) and not world.rows(Job, kind="race_clock")


@pytest.mark.usefixtures("postgres_url")  # only to be skipped along with its like
async def test_the_bot_rides_out_a_restart_of_postgres(tmp_path):
    with postgres.Server() as server:
        async with real_world(server.url, tmp_path) as world:
            bot, chat = await world.start_worker(), world.private(world.fox)
            await deal(chat)
            await move(chat, "D")
            await world.shows_the_truth(chat)
            await asyncio.to_thread(server.stop)
            assert "didn’t count" in await move(chat, "U")
            assert (await request("GET", f"{bot.url}/healthz"))[0] == 503
            typed = chat.write("R")
            await eventually(lambda: typed.update.deliveries > 1)
            await asyncio.to_thread(server.start)
            world.database.engine.dispose()
            await eventually(lambda: paths(world) == "DR")
            await world.shows_the_truth(chat)
            assert await request("GET", f"{bot.url}/healthz") == (200, "ok")


@pytest.mark.usefixtures("postgres_url")  # only to be skipped along with its like
@pytest.mark.parametrize("trouble", ["frozen", "locked", "read_only"])
async def test_taps_are_answered_and_health_fails_while_postgres_is(trouble, tmp_path):
    with postgres.Server() as server:
        async with real_world(server.url, tmp_path) as world:
            bot = await world.start_worker()
            rooms = [world.private(world.telegram.add_user("Mole")) for _ in range(6)]
            for room in rooms:
                await deal(room)
            with getattr(server, trouble)():
                presses = [room.press("⬇️") for room in rooms]
                await world.telegram.until(lambda: all(press.answer for press in presses))
                assert (await request("GET", f"{bot.url}/healthz"))[0] == 503
            assert all("didn’t count" in press.answer.text for press in presses)
            world.database.engine.dispose()
            assert (await move(rooms[0], "D")).endswith("1 move")
            assert paths(world) == "D"
