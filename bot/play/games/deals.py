"""Makes deals. A deal is a picture and a starting board, which one or more games play."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, get_args

from bot.pictures.formats import BadPicture, Flaw
from bot.pictures.numbers import NUMBERS, USUAL_SIZE, draw_numbers
from bot.play.act import Act, Context, NotReady
from bot.play.games import pasting, sources
from bot.play.games.sources import Source
from bot.play.points import records
from bot.play.refusals import (
    InvalidRequest,
    NoPictures,
    PhotoProtected,
    PictureGone,
    SolvedAlready,
)
from bot.puzzle import shuffles
from bot.puzzle.board import SIZES
from bot.puzzle.notation import parse_board
from storage import pruning, queries
from storage.schema import Deal, Level, OwnPicture, StoredPicture
from storage.transaction import Transaction


@dataclass(frozen=True)
class GameOptions:
    """The kind of game or race that someone has asked for.

    A field that is None is left to the chat's settings, or to chance.
    """

    picture: str | None = None
    size: int | None = None
    level: Level | None = None
    # This asks for turns mode, in which players keep their seats in the turn queue.
    has_roster: bool = False
    race_minutes: int | None = None
    # This is a board that the player has pasted, which takes the place of a shuffle.
    position: str | None = None
    # Giving the number of rounds, or a time to start at, makes a race a match.
    rounds: int | None = None
    starts_at: int | None = None
    # If the start was given as a time of day, this names its time zone.
    zone: str | None = None
    # If this is set and the level is easy, a player who has never won gets a warm-up.
    may_warm_up: bool = False

    @property
    def is_match(self) -> bool:
        return self.rounds is not None or self.starts_at is not None


def options_like(deal: Deal) -> GameOptions:
    """Return the options for a new deal of the same size and level as this one.

    The picture is left to chance, unless this deal is the numbered puzzle.
    """
    picture = NUMBERS if sources.source_of(deal) == "numbers" else None
    may_warm_up = deal.path in shuffles.WARM_UPS
    return GameOptions(picture=picture, size=deal.size, level=deal.level, may_warm_up=may_warm_up)


@dataclass(frozen=True)
class DealtPicture:
    """A square picture that has been chosen for a new game, with details of where it came from."""

    square: bytes = field(repr=False)
    source: Source
    # An upload has no name, and every other picture has one.
    name: str | None = None
    poster: int | None = None


def from_gallery(
    context: Context, name: str | None = None, avoid: Collection[str | None] = ()
) -> DealtPicture:
    """Return the gallery's picture of this name, or else a random one.

    A random choice passes over the names in `avoid`, and files that fail to load, if it can.
    """
    gallery, rng = context.gallery, context.rng
    names = gallery.names()
    if not names:
        raise NoPictures
    if name is not None and name not in names:
        raise PictureGone
    working = [each for each in names if not gallery.is_failing(each)] or names
    chosen = name or rng.choice([other for other in working if other not in avoid] or working)
    if gallery.is_failing(chosen):
        raise BadPicture(Flaw.DECODER_FAILED)
    if (square := gallery.cached(chosen)) is None:
        raise NotReady(lambda: asyncio.to_thread(gallery.load, chosen))
    return DealtPicture(square, "gallery", chosen)


def choose_picture(act: Act, options: GameOptions) -> DealtPicture:
    """Return the picture that the options name, or else a random one from the gallery.

    A group's own picture comes before a gallery picture of the same name. A random choice is not
    the picture that was last played here.
    """
    if options.picture == NUMBERS:
        return DealtPicture(draw_numbers(options.size or USUAL_SIZE), "numbers", NUMBERS)
    if own := act.tx.find(OwnPicture, chat_id=act.chat.id, name=options.picture):
        if own.is_protected and options.race_minutes:
            raise PhotoProtected
        return DealtPicture(
            queries.square(act.tx, own.picture_hash), "own_picture", own.name, own.poster
        )
    just_played = queries.last_picture_name(act.tx, act.chat.id, act.topic)
    return from_gallery(act, options.picture, avoid=[just_played])


def picture_of(tx: Transaction, deal: Deal) -> DealtPicture:
    """Return a deal's picture, so that it can be dealt again."""
    square = queries.square(tx, deal.picture_hash)
    return DealtPicture(square, sources.source_of(deal), deal.picture_name, deal.poster)


def deal(act: Act, picture: DealtPicture, options: GameOptions) -> Deal:
    """Create and store a new deal, which is this picture with a starting board.

    The board is shuffled, unless the options hold one that the player pasted.
    """
    size = options.size or (USUAL_SIZE if picture.source == "numbers" else act.chat.size)
    level = options.level or act.chat.level
    if size not in SIZES or level not in get_args(Level):
        raise InvalidRequest
    act.spend("deals", 1)
    if options.position:
        shuffled = shuffles.Shuffle(parse_board(options.position), None)
        pasting.check_not_competing(act, shuffled.board)
    elif options.may_warm_up and level == "easy" and not records.has_won(act.tx, act.player_id):
        shuffled = shuffles.warm_up(size, act.rng)
    else:
        shuffled = shuffles.shuffle(size, shuffles.Level(level), act.rng)
    shuffled = shuffled.without_pocket() if picture.source == "numbers" else shuffled
    if shuffled.board.size != size:
        raise InvalidRequest
    if shuffled.board.is_solved:
        raise SolvedAlready
    if options.position:
        pasting.note_copies(act, shuffled.board)
    return act.tx.add(
        Deal(
            **_picture_columns(act.tx, picture, act.now),
            size=size,
            level=level,
            board=str(shuffled.board),
            path=shuffled.path,
            is_pasted=options.position is not None,
        )
    )


def drop_photos(context: Context, deals: list[Deal], picture: DealtPicture | None = None) -> None:
    """Replace the photos of these deals, so that their games can go on without the photos.

    The replacement is `picture`, or else a gallery picture. A photo that nothing else uses is
    deleted.
    """
    if deals:
        replacement = _picture_columns(context.tx, picture or from_gallery(context), context.now)
        for each in deals:
            context.tx.change(each, **replacement)
            pruning.remove_picture_if_unused(context.tx, each.picture_id)


def hash_of(square: bytes) -> str:
    return sha256(square).hexdigest()


def store_picture(tx: Transaction, square: bytes) -> tuple[int, str]:
    """Store a square picture unless it is stored already, and return its id and hash."""
    content_hash = hash_of(square)
    while (picture_id := queries.picture_id(tx, content_hash)) is None:
        tx.add_if_new(StoredPicture(hash=content_hash, square=square))
    return picture_id, content_hash


def _picture_columns(tx: Transaction, picture: DealtPicture, now: int) -> dict[str, Any]:
    """Store a picture, and return the column values that link a Deal row to it."""
    picture_id, content_hash = store_picture(tx, picture.square)
    return {
        "picture_id": picture_id,
        "picture_hash": content_hash,
        "picture_name": picture.name,
        "poster": picture.poster,
        "photo_used_at": now if sources.is_private(picture.source) else None,
    }
