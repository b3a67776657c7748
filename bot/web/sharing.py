"""The Mini App's replies about cards: making one to share, and listing those that were sent."""

from msgspec import UNSET

from bot import play
from bot.engine.access import Actor
from bot.play import GameOptions, card_state
from bot.play.act import Act
from bot.play.refusals import TelegramNotReached
from bot.texts import cards as card_texts
from bot.texts import results
from bot.texts.language import Language
from bot.texts.markup import plain
from bot.web.access import Access
from bot.web.protocol import CardsReply, CardsRequest, ShareReply, ShareRequest
from storage.schema import Card


async def share(access: Access, actor: Actor, say: Language, request: ShareRequest) -> ShareReply:
    """Make a card, and return each way that there is to send it.

    If the card would share a photo, only a warning is returned, until the request has `is_sure`.
    """
    if not access.courier.is_ready():
        raise TelegramNotReached

    def make(act: Act) -> tuple[Card, str] | None:
        if (card := _card(act, request)) is None:
            return None
        act.spend("cards", 1)
        play.check_room_for_card(act, None if card.id else card.sender_id)
        sender = card_texts.sender_of(act.tx, say, card)
        return card, card_texts.heading(say, card, sender)

    if (made := await access.engine.run(actor, make)) is None:
        return ShareReply(request.id, warning=plain(card_texts.photo_warning(say)))
    (card, heading), courier = made, access.courier
    if card.kind == "together":
        # A Together card can be played only as an inline message, so its link opens the bot's chat,
        # where a button sends that message.
        url = access.deep_link(f"start={card.link}")
    else:
        url = results.share_url(courier.play_link(card.link), heading)
    prepared = await courier.prepare(actor.chat_id, say, card.link) if request.may_prepare else None
    query = card.link if courier.is_on() else UNSET
    return ShareReply(request.id, prepared=prepared or UNSET, query=query, url=url)


def _card(act: Act, request: ShareRequest) -> Card | None:
    """Return the card that a request asks for, or None if its player must first be warned."""
    match request.kind:
        case "race" | "together":
            return play.draft_card(act, request.kind, GameOptions(request.picture, act.chat.size))
        case "daily":
            return play.draft_daily(act)
        case "game" if not play.needs_preparing(act, request.subject):
            return play.draft_after(act, request.subject)
        case "game":
            return play.prepare_surprise(act, request.subject) if request.is_sure else None
        case "upload":
            return play.prepare_upload(act, request.subject) if request.is_sure else None


def cards(act: Act, say: Language, request: CardsRequest) -> CardsReply:
    """Withdraw what a request names, if anything, and list the player's remaining cards."""
    if request.withdraw == 0:
        play.withdraw_cards(act)
    elif request.withdraw:
        play.withdraw_card(act, request.withdraw)
    sent = card_state.sent_by(act, act.known_player.id)
    listed = [(card.id, plain(card_texts.entry(act, say, card))) for card in sent]
    return CardsReply(request.id, listed, plain(card_texts.withdrawal_warning(say)))
