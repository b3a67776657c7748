"""Replaces the photo of a deal with another picture, so that the deal's games can continue.

Only other modules of `bot.play` call these functions. The caller must check the game's rules first.
"""

from bot.play.act import Act, Context
from bot.play.changes import DealChanged, ScoreboardChanged
from bot.play.games import deals
from bot.play.games.deals import DealtPicture
from bot.play.photos import clearings
from storage.schema import Contest, Deal, PhotoCopy, Scoreboard
from storage.transaction import Transaction


def take_out_of_race(act: Act, rounds: list[Deal]) -> None:
    """Replace a race's photo with a gallery picture, and start removing the photo
    from its messages.

    The photo is not banned, so it can be played again.
    """
    hashes, deal_ids = {deal.picture_hash for deal in rounds}, {deal.id for deal in rounds}
    copies = [copy for each in hashes for copy in act.tx.all(PhotoCopy, picture_hash=each)]
    swap_photos(act, rounds)
    clearings.announce_removal(act.tx, hashes)
    clearings.begin(act, "race", [copy for copy in copies if copy.deal_id in deal_ids])


def swap_photos(context: Context, dealt: list[Deal], picture: DealtPicture | None = None) -> None:
    """Replace the photos of these deals with `picture` or else one from the gallery, and have their
    games and scoreboards redrawn.
    """
    tx = context.tx
    deals.drop_photos(context, dealt, picture)
    for deal in dealt:
        tx.emit(DealChanged(deal.id))
        for scoreboard in scoreboards_of(tx, deal):
            tx.emit(ScoreboardChanged(scoreboard.id))


def scoreboards_of(tx: Transaction, deal: Deal) -> list[Scoreboard]:
    """Return the scoreboards of the contest on a deal, if there is one."""
    contest = tx.find(Contest, deal_id=deal.id)
    return tx.all(Scoreboard, contest_id=contest.id) if contest else []
