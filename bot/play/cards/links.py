"""Writes and reads a card's link, which describes the whole card and is signed.

A link can be handed out without storing anything, since the card is made from it when it is first
used. Links outlive a release, so neither the layout nor the order of `_FORMS` may change.
"""

import hmac
import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from itertools import accumulate, pairwise, product

from bot.pictures.gallery import key_of
from bot.pictures.numbers import NUMBERS
from bot.play.act import Context
from storage.schema import Card, CardKind, Level

CARD_MARK = "p_"
CARD_LINK = f"{CARD_MARK}[A-Za-z0-9_-]{{40}}"

_KINDS: tuple[CardKind, ...] = ("race", "together", "surprise", "daily")
_LEVELS: tuple[Level, ...] = ("easy", "classic", "hard")
# A card's form is its kind, size and level, and whether it carries a win.
_FORMS = list(product(_KINDS, (3, 4, 5, 6), _LEVELS, (False, True)))
# These are the widths in bytes of a link's fields: the form, the sender's id, the win's id or else
# the picture's key, the time and a random number. The signature follows the fields.
_WIDTHS = (1, 5, 5, 6, 4)
_SIGNATURE_BYTES = 9


def is_card_link(text: str) -> bool:
    return re.fullmatch(CARD_LINK, text) is not None


def write(context: Context, card: Card) -> str:
    """Return a new link for a card. No two are alike."""
    numbers = (
        _FORMS.index((card.kind, card.size, card.level, card.win_id is not None)),
        card.sender_id or 0,
        card.win_id or key_of(card.picture_name or ""),
        card.made_at,
        context.rng.getrandbits(32),
    )
    body = b"".join(number.to_bytes(width) for number, width in zip(numbers, _WIDTHS, strict=True))
    return CARD_MARK + urlsafe_b64encode(body + _signature(context, body)).decode()


def read(context: Context, link: str) -> Card | None:
    """Return the unstored card that a link describes, or None if the link is not one of ours.

    The card has no picture's name if it carries a win, or if its picture has left the gallery.
    """
    if not is_card_link(link):
        return None
    packed = urlsafe_b64decode(link.removeprefix(CARD_MARK))
    body, signature = packed[:-_SIGNATURE_BYTES], packed[-_SIGNATURE_BYTES:]
    if not hmac.compare_digest(signature, _signature(context, body)):
        return None
    bounds = pairwise(accumulate(_WIDTHS, initial=0))
    form, sender_id, subject, made_at, _ = (int.from_bytes(body[a:b]) for a, b in bounds)
    kind, size, level, has_win = _FORMS[form]
    names = [] if has_win else [NUMBERS, *context.gallery.names()]
    return Card(
        chat_id=0,
        link=link,
        kind=kind,
        sender_id=sender_id or None,
        picture_name=next((name for name in names if key_of(name) == subject), None),
        size=size,
        level=level,
        win_id=subject if has_win else None,
        made_at=made_at,
    )


def _signature(context: Context, body: bytes) -> bytes:
    return hmac.digest(context.signing_key, b"card " + body, "sha256")[:_SIGNATURE_BYTES]
