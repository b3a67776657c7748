"""Players' own photos: which ones are meant for us, and the job that fetches them."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random

from telegram import Document, Message, MessageOriginUser, PhotoSize, Sticker
from telegram.error import BadRequest, TelegramError

from bot.base import logs
from bot.base.clock import sleep
from bot.chat import buttons
from bot.chat.botapi.client import backoff
from bot.chat.buttons import button
from bot.chat.features.arguments import parse_options
from bot.chat.request import ChatRequest
from bot.chat.updates.decode import author
from bot.engine.engine import Engine
from bot.pictures.intake import MOST_BYTES, BadPicture, Flaw, to_square
from bot.play import uploads
from bot.play.deals import GameOptions
from bot.play.refusals import PhotoGone, PhotoProtected, Refusal
from bot.texts import refusals
from storage import jobs
from storage.schema import Chat, Job, Player, Upload
from storage.transaction import Transaction

# Begins our request for a photo in every language, which is how an answer to it is known.
REQUEST_MARK = "📷"
DOWNLOAD_TRIES = 3
DOWNLOAD_TIMEOUT_S = 30

# One at a time: decoding a large file takes hundreds of megabytes.
_DECODER = ThreadPoolExecutor(1, "decoder")


def on_ask(request: ChatRequest) -> None:
    uploads.check_may_upload(request)
    say = request.say
    text = (
        say("Reply to this message with a photo.")
        if request.chat.is_group
        else say("Send me a photo.")
    )
    request.tell("ask photo", f"{REQUEST_MARK} " + text)


def answers_request(message: Message) -> bool:
    asked = message.reply_to_message
    return asked is not None and _is_ours(asked) and (asked.text or "").startswith(REQUEST_MARK)


def on_photo(request: ChatRequest) -> None:
    """A photo with no command. Its caption may be a wish, or just a caption."""
    if request.message is None or _is_ours(request.message):
        return
    _receive(
        request, request.message, _options_in(request, request.message.caption or ""), is_stray=True
    )


def _options_in(request: ChatRequest, caption: str) -> GameOptions:
    try:
        return parse_options(caption, request.engine.gallery)
    except Refusal as refusal:
        with suppress(Refusal):
            # After a word of a wish, just one more is likelier a slip than a remark.
            options = parse_options(caption.split()[0], request.engine.gallery)
            if (options.size or options.level) and len(caption.split()) == 2:
                refusals.tell(request, refusal)
                return options
        return GameOptions()


def start_on_attached(request: ChatRequest, options: GameOptions) -> bool:
    """Use the photo that a command came with, or replies to. False if there is none."""
    message = request.message
    if message is None or _is_ours(message) or options.picture:
        return False
    source = message if _file_in(message) else message.reply_to_message
    if source is None or not (source.sticker or _file_in(source)) or _is_ours(source):
        return False
    _receive(request, source, options, is_stray=False)
    return True


def on_accept(request: ChatRequest, upload_id: int) -> None:
    uploads.accept_offer(request, upload_id)


def _receive(request: ChatRequest, source: Message, options: GameOptions, is_stray: bool) -> None:
    file = _file_in(source)
    if file is None:
        raise BadPicture(Flaw.NOT_A_PICTURE)
    if options.race_minutes and source.has_protected_content:
        raise PhotoProtected
    if (file.file_size or 0) > MOST_BYTES:
        raise BadPicture(Flaw.TOO_MANY_BYTES)
    poster = author(source)
    album = source.media_group_id if source is request.message else None
    uploads.receive(
        request, file.file_id, album, poster.id if poster else None, options, is_stray=is_stray
    )


def _file_in(message: Message) -> PhotoSize | Document | Sticker | None:
    if message.photo:
        return max(message.photo, key=lambda size: size.width * size.height)
    if message.sticker:
        return None if message.sticker.is_animated or message.sticker.is_video else message.sticker
    if message.animation and message.animation.mime_type == "video/mp4":
        return message.animation.thumbnail  # Telegram has turned a GIF into a video
    return message.document


def _is_ours(message: Message) -> bool:
    origin = message.forward_origin
    sender = origin.sender_user if isinstance(origin, MessageOriginUser) else message.from_user
    return sender is not None and sender.id == message.get_bot().id


async def fetch_and_deal(engine: Engine, job: Job) -> None:
    upload = await engine.database.read(lambda tx: tx.find(Upload, id=job.subject))
    result = await _square(engine, upload.file_id) if upload else PhotoGone()

    def finish(tx: Transaction, rng: Random) -> None:
        chat = tx.lock(Chat, id=upload.chat_id) if upload else None
        if jobs.take(tx, job) and chat and (current := tx.find(Upload, id=job.subject)):
            request = ChatRequest(
                tx=tx,
                now=engine.clock(),
                zone=engine.zone,
                rng=rng,
                chat=chat,
                topic=current.topic,
                player=tx.find(Player, id=current.player_id),
                is_admin=lambda: False,  # whatever needed that was checked when the photo came
                engine=engine,
            )
            _deal(request, current, result)

    await engine.transact(finish)


def _deal(request: ChatRequest, upload: Upload, result: bytes | Exception) -> None:
    say = request.say
    if isinstance(result, Exception):
        refusals.tell(request, result)
        return
    try:
        is_started = uploads.start(request, upload, result)
    except Refusal as refusal:
        refusals.tell(request, refusal)
        return
    if not is_started:
        request.tell(
            "offer",
            say("A game is going. Give it up for this photo?"),
            [button(say("🧩 Play this photo"), "photo", upload.id, style="primary")],
            [buttons.show_board(say)],
        )


async def _square(engine: Engine, file_id: str) -> bytes | Exception:
    """The picture, or the refusal that explains why not."""
    for failures in range(DOWNLOAD_TRIES):
        try:
            file = await engine.api.get_file(file_id)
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
