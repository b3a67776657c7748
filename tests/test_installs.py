"""Each way to install the project, in a clean folder, as far as its first game."""

import asyncio
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import aiohttp
import psutil
import pytest

from tests.support.image import Image, has_tools
from tests.support.ports import request
from tests.support.processes import GRACE_S, Process, RealWorld, environment
from tests.support.world import NEAR_THE_END

pytestmark = [pytest.mark.real_time, pytest.mark.slow, pytest.mark.timeout(900)]

ROOT = Path(__file__).parents[1]


def run(*command, **options):
    subprocess.run(command, check=True, **options)


@pytest.fixture
def checkout(tmp_path):
    """What a clone would hold if all changes were committed."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    folder = tmp_path / "checkout"
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    return folder


def from_wheel(checkout):
    run(sys.executable, "-m", "build", "--outdir", checkout.parent / "dist", checkout)
    return next(checkout.parent.glob("dist/*.whl"))


def from_git(checkout):
    author = ["-c", "user.name=Fox", "-c", "user.email=fox@example.org"]
    for command in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "All of it"]):
        run("git", *command, cwd=checkout)
    return f"git+{checkout.as_uri()}"


async def check_that_it_deals(demo):
    url = (await demo.says(r"Play at (\S+)", seconds=600))[1]
    async with (
        asyncio.timeout(60),
        aiohttp.ClientSession(url, raise_for_status=True) as session,
        session.ws_connect("/live") as page,
    ):
        await page.send_json(
            {"do": "write", "player": "Fox", "chat": "private", "text": "/newgame"}
        )
        async for frame in page:
            messages = frame.json()["view"]["players"][0]["private"]["messages"]
            if boards := [each for each in messages if each["file"] and each["keyboard"]]:
                break
        assert boards, demo.output
        for path in ("/", "/static/app.js", f"/media/{boards[0]['file']['file_id']}"):
            async with session.get(path) as response:
                assert await response.read()
        keys = [key for row in boards[0]["keyboard"] for key in row]
        (app,) = [key["web_app"]["url"].partition("?")[0] for key in keys if "web_app" in key]
        script = re.search(r"\w+/main.js", (await request("GET", app))[1])[0]
        assert "import" in (await request("GET", app + script))[1]
    assert await demo.terminate() in (0, -15)  # make passes the signal on, and then dies of it
    log = demo.output.partition("Play at")[2]
    assert "WARNING" not in log and "Stopping" in log


@pytest.mark.parametrize("source", [from_wheel, from_git])
async def test_the_demo_deals_a_game_far_from_the_checkout(checkout, tmp_path, source):
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", venv)
    run(venv / "bin/pip", "install", "--quiet", "--no-compile", source(checkout))
    shutil.rmtree(checkout)
    async with await Process.start(
        [venv / "bin/slidebot", "demo"], tmp_path, environment()
    ) as demo:
        await check_that_it_deals(demo)


async def test_make_run_with_no_token_says_so_and_runs_the_demo(checkout):
    command = ["make", "run", f"PYTHON={sys.executable}"]
    async with await Process.start(command, checkout, environment()) as demo:
        await check_that_it_deals(demo)
    assert "BOT_TOKEN is not set, so this is the demo" in demo.output
    assert not (checkout / "data").exists()


@pytest.fixture
def image(checkout):
    if os.geteuid() != 0 or not has_tools():
        pytest.skip("building the Dockerfile needs root, buildah and mmdebstrap")
    # The image's user must be able to reach its files, which pytest's own folders don't allow.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Image(checkout, Path(folder), HEIC="1")


async def test_the_image_plays_a_move_is_healthy_and_stops_as_its_own_user(image, tmp_path):
    # The world only stands in for Telegram here, since the bot's database is in the container.
    world = RealWorld(f"sqlite:///{tmp_path}/unused.db", tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as free:
        settings = {"HOST": "127.0.0.1", "PORT": free.getsockname()[1]}
    settings["APP_URL"] = "http://{HOST}:{PORT}/app/".format(**settings)

    async def outcome(*command):
        async with image.running(*command, **settings) as process:
            return await process.status(), process.output.strip()

    async with world.telegram as telegram:
        settings |= {"BOT_TOKEN": telegram.token, "BOT_API_URL": telegram.url}
        assert await outcome("python", "-c", "import psycopg, pillow_heif") == (0, "")
        assert (await outcome(*image.healthcheck))[0] != 0
        async with image.running(*image.entrypoint, **settings) as buildah:
            await buildah.says("Running as")
            chat = world.private(world.fox)
            chat.write(f"/newgame {NEAR_THE_END}")
            await telegram.until(lambda: chat.boards, seconds=60)
            chat.press(7)
            await telegram.until(lambda: "1 move" in chat.board.text, seconds=60)
            assert (await outcome(*image.healthcheck))[0] == 0
            assert (await outcome(*image.entrypoint, "check"))[0] == 0
            # The signal goes to the bot itself, as Docker's does.
            descendants = psutil.Process(buildah.pid).children(recursive=True)
            next(each for each in descendants if each.name() == "slidebot").terminate()
            assert await buildah.status(GRACE_S) == 0
        assert await outcome("stat", "--format=%u", "/data/slidebot.db") == (0, "10001")
