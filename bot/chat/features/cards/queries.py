"""Answers an inline query, which is what someone types after the bot's name in any chat.

Nothing here writes to the database. The query's words are parsed like the arguments of /newgame,
and the results are drafts of cards.
"""

from dataclasses import dataclass

from bot import play
from bot.chat.botapi.client import Api
from bot.chat.features import arguments
from bot.chat.features.cards import view
from bot.chat.features.cards.sending import GAME_MARK
from bot.chat.features.words import Words
from bot.chat.messages import calls
from bot.chat.messages.content import public_media
from bot.chat.request import ChatRequest
from bot.pictures.numbers import NUMBERS
from bot.play import card_state
from bot.play.act import Context
from bot.play.refusals import REFUSALS, DeadLink
from bot.texts import cards as card_texts
from bot.texts import wording
from bot.texts.language import Language
from bot.texts.markup import plain
from bot.texts.refusals import reason
from bot.texts.spellings import fold
from storage.schema import Card, CardKind

# An answer has at most this many results. Telegram asks for more as the list is scrolled.
PAGE = 20


@dataclass(frozen=True)
class Answer:
    """The answer to an inline query."""

    # Each result is in the Bot API's JSON.
    results: list[dict[str, object]]
    # This labels the button above the results, which opens the bot's own chat.
    note: str
    next_offset: str = ""


def answer(request: ChatRequest, text: str, offset: int, name: str) -> Answer:
    """Return the cards that an inline query asks for.

    `name` is the name of the person who is typing, which the cards show as their sender. It is
    passed in because that person may not be in the database.
    """
    say = request.say
    try:
        play.check_room_for_card(request, request.player_id)
        if card := _named_card(request, text):
            sender = card_texts.sender_of(request.tx, say, card) or name
            return Answer([result_of(request, request.api, say, card, sender)], _usual_note(say))
        wanted, note = _wanted(request, text)
        cards = [_draft(request, *each) for each in wanted[offset : offset + PAGE]]
    except REFUSALS as refusal:
        return Answer([], plain(reason(say, refusal)))
    results = [result_of(request, request.api, say, card, name) for card in cards]
    return Answer(results, note, str(offset + PAGE) if len(wanted) > offset + PAGE else "")


def result_of(
    context: Context, api: Api, say: Language, card: Card, sender: str | None
) -> dict[str, object]:
    """Return a card as an inline result, whose id is the card's link."""
    content = view.fresh(context, api, say, card, sender)
    # Use a Together card's cover as its thumbnail. Each card's own picture shows a different board,
    # whereas Telegram can reuse a cover that it has already fetched.
    is_together = card.kind == "together"
    thumbnail = public_media(context, api, view.cover_of(context, card)) if is_together else None
    title = plain(card_texts.heading(say, card, None if card.kind != "surprise" else sender))
    description = plain(view.describe(context, say, card))
    return calls.inline_result(card.link, title, description, content, thumbnail)


def _usual_note(say: Language) -> str:
    return plain(say("🎁 Send a photo of your own"))


def _named_card(request: ChatRequest, text: str) -> Card | None:
    """Return the one card that a button's query names, or None if the query is made of words."""
    number = text.removeprefix(GAME_MARK)
    if number != text and number.isascii() and number.isdigit() and len(number) < 16:
        return play.draft_after(request, int(number))
    if not play.is_card_link(text):
        return None
    card = card_state.find(request, text)
    # Only its sender may send a Together card, because each one is a game that counts against the
    # sender's limit. Anyone may pass on the other kinds.
    if card.sender_id is None or (card.kind == "together" and card.sender_id != request.player_id):
        raise DeadLink
    return card


def _wanted(request: ChatRequest, text: str) -> tuple[list[tuple[CardKind, Words]], str]:
    """Return the kind and options of each card that a query's words ask for, and a note.

    The note labels the button above the results, and may say what is wrong with the words.
    """
    say = request.say
    words, faults = arguments.read(request, "send", text, arguments.OF_A_CARD)
    names = [words["picture"]] if "picture" in words else [NUMBERS, *request.gallery.names()]
    note = _usual_note(say)
    if faults:
        # The last word may be unfinished, so look for pictures whose titles begin with it.
        begun = fold(text).rpartition(" ")[2]
        titled = [name for name in names if fold(wording.title(say, name, 99)).startswith(begun)]
        names = titled or names
        note = note if titled else plain(faults[0].reason.splitlines()[0].striptags())
    kind = words.pop("card", None)
    # Without APP_URL, a Together card has no picture and shows its board only as buttons. Only the
    # numbered puzzle can be played that way.
    shareable = names if request.api.app_url else [NUMBERS]
    races: list[tuple[CardKind, Words]] = [("race", words | {"picture": name}) for name in names]
    boards: list[tuple[CardKind, Words]] = [
        ("together", words | {"picture": name}) for name in shareable
    ]
    daily: list[tuple[CardKind, Words]] = [("daily", {})]
    match kind:
        case "race":
            return races, note
        case "together":
            return boards, note
        case "daily":
            return daily, note
        case None:
            is_narrowed = words or len(names) <= len(request.gallery.names())
            first = [] if is_narrowed else daily
            # List only one Together card. `boards` begins with the numbered puzzle, so take the
            # second if there is one.
            return [*first, *races[:1], *(boards[1:2] or boards), *races[1:]], note


def _draft(request: ChatRequest, kind: CardKind, words: Words) -> Card:
    if kind == "daily":
        return play.draft_daily(request)
    return play.draft_card(request, kind, arguments.game_options(words))
