"""Lets a player choose which part of a wide or tall photo is played, until the first move on it.

Only the chosen square is ever stored, so each choice fetches the file from Telegram again.
"""

from bot.pictures.intake import Crop, Cuts
from bot.play.act import Act
from bot.play.changes import CropOffered, PhotoBegun
from bot.play.games import deals, sources
from bot.play.games.deals import DealtPicture
from bot.play.photos import clearings, swaps, takedowns
from bot.play.refusals import CropIsFinal, SomeoneElses
from storage import jobs, queries
from storage.schema import Contest, Deal, Game, Upload
from storage.transaction import Transaction


def choose_crop(act: Act, upload_id: int, crop: Crop) -> None:
    """Schedule a change of a photo's crop, if the actor is its poster, its starter or an admin."""
    upload = act.tx.find(Upload, id=upload_id, chat_id=act.chat.id)
    if upload is None:
        raise CropIsFinal
    _open_deal(act.tx, upload)
    if not (act.is_one_of(upload.player_id) or act.has_posted(upload) or act.is_admin()):
        raise SomeoneElses
    act.spend("files", 1)
    act.tx.change(upload, crop=crop)
    act.tx.emit(CropOffered(upload.id))
    jobs.request(act.tx, "photo", upload.id, act.now, act.requester)


# The functions below are internal to `bot.play`. Their callers must check the game's rules first.


def offer(act: Act, upload: Upload, deal_id: int, cuts: Cuts) -> None:
    """Offer the other crops of a photo that has just been dealt, if it has more than one."""
    if len(cuts.squares) > 1:
        act.tx.change(upload, deal_id=deal_id, is_tall=cuts.is_tall)
        act.tx.emit(CropOffered(upload.id))


def cut_anew(act: Act, upload: Upload, cuts: Cuts) -> None:
    """Give a photo's deal the part of the photo that was last asked for."""
    deal = _open_deal(act.tx, upload)
    takedowns.check_not_taken_down(act, cuts)
    square = next((each for crop, each in cuts.squares.items() if crop == upload.crop), cuts.middle)
    if deals.hash_of(square) != deal.picture_hash:
        swaps.swap_photos(act, [deal], DealtPicture(square, "upload", poster=upload.poster))
        clearings.announce_removal(act.tx, [deal.picture_hash])


def note_first_move(tx: Transaction, game: Game) -> None:
    """Withdraw the offer of a photo's other crops, because a game on it has had its first move."""
    if sources.has_photo(tx.get(Deal, game.deal_id)):
        tx.emit(PhotoBegun(game.deal_id))


def _open_deal(tx: Transaction, upload: Upload) -> Deal:
    """Return an upload's deal, or refuse if its crop can no longer be changed.

    The crop is final once a tile has moved, the game or race has ended, or the photo is removed.
    """
    deal = tx.find(Deal, id=upload.deal_id)
    if deal is None or not sources.has_photo(deal) or queries.has_moves_on(tx, deal.id):
        raise CropIsFinal
    is_raced = tx.find(Contest, deal_id=deal.id, is_closed=False)
    if not (is_raced or tx.find(Game, deal_id=deal.id, status="playing")):
        raise CropIsFinal
    return deal
