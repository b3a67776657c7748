import asyncio
import os
import traceback
from io import BytesIO

import pytest
from PIL import Image, ImageChops

from bot.pictures import gallery
from tests.support import decoders, photos
from tests.support.pixels import difference


@pytest.fixture
async def folder(world, tmp_path):
    folder = tmp_path / "own"
    folder.mkdir()
    await world.restart(images_dir=folder)
    return folder


async def next_scan():
    await asyncio.sleep(gallery.SCAN_EVERY / 1000 + 0.1)


async def test_pictures_shows_a_sheet_with_a_button_each(chat):
    await chat.send("/pictures")
    assert chat.last.file.kind == "photo"
    assert sum(map(len, chat.last.labels)) == 9 + 3
    await chat.tap("Jungle")
    assert chat.deal.picture_name == "jungle"


async def test_a_large_gallery_is_paged_in_place(chat, folder):
    for number in range(4):
        (folder / f"zoo-{number}.jpg").write_bytes(photos.square(number))
    await next_scan()
    assert await chat.send("/pictures") == "Choose a picture · 1/3"
    first_sheet = chat.last.file
    await chat.tap("◀️")
    assert [message.text for message in chat.messages] == ["Choose a picture · 3/3"]
    assert chat.last.file is not first_sheet
    (folder / "zoo-2.jpg").unlink()
    await next_scan()
    assert await chat.tap("zoo-2") == "That picture is no longer in the gallery."
    await chat.tap("zoo-3")
    assert chat.deal.picture_name == "zoo-3"


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("p-2.jpg", "P-2"),
        ("My Cat.JPEG", "4 my cat.jpeg easy"),
        ("海.png", "海"),
        ("Room 4.jpg", "room 4"),
        ("hard.jpg", "hard.jpg"),
        ("<b>&.jpg", "<b>&"),
    ],
)
async def test_a_dropped_file_is_played_by_its_name(chat, folder, name, typed):
    (folder / name).write_bytes(photos.square(3))
    await next_scan()
    await chat.send(f"/newgame {typed}")
    assert difference(chat.square, photos.square(3)) < photos.TOLERANCE
    assert chat.board.text.startswith(name.rpartition(".")[0])


async def test_a_game_outlasts_its_file(world, chat, folder):
    (folder / "cat.jpg").write_bytes(photos.square(1))
    await next_scan()
    await chat.start_game("cat")
    (folder / "cat.jpg").write_bytes(photos.square(2))
    await chat.tap("⬇️")
    (folder / "cat.jpg").unlink()
    await world.restart()
    await chat.solve()
    assert difference(chat.board.file.data, photos.square(1)) < photos.TOLERANCE


async def test_files_that_are_no_pictures_are_skipped_with_a_warning(chat, folder, caplog):
    (folder / "notes.jpg").write_text("not a picture")
    (folder / "cut.jpg").write_bytes(photos.square(1)[:2000])
    (folder.parent / "outside.jpg").write_bytes(photos.square(1))
    await next_scan()
    for name in ("notes", "cut", "../outside.jpg", str(folder.parent / "outside.jpg")):
        assert "I don’t know" in await chat.send(f"/newgame {name}")
    assert not chat.boards
    assert "notes.jpg" in caplog.text
    assert "cut.jpg" in caplog.text


async def test_the_sheet_asks_before_it_replaces_a_game_with_moves(chat):
    await chat.send("/pictures")
    await chat.start_game("reef")
    await chat.tap("⬇️")
    await chat.tap("Jungle")
    assert chat.deal.picture_name == "reef"
    await chat.tap("Play this picture")
    assert chat.deal.picture_name == "jungle"


async def test_no_transaction_scans_a_folder(chat, monkeypatch):
    callers, scandir = set(), os.scandir

    def watched(folder):
        callers.update(frame.filename for frame in traceback.extract_stack())
        return scandir(folder)

    monkeypatch.setattr(os, "scandir", watched)
    for command in ("/newgame reef", "/newgame nonsense", "/pictures", "/daily"):
        await chat.send(command)
    assert gallery.__file__ in callers
    assert not [caller for caller in callers if f"{os.sep}storage{os.sep}" in caller]


@pytest.mark.parametrize("fault", [decoders.killed, decoders.unstartable, decoders.slow])
@pytest.mark.slow
async def test_a_file_outlasts_a_failure_of_the_decoder(chat, folder, monkeypatch, fault):
    (folder / "cat.png").write_bytes(photos.encode(photos.scene(), "PNG"))
    await next_scan()
    with monkeypatch.context() as patch:
        fault(patch, gallery._DECODER)
        assert "Try again in a minute" in await chat.send("/newgame cat")
    await chat.start_game()
    assert chat.deal.picture_name != "cat"
    await asyncio.sleep(60)
    await chat.start_game("cat")
    assert chat.deal.picture_name == "cat"


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("IMG_1234", "Photo 1234"),
        ("DSC00042", "Photo 0042"),
        ("PXL_20260512_103412345", "Photo 2345"),
        ("20260512_103412", "Photo 3412"),
        ("photo_2026-05-12_10-34-12", "Photo 3412"),
        ("IMG_1234 (2)", "Photo 1234"),
        ("IMG-20260512-WA0007", "Photo 0007"),
        ("20260712 beach", "20260712 beach"),
        ("Sam 2019", "Sam 2019"),
        ("1984", "1984"),
        ("Paris 2024", "Paris 2024"),
    ],
)
@pytest.mark.slow
async def test_a_cameras_name_is_shown_as_a_photo_and_can_still_be_typed(chat, folder, name, title):
    (folder / f"{name}.jpg").write_bytes(photos.square())
    await next_scan()
    await chat.send(f"/newgame {name}")
    assert chat.board.text.startswith(f"{title} · 3×3")


async def test_the_operator_is_told_who_sees_the_folder_and_what_is_not_read(world, folder, caplog):
    for name in ("Holiday", ".thumbnails"):
        (folder / name).mkdir()
        (folder / name / "beach.jpg").write_bytes(photos.square())
    await world.restart()
    assert "Anyone who finds the bot can see the pictures in IMAGES_DIR" in caplog.text
    assert "are not read: 'Holiday'." in caplog.text
    caplog.clear()
    await world.restart(allowed_chats=frozenset([world.fox.id]))
    assert "Anyone who finds" not in caplog.text and "'Holiday'" in caplog.text


async def test_pictures_shows_the_stars_that_the_chat_has_won(chat):
    await chat.send("/pictures")
    before = Image.open(BytesIO(chat.last.file.data))
    for picture in ("balloons", "numbers 3"):
        await chat.start_game(picture)
        await chat.solve()
    assert "⭐ 6" in await chat.send("/pictures")
    assert ["🔢 The classic 15-puzzle · ⭐⭐⭐"] in chat.last.labels
    changed = ImageChops.difference(before, Image.open(BytesIO(chat.last.file.data)))
    left, _, right, bottom = changed.convert("L").point(lambda level: level > 40).getbbox()
    # Only the second picture of the top row has changed.
    assert before.width / 3 < left < right < before.width * 2 / 3 and bottom < before.height / 3


async def test_the_middle_level_is_called_medium_and_still_answers_to_classic(chat):
    await chat.send("/settings")
    assert ["easy", "✓ medium", "hard"] in chat.last.labels
    await chat.tap("easy")
    for word in ("medium", "classic", "классика", "经典"):
        await chat.send(f"/newgame {word}")
        assert chat.deal.level == "classic" and chat.deal.picture_name != ".numbers"
        await chat.send("/newgame")
