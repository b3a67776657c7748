"""Stores a card and deals its puzzle, when the card is first used.

A card is played in a topic of a venue, and the topic's number is the card's id. All of a sender's
races share one venue, so their edits share one rate limit, however many are posted in one channel.
A Together card moves to the venue of the chat that it was sent to when its button is first pressed,
because only a press identifies that chat.
"""

from dataclasses import replace

from bot.base.clock import DAY, MINUTE
from bot.play import calendar
from bot.play.act import Act
from bot.play.cards import card_state, drafts
from bot.play.changes import CardFinished
from bot.play.contests import dailies, scoreboards
from bot.play.games import deals, lifecycle, sources, state
from bot.play.games.deals import DealtPicture, GameOptions
from bot.play.people import chats
from bot.play.photos import uploads
from bot.play.points import payouts
from bot.play.refusals import ContestOver, DeadLink, GameOver, InvalidRequest, NotSendable
from storage import jobs
from storage.schema import Card, Chat, Contest, Deal, Game, OutboxMessage, Player


def open_card(act: Act, link: str) -> Card:
    """Return the stored card that a link leads to, first making its contest if need be.

    From then on the link is the token of the card's scoreboard.
    """
    card = card_state.find(act, link)
    if card.kind == "together":
        raise InvalidRequest
    return card if card.id else _store(act, card)


def follow_card(act: Act, link: str) -> Game | None:
    """Open a card for someone who has followed its link, so that they can enter its contest.

    If the card is a race on one of the actor's own wins, return that won game, because they have
    already seen the deal. Otherwise return None.
    """
    card = open_card(act, link)
    is_race = card.kind != "daily"
    return act.tx.find(Game, id=card.win_id, chat_id=act.chat.id) if is_race else None


def note_sent(act: Act, link: str, inline_id: str) -> Card:
    """Record that the actor has sent a card as the inline message `inline_id`, and return the card.

    A card has no sender if it was drafted for someone who had no player row yet. The actor then
    becomes its sender.
    """
    card = card_state.find(act, link)
    if card.kind == "together":
        card = replace(card_state.find(act, link, inline_id), inline_id=inline_id)
    sender_id = card.sender_id or act.player_id
    if not card.id:
        return _store(act, replace(card, sender_id=sender_id))
    return act.tx.change(card, sender_id=sender_id)


def open_together(act: Act, link: str, inline_id: str) -> Game:
    """Return the game on a Together card whose button was pressed, dealing it if it has none."""
    tx, card = act.tx, card_state.find(act, link, inline_id)
    if card.kind != "together" or not act.chat.is_venue:
        raise InvalidRequest
    if card.chat_id == act.chat.id:
        # The card has had its first press, though the presser has not seen the redraw yet.
        if (game := state.running_in(tx, card.chat_id, card.id)) is None:
            raise GameOver
        return game
    if act.now >= card_state.ends_at(card):
        raise DeadLink
    if card.id:
        # Lock the venue that the card is leaving, and then read the card again, because it may have
        # been withdrawn during the wait for the lock.
        tx.lock_chats([card.chat_id])
        card = card_state.find(act, link, inline_id)
    elif tx.find(Card, inline_id=inline_id) or tx.latest(OutboxMessage, 1, inline_id=inline_id):
        # Refuse a message that is already in use. A client can send any link with a press, and
        # could otherwise take over another card's message.
        raise InvalidRequest
    else:
        drafts.check_room_for_card(act, card.sender_id)
        blank = replace(card, chat_id=act.chat.id, inline_id=inline_id)
        card = tx.ensure(blank, "link", "inline_id")
    tx.change(card, chat_id=act.chat.id)
    _speak_as_sender(act, act.chat, card)
    act = replace(act, topic=card.id)
    options = GameOptions(card.picture_name, card.size, card.level)
    picture = deals.choose_picture(act, options)
    deal = deals.deal(replace(act, rng=card_state.shuffler_of(card)), picture, options)
    game = replace(lifecycle.new_game(act, deal), starter_id=card.sender_id or act.player_id)
    return lifecycle.add_game(act, game, [])


def needs_preparing(act: Act, game_id: int) -> bool:
    """Tell whether sending one of the actor's games would send its photo, as a surprise."""
    game = state.game_here(act, game_id)
    is_answer = card_state.sending_of(act, game) == "answer"
    return sources.has_photo(act.tx.get(Deal, game.deal_id)) and not is_answer


