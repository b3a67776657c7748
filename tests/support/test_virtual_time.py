"""Tests of the event loop with virtual time, on which most other tests rely."""

import asyncio
import multiprocessing
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

from tests.support.virtual_time import (
    START_MS,
    VirtualTimeLoop,
    any_job,
    clock,
    slow_jobs,
    time_passes_during_jobs,
    until_quiet,
)


async def test_a_year_passes_to_the_millisecond():
    await asyncio.sleep(365 * 86400)
    await asyncio.sleep(3.55)
    assert clock() - START_MS == 365 * 86_400_000 + 3550


async def test_time_waits_for_threads_and_processes():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as processes:
        for executor in (None, processes):
            job = asyncio.get_running_loop().run_in_executor(executor, sum, range(10**6))
            await until_quiet()
            assert job.done()


@pytest.mark.real_time
async def test_a_marked_test_gets_an_ordinary_loop():
    assert not isinstance(asyncio.get_running_loop(), VirtualTimeLoop)


async def test_a_slow_job_takes_virtual_time():
    with slow_jobs(5, only=any_job):
        assert await asyncio.to_thread(clock) == START_MS + 5000
    assert await asyncio.to_thread(clock) == START_MS + 5000


async def test_time_can_pass_a_stuck_job():
    release = threading.Event()
    with ThreadPoolExecutor() as pool, time_passes_during_jobs():
        job = asyncio.get_running_loop().run_in_executor(pool, release.wait)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(job, 2)
        release.set()


async def test_time_waits_for_connections_and_bytes():
    size, arrivals = 8 << 20, []

    async def take(reader, writer):
        arrivals.append((len(await reader.read()), clock()))
        writer.close()

    async def give(address):
        _, writer = await asyncio.open_connection(*address)
        writer.write(bytes(size))
        writer.close()

    async with await asyncio.start_server(take, "127.0.0.1", 0) as server:
        giving = asyncio.create_task(give(server.sockets[0].getsockname()))
        await until_quiet()
        assert giving.done()
        assert arrivals == [(size, START_MS)]
