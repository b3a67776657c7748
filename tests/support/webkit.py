"""Drives WebKit, the engine of every browser on an iPhone, by plain WebDriver calls.

There is no screenshot call, because WebKitGTK 2.50's driver can hang on one.
"""

import asyncio
import contextlib
import os
import shutil
import signal
import socket

import aiohttp

from tests.support.processes import Process

MISSING = [name for name in ("WebKitWebDriver", "xvfb-run", "xauth") if not shutil.which(name)]
# WebKit may take this long to start or to draw something, on a machine that is busy.
PATIENCE_S = 60


@contextlib.asynccontextmanager
async def open_webkit(folder):
    """Start WebKit on a display of its own, and yield a `WebKit`. Its files go in `folder`."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["xvfb-run", "--auto-servernum", "WebKitWebDriver", f"--port={port}"]
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "TMPDIR": str(folder)}
    # The display has no graphics card, and WebKit's emulation of one is slow.
    env |= {"WEBKIT_DISABLE_COMPOSITING_MODE": "1", "NO_AT_BRIDGE": "1", "LANG": "C.UTF-8"}
    # The display, the driver and the browser share a process group, so that all can be stopped.
    driver = await Process.start(command, folder, env, start_new_session=True)
    try:
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(PATIENCE_S)) as http:
            webkit = WebKit(http, f"http://127.0.0.1:{port}")
            await webkit.begin()
            yield webkit
    except Exception as error:
        error.add_note(f"WebKit's output: {driver.output}")
        raise
    finally:
        await _stop_group(driver)


async def _stop_group(leader):
    """Stop every process in the group that `leader` heads.

    They are asked first, so that the display removes its lock file.
    """
    for how in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(leader.pid, how)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(asyncio.shield(leader.status()), 5)


class WebKit:
    """One window of WebKit. Elements are named by CSS selectors."""

    def __init__(self, http, url):
        self._http, self._url = http, url

    async def begin(self):
        """Wait for the driver to listen, and open the window."""
        async with asyncio.timeout(PATIENCE_S):
            while True:
                with contextlib.suppress(aiohttp.ClientConnectorError):
                    session = await self._call("session", {"capabilities": {}})
                    break
                await asyncio.sleep(0.1)
        self._url += f"/session/{session['sessionId']}"

    async def open(self, url, width=450, height=800):
        """Load a page. The default width is about the least that the browser's toolbar allows."""
        await self._call("window/rect", {"width": width, "height": height})
        await self._call("url", {"url": url})

    async def evaluate(self, expression):
        """Return the value of a JavaScript expression in the page."""
        return await self._call("execute/sync", {"script": f"return {expression}", "args": []})

    async def until(self, expression):
        """Wait until a JavaScript expression is true in the page, and return its value."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_S):
                while not (value := await self.evaluate(expression)):  # noqa: ASYNC110
                    await asyncio.sleep(0.05)
                return value
        raise AssertionError(f"{expression} stayed false")

    async def box(self, selector):
        """Wait until an element is shown, scroll to it, and return its place in the window."""
        element = f"document.querySelector({selector!r})"
        await self.until(f"{element}?.getClientRects().length")
        await self.evaluate(f"{element}.scrollIntoView({{ block: 'nearest' }})")
        return await self.evaluate(f"{element}.getBoundingClientRect().toJSON()")

    async def tap(self, selector):
        """Tap the middle of an element, once it is shown."""
        box = await self.box(selector)
        await self.tap_at(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    async def choose(self, selector, value):
        """Pick a value in a drop-down list, once it is shown."""
        await self.box(selector)
        query = {"using": "css selector", "value": f"{selector} [value='{value}']"}
        (option,) = (await self._call("element", query)).values()
        await self._call(f"element/{option}/click", {})

    async def tap_at(self, x, y):
        """Press and release the pointer at a point of the window."""
        steps = [
            {"type": "pointerMove", "x": round(x), "y": round(y), "duration": 0},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerUp", "button": 0},
        ]
        pointer = {"type": "pointer", "id": "pointer", "actions": steps}
        await self._call("actions", {"actions": [pointer]})

    async def _call(self, path, body):
        async with self._http.post(f"{self._url}/{path}", json=body) as response:
            value = (await response.json())["value"]
        assert response.ok, value
        return value