def prepare_surprise(act: Act, game_id: int) -> Card:
    """Store a surprise card on the photo of one of the actor's games.

    If the game is a win that can be sent as a race, the surprise has the same starting board.
    """
    game = state.game_here(act, game_id)
    deal = act.tx.get(Deal, game.deal_id)
    is_win = card_state.sending_of(act, game) == "race"
    if act.chat.is_group or not (sources.has_photo(deal) and act.has_posted(deal)):
        raise NotSendable
    if not (is_win or card_state.is_own_photo(act.chat, deal)):
        raise NotSendable
    card = drafts.draft(act, "surprise", deal.size, deal.level, win_id=game.id if is_win else None)
    return _store(act, card, deals.picture_of(act.tx, deal))


def prepare_upload(act: Act, upload_id: int) -> Card:
    """Store a surprise on a photo that the actor has uploaded in the Mini App."""
    picture = uploads.take_picture(act, upload_id)
    return _store(act, drafts.draft(act, "surprise", act.chat.size, act.chat.level), picture)


# The functions below are internal to `bot.play`. Their callers must check the game's rules first.


def note_win(act: Act, game: Game) -> None:
    """Have a card's sender told of this win, if it is the first win by anyone but the sender."""
    card = card_state.card_of(act.tx, game) if game.is_first_attempt else None
    if card is None or card.has_finisher or card.is_withdrawn or act.is_one_of(card.sender_id):
        return
    if act.tx.lock(Card, id=card.id, has_finisher=False):
        act.tx.change(card, has_finisher=True)
        act.tx.emit(CardFinished(card.id, game.id))


def _store(act: Act, card: Card, photo: DealtPicture | None = None) -> Card:
    """Store a card in a venue, with its contest if it has one."""
    # A daily's card gets a venue of its own, as does a card with no sender. A venue has one table
    # for each daily, so two cards in one venue would show each other's players.
    is_apart = card.kind == "daily" or card.sender_id is None
    tx, name = act.tx, f"card {card.link}" if is_apart else f"sender {card.sender_id}"
    venue = chats.ensure_chat(tx, card_state.venue_id(name), True, act.chat.language, True)
    # Someone else may have stored the card while the venue's lock was awaited.
    if stored := tx.find(Card, link=card.link, inline_id=card.inline_id):
        return stored
    drafts.check_room_for_card(act, card.sender_id)
    _speak_as_sender(act, venue, card)
    card = tx.ensure(replace(card, chat_id=venue.id), "link", "inline_id")
    in_venue = replace(act, chat=venue, topic=card.id)
    match card.kind:
        case "race" | "surprise":
            _add_race(in_venue, card, _deal(in_venue, card, photo))
        case "daily":
            _add_daily(in_venue, card)
        case "together":
            pass
    return card


def _speak_as_sender(act: Act, venue: Chat, card: Card) -> None:
    """Give a venue the language of a card's sender, so that edits don't translate the card."""
    sender = act.tx.find(Player, id=card.sender_id)
    if private := sender and act.tx.find(Chat, telegram_id=sender.telegram_id):
        act.tx.change(venue, detected_language=private.language)


def _deal(act: Act, card: Card, photo: DealtPicture | None) -> Deal:
    """Store the deal for a card's race: a copy of the deal of the card's win, or else a new deal.

    The deal is copied so that a photo can be removed from the race while the win keeps it.
    """
    if win := act.tx.find(Game, id=card.win_id):
        act.spend("deals", 1)
        used_at = act.now if photo else None
        deal = act.tx.add(replace(act.tx.get(Deal, win.deal_id), photo_used_at=used_at))
    else:
        options = GameOptions(card.picture_name, card.size, card.level)
        deal = deals.deal(act, photo or deals.choose_picture(act, options), options)
    return act.tx.change(deal, is_surprise=photo is not None)


def _add_race(act: Act, card: Card, deal: Deal) -> None:
    """Store the race and the scoreboard of a card, which last for as long as its link."""
    minutes, ends_at = card_state.CARD_DAYS * DAY // MINUTE, card_state.ends_at(card)
    race = act.tx.add(Contest(deal_id=deal.id, minutes=minutes, ends_at=ends_at, is_sent=True))
    jobs.schedule(act.tx, "race_clock", race.id, race.ends_at)
    act.tx.change(scoreboards.add_scoreboard(act, race), token=card.link)


def _add_daily(act: Act, card: Card) -> None:
    """Store the scoreboard of a daily's card, which lists its sender and whoever follows it."""
    if card_state.day_of(act, card) != calendar.day_of(act.now, act.zone):
        raise ContestOver
    scoreboard = act.tx.change(dailies.daily_scoreboard(act), token=card.link)
    if card.sender_id:
        payouts.add_guest(act, scoreboard, card.sender_id)
