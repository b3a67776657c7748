"""Handles the photos that players send, whether to play them, save them for a group or take them
down.

An upload from a chat holds Telegram's file id and no image. A job fetches the file, and then calls
`use_photo`. An upload from the Mini App has no file id, and holds the cropped square itself.
"""

from dataclasses import asdict, dataclass, replace

from bot.base.clock import MINUTE, SECOND
from bot.pictures.intake import Cuts
from bot.play.act import Act
from bot.play.contests import races
from bot.play.games import lifecycle, state
from bot.play.games.deals import DealtPicture, GameOptions
from bot.play.photos import crops, own_pictures, takedowns
from bot.play.refusals import AdminsOnly, NotYourPhoto, PhotoGone, PhotosOff, PhotoUsed
from storage import jobs, queries
from storage.schema import Contest, Game, Upload

# All the photos of one album arrive within this time.
ALBUM_WINDOW = 10 * MINUTE
# An album's first photo waits this long, since the caption may come with any of its photos.
ALBUM_WAIT = SECOND


@dataclass(frozen=True)
class SentFile:
    """A file on Telegram's servers that someone has sent or replied to. The ids are Telegram's."""

    file_id: str
    file_size: int = 0
    poster: int | None = None
    message_id: int | None = None


def check_may_upload(act: Act) -> None:
    """Refuse unless the chat's settings let the actor upload a photo to play."""
    if act.chat.who_uploads == "nobody":
        raise PhotosOff
    if act.chat.who_uploads == "admins" and not act.is_admin():
        raise AdminsOnly


def receive_photo(
    act: Act, file: SentFile, album: str | None, options: GameOptions, *, is_stray: bool
) -> None:
    """Accept a photo that someone has sent to play, and schedule its download from Telegram.

    Only the first photo of an album is fetched; the others wait in case that one fails. A stray
    photo is one that came with no command, so it may not replace a game without asking.
    """
    recent = queries.recent_uploads(act.tx, act.player_id, act.now - ALBUM_WINDOW)
    if first := _first_of(album, recent):
        if options != GameOptions():
            replaces = _check_may_play(act, options, is_stray)
            first = act.tx.change(first, wish=asdict(options), replaces=replaces)
        # This photo gets no job unless those before it in the album fail.
        act.tx.add(replace(first, id=0, **asdict(file)))
        return
    check_may_upload(act)
    replaces = _check_may_play(act, options, is_stray)
    upload = replace(_new(act, file, options), album=album, replaces=replaces)
    _fetch(act, act.tx.add(upload), wait=ALBUM_WAIT if album else 0)


def receive_own_picture(act: Act, file: SentFile, name: str, is_protected: bool) -> None:
    """Accept a photo that an admin wants to save for the group under a name, and
    schedule its download.
    """
    own_pictures.check_may_keep(act, name)
    upload = _new(act, file, GameOptions(picture=name))
    _fetch(act, act.tx.add(replace(upload, purpose="keep", is_protected=is_protected)))


def receive_takedown(act: Act, file: SentFile) -> None:
    """Begin a request to take down a photo, by scheduling the download of its file.

    The actor is asked to confirm once the file is here. A photo is recognised by the hash of its
    cropped square, which only the file can give.
    """
    is_admin = act.chat.is_group and act.is_admin()
    if not (is_admin or act.has_posted(file)):
        raise NotYourPhoto
    upload = _new(act, file, GameOptions())
    _fetch(act, act.tx.add(replace(upload, purpose="take_down" if is_admin else "withdraw")))


def accept_photo(act: Act, upload_id: int) -> None:
    """Confirm that an uploaded photo may replace the running game, and schedule the
    photo's download.

    The actor must be someone who may end that game.
    """
    upload = _unspent(act, upload_id)
    if upload.purpose != "play":
        raise PhotoGone
    check_may_upload(act)
    act.tx.change(upload, replaces=_check_may_play(act, GameOptions(**upload.wish), is_stray=False))
    _fetch(act, upload)


def try_next_photo(act: Act, upload_id: int) -> bool:
    """Schedule the download of an album's next photo, after one of its photos could not be used.

    The result is False if there is no next photo.
    """
    refused = act.tx.find(Upload, id=upload_id, chat_id=act.chat.id, is_spent=False)
    if refused is None:
        return False
    act.tx.change(refused, album=None)
    recent = queries.recent_uploads(act.tx, refused.player_id, refused.at - ALBUM_WINDOW)
    if following := _first_of(refused.album, recent):
        act.tx.change(following, wish=refused.wish, replaces=refused.replaces)
        _fetch(act, following)
    return following is not None


