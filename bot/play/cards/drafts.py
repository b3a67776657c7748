"""Drafts the cards that a player asks to send.

A draft has its link but is not stored, so these functions can run in a transaction that only reads.
"""

from dataclasses import replace
from typing import get_args

from bot.base.clock import DAY
from bot.pictures.numbers import NUMBERS, USUAL_SIZE
from bot.play import calendar
from bot.play.act import Act, Context
from bot.play.cards import card_state, links
from bot.play.contests import contest_state
from bot.play.games import sources, state
from bot.play.games.deals import GameOptions
from bot.play.refusals import InvalidRequest, NoPictures, NotSendable, PictureGone, TooManyCards
from bot.puzzle.board import SIZES
from storage import queries
from storage.schema import Card, CardKind, Deal, Level

# A player may have this many cards that have neither expired nor been withdrawn.
MOST_CARDS = 200


def draft_card(act: Act, kind: CardKind, options: GameOptions) -> Card:
    """Draft a race card or a Together card.

    Unless the options say otherwise, the picture is random and the size and level are the chat's.
    """
    names = act.gallery.names()
    if not (names or options.picture):
        raise NoPictures
    name = options.picture or act.rng.choice(names)
    if name != NUMBERS and name not in names:
        raise PictureGone
    size = options.size or (USUAL_SIZE if name == NUMBERS else act.chat.size)
    level = options.level or act.chat.level
    if kind not in ("race", "together") or size not in SIZES or level not in get_args(Level):
        raise InvalidRequest
    return draft(act, kind, size, level, picture_name=name)


def draft_daily(act: Act) -> Card:
    """Draft the card of today's puzzle, with the actor's result if they have a place in it."""
    daily = contest_state.daily_of(act.tx, calendar.day_of(act.now, act.zone))
    win = contest_state.ranked_game(act.tx, daily, act.player_id) if daily else None
    return draft(act, "daily", 3, "hard", win_id=win.id if win else None)


def draft_after(act: Act, game_id: int) -> Card:
    """Draft the card that sends one of the actor's wins to another chat.

    A race on a photo is refused here, because it must be stored by `cards.prepare_surprise`.
    """
    game = state.game_here(act, game_id)
    deal = act.tx.get(Deal, game.deal_id)
    match card_state.sending_of(act, game):
        case "daily":
            return draft_daily(act)
        case "answer":
            # The answer has another picture, unless it is the numbered puzzle.
            others = [name for name in act.gallery.names() if name != deal.picture_name]
            is_numbers = deal.picture_name == NUMBERS or not others
            name = NUMBERS if is_numbers else act.rng.choice(others)
            return draft_card(act, "race", GameOptions(name, deal.size, deal.level))
        case "race" if not sources.has_photo(deal):
            return draft(act, "race", deal.size, deal.level, deal.picture_name, game.id)
        case _:
            raise NotSendable


def check_room_for_card(context: Context, sender_id: int | None) -> None:
    """Refuse if a player has as many cards as they may have."""
    since = context.now - card_state.CARD_DAYS * DAY
    if sender_id and queries.count_cards(context.tx, sender_id, since) >= MOST_CARDS:
        raise TooManyCards


# The functions below are internal to `bot.play`. Their callers must check the game's rules first.


def draft(
    act: Act,
    kind: CardKind,
    size: int,
    level: Level,
    picture_name: str | None = None,
    win_id: int | None = None,
) -> Card:
    """Return an unstored card from the actor, with a new link."""
    card = Card(
        chat_id=0,
        link="",
        kind=kind,
        sender_id=act.player_id,
        picture_name=picture_name,
        size=size,
        level=level,
        win_id=win_id,
        made_at=act.now,
    )
    return replace(card, link=links.write(act, card))
