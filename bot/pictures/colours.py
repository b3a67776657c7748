"""From any mode and colour profile to opaque sRGB."""

from io import BytesIO

import numpy as np
from PIL import Image, ImageCms, ImageStat

_PAPER, _SLATE = (255, 255, 255), (38, 42, 52)
_PALE = 200


def in_eight_bits(image: Image.Image) -> Image.Image:
    """The image in a mode that can be resized: L, RGB, CMYK, or LA or RGBA if see-through."""
    if image.mode.startswith(("I", "F")):
        return _deep_grey(image)
    if isinstance(clear := image.info.get("transparency"), tuple) and max(clear) > 255:
        # Pillow cuts sixteen-bit pixels to eight, but not the colour that stands for clear.
        image.info["transparency"] = tuple(level >> 8 for level in clear)
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data:
        mode += "A"
    return image if image.mode in (mode, "CMYK") else image.convert(mode)


def in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """An eight-bit image in sRGB, on a ground against which its see-through art shows."""
    if not image.has_transparency_data:
        return _apply(profile, image)
    art, alpha = _apply(profile, image.convert(image.mode[:-1])), image.getchannel("A")
    lightness = ImageStat.Stat(art.convert("L"), alpha.point(lambda level: level // 32)).mean[0]
    ground = Image.new("RGB", image.size, _SLATE if lightness > _PALE else _PAPER)
    return Image.composite(art, ground, alpha)


def _deep_grey(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips instead of scaling, and leaves nearly everything white."""
    levels = np.asarray(image)
    scaled = np.nan_to_num(levels.clip(0, 1) * 255) if image.mode == "F" else levels >> 8
    grey = Image.fromarray(scaled.clip(0, 255).astype(np.uint8))
    if (clear := image.info.get("transparency")) is not None:
        grey.putalpha(Image.fromarray(levels != clear))
    return grey


def _apply(profile: bytes | None, image: Image.Image) -> Image.Image:
    if profile:
        try:
            srgb = ImageCms.createProfile("sRGB")
            if converted := ImageCms.profileToProfile(
                image, BytesIO(profile), srgb, outputMode="RGB"
            ):
                return converted
        except ImageCms.PyCMSError:
            pass  # Viewers too ignore a profile that is damaged, or is for another mode.
    return image.convert("RGB")