def use_photo(act: Act, upload_id: int, cuts: Cuts) -> bool:
    """Use a downloaded photo as its sender asked: start a game or race on it, save it, or offer to
    take it down.

    The result is False, and nothing is done, if a game is running that the sender has not chosen to
    give up. The sender's rights were checked when the upload was stored.
    """
    upload = act.tx.find(Upload, id=upload_id, chat_id=act.chat.id)
    if upload and upload.deal_id:
        crops.cut_anew(act, upload, cuts)
        return True
    upload = _unspent(act, upload_id)
    options = GameOptions(**upload.wish)
    picture = DealtPicture(cuts.middle, "upload", poster=upload.poster)
    if upload.purpose in ("take_down", "withdraw"):
        hashes = takedowns.hashes_of(act, cuts, upload.poster)
        is_admin = upload.purpose == "take_down"
        takedowns.ask_about_photo(act, hashes, upload.poster, upload.message_id, is_admin)
        act.tx.change(upload, is_spent=True)
        return True
    takedowns.check_not_taken_down(act, cuts)
    deal_id = None
    if upload.purpose == "keep":
        own_pictures.keep(act, upload, options.picture or "", cuts.middle)
    elif options.race_minutes:
        races.check_no_race(act, options)
        deal_id = act.tx.get(Contest, races.add_race(act, picture, options).contest_id).deal_id
    elif (game := state.running(act)) and game.id != upload.replaces:
        return False
    else:
        deal_id = lifecycle.replace_game(act, picture, options).deal_id
    if deal_id:
        act.spend("photos", 1)
        crops.offer(act, upload, deal_id, cuts)
    act.tx.change(upload, is_spent=True)
    return True


def check_may_bring(act: Act) -> None:
    """Charge the actor's budget for a file from the Mini App, or refuse if they are over budget.

    Call this before reading the file, so that a refused photo is never read.
    """
    act.spend("photos", 0)
    act.spend("files", 1)


def bring_photo(act: Act, square: bytes) -> Upload:
    """Store the square that a player has cut from a photo in the Mini App, until they use it."""
    file = SentFile("", poster=act.known_player.telegram_id)
    # Delete the chat's earlier upload from the Mini App, since the page has no way back to it.
    act.tx.remove(Upload, chat_id=act.chat.id, file_id="")
    return act.tx.add(replace(_new(act, file, GameOptions()), square=square))


def play_upload(act: Act, upload_id: int, replacing: int) -> Game:
    """Start a game on a photo from the Mini App.

    `replacing` is the id of the running game that the player has agreed to lose.
    """
    lifecycle.check_may_start_instead(act, GameOptions(), replacing)
    return lifecycle.replace_game(act, take_picture(act, upload_id), GameOptions())


# The functions below are internal to `bot.play`. Their callers must check the game's rules first.


def take_picture(act: Act, upload_id: int) -> DealtPicture:
    """Return the picture in a Mini App upload, and delete the upload to prevent a second use."""
    upload = _unspent(act, upload_id)
    if upload.square is None:
        raise PhotoGone
    act.spend("photos", 1)
    act.tx.remove(Upload, id=upload.id)
    return DealtPicture(bytes(upload.square), "upload", poster=upload.poster)


def _new(act: Act, file: SentFile, options: GameOptions) -> Upload:
    """Build an Upload row for a file that the actor sent, without storing it."""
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
    """Schedule the download of an uploaded file from Telegram, and count it against
    the actor's rate limit.
    """
    if upload.purpose == "play":
        # This only checks the budget, as a photo is charged for once it is played.
        act.spend("photos", 0)
    act.spend("files", 1)
    jobs.request(act.tx, "photo", upload.id, act.now + wait, act.requester)


def _first_of(album: str | None, uploads: list[Upload]) -> Upload | None:
    """Return the earliest of these uploads that is in the Telegram album `album`, or None."""
    items = (upload for upload in uploads if album and upload.album == album)
    return min(items, key=lambda upload: upload.id, default=None)


def _unspent(act: Act, upload_id: int) -> Upload:
    """Return an upload by its id, or refuse unless it is from the actor's chat and
    has not been used yet.
    """
    upload = act.tx.find(Upload, id=upload_id, chat_id=act.chat.id)
    if upload is None or upload.is_spent:
        raise PhotoUsed if upload else PhotoGone
    return upload


def _check_may_play(act: Act, options: GameOptions, is_stray: bool) -> int | None:
    """Refuse unless the actor may start a game or race with these options on an uploaded photo.

    The result is the id of the running game that the photo may replace, or None.
    """
    if options.race_minutes:
        races.check_may_race(act, options)
    elif is_stray:
        lifecycle.check_may_start(act, options)
    elif game := lifecycle.check_may_replace(act, options):
        return game.id
    return None
