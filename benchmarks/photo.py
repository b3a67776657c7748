"""A generator of test pictures that have the detail and colours of a photograph.

Flat art would make a palette look better than it is. The picture is a "dead leaves" scene:
overlapping shapes of every size, which gives the edges and the 1/f spectrum of natural images. On
top come texture, uneven light, lens blur and sensor noise.
"""

from functools import cache
from io import BytesIO
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

from bot.pictures.intake import SIDE

_SCENE_SIDE = 1024
_SHAPES = 9000
_SMALLEST, _LARGEST = 9, 260
# The colours stand for foliage, earth, skin, sky, stone, shadow, cloud, and two bright things.
_COLOURS = (
    *((74, 104, 48), (128, 146, 66), (122, 88, 58), (214, 164, 132), (112, 156, 206)),
    *((138, 134, 128), (40, 42, 46), (222, 220, 212), (178, 54, 44), (224, 178, 62)),
)


def square(number: int = 0) -> bytes:
    """Return a generated photo as the square JPEG that the bot would store.

    Each number below 65,536 gives a different part of the same scene.
    """
    left, top = divmod(number * 40_503 % 65_536, _SCENE_SIDE - SIDE)
    return _saved(_scene().crop((left, top, left + SIDE, top + SIDE)), "JPEG", quality=88)


def camera_file(size: tuple[int, int], format_: str, mode: str = "RGB", **options: Any) -> bytes:
    """Return a generated photo as a file of any size and format.

    The scene is repeated to fill `size`, so that a large file has fine detail throughout.
    """
    image = Image.new("RGB", size)
    for left in range(0, size[0], _SCENE_SIDE):
        for top in range(0, size[1], _SCENE_SIDE):
            image.paste(_scene(), (left, top))
    return _saved(image.convert(mode), format_, **options)


@cache
def _scene() -> Image.Image:
    """Draw the generated photo: overlapping shapes, with uneven light, blur and noise."""
    rng = np.random.default_rng(1)
    light = np.exp(0.16 * _pink_noise(rng, 1.6) + 0.05 * _pink_noise(rng, 1))
    cast = np.dstack([_pink_noise(rng, 1.4) for _ in "RGB"]) * 4
    lit = _as_image(np.asarray(_leaves()) * light[..., None] + cast)
    blurred = np.asarray(lit.filter(ImageFilter.GaussianBlur(1)))
    return _as_image(blurred + rng.normal(0, 2, blurred.shape))


def _leaves() -> Image.Image:
    """Draw thousands of overlapping ellipses, of which most are small."""
    rng = Random(1)
    image = Image.new("RGB", (_SCENE_SIDE, _SCENE_SIDE), _COLOURS[0])
    pen = ImageDraw.Draw(image)
    for _ in range(_SHAPES):
        radius = rng.uniform(_LARGEST**-2, _SMALLEST**-2) ** -0.5
        x, y = rng.uniform(0, _SCENE_SIDE), rng.uniform(0, _SCENE_SIDE)
        wide, tall, shade = (rng.uniform(0.6, 1.2) for _ in range(3))
        colour = tuple(round(level * shade + rng.gauss(0, 4)) for level in rng.choice(_COLOURS))
        pen.ellipse(
            (x - radius * wide, y - radius * tall, x + radius * wide, y + radius * tall), colour
        )
    return image


def _pink_noise(rng: np.random.Generator, slope: float) -> NDArray[np.float64]:
    """Return a square of noise whose amplitude falls as its frequency to the power of `slope`."""
    frequency = np.hypot(np.fft.fftfreq(_SCENE_SIDE)[:, None], np.fft.rfftfreq(_SCENE_SIDE))
    frequency[0, 0] = np.inf
    white = np.fft.rfft2(rng.normal(size=(_SCENE_SIDE, _SCENE_SIDE)))
    noise = np.fft.irfft2(white / frequency**slope)
    return np.asarray(noise / noise.std())


def _as_image(levels: NDArray[np.float64]) -> Image.Image:
    return Image.fromarray(levels.clip(0, 255).round().astype(np.uint8))


def _saved(image: Image.Image, format_: str, **options: Any) -> bytes:
    """Encode an image in the given format, and return the file's bytes."""
    file = BytesIO()
    image.save(file, format_, **options)
    return file.getvalue()
