"""Deleting data: a person's when they ask, and everyone's when its time is up."""

from bot.base.clock import DAY, SECOND
from bot.play import chats, games, own_pictures, queue, state, takedowns
from bot.play.act import Act, Context
from bot.play.changes import CardChanged, GameChanged, RightsChanged, ViewersChanged
from bot.play.deals import drop_photos
from storage import jobs, pruning
from storage.schema import (
    Card,
    Contest,
    Credit,
    Deal,
    Entrant,
    Game,
    Job,
    Match,
    OwnPicture,
    Player,
    Seat,
    SeenUpdate,
    Total,
    Upload,
    Viewer,
)

PHOTO_DAYS = 7
UNFINISHED_DAYS = 30
REMOVED_CHAT_DAYS = 30
UPDATE_DAYS = 2  # Telegram gives up on an update after one
UPLOAD_DAYS = 1
WIPE_AFTER = 10 * SECOND  # so that many deletions share one wiping of the database's log


def forget_player(act: Act) -> None:
    tx, player = act.tx, act.known_player
    takedowns.swap_photos(act, tx.all(Deal, poster=player.telegram_id))
    for own in tx.all(OwnPicture, poster=player.telegram_id):
        own_pictures.remove(tx, own)
    for entrant in tx.all(Entrant, player_id=player.id):
        for race in tx.all(Contest, match_id=entrant.match_id):
            for card in tx.all(Card, contest_id=race.id):
                tx.emit(CardChanged(card.id))
    for seat in tx.all(Seat, player_id=player.id):
        queue.leave(tx, seat)
    for game in tx.all(Game, mover_id=player.id, status="playing"):
        tx.emit(GameChanged(game.id))
    for game in tx.all(Game, starter_id=player.id):
        games.emit_cards(tx, game)
    if private_chat := state.find_chat(tx, player.telegram_id):
        chats.delete(tx, private_chat)
    tx.remove(Upload, player_id=player.id)
    tx.remove(Upload, poster=player.telegram_id)
    for job in tx.all(Job, asker=player.telegram_id):
        tx.change(job, asker=0)
    for viewer in tx.all(Viewer, player_id=player.id):
        tx.emit(ViewersChanged(viewer.game_id))
    tx.remove(Player, id=player.id)
    tx.emit(RightsChanged(player.telegram_id))
    jobs.request(tx, "wipe", 0, act.now + WIPE_AFTER)


def prune(context: Context) -> bool:
    """Delete one batch of what has expired. False once there was nothing left."""
    tx, now = context.tx, context.now
    long_ago = now - UNFINISHED_DAYS * DAY
    for chat in (removed := pruning.removed_chats(tx, now - REMOVED_CHAT_DAYS * DAY)):
        chats.delete(tx, chat)
    for game in (abandoned := pruning.abandoned_games(tx, long_ago)):
        tx.remove(Game, id=game.id)
    deal_ids = {game.deal_id for game in abandoned}
    for card in (cards := pruning.cards_of_past_contests(tx, long_ago)):
        contest = tx.get(Contest, card.contest_id)
        tx.remove(Card, id=card.id)
        tx.remove(Credit, contest_id=contest.id, chat_id=card.chat_id)
        tx.remove(Match, id=contest.match_id or 0)
        deal_ids.add(contest.deal_id)
    pruning.remove_unused_deals(tx, deal_ids)
    photos = pruning.idle_photo_deals(tx, now - PHOTO_DAYS * DAY)
    drop_photos(context, photos)
    counts = (
        pruning.remove_older(tx, SeenUpdate, "at", now - UPDATE_DAYS * DAY),
        pruning.remove_older(tx, Upload, "at", now - UPLOAD_DAYS * DAY),
        pruning.remove_older(tx, Viewer, "until", now),
        pruning.remove_older(tx, Total, "expires_at", now),
        pruning.remove_settled_messages(tx, long_ago),
        pruning.remove_unplayed_dailies(tx, long_ago),
    )
    return any((removed, abandoned, cards, photos, *counts))
