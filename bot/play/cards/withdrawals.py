"""Withdraws cards, which ends their games and has every known copy of them redrawn."""

from bot.play.act import Act, Context, act_in
from bot.play.cards import card_state
from bot.play.changes import CardEnded
from bot.play.contests import races, rules, scoreboards
from bot.play.games import lifecycle, sources, state
from bot.play.photos import swaps
from bot.play.refusals import DeadLink
from storage import queries
from storage.schema import Card, Chat, Contest, Deal, Player


def withdraw_card(act: Act, card_id: int) -> None:
    """Withdraw one of the actor's cards, in every chat that it was sent to."""
    card = act.tx.find(Card, id=card_id, sender_id=act.known_player.id)
    if card is None:
        raise DeadLink
    _withdraw(act, act.tx.all(Card, link=card.link, is_withdrawn=False), act.chat)


def withdraw_cards(act: Act) -> None:
    """Withdraw all of the actor's cards, including any whose link nobody has used yet."""
    withdraw_all(act, act.known_player, act.chat)


# The functions below are internal to `bot.play`. Their callers must check the game's rules first.


def withdraw_all(context: Context, sender: Player, report_in: Chat | None = None) -> None:
    """Withdraw every card that a player has sent.

    If a photo can't be removed from some messages, that is reported in the chat `report_in`.
    """
    _withdraw(context, queries.standing_cards(context.tx, sender.id), report_in)
    context.tx.change(sender, cards_withdrawn_at=context.now)


def withdraw_surprises(act: Act, dealt: list[Deal]) -> None:
    """Withdraw the surprises that are on any of these deals, whose photo has been taken down."""
    shown = [each for deal in dealt for each in swaps.scoreboards_of(act.tx, deal)]
    cards = [card_state.card_in(act.tx, each.chat_id, each.topic) for each in shown]
    _withdraw(act, [card for card in cards if card and not card.is_withdrawn], act.chat)


def _withdraw(context: Context, cards: list[Card], report_in: Chat | None) -> None:
    tx = context.tx
    tx.lock_chats(card.chat_id for card in cards)
    # A Together card may have moved to its own chat's venue while the locks were awaited.
    cards = [moved for card in cards if (moved := tx.find(Card, id=card.id))]
    tx.lock_chats(card.chat_id for card in cards)
    for card in cards:
        if game := state.running_in(tx, card.chat_id, card.id):
            lifecycle.end(context, game)
        if scoreboard := card_state.scoreboard_of(tx, card):
            chat = report_in or tx.get(Chat, card.chat_id)
            _end_race(act_in(context, chat), tx.get(Contest, scoreboard.contest_id))
            # Replace the token so that the link stops leading to the scoreboard. A daily puzzle
            # stays open after its card is withdrawn.
            tx.change(scoreboard, token=scoreboards.new_token())
        # The card is changed after its race, since a win locks the two in that order.
        tx.change(card, is_withdrawn=True)
        tx.emit(CardEnded(card.id))


def _end_race(act: Act, contest: Contest) -> None:
    """Close a card's race, and take any photo off its players' boards. A daily is left alone."""
    if rules.is_daily(contest):
        return
    deal = act.tx.get(Deal, contest.deal_id)
    if sources.has_photo(deal):
        swaps.take_out_of_race(act, [deal])
    if race := act.tx.lock(Contest, id=contest.id, is_closed=False):
        races.close(act, race)
