"""Players' own photos: which ones are meant for us, and the job that fetches them."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from telegram import (
    Document,
    ExternalReplyInfo,
    Message,
    MessageOriginUser,
    PhotoSize,
    Sticker,
    User,
)
from telegram.error import RetryAfter, TelegramError

from bot import play
from bot.base import logs
from bot.base.clock import sleep
from bot.chat import button_data as data
from bot.chat import buttons
from bot.chat.botapi.client import Api, backoff, flood_wait
from bot.chat.buttons import button
from bot.chat.features.arguments import names_a_grid, read
from bot.chat.request import BadArguments, ChatRequest
from bot.chat.updates.decode import author, person
from bot.engine.engine import Engine
from bot.engine.scheduler import JobHandler, finish
from bot.pictures.decoder import Decoder
from bot.pictures.intake import MOST_BYTES, BadPicture, Flaw
from bot.pictures.numbers import NUMBERS
from bot.play import GameOptions, state
from bot.play.act import Context
from bot.play.refusals import PhotoGone, PhotoProtected, Refusal
from storage.schema import Chat, Job, Player, Upload

Source = Message | ExternalReplyInfo  # the second is a message in another chat or topic

# Begins our request for a photo in every language, which is how an answer to it is known.
REQUEST_MARK = "📷"
DOWNLOAD_TRIES = 4
LONGEST_FETCH_S = 30  # for all the tries together
DOWNLOAD_START_S = 5
SLOWEST_BYTES_PER_S = 800_000
MOST_FETCHED = 3  # each is a file of up to 20 MB in memory
# Over twice what the largest files need, and short enough for whoever is next in line.
LONGEST_DECODING_S = 6

_DECODER = Decoder(LONGEST_DECODING_S)
_DECODER_THREAD = ThreadPoolExecutor(1, "decoder")  # first come, first served


def on_ask(request: ChatRequest, press: data.AskPhoto) -> None:
    play.check_may_upload(request)
    request.limit_posts(press)
    say = request.say
    text = (
        say("Reply to this message with a photo.")
        if request.chat.is_group
        else say("Send me a photo.")
    )
    request.tell("ask photo", f"{REQUEST_MARK} " + text)


def answers_request(message: Message) -> bool:
    asked = message.reply_to_message
    return asked is not None and is_ours(asked) and (asked.text or "").startswith(REQUEST_MARK)


def on_photo(request: ChatRequest) -> None:
    """A photo with no command. Its caption may be options, or just a remark."""
    if request.message is None or is_ours(request.message):
        return
    _receive(
        request, request.message, _options_in(request, request.message.caption or ""), is_stray=True
    )


def _options_in(request: ChatRequest, caption: str) -> GameOptions:
    words, faults = read(request, "newgame", caption, ("size", "level", "picture", "has_roster"))
    words = {} if words.get("picture") == NUMBERS else words  # 8 or 15 is no size here
    if not request.chat.is_group:
        words.pop("has_roster", None)  # "my turn" is a remark
    # A remark may well hold a 5 or a "hard", but hardly a 4×4, nor so few other words.
    has_options = names_a_grid(caption) or len(faults) <= len(words.keys() & {"size", "level"})
    if has_options and faults:
        request.refuse(faults[0])
    return GameOptions(**words) if has_options else GameOptions()


def start_on_attached(request: ChatRequest, options: GameOptions) -> bool:
    """Use the photo that a command came with, or replies to. False if there is none.

    A gallery picture's name beats a photo replied to. In a caption, it describes the photo.
    """
    source = attached(request)
    if source is None or (options.picture and source is not request.message):
        return False
    if options.picture == NUMBERS:
        say = request.say
        no_photo = say("The classic puzzle has no photo. For a size, choose 3, 4, 5 or 6.")
        raise BadArguments(no_photo, buttons.how_to_play(say))
    _receive(request, source, options, is_stray=False)
    return True


def attached(request: ChatRequest) -> Source | None:
    """The photo that a command came with, or replies to."""
    message = request.message
    if message is None or is_ours(message):
        return None
    # Every comment is a reply to its post, whatever its writer meant.
    replied = message.reply_to_message
    replied = None if replied and replied.is_automatic_forward else replied
    source = message if _file_in(message) else message.external_reply or replied
    is_photo = source and (source.sticker or _file_in(source)) and not is_ours(source)
    return source if is_photo else None


def confirm_takedown(request: ChatRequest, in_place: bool = False) -> None:
    say = request.say
    text = say("The photo is taken down. Games on it go on with another picture.")
    request.tell("takedown", text, in_place=in_place)


def on_accept(request: ChatRequest, press: data.AcceptPhoto) -> None:
    play.accept_photo(request, press.upload_id)
    say = request.say
    request.tell("offer", say("Playing that photo."), in_place=True)


def _receive(request: ChatRequest, source: Source, options: GameOptions, is_stray: bool) -> None:
    album = (
        request.message.media_group_id if request.message and source is request.message else None
    )
    file_id, poster = file_and_poster(request, source, album)
    if options.race_minutes and isinstance(source, Message) and source.has_protected_content:
        raise PhotoProtected
    play.receive_photo(request, file_id, album, poster, options, is_stray=is_stray)


def file_and_poster(
    request: ChatRequest, source: Source, album: str | None = None
) -> tuple[str, int | None]:
    file = _file_in(source)
    if file is None:
        raise BadPicture(Flaw.NOT_A_PICTURE)
    # An album's item is refused in its turn, and hands its caption on to the next.
    if (file.file_size or 0) > MOST_BYTES and not album:
        raise BadPicture(Flaw.TOO_MANY_BYTES)
    poster = _poster(request, source)
    return file.file_id, poster.id if poster else None


def _poster(request: ChatRequest, source: Source) -> User | None:
    """A photo from another chat is answered for by whoever brought it here."""
    if isinstance(source, Message):
        return author(source)
    is_here = source.chat and source.chat.id == request.chat.telegram_id
    if is_here and isinstance(source.origin, MessageOriginUser):
        return person(source.origin.sender_user)
    return author(request.message) if request.message else None


def _file_in(message: Source) -> PhotoSize | Document | Sticker | None:
    if message.photo:
        return max(message.photo, key=lambda size: size.width * size.height)
    if message.sticker:
        return None if message.sticker.is_animated or message.sticker.is_video else message.sticker
    if message.animation and message.animation.mime_type == "video/mp4":
        return message.animation.thumbnail  # Telegram has turned a GIF into a video
    return message.document


def is_ours(message: Source) -> bool:
    origin = message.forward_origin if isinstance(message, Message) else message.origin
    sender = message.from_user if isinstance(message, Message) else None
    sender = origin.sender_user if isinstance(origin, MessageOriginUser) else sender
    return sender is not None and sender.id == message.get_bot().id


def job_handler(api: Api) -> JobHandler:
    async def fetch_and_deal(engine: Engine, job: Job) -> None:
        upload = await engine.database.read(lambda tx: tx.find(Upload, id=job.subject))
        result = await _square(api, upload.file_id) if upload else PhotoGone()
        await _finish(api, engine, job, result)

    return JobHandler(fetch_and_deal, at_once=MOST_FETCHED)


async def _finish(api: Api, engine: Engine, job: Job, result: bytes | Exception) -> None:
    def deal(context: Context) -> None:
        if upload := context.tx.find(Upload, id=job.subject):
            request = ChatRequest(
                **vars(context),
                chat=context.tx.get(Chat, upload.chat_id),
                topic=upload.topic,
                player=context.tx.get(Player, upload.player_id) if upload.player_id else None,
                is_admin=lambda: False,  # whatever needed that was checked when the photo came
                engine=engine,
                api=api,
            )
            budgets = engine.budgets.of(request.asker or request.chat.telegram_id)
            try:
                with context.tx.savepoint(), budgets as spend:
                    _deal(replace(request, spend=spend), upload, result)
            except Refusal as refusal:
                request.refuse(refusal)

    await finish(engine, job, deal, lambda tx: tx.all(Upload, id=job.subject))


def _deal(request: ChatRequest, upload: Upload, result: bytes | Exception) -> None:
    say = request.say
    if isinstance(result, BadPicture) and play.try_next_photo(request, upload.id):
        return
    if isinstance(result, Exception):
        request.refuse(result)
    elif not play.use_photo(request, upload.id, result):
        request.tell(
            "offer",
            say("A game is going. Its starter or an admin can give it up for this photo.")
            if request.chat.is_group
            else say("A game is going. Give it up for this photo?"),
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
    elif upload.purpose != "play":
        confirm_takedown(request)


async def _square(api: Api, file_id: str) -> bytes | Exception:
    """The picture, or the refusal that explains why not."""
    try:
        async with asyncio.timeout(LONGEST_FETCH_S):
            content = await _download(api, file_id)
        return await _decode(content)
    except TimeoutError:
        return PhotoGone()
    except (BadPicture, PhotoGone) as refusal:
        return refusal


async def _download(api: Api, file_id: str) -> bytes:
    wait = 0
    for failures in range(DOWNLOAD_TRIES):
        await sleep(wait)
        try:
            file = await api.get_file(file_id)
            timeout_s = DOWNLOAD_START_S + (file.file_size or MOST_BYTES) / SLOWEST_BYTES_PER_S
            return bytes(await file.download_as_bytearray(read_timeout=timeout_s))
        except TelegramError as error:  # Even a 400: getFile gives one for a passing fault too.
            if "too big" in error.message:
                raise BadPicture(Flaw.TOO_MANY_BYTES) from None
            logs.report("Fetching a photo", error)
            wait = flood_wait(error) if isinstance(error, RetryAfter) else backoff(failures)
    raise PhotoGone


async def _decode(content: bytes) -> bytes:
    """If the decoder dies, the file gets one more try, behind whoever is waiting."""
    run = asyncio.get_running_loop().run_in_executor
    try:
        return await run(_DECODER_THREAD, _DECODER.to_square, content)
    except BadPicture as refusal:
        if refusal.reason is not Flaw.DECODER_FAILED:
            raise
    return await run(_DECODER_THREAD, _DECODER.to_square, content)
