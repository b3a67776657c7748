"""Adds and removes a group's own pictures, which are photos that its admins have named."""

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
    """Refuse unless the actor may add a picture of this name to their group."""
    act.check_group_admin()
    _check_room(act, name)


def ask_to_remove_picture(act: Act, name: str) -> None:
    """Ask the actor to confirm that they want to remove one of the group's pictures."""
    own = _check_may_remove(act, act.tx.find(OwnPicture, chat_id=act.chat.id, name=name))
    questions.ask(
        act, "remove_picture", subject=own.id, user_id=own.poster, picture_hash=own.picture_hash
    )


def remove_picture(act: Act, own_id: int) -> OwnPicture:
    """Remove one of a group's own pictures, if the actor is its poster or an admin.

    Games on it go on, and their copy is deleted in time like any other photo.
    """
    own = _check_may_remove(act, act.tx.find(OwnPicture, chat_id=act.chat.id, id=own_id))
    remove(act.tx, own)
    return own


# The functions below are steps for the rest of play, whose callers have checked the rules.


def keep(act: Act, upload: Upload, name: str, square: bytes) -> None:
    """Store an uploaded photo as one of the group's own pictures, under this name."""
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
    """Delete a group's own picture, and its stored image unless something else uses that."""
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
    """Refuse a name that is too long or is taken, or a picture more than the group may keep."""
    if not 0 < len(name) <= LONGEST_NAME:
        raise InvalidRequest
    kept = act.tx.all(OwnPicture, chat_id=act.chat.id)
    if any(own.name.casefold() == name.casefold() for own in kept):
        raise NameTaken
    if len(kept) >= MOST_OWN_PICTURES:
        raise TooManyPictures
