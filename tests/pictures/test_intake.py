import sys
from io import BytesIO

import pytest
from PIL import Image

from bot.pictures.formats import open_picture
from bot.pictures.intake import BadPicture, Flaw, to_square
from tests.support.photos import PHOTOS, SECRET, cropped_avif, encode, jpeg_claiming, square


def flaw_of(data):
    with pytest.raises(BadPicture) as refusal:
        to_square(data)
    return refusal.value.reason


def test_the_stored_form_is_kept_as_it_is():
    assert to_square(square()) is square()


@pytest.mark.parametrize("make", [lambda: PHOTOS["metadata"]().data, lambda: square() + SECRET])
def test_no_metadata_is_stored(make):
    assert SECRET in make()
    assert SECRET not in to_square(make())


def test_a_stored_square_that_is_cut_short_is_refused():
    assert flaw_of(square()[:-2000]) is Flaw.DAMAGED


def test_a_file_of_the_stored_size_with_many_scans_is_not_kept():
    header = square().partition(b"\xff\xda")[0]
    scans = [b"\xff\xda\x00\x08\x01%c\x00\x00\x3f\x00" % part for part in (1, 2, *[3] * 200)]
    assert flaw_of(header + b"".join(scans) + b"\xff\xd9") is Flaw.TOO_SLOW


@pytest.mark.parametrize("size", [(8192, 6144), (8160, 6120), (8688, 5792)])
def test_cameras_sold_as_fifty_megapixels_are_within_the_limit(size):
    with open_picture(BytesIO(jpeg_claiming(*size))) as image:
        assert image.size == size


@pytest.mark.parametrize("box", [{"width": 0}, {"height": 999}, {"right": 999}])
def test_an_impossible_crop_box_is_ignored(box):
    assert to_square(cropped_avif(**box).data) == to_square(cropped_avif(240, 180, 0, 0).data)


def test_a_small_tiff_of_huge_tiles_is_refused():
    tiff = encode(Image.new("L", (99, 99)), "TIFF", tiffinfo={65001: 32_768, 65002: 32_768})
    for private, tile_side in ((65001, 322), (65002, 323)):  # Pillow won't write the tile tags.
        tiff = tiff.replace(private.to_bytes(2, "little"), tile_side.to_bytes(2, "little"))
    assert flaw_of(tiff) is Flaw.TOO_MANY_PIXELS


def test_heic_needs_its_extra(monkeypatch):
    heic = PHOTOS["heic"]().data
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    assert flaw_of(heic) is Flaw.NEEDS_HEIC
