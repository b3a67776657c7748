"""Games on players' own photos. A photo waits as a file id until a job has fetched it."""

from dataclasses import asdict, dataclass, replace

from bot.base.clock import MINUTE, SECOND
from bot.play.act import Act
from bot.play.contests import races
from bot.play.games import deals, lifecycle, state
from bot.play.games.deals import DealtPicture, GameOptions
from bot.play.photos import own_pictures, takedowns
from bot.play.refusals import AdminsOnly, NotYourPhoto, PhotoGone, PhotosOff, PhotoUsed
from storage import jobs, queries
from storage.schema import Upload

ALBUM_WINDOW = 10 * MINUTE  # all its items come within this
ALBUM_WAIT = SECOND  # an album's caption may come with any of its items


@dataclass(frozen=True)
class SentFile:
    """A file that someone has sent or pointed at. The ids are Telegram's."""

    file_id: str
    file_size: int = 0
    poster: int | None = None
    message_id: int | None = None


def check_may_upload(act: Act) -> None:
    if act.chat.who_uploads == "nobody":
        raise PhotosOff
    if act.chat.who_uploads == "admins" and not act.is_admin():
        raise AdminsOnly


def receive_photo(
    act: Act, file: SentFile, album: str | None, options: GameOptions, *, is_stray: bool
) -> None:
    """A stray photo came with no command, so it may not replace a game without asking."""
    recent = queries.recent_uploads(act.tx, act.player_id, act.now - ALBUM_WINDOW)
    if first := _first_of(album, recent):
        if options != GameOptions():
            replaces = _check_may_play(act, options, is_stray)
            first = act.tx.change(first, wish=asdict(options), replaces=replaces)
        act.tx.add(replace(first, id=0, **asdict(file)))  # with no job, until its turn comes
        return
    check_may_upload(act)
    replaces = _check_may_play(act, options, is_stray)
    upload = replace(_new(act, file, options), album=album, replaces=replaces)
    _fetch(act, act.tx.add(upload), wait=ALBUM_WAIT if album else 0)


def receive_own_picture(act: Act, file: SentFile, name: str, is_protected: bool) -> None:
    own_pictures.check_may_keep(act, name)
    upload = _new(act, file, GameOptions(picture=name))
    _fetch(act, act.tx.add(replace(upload, purpose="keep", is_protected=is_protected)))


def receive_takedown(act: Act, file: SentFile) -> None:
    """A photo is known by its square, so it must be fetched before it can be asked about."""
    is_admin = act.chat.is_group and act.is_admin()
    if not (is_admin or act.has_posted(file)):
        raise NotYourPhoto
    upload = _new(act, file, GameOptions())
    _fetch(act, act.tx.add(replace(upload, purpose="take_down" if is_admin else "withdraw")))


def accept_photo(act: Act, upload_id: int) -> None:
    """Someone who may end the running game has agreed that the photo replaces it."""
    upload = _unspent(act, upload_id)
    if upload.purpose != "play":
        raise PhotoGone
    check_may_upload(act)
    act.tx.change(upload, replaces=_check_may_play(act, GameOptions(**upload.wish), is_stray=False))
    _fetch(act, upload)


def try_next_photo(act: Act, upload_id: int) -> bool:
    """A refused photo leaves its album, and the next is tried. False if it was the last."""
    refused = act.tx.find(Upload, id=upload_id, chat_id=act.chat.id, is_spent=False)
    if refused is None:
        return False
    act.tx.change(refused, album=None)
    recent = queries.recent_uploads(act.tx, refused.player_id, refused.at - ALBUM_WINDOW)
    if following := _first_of(refused.album, recent):
        act.tx.change(following, wish=refused.wish, replaces=refused.replaces)
        _fetch(act, following)
    return following is not None


def use_photo(act: Act, upload_id: int, square: bytes) -> bool:
    """False if a game is running that the sender has not chosen to give up.

    The stored upload is the permission: its sender's rights were checked when it came.
    """
    upload = _unspent(act, upload_id)
    options, picture = (
        GameOptions(**upload.wish),
        DealtPicture(square, "upload", poster=upload.poster),
    )
    if upload.purpose in ("take_down", "withdraw"):
        photo = deals.hash_of(square), upload.poster, upload.message_id
        takedowns.ask_about_photo(act, *photo, is_admin=upload.purpose == "take_down")
        act.tx.change(upload, is_spent=True)
        return True
    takedowns.check_not_taken_down(act, square)
    if upload.purpose == "keep":
        own_pictures.keep(act, upload, options.picture or "", square)
    elif options.race_minutes:
        races.check_no_race(act, options)
        races.add_race(act, picture, options)
    elif (game := state.running(act)) and game.id != upload.replaces:
        return False
    else:
        lifecycle.replace_game(act, picture, options)
    if upload.purpose == "play":
        act.spend("photos", 1)
    act.tx.change(upload, is_spent=True)
    return True


def _new(act: Act, file: SentFile, options: GameOptions) -> Upload:
    return Upload(
        chat_id=act.chat.id,
        topic=act.topic,
        player_id=act.player_id,
        **asdict(file),
        album=None,
        wish=asdict(options),
        at=act.now,
    )


def _fetch(act: Act, upload: Upload, wait: int = 0) -> None:
    if upload.purpose == "play":
        act.spend("photos", 0)  # it counts once it is played
    act.spend("files", 1)
    jobs.request(act.tx, "photo", upload.id, act.now + wait, act.requester)


def _first_of(album: str | None, uploads: list[Upload]) -> Upload | None:
    items = (upload for upload in uploads if album and upload.album == album)
    return min(items, key=lambda upload: upload.id, default=None)


def _unspent(act: Act, upload_id: int) -> Upload:
    upload = act.tx.find(Upload, id=upload_id, chat_id=act.chat.id)
    if upload is None or upload.is_spent:
        raise PhotoUsed if upload else PhotoGone
    return upload


def _check_may_play(act: Act, options: GameOptions, is_stray: bool) -> int | None:
    if options.race_minutes:
        races.check_may_race(act, options)
    elif is_stray:
        lifecycle.check_may_start(act, options)
    elif game := lifecycle.check_may_replace(act, options):
        return game.id
    return None
