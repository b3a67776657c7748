"""Describes the pictures on cards, and draws them from their descriptions.

An inline message can't be given an upload, so Telegram fetches its picture from a public address.
The address contains the picture's description and a signature. So any worker can serve it with
nothing stored, and nobody can forge the address of another picture.
"""

from hashlib import sha256

import msgspec
from itsdangerous import BadData, URLSafeSerializer
from msgspec import Struct

from bot.pictures import covers
from bot.pictures.boards import Marks, draw_board
from bot.pictures.gallery import Gallery
from bot.pictures.intake import SIDE
from bot.pictures.layout import Layout
from bot.pictures.numbers import NUMBERS, draw_numbers
from bot.pictures.picture import Picture
from bot.play import card_state, sources
from bot.puzzle.notation import read_board
from storage import queries
from storage.database import Database
from storage.schema import Card, StoredPicture


class _Art(Struct, frozen=True, array_like=True):
    """The base class of the descriptions of a card's picture."""


class Scramble(_Art, frozen=True, tag="scramble"):
    """A gallery picture's tiles, in a decorative order that gives away no game's board."""

    name: str
    size: int
    # The picture gets a badge of two people, which marks a Together card among the inline results.
    is_shared: bool = False


class Surprise(_Art, frozen=True, tag="surprise"):
    """The blurred photo of a stored card, which can be drawn until that card is withdrawn."""

    card_id: int


class FirstBoard(_Art, frozen=True, tag="first"):
    """The starting board of a Together card that has not been dealt yet."""

    name: str
    board: str


class Position(_Art, frozen=True, tag="position"):
    """A board on a stored picture, which must not be anyone's photo."""

    picture_hash: str
    board: str
    marks: Marks | None


class Whole(_Art, frozen=True, tag="whole"):
    """A stored picture as it is, which must not be anyone's photo."""

    picture_hash: str


class Mystery(_Art, frozen=True, tag="mystery"):
    """Plain tiles with question marks, which the daily puzzle's card shows."""


class EmptyTray(_Art, frozen=True, tag="empty"):
    """A tray with no tiles, which a withdrawn card shows."""


Art = Scramble | Surprise | FirstBoard | Position | Whole | Mystery | EmptyTray


def address(app_url: str, signing_key: bytes, art: Art) -> str:
    """Return the public address of a card's picture."""
    return f"{app_url}cards/{_signer(signing_key).dumps(msgspec.to_builtins(art))}.jpg"


def size_of(art: Art) -> tuple[int, int]:
    """Return the width and height of a card's picture. Some clients need them to show it well."""
    if isinstance(art, FirstBoard | Position):
        return Layout(3).canvas
    return (SIDE, SIDE) if isinstance(art, Whole) else (covers.COVER_SIDE, covers.COVER_SIDE)


def read(signing_key: bytes, signed: str) -> Art | None:
    """Decode the description in a picture's address, or return None if it is forged or invalid."""
    try:
        art: Art = msgspec.convert(_signer(signing_key).loads(signed), Art)
    except (BadData, UnicodeError, msgspec.ValidationError):
        return None
    return art


def draw(art: Art, gallery: Gallery, database: Database) -> bytes | None:
    """Return a card's picture as a JPEG, or None if what it shows is gone. The call blocks."""

    def from_gallery(name: str, size: int) -> bytes | None:
        return draw_numbers(size) if name == NUMBERS else gallery.load(name)

    def stored(picture_hash: str) -> bytes | None:
        with database.transaction(writes=False) as tx:
            found = tx.find(StoredPicture, hash=picture_hash)
            return bytes(found.square) if found else None

    match art:
        case Scramble(name, size, is_shared):
            square = from_gallery(name, size)
            return square and covers.draw_scramble(square, size, name, is_shared)
        case Surprise(card_id):
            return _draw_surprise(database, card_id)
        case FirstBoard(name, board):
            return _draw_position(from_gallery(name, read_board(board).size), board, None)
        case Position(picture_hash, board, marks):
            return _draw_position(stored(picture_hash), board, marks)
        case Whole(picture_hash):
            return stored(picture_hash)
        case Mystery():
            return covers.draw_mystery()
        case EmptyTray():
            return covers.draw_empty_tray()


def _draw_surprise(database: Database, card_id: int) -> bytes | None:
    with database.transaction(writes=False) as tx:
        card = tx.find(Card, id=card_id)
        deal = card_state.deal_of(tx, card) if card else None
        if card is None or deal is None or card.is_withdrawn or not sources.has_photo(deal):
            return None
        square = queries.square(tx, deal.picture_hash)
    # The seed is the photo's own hash, so that the tiles' order can't be worked out from the link.
    return covers.draw_surprise(square, deal.size, deal.picture_hash)


def _draw_position(square: bytes | None, board: str, marks: Marks | None) -> bytes | None:
    if square is None:
        return None
    picture = Picture(sha256(square).hexdigest(), lambda: square)
    return covers.as_jpeg(draw_board(picture, read_board(board), marks=marks))


def _signer(signing_key: bytes) -> URLSafeSerializer:
    return URLSafeSerializer(signing_key, salt="card art")
