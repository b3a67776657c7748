"""A deal is a picture and a starting board."""

import asyncio
from dataclasses import dataclass, field
from hashlib import sha256
from random import Random
from typing import Any

from bot.pictures.gallery import Gallery
from bot.play.act import Act, NotReady
from bot.play.refusals import NoPictures, PictureGone
from bot.puzzle.shuffles import Level, shuffle
from storage import pruning, queries
from storage.schema import Deal, StoredPicture
from storage.transaction import Transaction


@dataclass(frozen=True)
class GameOptions:
    """What someone asked to play. Whatever is None is left to the chat's settings or to chance."""

    picture: str | None = None
    size: int | None = None
    level: str | None = None
    has_roster: bool = False
    race_minutes: int | None = None


@dataclass(frozen=True)
class DealtPicture:
    """A square picture, from the gallery (with a name) or from a player."""

    square: bytes = field(repr=False)
    name: str | None = None
    poster: int | None = None


def from_gallery(
    gallery: Gallery, rng: Random, name: str | None = None, avoid: str | None = None
) -> DealtPicture:
    names = gallery.names()
    if not names:
        raise NoPictures
    if name is not None and name not in names:
        raise PictureGone
    chosen = name or rng.choice([other for other in names if other != avoid] or names)
    if (square := gallery.cached(chosen)) is None:
        raise NotReady(lambda: asyncio.to_thread(gallery.load, chosen))
    return DealtPicture(square, chosen)


def choose_picture(act: Act, gallery: Gallery, options: GameOptions) -> DealtPicture:
    just_played = queries.last_picture_name(act.tx, act.chat.id, act.topic)
    return from_gallery(gallery, act.rng, options.picture, avoid=just_played)


def deal(act: Act, source: DealtPicture, options: GameOptions) -> Deal:
    size, level = options.size or act.chat.size, options.level or act.chat.level
    shuffled = shuffle(size, Level(level), act.rng)
    return act.tx.add(
        Deal(
            **_picture_columns(act.tx, source, act.now),
            size=size,
            level=str(level),
            board=str(shuffled.board),
            path=shuffled.path,
        )
    )


def drop_photos(
    tx: Transaction, deals: list[Deal], gallery: Gallery, rng: Random, now: int
) -> None:
    """Let these deals carry on with a gallery picture."""
    if deals:
        replacement = _picture_columns(tx, from_gallery(gallery, rng), now)
        for each in deals:
            tx.change(each, **replacement)
            pruning.remove_picture_if_unused(tx, each.picture_id)


def _picture_columns(tx: Transaction, source: DealtPicture, now: int) -> dict[str, Any]:
    content_hash = sha256(source.square).hexdigest()
    while (picture_id := queries.picture_id(tx, content_hash)) is None:
        tx.add_if_new(StoredPicture(hash=content_hash, square=source.square))
    return {
        "picture_id": picture_id,
        "picture_hash": content_hash,
        "picture_name": source.name,
        "poster": source.poster,
        "photo_used_at": now if source.name is None else None,
    }
