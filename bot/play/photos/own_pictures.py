"""Adds and removes a group's own pictures: photos that its admins save under a
name, to be played again.
"""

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
    """Remove a picture that a group has saved, if the actor posted it or is an admin.

    Games on it go on, and their copy is deleted in time like any other photo.
    """
    own = _check_may_remove(act, act.tx.find(OwnPicture, chat_id=act.chat.id, id=own_id))
    remove(act.tx, own)
    return own


# The functions below are internal to `bot.play`. Their callers must check the game's rules first.


def keep(act: Act, upload: Upload, name: str, square: bytes) -> None:
    """Save an uploaded photo under a name, so that the group can play it again."""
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
    """Delete a picture that a group has saved, and also its image data if nothing
    else uses that.
    """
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
    """Refuse to save a picture for a group if the name is invalid or taken, or the
    group has too many pictures.
    """
    if not 0 < len(name) <= LONGEST_NAME:
        raise InvalidRequest
    kept = act.tx.all(OwnPicture, chat_id=act.chat.id)
    if any(own.name.casefold() == name.casefold() for own in kept):
        raise NameTaken
    if len(kept) >= MOST_OWN_PICTURES:
        raise TooManyPictures
