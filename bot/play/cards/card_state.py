"""Read-only lookups about cards, and about the venues in which they are played."""

from datetime import date
from hashlib import sha256
from random import Random
from typing import Literal

from bot.base.clock import DAY
from bot.pictures.numbers import NUMBERS
from bot.play import calendar
from bot.play.act import Context
from bot.play.cards import links
from bot.play.contests import contest_state, rules
from bot.play.games import sources
from bot.play.refusals import CardWithdrawn, DeadLink, PictureGone
from bot.puzzle import shuffles
from bot.puzzle.board import Board
from storage import queries
from storage.schema import FIRST_VENUE, Card, Chat, Contest, Deal, Game, Player, Scoreboard
from storage.transaction import Transaction

# A card's link can be followed for this many days.
CARD_DAYS = 7
# The list of a player's cards shows at most this many. Withdrawing all cards also withdraws the
# cards that are not listed.
MOST_LISTED = 8

# These are the cards that a win can be sent as: a race on the same deal, today's daily puzzle, or a
# race on a new deal that answers someone else's card.
Sending = Literal["race", "daily", "answer"]


def venue_id(name: str) -> int:
    """Return the number that stands in for a venue's Telegram id, given any text that names it."""
    return FIRST_VENUE - int.from_bytes(sha256(name.encode()).digest()[:7])


def ends_at(card: Card) -> int:
    """Return the time at which a card's link expires."""
    return card.made_at + CARD_DAYS * DAY


def day_of(context: Context, card: Card) -> date:
    """Return the day on which a card was made. A daily puzzle's card is for that day's puzzle."""
    return calendar.day_of(card.made_at, context.zone)


def find(context: Context, link: str, inline_id: str = "") -> Card:
    """Return the card that a link leads to, stored or not, or refuse if the link is dead.

    Each message of a Together card is a separate card, so `inline_id` says which one is meant.
    """
    tx = context.tx
    card = tx.find(Card, link=link, inline_id=inline_id) or links.read(context, link)
    # A surprise is stored as soon as it is made, so an unstored surprise has been deleted.
    if card is None or not (card.id or (card.kind != "surprise" and context.now < ends_at(card))):
        raise DeadLink
    sender = tx.find(Player, id=card.sender_id)
    if card.sender_id and (sender is None or card.made_at <= sender.cards_withdrawn_at):
        raise CardWithdrawn
    if tx.find(Card, link=link, is_withdrawn=True):
        raise CardWithdrawn
    if not card.id and card.win_id and tx.find(Game, id=card.win_id) is None:
        raise DeadLink
    if not card.id and card.kind == "together" and card.picture_name is None:
        raise PictureGone
    return card


def card_in(tx: Transaction, venue_row_id: int, topic: int) -> Card | None:
    """Return the card that is played in a venue's topic, or None. Only venues have cards."""
    return tx.find(Card, id=topic, chat_id=venue_row_id) if topic > 0 else None


def card_of(tx: Transaction, game: Game) -> Card | None:
    """Return the card by whose link a contest's game was entered, or None."""
    scoreboard = tx.find(Scoreboard, id=game.scoreboard_id)
    return card_in(tx, scoreboard.chat_id, scoreboard.topic) if scoreboard else None


def scoreboard_of(tx: Transaction, card: Card) -> Scoreboard | None:
    """Return a card's scoreboard. A Together card has none, and nor has an unstored card."""
    return tx.find(Scoreboard, chat_id=card.chat_id, topic=card.id) if card.id else None


def deal_of(tx: Transaction, card: Card) -> Deal | None:
    """Return the deal of a card's contest, or else the deal of the win that the card carries."""
    if scoreboard := scoreboard_of(tx, card):
        return tx.get(Deal, tx.get(Contest, scoreboard.contest_id).deal_id)
    win = tx.find(Game, id=card.win_id)
    return tx.get(Deal, win.deal_id) if win else None


def first_board(card: Card) -> Board:
    """Return a Together card's starting board, which is known even before its game is dealt."""
    shuffled = shuffles.shuffle(card.size, shuffles.Level(card.level), shuffler_of(card))
    return (shuffled.without_pocket() if card.picture_name == NUMBERS else shuffled).board


def shuffler_of(card: Card) -> Random:
    """Return a random generator seeded by a card's link, so that its shuffle is always the same."""
    return Random(card.link)


def sending_of(context: Context, game: Game) -> Sending | None:
    """Return the kind of card that a private win can be sent as, or None if it can't be sent.

    A deal that is still secret can't be sent. So a win on today's puzzle is sent as the daily, and
    a win on someone else's card is answered with a race on a new deal. A win on the player's own
    card can't be sent, and a photo can be sent only by its poster.
    """
    tx = context.tx
    deal, chat = tx.get(Deal, game.deal_id), tx.get(Chat, game.chat_id)
    if game.status != "won" or chat.is_group:
        return None
    contest = tx.find(Contest, id=game.contest_id)
    if contest and rules.kind_of(contest) == "sent":
        card = card_of(tx, game)
        return None if card and card.sender_id == game.starter_id else "answer"
    if contest and contest_state.is_secret(context, game):
        is_todays = rules.is_daily(contest) and rules.takes_players(contest, context.now)
        return "daily" if is_todays and game.score is not None else None
    # A private chat has the same Telegram id as its player.
    return "race" if not sources.has_photo(deal) or deal.poster == chat.telegram_id else None


def is_own_photo(chat: Chat, deal: Deal) -> bool:
    """Tell whether a deal in a private chat is on a photo that the chat's own player has sent."""
    return sources.source_of(deal) == "upload" and deal.poster == chat.telegram_id


def sent_by(context: Context, player_id: int) -> list[Card]:
    """Return the latest of the cards that a player has sent and not withdrawn, newest first."""
    return queries.standing_cards(context.tx, player_id, MOST_LISTED)
