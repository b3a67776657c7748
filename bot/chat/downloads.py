"""The job that fetches a player's photo, and deals a game on it."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from random import Random

from telegram.error import BadRequest, TelegramError

from bot import logs
from bot.chat import explain, next_steps
from bot.chat.api import backoff
from bot.chat.buttons import button
from bot.chat.event import Event
from bot.chat.setup import Setup
from bot.clock import sleep
from bot.pictures.intake import BadPicture, Flaw, to_square
from bot.play import uploads
from bot.play.refusals import PhotoGone, Refusal
from storage import jobs
from storage.schema import Chat, Job, Player, Upload
from storage.transaction import Transaction

DOWNLOAD_TRIES = 3
DOWNLOAD_TIMEOUT_S = 30

# One at a time: decoding a large file takes hundreds of megabytes.
_DECODER = ThreadPoolExecutor(1, "decoder")


async def fetch_and_deal(setup: Setup, job: Job) -> None:
    upload = await setup.database.read(lambda tx: tx.find(Upload, id=job.subject))
    result = await _square(setup, upload.file_id) if upload else PhotoGone()

    def finish(tx: Transaction, rng: Random) -> None:
        chat = tx.lock(Chat, id=upload.chat_id) if upload else None
        if jobs.take(tx, job) and chat and (current := tx.find(Upload, id=job.subject)):
            event = Event(
                tx=tx,
                now=setup.clock(),
                zone=setup.zone,
                rng=rng,
                chat=chat,
                topic=current.topic,
                player=tx.find(Player, id=current.player_id),
                is_admin=lambda: False,  # whatever needed that was checked when the photo came
                setup=setup,
            )
            _deal(event, current, result)

    await setup.transact(finish)


def _deal(event: Event, upload: Upload, result: bytes | Exception) -> None:
    say = event.say
    if isinstance(result, Exception):
        explain.tell(event, result)
        return
    try:
        is_started = uploads.start(event, upload, result)
    except Refusal as refusal:
        explain.tell(event, refusal)
        return
    if not is_started:
        event.tell(
            "offer",
            say("A game is going. Give it up for this photo?"),
            [button(say("🧩 Play this photo"), "photo", upload.id, style="primary")],
            [next_steps.show_board(say)],
        )


async def _square(setup: Setup, file_id: str) -> bytes | Exception:
    """The picture, or the refusal that explains why not."""
    for failures in range(DOWNLOAD_TRIES):
        try:
            file = await setup.api.get_file(file_id)
            data = bytes(await file.download_as_bytearray(read_timeout=DOWNLOAD_TIMEOUT_S))
            return await asyncio.get_running_loop().run_in_executor(_DECODER, to_square, data)
        except BadPicture as refusal:
            return refusal
        except BadRequest as error:
            return BadPicture(Flaw.TOO_MANY_BYTES) if "too big" in error.message else PhotoGone()
        except TelegramError as error:
            logs.report("Fetching a photo", error)
            await sleep(backoff(failures))
    return PhotoGone()
