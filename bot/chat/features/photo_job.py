"""The job that downloads and decodes a player's photo, and then answers its sender."""

import asyncio

from telegram.error import RetryAfter, TelegramError

from bot import play
from bot.base import logs
from bot.base.clock import sleep
from bot.chat import button_data as data
from bot.chat import buttons
from bot.chat.botapi.client import Api, backoff, flood_wait
from bot.chat.buttons import button
from bot.chat.request import ChatRequest
from bot.engine.decoding import decode
from bot.engine.engine import Engine
from bot.engine.scheduler import JobHandler, finish
from bot.pictures.intake import MOST_BYTES, BadPicture, Cuts, Flaw
from bot.play import state
from bot.play.act import Context
from bot.play.refusals import PhotoGone, Refusal
from storage.schema import Chat, Job, Player, Upload

DOWNLOAD_TRIES = 4
# This timeout is for all the tries together.
LONGEST_FETCH_S = 30
# One try's timeout is this long, plus the time that the file would take at the slowest speed.
DOWNLOAD_START_S = 5
SLOWEST_BYTES_PER_S = 800_000
# At most this many jobs run at once, as each holds a file of up to 20 MB in memory.
MOST_FETCHED = 3


def job_handler(api: Api) -> JobHandler:
    """Return the handler of the background jobs that download and use players' photos."""

    async def fetch_and_deal(engine: Engine, job: Job) -> None:
        upload = await engine.database.read(lambda tx: tx.find(Upload, id=job.subject))
        result = await _fetch_cuts(api, upload) if upload else PhotoGone()
        await _finish(api, engine, job, result)

    return JobHandler(fetch_and_deal, at_once=MOST_FETCHED)


async def _finish(api: Api, engine: Engine, job: Job, result: Cuts | Exception) -> None:
    """Finish a photo's download job by using the photo as its sender asked, in one transaction.

    `result` is the photo's squares, or else the error that the sender is shown.
    """

    def deal(context: Context) -> None:
        if upload := context.tx.find(Upload, id=job.subject):
            chat = context.tx.get(Chat, upload.chat_id)
            player = context.tx.find(Player, id=upload.player_id)
            act = engine.act_for_job(context, chat, upload.topic, player)
            request = ChatRequest(**vars(act), engine=engine, api=api)
            try:
                with context.tx.savepoint():
                    _use_result(request, upload, result)
            except Refusal as refusal:
                request.refuse(refusal)

    await finish(engine, job, deal, lambda tx: tx.all(Upload, id=job.subject))


def _use_result(request: ChatRequest, upload: Upload, result: Cuts | Exception) -> None:
    """Use a downloaded photo as its sender asked, for example to start a game.

    If the download or the decoding failed, `result` is the error, and the sender is told why. If
    the photo is unreadable and part of an album, the album's next photo is tried instead.
    """
    say = request.say
    if isinstance(result, BadPicture) and play.try_next_photo(request, upload.id):
        return
    if isinstance(result, Exception):
        request.refuse(result)
    elif not play.use_photo(request, upload.id, result):
        if request.chat.is_group:
            offer = say("A game is going. Its starter or an admin can give it up for this photo.")
        else:
            offer = say("A game is going. Give it up for this photo?")
        request.tell(
            "offer",
            offer,
            [button(say("🧩 Play this photo"), data.AcceptPhoto(upload.id), style="primary")],
            [buttons.show_board(say, state.running(request))],
        )
    elif upload.purpose == "keep":
        added = say(
            "Added! To play it:\n<code>{newgame} {name}</code>",
            newgame=request.command("newgame"),
            name=upload.wish["picture"],
        )
        request.tell("picture", added, [buttons.pictures(say)])


async def _fetch_cuts(api: Api, upload: Upload) -> Cuts | Exception:
    """Download a photo and return the squares that are cut from it.

    If that fails, the error to show the sender is returned, not raised.
    """
    try:
        # Check first, because a self-hosted Bot API server would fetch a file of any size.
        _check_size(upload.file_size)
        async with asyncio.timeout(LONGEST_FETCH_S):
            content = await _download(api, upload.file_id)
        _check_size(len(content))
        return await decode(content)
    except TimeoutError:
        return PhotoGone()
    except (BadPicture, PhotoGone) as refusal:
        return refusal


def _check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise BadPicture(Flaw.TOO_MANY_BYTES)


async def _download(api: Api, file_id: str) -> bytes:
    """Download a file from Telegram, with retries. Raise PhotoGone if every try fails."""
    wait = 0
    for failures in range(DOWNLOAD_TRIES):
        await sleep(wait)
        try:
            file = await api.get_file(file_id)
            _check_size(file.file_size or 0)
            timeout_s = DOWNLOAD_START_S + (file.file_size or MOST_BYTES) / SLOWEST_BYTES_PER_S
            return await api.download(file, timeout_s)
        except TelegramError as error:
            if "too big" in error.message:
                raise BadPicture(Flaw.TOO_MANY_BYTES) from None
            # Even a 400 is retried, because getFile gives one for a passing fault too.
            logs.report("Fetching a photo", error)
            wait = flood_wait(error) if isinstance(error, RetryAfter) else backoff(failures)
    raise PhotoGone
