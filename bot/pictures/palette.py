"""Building the 256-colour palette for drawing a picture's boards, and converting images to it.

It holds the picture's own colours, then the frame's shades, then the hint's ambers. A palette PNG
is many times quicker to save than an RGB one, and a third of the size.
"""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

# The picture, the frame and the hint have this many entries each.
_OWN, _SHADES, _AMBERS = 220, 28, 7
_AMBER = (255, 200, 30)
# The greys of a drawing become these colours: night blue in the darks, and ivory in the lights.
_TINTS = {
    0: (4, 6, 14),
    47: (29, 42, 72),
    110: (84, 104, 146),
    217: (238, 222, 190),
    255: (255,) * 3,
}
# The last entry is transparent in an animation, where it marks a pixel that has not changed.
UNCHANGED = 255

_SAMPLE_SIDE = 56


def palette_for(image: Image.Image) -> bytes:
    """Build the 256-colour palette for drawing boards of this picture, as RGB triples."""
    sample = image.resize((_SAMPLE_SIDE, _SAMPLE_SIDE), Image.Resampling.NEAREST)
    ambers = np.linspace((0, 0, 0), _AMBER, _AMBERS)
    shades = _tint(np.linspace(0, 255, _SHADES))
    colours = np.concatenate([_own_colours(sample), shades, ambers, [(0, 0, 0)]])
    return colours.round().astype(np.uint8).tobytes()


def in_palette(palette: bytes, *images: Image.Image) -> list[Image.Image]:
    """Convert RGB images to images of palette indexes, choosing each pixel's nearest colour.

    The hint's colours are never chosen.
    """
    # The images share one palette image, which caches the look-ups that are most of the work.
    holder = Image.new("P", (1, 1))
    # Pillow rounds each pixel down to a multiple of 4 to look it up, so the colours go down too.
    holder.putpalette([max(level - 2, 0) for level in palette[: 3 * (_OWN + _SHADES)]])
    mapped = (image.quantize(palette=holder, dither=Image.Dither.NONE) for image in images)
    return [Image.frombytes("L", each.size, each.tobytes()) for each in mapped]


def in_shades(grey: Image.Image) -> Image.Image:
    """Recolour a greyscale drawing in the blue and ivory shades of the board's border.

    The result's pixels are palette indexes, which are the same in every picture's palette.
    """
    return _in_ramp(grey, _OWN, _SHADES)


def in_amber(grey: Image.Image) -> Image.Image:
    """Recolour a greyscale drawing in the amber shades that are used for hints.

    The result's pixels are palette indexes, which are the same in every picture's palette.
    """
    return _in_ramp(grey, _OWN + _SHADES, _AMBERS)


def tinted(drawing: Image.Image) -> Image.Image:
    """Recolour a greyscale drawing in the shades of the board's border, keeping transparency."""
    grey, alpha = map(np.asarray, drawing.split())
    return Image.fromarray(np.dstack([_tint(grey).round().astype(np.uint8), alpha]))


def _tint(greys: NDArray[np.float64]) -> NDArray[np.float64]:
    """Map each grey level to an RGB colour in the blue and ivory shades of the board's border."""
    bands = zip(*_TINTS.values(), strict=True)
    return np.stack([np.interp(greys, list(_TINTS), band) for band in bands], axis=-1)


def _in_ramp(grey: Image.Image, first: int, count: int) -> Image.Image:
    """Map an image's grey levels evenly onto `count` palette indexes, beginning at `first`."""
    return grey.point([first + round(level * (count - 1) / 255) for level in range(256)])


def _own_colours(sample: Image.Image) -> NDArray[np.float32]:
    """Choose the palette colours that best represent a picture, from a small sample of it.

    Pillow's octree quantizer picks them, and one round of k-means improves them by 3 dB. More
    rounds add little.
    """
    pixels = np.asarray(sample, np.float32).reshape(-1, 3)
    # The octree finds few colours in a soft picture. The spare entries are filled with sampled
    # pixels, so that a smooth area such as a sky doesn't show bands.
    colours = pixels[np.linspace(0, len(pixels) - 1, _OWN, dtype=int)]
    octree = sample.quantize(_OWN, Image.Quantize.FASTOCTREE)
    used = np.unique(np.asarray(octree))
    colours[: len(used)] = np.reshape(octree.getpalette() or [], (-1, 3))[used]
    nearest = _nearest(pixels, colours)
    counts = np.bincount(nearest, minlength=_OWN)[:, None]
    sums = np.stack([np.bincount(nearest, channel, _OWN) for channel in pixels.T], axis=1)
    np.divide(sums, counts, out=colours, where=counts > 0)
    return colours


def _nearest(pixels: NDArray[np.float32], colours: NDArray[np.float32]) -> NDArray[np.intp]:
    """Return, for each pixel, the index of the closest colour in `colours`.

    The pixels are taken in parts that are small enough to stay in the processor's cache, and for
    BLAS to use only one thread.
    """
    weights, norms = -2 * colours.T, (colours**2).sum(axis=1)
    parts = np.array_split(pixels, 14)
    return np.concatenate([(part @ weights + norms).argmin(axis=1) for part in parts])
