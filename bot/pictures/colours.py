"""Converting an image of any mode and colour profile to opaque sRGB."""

from collections.abc import Callable
from functools import partial
from io import BytesIO

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageStat

ToSrgb = Callable[[Image.Image], Image.Image]

# Transparent parts become `_PAPER`, or `_SLATE` if the rest is on average lighter than `_PALE`.
_PAPER, _SLATE = (255, 255, 255), (38, 42, 52)
_PALE = 200

# These map the codes of ITU-T H.273 to ColorAide's colour spaces. Other video curves are left out,
# because image viewers treat them as sRGB's curve.
_PRIMARIES = {9: "rec2020-linear", 12: "display-p3-linear"}
_CURVES = {8: "srgb-linear", 16: "rec2100-pq", 18: "rec2100-hlg"}
_SRGB_GAMMA = 1 / 2.2
_LEVELS = np.linspace(0, 1, 256)


def in_eight_bits(image: Image.Image) -> Image.Image:
    """Convert an image to an eight-bit mode that can be resized: L, LA, RGB, RGBA or CMYK."""
    if image.mode.startswith(("I", "F")):
        return _deep_grey(image)
    if isinstance(clear := image.info.get("transparency"), tuple) and max(clear) > 255:
        # Pillow cuts sixteen-bit pixels to eight, but not the colour that means transparent.
        image.info["transparency"] = tuple(level >> 8 for level in clear)
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data:
        mode += "A"
    return image if image.mode in (mode, "CMYK") else image.convert(mode)


def conversion(image: Image.Image, codes: tuple[int, int] | None) -> ToSrgb:
    """Return the function that converts this image's colours to sRGB.

    `codes` are the file's primaries and transfer curve, if it names them. The conversion follows
    the first of these that the file has: codes other than sRGB's, an ICC profile, or a PNG's gamma.
    """
    primaries, curve = codes or (0, 0)
    if primaries in _PRIMARIES or curve in _CURVES:
        gamut = _PRIMARIES.get(primaries, "srgb-linear")
        return partial(_from_light, _light(_CURVES.get(curve, "srgb")), gamut)
    profile, gamma = image.info.get("icc_profile"), image.info.get("gamma")
    is_described = codes or profile or "srgb" in image.info
    if gamma and abs(gamma - _SRGB_GAMMA) > 0.01 and not is_described:
        return partial(_from_light, _LEVELS ** (1 / gamma), "srgb-linear")
    return partial(_apply_profile, profile)


def in_srgb(image: Image.Image, convert: ToSrgb) -> Image.Image:
    """Convert an eight-bit image to opaque sRGB, using `convert` for its colours.

    Transparent parts are filled with white, or with a dark colour if the rest of the image is pale.
    """
    if not image.has_transparency_data:
        return convert(image)
    art, alpha = convert(image.convert(image.mode[:-1])), image.getchannel("A")
    lightness = ImageStat.Stat(art.convert("L"), alpha.point(lambda level: level // 32)).mean[0]
    ground = Image.new("RGB", image.size, _SLATE if lightness > _PALE else _PAPER)
    return Image.composite(art, ground, alpha)


def _deep_grey(image: Image.Image) -> Image.Image:
    """Scale a grey image that has more than eight bits a pixel down to eight bits.

    Pillow's own conversion clips instead of scaling, and leaves nearly everything white.
    """
    levels = np.asarray(image)
    spare_bits = 4 if getattr(image, "tag_v2", {}).get(ExifTags.Base.BitsPerSample) == (12,) else 8
    scaled = np.nan_to_num(levels.clip(0, 1) * 255) if image.mode == "F" else levels >> spare_bits
    grey = Image.fromarray(scaled.clip(0, 255).astype(np.uint8))
    if (clear := image.info.get("transparency")) is not None:
        grey.putalpha(Image.fromarray(levels != clear))
    return grey


def _from_light(light: np.ndarray, gamut: str, image: Image.Image) -> Image.Image:
    """Convert an image to sRGB, given the brightness curve and the gamut of its colour space.

    `light` is the curve: the linear brightness that each of the 256 levels stands for. Anything
    brighter than sRGB's white is clipped.
    """
    # ColorAide converts one colour at a time, so it only fills tables, which NumPy applies.
    primaries = [_in_linear_srgb(gamut, primary) for primary in np.eye(3).tolist()]
    mixed = light[np.asarray(image.convert("RGB"))] @ primaries
    return Image.fromarray(np.interp(mixed, _light("srgb"), range(256)).round().astype(np.uint8))


def _light(space: str) -> np.ndarray:
    """Return a table of the linear brightness of each 8-bit level in the named colour space."""
    return np.array([_in_linear_srgb(space, [level] * 3)[0] for level in _LEVELS.tolist()])


def _in_linear_srgb(space: str, colour: list[float]) -> list[float]:
    """Convert one colour from the named colour space to linear sRGB."""
    # ColorAide is slow to import, and few files need it.
    from coloraide import Color

    return Color(space, colour).convert("srgb-linear").coords()


def _apply_profile(profile: bytes | None, image: Image.Image) -> Image.Image:
    """Convert an image to sRGB by its ICC profile, or just to RGB if it has no usable profile."""
    if profile:
        try:
            srgb = ImageCms.createProfile("sRGB")
            if converted := ImageCms.profileToProfile(
                image, BytesIO(profile), srgb, outputMode="RGB"
            ):
                return converted
        except ImageCms.PyCMSError:
            # Image viewers also ignore a profile that is damaged, or is for another mode.
            pass
    return image.convert("RGB")
