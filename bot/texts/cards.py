"""The words on a card, and those about cards that the chat and the Mini App share."""

from markupsafe import Markup

from bot.play import card_state
from bot.play.act import Context
from bot.texts import results, wording
from bot.texts.language import Language
from bot.texts.markup import dotted, name_of
from storage.schema import Card, Deal, Game
from storage.transaction import Transaction

_MARKS = {"race": "🏁", "surprise": "🎁", "together": "🤝", "daily": "📅"}


def heading(say: Language, card: Card, sender: str | None) -> Markup:
    """Return the line that says what a card is and who sent it, if that is known."""
    match card.kind:
        case "race":
            return say("🏁 A race from {name}", name=sender) if sender else say("🏁 Race")
        case "surprise":
            return say("🎁 A surprise from {name}", name=sender or say("Someone"))
        case "together":
            return say("🤝 Solve it with {name}", name=sender) if sender else say("🤝 Together")
        case "daily":
            return say("📅 The daily, from {name}", name=sender) if sender else say("📅 Daily")


def sender_of(tx: Transaction, say: Language, card: Card, width: int = 16) -> str | None:
    """Return the name of a card's sender, or None if they are not on record."""
    return name_of(tx, say, card.sender_id, width) if card.sender_id else None


def short_heading(tx: Transaction, say: Language, card: Card) -> Markup:
    """Return the few words that stand over the board of a game which was opened from a card."""
    if sender := sender_of(tx, say, card, 11):
        return Markup("{} {}").format(_MARKS[card.kind], say("From {name}", name=sender))
    return heading(say, card, None)


def aim(tx: Transaction, say: Language, card: Card) -> Markup | None:
    """Return the line that challenges players to beat the result on a card, or None without one.

    If the result is proved to be the fewest moves, the line asks them to match it. A result that
    had hints is marked with 💡. A daily's card never has this line.
    """
    win = tx.find(Game, id=card.win_id) if card.kind != "daily" else None
    if win is None:
        return None
    deal = tx.get(Deal, win.deal_id)
    moves = wording.moves(say, win.moves) + results.hint_mark(tx, win, win.starter_id)
    if deal.is_par_fewest and win.moves == deal.par:
        return say("Match {moves}, the fewest possible", moves=moves)
    return say("To beat: {moves}", moves=moves)


def entry(context: Context, say: Language, card: Card) -> Markup:
    """Describe a card in its sender's list, as in "🏁 Reef · 3×3 · Dec 25"."""
    day = wording.day_name(say, card_state.day_of(context, card))
    if card.kind == "daily":
        return dotted(say("📅 Daily"), day)
    deal = card_state.deal_of(context.tx, card)
    name = card.picture_name or (deal.picture_name if deal else None)
    title = wording.title(say, None if card.kind == "surprise" else name)
    return dotted(Markup("{} {}").format(_MARKS[card.kind], title), wording.grid(card.size), day)


def sending_label(say: Language, sent_as: card_state.Sending) -> Markup:
    """Return the label of the button that sends a won game as a card."""
    return say("Send one back") if sent_as == "answer" else say("Send to a friend")


def photo_warning(say: Language) -> Markup:
    """Return what a player is told before their photo is made into a surprise."""
    return say(
        "Anyone who gets the card can solve it and see your photo. You can withdraw the card, but"
        " its blurred picture can’t be recalled from every copy."
    )


def withdrawal_warning(say: Language) -> Markup:
    return say("Withdrawing a card ends its game in every chat. This can’t be undone.")
