"""An event loop whose clock jumps to the next timer whenever nothing else is left to do.

Nothing is left to do when no callback is ready, no `run_in_executor` job is outstanding, and all
that one socket of this loop has sent to another has arrived. So `await asyncio.sleep(3.55)` takes
no real time, timeouts are virtual, and `await until_quiet()` returns once the loop is idle.

The loop cannot see other processes, or threads that `run_in_executor` did not start. Wait for
those inside `time_stands_still()`, or mark the test `real_time` to get an ordinary loop.
"""

import asyncio
import contextlib
import selectors
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

# Every virtual loop starts on Monday 15 June 2026, at 12:00 UTC.
START_MS = 1_781_524_800_000


def clock():
    """Return the time on the newest virtual loop, in epoch milliseconds. Any thread may call it."""
    return START_MS + round(VirtualTimeLoop.newest.time() * 1000)


async def until_quiet():
    """Wait until the loop has nothing left to do. That takes one virtual millisecond."""
    await asyncio.sleep(0.001)


def in_a_process(executor, function):
    """Tell whether an executor's job runs in another process."""
    return isinstance(executor, ProcessPoolExecutor)


def any_job(executor, function):
    return True


def slow_jobs(seconds, only=in_a_process):
    """Delay each executor job that starts in this block by `seconds` of virtual time.

    `only` is given the executor and the function, and picks the jobs to delay.
    """
    return _listed(asyncio.get_running_loop().delays, (only, seconds))


def time_passes_during_jobs(only=any_job):
    """Let time pass in this block without waiting for the executor jobs that `only` picks.

    Use it for jobs that are stuck on purpose, which would otherwise stop the clock.
    """
    return _listed(asyncio.get_running_loop().unwatched, only)


def time_stands_still():
    """Keep every timer from firing in this block, however long it waits for something outside."""
    return _listed(asyncio.get_running_loop().holds, object())


@contextlib.contextmanager
def _listed(items, item):
    """Keep an item in a list for the length of this block."""
    items.append(item)
    try:
        yield
    finally:
        items.remove(item)


class VirtualTimeLoop(asyncio.SelectorEventLoop):
    """An event loop whose clock jumps to the next timer whenever the loop is idle."""

    newest = None

    def __init__(self):
        VirtualTimeLoop.newest = self
        self.now = 0.0
        self.delays, self.unwatched, self.holds = [], [], []
        self._jobs = {}
        self._wires = _Wires()
        super().__init__(_JumpingSelector(self))
        # The default, a nanosecond, is lost in rounding once some months have passed.
        self._clock_resolution = 1e-6
        self.set_default_executor(ThreadPoolExecutor())

    def time(self):
        return self.now

    def is_busy(self):
        """Tell whether the clock must wait: for a hold, an executor job or bytes on their way."""
        jobs = self._jobs.values()
        return (
            bool(self.holds)
            or any(not any(only(*job) for only in self.unwatched) for job in jobs)
            or self._wires.are_busy(self._selector.get_map())
        )

    def run_in_executor(self, executor, func, *args):
        executor = executor or self._default_executor
        delay = sum(seconds for only, seconds in self.delays if only(executor, func))
        if delay:
            return self.create_task(self._start_job_after(delay, executor, func, args))
        return self._start_job(executor, func, args)

    async def _start_job_after(self, delay, executor, func, args):
        await asyncio.sleep(delay)
        return await self._start_job(executor, func, args)

    def _start_job(self, executor, func, args):
        # The job itself is watched, since it runs on when its waiter is cancelled.
        job = executor.submit(func, *args)
        self._jobs[job] = (executor, func)
        result = asyncio.wrap_future(job, loop=self)
        job.add_done_callback(self._job_done)
        return result

    def _job_done(self, job):
        # The loop may have closed by now.
        with contextlib.suppress(RuntimeError):
            self.call_soon_threadsafe(self._jobs.pop, job)

    async def shutdown_default_executor(self, *timeout):
        with time_stands_still():
            await super().shutdown_default_executor(*timeout)

    async def sock_connect(self, sock, address):
        with time_stands_still():
            await super().sock_connect(sock, address)

    def _make_socket_transport(self, sock, *args, **kwargs):
        return super()._make_socket_transport(_End(sock, self._wires), *args, **kwargs)

    def _start_serving(self, protocol_factory, sock, *args, **kwargs):
        self._wires.listening[sock] = sock.getsockname()
        super()._start_serving(protocol_factory, sock, *args, **kwargs)

    def _stop_serving(self, sock):
        self._wires.listening.pop(sock, None)
        super()._stop_serving(sock)


class _JumpingSelector(selectors.DefaultSelector):
    """A selector that moves its loop's clock forward where an ordinary one would wait."""

    def __init__(self, loop):
        super().__init__()
        self._loop = loop

    def select(self, timeout=None):
        events = super().select(0)
        if events or timeout == 0:
            return events
        if timeout is None or self._loop.is_busy():
            return super().select(1)
        self._loop.now += timeout
        return []


class _Wires:
    """The sockets by which a loop is connected to itself.

    Loopback is not instant, since a loaded kernel delivers later. So bytes are counted at both
    ends.
    """

    def __init__(self):
        self.listening = {}
        # Each socket is listed under the pair of its own address and its peer's.
        self.ends = {}

    def are_busy(self, watched):
        """Tell whether a connection, some bytes or an end of stream has still to reach a socket."""

        def waits_to(event, end):
            key = None if end.is_closed else watched.get(end.descriptor)
            return key is not None and key.events & event

        for (_, peer_address), end in self.ends.items():
            peer = end.peer
            if peer is None:
                # A connection to one of the loop's own servers is still to be accepted.
                if peer_address in self.listening.values():
                    return True
            elif waits_to(selectors.EVENT_READ, end) and (
                peer.sent > end.received or peer.has_ended or waits_to(selectors.EVENT_WRITE, peer)
            ):
                return True
        return False


class _End:
    """A wrapper for a connected socket, which counts the bytes that it sends and receives."""

    def __init__(self, sock, wires):
        self._socket, self._wires = sock, wires
        self.descriptor = sock.fileno()
        self.sent = self.received = 0
        self.has_ended = self.is_closed = False
        self.peer = self._addresses = None
        # The peer may have reset the connection already.
        with contextlib.suppress(OSError):
            self._addresses = (sock.getsockname(), sock.getpeername())
        if self._addresses and all(self._addresses):
            self.peer = wires.ends.get(self._addresses[::-1])
            wires.ends[self._addresses] = self
        if self.peer:
            self.peer.peer = self

    def __getattr__(self, name):
        return getattr(self._socket, name)

    def send(self, data):
        count = self._socket.send(data)
        self.sent += count
        return count

    def sendmsg(self, buffers):
        count = self._socket.sendmsg(buffers)
        self.sent += count
        return count

    def recv(self, size):
        data = self._socket.recv(size)
        self.received += len(data)
        return data

    def recv_into(self, buffer):
        count = self._socket.recv_into(buffer)
        self.received += count
        return count

    def shutdown(self, how):
        self.has_ended = True
        self._socket.shutdown(how)

    def close(self):
        self.has_ended = self.is_closed = True
        self._wires.ends.pop(self._addresses, None)
        self._socket.close()
