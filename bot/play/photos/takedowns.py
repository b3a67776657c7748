"""Removes a player's photo from the games and messages that show it, when someone asks.

The games on that photo go on with a picture from the gallery.
"""

from bot.pictures.intake import Cuts
from bot.play import questions
from bot.play.act import Act
from bot.play.cards import withdrawals
from bot.play.games import deals, sources
from bot.play.photos import clearings, own_pictures, swaps
from bot.play.refusals import InvalidRequest, NoPhoto, NotYourPhoto, PhotoNotKept, TakenDown
from storage import jobs, queries
from storage.schema import Chat, Deal, Game, OwnPicture, PhotoCopy, Takedown
from storage.transaction import Transaction

# If /takedown replies to nothing, an admin is offered the photos of at least this many games.
RECENT_GAMES = 50
# Anyone else is offered their own photos, taken from this many of the latest deals on them.
RECENT_POSTS = 200

# A use of a photo is anything that holds or shows it.
Use = Deal | OwnPicture | PhotoCopy


def ask_about_latest_photo(act: Act) -> None:
    """Ask the actor whether to take down the photo that was played most recently in this chat.

    Only photos that the actor may take down are considered.
    """
    if offered := _photos_to_offer(act):
        ask_about_deal(act, offered[0].id)
    elif queries.recent_photo_deals(act.tx, act.chat.id, act.topic, RECENT_GAMES):
        raise NotYourPhoto
    else:
        raise NoPhoto


def ask_about_deal(act: Act, deal_id: int) -> None:
    """Ask the actor to confirm that they want the photo used in a deal taken down.

    The question also offers the photo that was dealt before it, in case that was meant.
    """
    deal = act.tx.find(Deal, id=deal_id)
    if deal is None or not sources.has_photo(deal):
        raise PhotoNotKept
    is_here = act.chat.id in _chats_of(act.tx, deal)
    is_theirs = act.has_posted(deal) and (is_here or not act.chat.is_group)
    if not (is_theirs or (is_here and _is_admin(act))):
        raise NotYourPhoto
    earlier_ids = (
        other.id
        for other in _photos_to_offer(act)
        if other.id < deal.id and other.picture_hash != deal.picture_hash
    )
    questions.ask(
        act,
        "take_down",
        subject=next(earlier_ids, 0),
        user_id=deal.poster,
        picture_hash=deal.picture_hash,
    )


def ask_about_message(act: Act, message_id: int) -> None:
    """Ask the actor whether to take down the photo on one of the bot's messages.

    A message that shows no photo, or several, is refused.
    """
    copies = act.tx.all(PhotoCopy, chat_id=act.chat.id, telegram_id=message_id)
    if len(copies) != 1:
        raise NoPhoto
    ask_about_photo(act, [copies[0].picture_hash], copies[0].poster, message_id, _is_admin(act))


def take_down(act: Act, question_id: int) -> None:
    """Take down a photo, once the actor has said yes to the confirmation question `question_id`.

    An admin's takedown holds in their group. A poster's holds wherever they posted the photo.
    """
    tx, question = act.tx, questions.check_may_answer(act, question_id)
    if question.kind != "take_down" or (picture_hash := question.picture_hash) is None:
        raise InvalidRequest
    is_admin = _is_admin(act)
    _check_may_take_down(act, picture_hash, question.user_id, is_admin)
    hashes = [picture_hash, *(question.other_parts or [])]
    uses = [use for each in hashes for use in _uses(tx, each)]
    chosen = [
        use
        for use in uses
        if act.has_posted(use) or (is_admin and act.chat.id in _chats_of(tx, use))
    ]
    covered = _with_same_deals(chosen, uses)
    posted_in = (
        chat_id for use in filter(act.has_posted, covered) for chat_id in _chats_of(tx, use)
    )
    for chat_id in sorted({act.chat.id, *posted_in}):
        if tx.get(Chat, chat_id).is_group:
            tx.add_if_new(Takedown(chat_id=chat_id, picture_hash=picture_hash))
    for use in covered:
        if isinstance(use, OwnPicture):
            own_pictures.remove(tx, use)
    dealt = [use for use in covered if isinstance(use, Deal)]
    swaps.swap_photos(act, dealt)
    withdrawals.withdraw_surprises(act, dealt)
    clearings.announce_removal(tx, hashes)
    ban = tx.find(Takedown, chat_id=act.chat.id, picture_hash=picture_hash)
    copies = [use for use in covered if isinstance(use, PhotoCopy)]
    clearings.begin(act, "takedown", copies, takedown_id=ban.id if ban else None)
    jobs.request(tx, "wipe", 0, act.now)


def allow_photo(act: Act, takedown_id: int) -> None:
    """Allow a photo that was taken down to be played in this group again, if the actor is an admin.

    What was deleted stays deleted.
    """
    act.check_group_admin()
    act.tx.remove(Takedown, id=takedown_id, chat_id=act.chat.id)


