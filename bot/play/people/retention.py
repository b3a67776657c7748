"""Deletes expired data, and all data about a user who asks to be forgotten."""

from dataclasses import replace

from bot.base.clock import DAY, SECOND
from bot.play import questions
from bot.play.act import Act, Context, act_in
from bot.play.cards import card_state, withdrawals
from bot.play.changes import (
    EntrantChanged,
    GameChanged,
    RightsChanged,
    ScoreboardChanged,
    ViewersChanged,
)
from bot.play.contests import daily_posts, entrants, races, scoreboards
from bot.play.games import turns
from bot.play.games.deals import drop_photos
from bot.play.people import chats, membership, namesakes
from bot.play.photos import clearings, own_pictures, swaps
from bot.play.points import payouts
from bot.play.refusals import NeedsPlayer
from storage import jobs, pruning
from storage.jobs import BETWEEN_STEPS
from storage.schema import (
    Card,
    Chat,
    Clearing,
    Contest,
    Credit,
    Deal,
    Entrant,
    Game,
    Job,
    Match,
    OwnPicture,
    PhotoCopy,
    Player,
    Question,
    Scoreboard,
    Seat,
    SeenUpdate,
    Upload,
    Viewer,
)
from storage.transaction import NULL

# A photo is deleted this many days after it was last played.
PHOTO_DAYS = 7
# A game that was not won, or a past contest's scoreboard, is deleted after this many days.
UNFINISHED_DAYS = 30
# A chat that has removed the bot is deleted after this many days.
REMOVED_CHAT_DAYS = 30
# A handled update is remembered for this many days. Telegram stops resending one after a day.
UPDATE_DAYS = 2
UPLOAD_DAYS = 1
# The database's log is wiped this long after a deletion, so that many can share one wipe.
WIPE_AFTER = 10 * SECOND
# A forgotten player is taken off the messages of this many of their latest matches.
RECENT_MATCHES = 50


def forget_player(act: Act, message_id: int | None = None) -> Clearing:
    """Delete all data about the actor, and start removing their photos from the bot's messages.

    The removal needs their private chat's row, so `forget_chat` deletes that row afterwards. The
    report on the removal will take the place of the message `message_id`.

    A long history is deleted in steps, by a job that calls `forget_player` again for each step. The
    player's row stays until the last step.
    """
    tx = act.tx
    if (user_id := act.user_id) is None:
        raise NeedsPlayer
    chats.lock_chats_of(tx, user_id)
    private_chat = membership.find_chat(tx, user_id)
    private_id = private_chat.id if private_chat else None
    if act.player and _shorten_history(act, act.player, private_id):
        waiting = clearings.begin(act, "forget", [], message_id=message_id, waits=True)
        jobs.request(tx, "forget", waiting.id, act.now + BETWEEN_STEPS, user_id)
        return waiting
    copies = _forget_photos(act, user_id)
    if act.player:
        withdrawals.withdraw_all(act, act.player)
        namesakes.note_gone(tx, act.player)
        _forget_games(act, act.player, private_id)
    if private_chat:
        daily_posts.cancel_daily(tx, private_chat.id)
        races.close_all_in(act, private_chat.id)
        chats.empty(tx, private_chat)
        # Others' photos go too, since no takedown could reach them once the chat is forgotten.
        copies += tx.all(PhotoCopy, chat_id=private_chat.id)
    questions.close_all(
        tx, [*tx.all(Question, requester=user_id), *tx.all(Question, user_id=user_id)]
    )
    for job in tx.all(Job, requester=user_id):
        tx.change(job, requester=0)
    if act.player:
        tx.remove(Upload, player_id=act.player.id)
        tx.remove(Player, id=act.player.id)
    tx.emit(RightsChanged(user_id))
    jobs.request(tx, "wipe", 0, act.now + WIPE_AFTER)
    return clearings.begin(
        act, "forget", copies, message_id=message_id, forgotten_chat_id=private_id
    )


def continue_forgetting(context: Context, clearing_id: int, user_id: int) -> None:
    """Take the next step of a /forgetme. The clearing `clearing_id` says where to report on it."""
    tx = context.tx
    if waiting := tx.find(Clearing, id=clearing_id):
        tx.remove(Clearing, id=waiting.id)
        player = tx.find(Player, telegram_id=user_id)
        act = act_in(context, tx.get(Chat, waiting.chat_id), waiting.topic, player)
        forget_player(replace(act, user_id=user_id), waiting.message_id)


def is_being_forgotten(act: Act) -> bool:
    """Tell whether the actor has confirmed /forgetme, and their long history is being deleted."""
    return act.tx.find(Job, requester=act.user_id, kind="forget") is not None


