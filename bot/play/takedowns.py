"""Takes a player's photo out of everything that shows it. Games go on with a gallery picture."""

from bot.play import deals, own_pictures, state
from bot.play.act import Act, Context
from bot.play.changes import CardChanged, GameChanged, PhotoRemoved
from bot.play.refusals import NoPhoto, NotYourPhoto, TakenDown
from storage import jobs, queries
from storage.schema import Card, Chat, Contest, Deal, Game, OwnPicture, Takedown
from storage.transaction import Transaction


def photo_to_take_down(act: Act) -> Deal:
    """When none is pointed at: the one in play here or last played, or else the player's own."""
    tx = act.tx
    going = (state.live_race(act), state.live_round(act), state.last_touched(act))
    shown = [tx.get(Deal, each.deal_id) for each in going if each]
    shown += filter(None, [queries.last_deal(tx, act.chat.id, act.topic)])
    photos = sorted((d for d in shown if d.photo_used_at is not None), key=lambda d: -d.id)
    if photos and _is_admin(act):
        return photos[0]
    posted = reversed(tx.all(Deal, poster=act.asker))
    own = (d for d in posted if not act.chat.is_group or act.chat.id in _chats_of(tx, d))
    if deal := next(own, None):
        return deal
    raise NotYourPhoto if photos else NoPhoto


def check_may_take_down(act: Act, deal_id: int) -> Deal:
    deal = act.tx.find(Deal, id=deal_id)
    if deal is None or deal.photo_used_at is None:
        raise TakenDown
    if not (act.has_posted(deal) or (act.chat.id in _chats_of(act.tx, deal) and _is_admin(act))):
        raise NotYourPhoto
    return deal


def take_down(act: Act, picture_hash: str) -> None:
    """An admin's word holds for their group, and a poster's wherever they posted it."""
    is_admin = _is_admin(act)
    if not (is_admin or any(map(act.has_posted, _uses(act.tx, picture_hash)))):
        raise NotYourPhoto
    carry_out(act, picture_hash, is_admin)


# Steps for the other modules of play, which check the rules first.


def carry_out(act: Act, picture_hash: str, is_admin: bool) -> None:
    tx, chat_ids, dealt = act.tx, {act.chat.id}, []
    uses = {use: _chats_of(tx, use) for use in _uses(tx, picture_hash)}
    here = [use for use, places in uses.items() if act.chat.id in places]
    if here and act.chat.is_group and not (is_admin or any(map(act.has_posted, here))):
        raise NotYourPhoto  # someone else has posted the same file
    for use, places in uses.items():
        if act.has_posted(use) or (is_admin and act.chat.id in places):
            chat_ids |= places if act.has_posted(use) else set()
            if isinstance(use, Deal):
                dealt.append(use)
            else:
                own_pictures.remove(tx, use)
    swap_photos(act, dealt)
    tx.emit(PhotoRemoved(picture_hash))  # a message can show it for longer than its deal has it
    for chat_id in chat_ids:
        if tx.get(Chat, chat_id).is_group:
            tx.add_if_new(Takedown(chat_id=chat_id, picture_hash=picture_hash))
    jobs.request(tx, "wipe", 0, act.now)


def swap_photos(context: Context, dealt: list[Deal]) -> None:
    tx = context.tx
    deals.drop_photos(context, dealt)
    for deal in dealt:
        tx.emit(PhotoRemoved(deal.picture_hash))
        for game in tx.all(Game, deal_id=deal.id):
            tx.emit(GameChanged(game.id))
        for card in _cards_of(tx, deal):
            tx.emit(CardChanged(card.id))


def check_not_taken_down(act: Act, square: bytes) -> None:
    if act.tx.find(Takedown, chat_id=act.chat.id, picture_hash=deals.hash_of(square)):
        raise TakenDown


def _is_admin(act: Act) -> bool:
    """Not in private, where a board may show another's photo from a race."""
    return act.chat.is_group and act.is_admin()


def _uses(tx: Transaction, picture_hash: str) -> list[Deal | OwnPicture]:
    picture_id = queries.picture_id(tx, picture_hash) or 0
    dealt = [deal for deal in tx.all(Deal, picture_id=picture_id) if deal.photo_used_at is not None]
    return [*dealt, *tx.all(OwnPicture, picture_id=picture_id)]


def _cards_of(tx: Transaction, deal: Deal) -> list[Card]:
    contest = tx.find(Contest, deal_id=deal.id)
    return tx.all(Card, contest_id=contest.id) if contest else []


def _chats_of(tx: Transaction, use: Deal | OwnPicture) -> set[int]:
    if isinstance(use, OwnPicture):
        return {use.chat_id}
    of_cards = {card.chat_id for card in _cards_of(tx, use)}
    return of_cards or {game.chat_id for game in tx.all(Game, deal_id=use.id)}
