"""Tells where a deal's picture came from, which decides how it may be kept, shared and reused."""

from typing import Literal

from bot.pictures.numbers import NUMBERS
from storage.schema import Deal

# - "gallery": one of the bot's pictures, or the operator's.
# - "numbers": the classic puzzle of numbered tiles, whose board has no pocket.
# - "upload": a photo that a player sent for one game or race.
# - "own_picture": a photo that a group's admin has given a name, for the group to keep.
Source = Literal["gallery", "numbers", "upload", "own_picture"]


def source_of(deal: Deal) -> Source:
    """Work out where a deal's picture came from.

    The answer can change: a deal whose photo is deleted carries on with a gallery picture.
    """
    if deal.picture_name is None:
        return "upload"
    if deal.photo_used_at is not None:
        return "own_picture"
    return "numbers" if deal.picture_name == NUMBERS else "gallery"


def is_private(source: Source) -> bool:
    """Tell whether a source of pictures supplies users' photos, to which the
    privacy rules apply.
    """
    match source:
        case "upload" | "own_picture":
            return True
        case "gallery" | "numbers":
            return False


def hides_goal(deal: Deal) -> bool:
    """Tell whether a deal is on a surprise's photo, which is shown whole only after a win."""
    return deal.is_surprise and has_photo(deal)


def has_photo(deal: Deal) -> bool:
    """Tell whether a deal's picture is a user's photo.

    Both a photo sent for one game and a picture that a group has saved count.
    """
    return is_private(source_of(deal))
