"""A group's own pictures: photos that its admins have given a name."""

from bot.play import questions
from bot.play.act import Act
from bot.play.changes import OwnPictureRemoved
from bot.play.games import deals
from bot.play.refusals import AdminsOnly, InvalidRequest, NameTaken, PictureGone, TooManyPictures
from storage import pruning
from storage.schema import OwnPicture, Upload
from storage.transaction import Transaction

MOST_OWN_PICTURES = 30
LONGEST_NAME = 24


def check_may_keep(act: Act, name: str) -> None:
    act.check_group_admin()
    _check_room(act, name)


def ask_to_remove_picture(act: Act, name: str) -> None:
    own = _check_may_remove(act, act.tx.find(OwnPicture, chat_id=act.chat.id, name=name))
    questions.ask(
        act, "remove_picture", subject=own.id, user_id=own.poster, picture_hash=own.picture_hash
    )


def remove_picture(act: Act, own_id: int) -> OwnPicture:
    """Remove a group's picture. Games on it go on, and let go of it as they do of any photo."""
    own = _check_may_remove(act, act.tx.find(OwnPicture, chat_id=act.chat.id, id=own_id))
    remove(act.tx, own)
    return own


# Steps for the other modules of play, which check the rules first.


def keep(act: Act, upload: Upload, name: str, square: bytes) -> None:
    _check_room(act, name)
    picture_id, picture_hash = deals.store_picture(act.tx, square)
    own = OwnPicture(
        chat_id=act.chat.id,
        name=name,
        picture_id=picture_id,
        picture_hash=picture_hash,
        poster=upload.poster,
        is_protected=upload.is_protected,
    )
    act.tx.add(own)


def remove(tx: Transaction, own: OwnPicture) -> None:
    tx.remove(OwnPicture, id=own.id)
    pruning.remove_picture_if_unused(tx, own.picture_id)
    tx.emit(OwnPictureRemoved(own.chat_id))


def _check_may_remove(act: Act, own: OwnPicture | None) -> OwnPicture:
    if own is None:
        raise PictureGone
    if not (act.has_posted(own) or act.is_admin()):
        raise AdminsOnly
    return own


def _check_room(act: Act, name: str) -> None:
    if not 0 < len(name) <= LONGEST_NAME:
        raise InvalidRequest
    kept = act.tx.all(OwnPicture, chat_id=act.chat.id)
    if any(own.name.casefold() == name.casefold() for own in kept):
        raise NameTaken
    if len(kept) >= MOST_OWN_PICTURES:
        raise TooManyPictures
