"""Deleting data: a person's when they ask, and everyone's when its time is up."""

from random import Random

from bot.base.clock import DAY
from bot.pictures.gallery import Gallery
from bot.play import chats, contests, kinds, queue
from bot.play.act import Act
from bot.play.deals import drop_photos
from storage import outbox, pruning
from storage.schema import Card, Contest, Deal, Game, Player, Seat, SeenUpdate, Total, Upload
from storage.transaction import Transaction

PHOTO_DAYS = 7
UNFINISHED_DAYS = 30
REMOVED_CHAT_DAYS = 30
UPDATE_DAYS = 2  # Telegram gives up on an update after one
UPLOAD_DAYS = 1


def forget_player(act: Act, gallery: Gallery) -> None:
    tx, player = act.tx, act.known_player
    photos = tx.all(Deal, poster=player.telegram_id)
    drop_photos(tx, photos, gallery, act.rng, act.now)
    for deal in photos:
        _redraw(tx, deal, act.now)
    for seat in tx.all(Seat, player_id=player.id):
        queue.leave(tx, seat, act.now)
    for game in tx.all(Game, mover_id=player.id, status="playing"):
        outbox.mark_stale(tx, kinds.BOARD, game.id, act.now)
    for game in tx.all(Game, starter_id=player.id):
        contests.redraw_cards(tx, game, act.now)
    if private_chat := chats.find_chat(tx, player.telegram_id):
        chats.delete(tx, private_chat)
    tx.remove(Upload, player_id=player.id)
    tx.remove(Upload, poster=player.telegram_id)
    tx.remove(Player, id=player.id)


def _redraw(tx: Transaction, deal: Deal, now: int) -> None:
    for game in tx.all(Game, deal_id=deal.id):
        outbox.mark_stale(tx, kinds.BOARD, game.id, now)
    for contest in tx.all(Contest, deal_id=deal.id):
        for card in tx.all(Card, contest_id=contest.id):
            outbox.mark_stale(tx, kinds.CARD, card.id, now)


def prune(tx: Transaction, gallery: Gallery, rng: Random, now: int) -> bool:
    """Delete one batch of what has had its time. False once there was nothing left."""
    long_ago = now - UNFINISHED_DAYS * DAY
    for chat in (removed := pruning.removed_chats(tx, now - REMOVED_CHAT_DAYS * DAY)):
        chats.delete(tx, chat)
    for game in (abandoned := pruning.abandoned_games(tx, long_ago)):
        tx.remove(Game, id=game.id)
        pruning.remove_deal_if_unused(tx, game.deal_id)
    for card in (cards := pruning.cards_of_past_contests(tx, long_ago)):
        tx.remove(Card, id=card.id)
        pruning.remove_deal_if_unused(tx, tx.get(Contest, card.contest_id).deal_id)
    photos = pruning.idle_photo_deals(tx, now - PHOTO_DAYS * DAY)
    drop_photos(tx, photos, gallery, rng, now)
    counts = (
        pruning.remove_older(tx, SeenUpdate, "at", now - UPDATE_DAYS * DAY),
        pruning.remove_older(tx, Upload, "at", now - UPLOAD_DAYS * DAY),
        pruning.remove_older(tx, Total, "expires_at", now),
        pruning.remove_settled_messages(tx, long_ago),
        pruning.remove_unplayed_dailies(tx, long_ago),
    )
    return any((removed, abandoned, cards, photos, *counts))