# The functions below are internal to `bot.play`. Their callers must check the game's rules first.


def ask_about_photo(
    act: Act, hashes: list[str], poster: int | None, message_id: int | None, is_admin: bool
) -> None:
    """Ask the actor to confirm that they want a photo taken down, given its parts' hashes.

    `poster` is the user who posted the photo, and `message_id` is the message in this chat that
    shows it.
    """
    picture_hash, *other_parts = hashes
    _check_may_take_down(act, picture_hash, poster, is_admin)
    questions.ask(
        act,
        "take_down",
        user_id=poster,
        picture_hash=picture_hash,
        other_parts=other_parts,
        reply_to=message_id,
    )


def check_not_taken_down(act: Act, cuts: Cuts) -> None:
    """Refuse a photo if any part of it has been taken down in the actor's chat."""
    for square in cuts.squares.values():
        if ban := act.tx.find(Takedown, chat_id=act.chat.id, picture_hash=deals.hash_of(square)):
            raise TakenDown(ban.id)


def hashes_of(act: Act, cuts: Cuts, poster: int | None) -> list[str]:
    """Return the hashes of a photo's crops. Those that this chat or `poster` uses come first."""

    def is_unused(picture_hash: str) -> bool:
        return not any(
            act.chat.id in _chats_of(act.tx, use) or (poster and use.poster == poster)
            for use in _uses(act.tx, picture_hash)
        )

    return sorted(dict.fromkeys(map(deals.hash_of, cuts.squares.values())), key=is_unused)


def _check_may_take_down(act: Act, picture_hash: str, poster: int | None, is_admin: bool) -> None:
    """Refuse to take down a photo unless the actor is an admin or posted the photo.

    A poster is refused too if the group is using only other people's posts of the same file.
    """
    if is_admin:
        return
    uses = _uses(act.tx, picture_hash) if act.chat.is_group else []
    here = [use for use in uses if act.chat.id in _chats_of(act.tx, use)]
    if poster != act.known_player.telegram_id or (here and not any(map(act.has_posted, here))):
        raise NotYourPhoto


def _is_admin(act: Act) -> bool:
    """Tell whether the chat is a group and the actor is one of its admins.

    A private chat's owner doesn't count, since their board may show another's photo from a race.
    """
    return act.chat.is_group and act.is_admin()


def _photos_to_offer(act: Act) -> list[Deal]:
    """List the photos that the actor may take down in this chat, newest first.

    Each photo is represented by the latest deal that used it.
    """
    tx, dealt = act.tx, []
    if _is_admin(act):
        dealt = queries.recent_photo_deals(tx, act.chat.id, act.topic, RECENT_GAMES)
    if not dealt:
        posted = tx.latest(Deal, RECENT_POSTS, poster=act.user_id)
        dealt = [d for d in posted if not act.chat.is_group or act.chat.id in _chats_of(tx, d)]
    latest: dict[str, Deal] = {}
    for deal in dealt:
        latest.setdefault(deal.picture_hash, deal)
    return list(latest.values())


def _uses(tx: Transaction, picture_hash: str) -> list[Use]:
    """Return every row that uses a photo: deals, groups' saved pictures, and
    messages that show it.
    """
    picture_id = queries.picture_id(tx, picture_hash)
    dealt = [deal for deal in tx.all(Deal, picture_id=picture_id) if sources.has_photo(deal)]
    copies = tx.all(PhotoCopy, picture_hash=picture_hash)
    return [*dealt, *tx.all(OwnPicture, picture_id=picture_id), *copies]


def _with_same_deals(chosen: list[Use], uses: list[Use]) -> list[Use]:
    """Extend the list of rows from which a photo will be taken down, to cover whole deals.

    The result is `chosen`, plus all rows in `uses` that belong to the same deals. A deal and the
    messages that show it are always taken down together.
    """
    deal_ids, own = set(map(_deal_id_of, chosen)) - {None}, set(chosen)
    return [use for use in uses if use in own or _deal_id_of(use) in deal_ids]


def _deal_id_of(use: Use) -> int | None:
    if isinstance(use, OwnPicture):
        return None
    return use.id if isinstance(use, Deal) else use.deal_id


def _chats_of(tx: Transaction, use: Use) -> set[int]:
    """Return the ids of the chats in which a photo was used, given one row that uses the photo.

    A photo in a race counts as used in the chat that started the race, even if the players solved
    the puzzle in their private chats.
    """
    if isinstance(use, OwnPicture):
        return {use.chat_id}
    if isinstance(use, PhotoCopy):
        return {use.group_id} if use.group_id else set()
    of_scoreboards = {scoreboard.chat_id for scoreboard in swaps.scoreboards_of(tx, use)}
    return of_scoreboards or {game.chat_id for game in tx.all(Game, deal_id=use.id)}