def forget_chat(context: Context, chat_id: int) -> None:
    """Delete the private chat of a player whose data was erased.

    The chat stays while photos are still being removed from its messages, or if its player has come
    back meanwhile.
    """
    tx, chat = context.tx, context.tx.find(Chat, id=chat_id, is_group=False)
    if chat is None or tx.find(Player, telegram_id=chat.telegram_id):
        return
    if not tx.find(Clearing, forgotten_chat_id=chat.id):
        chats.delete(tx, chat)
        jobs.request(tx, "wipe", 0, context.now + WIPE_AFTER)


def _shorten_history(context: Context, player: Player, private_id: int | None) -> bool:
    """Delete part of a player's history and return True, if it is too long to delete at once."""
    if private_id and pruning.remove_some_games(context.tx, private_id):
        return True
    return pruning.disown_some_slides(context.tx, player.id)


def _forget_photos(context: Context, user_id: int) -> list[PhotoCopy]:
    """Delete the photos that a user has posted, and return the rows of the sent
    messages that still show them.
    """
    tx = context.tx
    dealt, copies = tx.all(Deal, poster=user_id), tx.all(PhotoCopy, poster=user_id)
    swaps.swap_photos(context, dealt)
    for own in tx.all(OwnPicture, poster=user_id):
        own_pictures.remove(tx, own)
    tx.remove(Upload, poster=user_id)
    clearings.announce_removal(tx, [copy.picture_hash for copy in copies])
    return [tx.change(copy, poster=None) for copy in copies]


def _forget_games(context: Context, player: Player, private_id: int | None) -> None:
    """Take a player out of every match and turn queue, and redraw whatever shows their name."""
    tx = context.tx
    for entrant in tx.latest(Entrant, RECENT_MATCHES, player_id=player.id):
        entrants.take_out(context, entrant, EntrantChanged)
        for race in tx.all(Contest, match_id=entrant.match_id):
            for scoreboard in tx.all(Scoreboard, contest_id=race.id):
                tx.emit(ScoreboardChanged(scoreboard.id))
    for seat in tx.all(Seat, player_id=player.id):
        turns.leave(tx, seat)
    for game in tx.all(Game, mover_id=player.id, status="playing"):
        tx.emit(GameChanged(game.id))
    for game in tx.all(Game, chat_id=private_id):
        scoreboards.emit_scoreboards(tx, game)
    for viewer in tx.all(Viewer, player_id=player.id):
        tx.emit(ViewersChanged(viewer.game_id))


def prune(context: Context) -> bool:
    """Delete one batch of expired data, and return whether there was any."""
    tx, now = context.tx, context.now
    long_ago = now - UNFINISHED_DAYS * DAY
    removed = pruning.removed_chats(tx, now - REMOVED_CHAT_DAYS * DAY) or pruning.empty_venues(tx)
    abandoned = pruning.abandoned_games(tx, long_ago)
    tx.lock_chats([*(chat.id for chat in removed), *(game.chat_id for game in abandoned)])
    for chat in removed:
        # A venue may have been given a card while its lock was awaited.
        if chat.is_venue and tx.latest(Card, 1, chat_id=chat.id):
            continue
        if not pruning.remove_some_games(tx, chat.id):
            chats.delete(tx, chat)
    for game in abandoned:
        # A game that was played while its chat's lock was awaited is abandoned no more.
        tx.remove(Game, id=game.id, touched_at=game.touched_at)
    deal_ids = {game.deal_id for game in abandoned}
    past = pruning.scoreboards_of_past_contests(tx, long_ago)
    for scoreboard in past:
        contest = tx.get(Contest, scoreboard.contest_id)
        tx.remove(Scoreboard, id=scoreboard.id)
        tx.remove(Credit, contest_id=contest.id, chat_id=scoreboard.chat_id)
        tx.remove(Match, id=contest.match_id)
        deal_ids.add(contest.deal_id)
    pruning.remove_unused_deals(tx, deal_ids)
    photos = pruning.idle_photo_deals(tx, now - PHOTO_DAYS * DAY)
    drop_photos(context, photos)
    # Nobody can ask to take down a copy that has lost its chat, its group and its poster.
    tx.remove(PhotoCopy, chat_id=NULL, group_id=NULL, poster=NULL)
    counts = (
        pruning.remove_older(tx, SeenUpdate, "at", now - UPDATE_DAYS * DAY),
        pruning.remove_older(tx, Upload, "at", now - UPLOAD_DAYS * DAY),
        pruning.remove_older(tx, Viewer, "until", now),
        pruning.remove_expired_listings(tx, now),
        pruning.remove_expired_totals(tx, now, payouts.CROWNED_PERIODS),
        pruning.remove_old_messages(tx, long_ago),
        pruning.remove_unplayed_dailies(tx, long_ago),
        pruning.remove_old_cards(tx, long_ago - card_state.CARD_DAYS * DAY, long_ago),
    )
    return any((removed, abandoned, past, photos, *counts))
