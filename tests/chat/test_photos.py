import asyncio
import math
import os
import tracemalloc

import pytest
from PIL import Image

from bot.engine.budgets import LIMITS
from bot.engine.decoding import _DECODER, LONGEST_DECODING_S
from bot.pictures.intake import Flaw
from storage.schema import Deal, Game, Job, Player, StoredPicture
from tests.support import decoders, photos
from tests.support.pixels import difference
from tests.support.telegram import faults
from tests.support.virtual_time import slow_jobs, until_quiet

(MOST_PHOTOS, _), (MOST_FILES, _) = LIMITS["photos"], LIMITS["files"]
CAT, DOG = photos.square(1), photos.square(2)
EXPLANATIONS = {
    Flaw.NOT_A_PICTURE: "isn’t a picture",
    Flaw.DAMAGED: "damaged",
    Flaw.TOO_MANY_BYTES: "over 20 MB",
    Flaw.TOO_MANY_PIXELS: "too big",
    Flaw.TOO_SMALL: "too small",
    Flaw.TOO_NARROW: "too narrow",
    Flaw.RARE_TIFF: "floating-point or other rare TIFF files. Send it as a photo",
    Flaw.TOO_SLOW: "too long to open",
}


def shows(room, square):
    return difference(room.square, square) < photos.TOLERANCE


async def upload(room, file):
    room.telegram.send_file(room.user, room.chat, file.data, file.name, mime_type=file.mime or "")
    await room.wait()


def is_decoding(executor, job):
    return getattr(job, "__name__", "") == "cut"


async def newcomer(world):
    """Without the animation, which is most of what a new game costs."""
    chat = world.private(world.telegram.add_user("Mole"))
    await chat.send("/settings")
    await chat.tap("Shuffle animation")
    return chat


@pytest.mark.parametrize("share", range(4))
@pytest.mark.slow
async def test_each_kind_of_file_comes_back_upright_and_true(world, share):
    for kind in list(photos.PHOTOS)[share::4]:
        chat, photo = await newcomer(world), photos.PHOTOS[kind]()
        await upload(chat, photo)
        assert chat.pictured == chat.position, kind
        await chat.send(chat.solution)
        assert difference(chat.board.file.data, photo.looks_like) < photos.TOLERANCE, kind
        assert photos.SECRET not in chat.square, kind


async def test_each_bad_file_is_refused_with_its_cause(world):
    for kind, make in photos.REFUSALS.items():
        chat, file = world.private(world.telegram.add_user("Mole")), make()
        await upload(chat, file)
        assert EXPLANATIONS[file.flaw] in chat.last.text, kind
    assert not world.rows(StoredPicture)


async def test_without_its_extra_heic_is_asked_for_as_a_photo(chat, monkeypatch):
    file = next(make for kind, make in photos.PHOTOS.items() if "heic" in kind.lower())()
    decoders.without_heic(monkeypatch, _DECODER)
    await upload(chat, file)
    assert chat.last.text == "I can’t open HEIC files. Send it as a photo instead."


async def test_a_pdf_is_not_asked_for_as_a_photo(chat):
    await upload(chat, photos.REFUSALS["pdf"]())
    assert "JPEG" in chat.last.text
    assert "photo" not in chat.last.text


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (decoders.killed, "Try again in a minute"),
        (decoders.unstartable, "Try again in a minute"),
        (decoders.slow, "too long to open"),
    ],
)
async def test_a_failing_decoder_is_not_blamed_on_the_picture(chat, monkeypatch, fault, words):
    with monkeypatch.context() as patch:
        fault(patch, _DECODER)
        await upload(chat, photos.Upload(CAT, "cat.jpg", None))
    assert words in chat.last.text
    await upload(chat, photos.Upload(CAT, "cat.jpg", None))
    assert shows(chat, CAT)


@pytest.mark.slow
async def test_damaged_files_get_only_games_and_refusals(world):
    games = 0
    for seed in range(40):
        chat = world.private(world.telegram.add_user("Mole"))
        await upload(chat, photos.damaged(seed))
        games += bool(chat.boards)
        assert chat.boards or any(words in chat.last.text for words in EXPLANATIONS.values()), seed
    assert 0 < games < 40


async def test_an_album_starts_one_game_wherever_its_caption_is(world, chat):
    for photo, caption in ((CAT, ""), (DOG, "4"), (DOG, "")):
        world.telegram.send_photo(chat.user, chat.chat, photo, caption, media_group_id="7")
        await asyncio.sleep(0.1)
    await chat.wait(3)
    assert len(chat.messages) == len(world.rows(Game)) == 1
    assert shows(chat, CAT)
    assert chat.deal.size == 4


async def send_album(chat, *files, caption="", pause=0.1):
    album = str(len(chat.telegram.calls))
    for file in files:
        chat.telegram.send_file(chat.user, chat.chat, file, "item", caption, media_group_id=album)
        caption = ""
        await asyncio.sleep(pause)
    await chat.wait(3)


async def test_an_albums_first_playable_item_gets_its_caption(chat):
    await chat.start_game()
    too_big = photos.REFUSALS["too many bytes"]().data
    await send_album(chat, too_big, b"words", CAT[:2000], CAT, DOG, caption="/newgame 4")
    assert shows(chat, CAT)
    assert chat.deal.size == 4
    assert all(message.file for message in chat.messages)


async def test_ones_own_server_is_not_asked_for_an_albums_item_that_is_too_large(chat, tmp_path):
    chat.telegram.local_folder = tmp_path
    await send_album(chat, photos.REFUSALS["too many bytes"]().data, CAT)
    assert shows(chat, CAT)
    assert sum(call.method == "getFile" for call in chat.telegram.calls) == 1


async def test_a_file_on_ones_own_server_is_read_no_further_than_the_limit(chat, tmp_path):
    chat.telegram.local_folder = tmp_path
    file = chat.telegram.send_file(chat.user, chat.chat, CAT, "cat.jpg").file
    (tmp_path / file.id).write_bytes(CAT)
    os.truncate(tmp_path / file.id, 600 << 20)
    tracemalloc.start()
    try:
        await chat.wait()
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert "over 20 MB" in chat.last.text and peak < 40 << 20


async def test_a_download_is_read_no_further_than_the_limit(chat, monkeypatch):
    sizes = []
    monkeypatch.setattr("bot.chat.features.photo_job._check_size", sizes.append)
    chat.telegram.send_file(chat.user, chat.chat, CAT, "cat.jpg").file.data += bytes(30 << 20)
    await chat.wait(3)
    assert "over 20 MB" in chat.last.text and max(sizes) == (20 << 20) + 1


async def test_an_albums_item_may_come_after_the_first_was_refused(chat):
    await send_album(chat, b"words", CAT, DOG, pause=3)
    assert shows(chat, CAT)


async def test_an_album_with_nothing_playable_is_refused_once(chat):
    await send_album(chat, b"words", b"more words", CAT[:2000])
    assert [message.text for message in chat.messages] == ["That picture is damaged or cut short."]


async def test_only_the_items_tried_count_towards_the_limit(chat):
    await send_album(chat, *[CAT] * MOST_PHOTOS, pause=0)
    for count in (10, 10, MOST_FILES - 21):
        await send_album(chat, *[b"words"] * count, pause=0)
    assert "isn’t a picture" in chat.last.text
    await upload(chat, photos.Upload(DOG, "dog.jpg", None))
    assert "a lot of photos" in chat.last.text


async def test_a_gallery_pictures_name_beats_a_photo_replied_to(world, group):
    photo = world.telegram.send_photo(world.owl, group.chat, CAT)
    await group.send("/newgame winter", reply_to=photo)
    assert group.deal.picture_name == "winter"


async def test_a_basic_group_hides_the_photo_replied_to_but_not_one_that_we_asked_for(world):
    group = await world.group("group")
    await group.send("/newgame", reply_to=world.telegram.send_photo(world.owl, group.chat, CAT))
    assert group.deal.picture_name
    await group.send("/stop")
    await group.send("/pictures")
    await group.tap("Own photo")
    await group.wait(2)
    world.telegram.send_photo(world.owl, group.chat, CAT, reply_to=group.last)
    await group.wait(2)
    assert shows(group, CAT)


async def test_a_reply_to_a_photo_in_another_chat_or_topic_plays_it(world, chat, group):
    far = world.telegram.send_photo(world.bear, group.chat, CAT).to_json()
    origin = {"type": "user", "date": far["date"], "sender_user": far["from"]}
    await chat.send("/newgame", external_reply={"origin": origin, "photo": far["photo"]})
    assert shows(chat, CAT) and chat.deal.poster == world.fox.id


async def test_a_basic_group_is_offered_the_way_to_a_photo_that_works_there(world):
    small = await world.group("group")
    assert "reply" not in small.last.text
    await small.tap("📷")
    world.telegram.send_photo(world.owl, small.chat, CAT, reply_to=small.last)
    await small.wait(2)
    assert shows(small, CAT)


async def test_a_games_starter_can_accept_a_members_photo_and_play_it_again(world, group):
    await group.start_game(by=world.bear)
    await group.send("/pictures")
    await group.tap("Own photo")
    await group.wait(2)
    world.telegram.send_photo(world.owl, group.chat, CAT, reply_to=group.last)
    await group.wait(3)
    assert "Its starter or an admin" in await group.tap("Play this photo", by=world.owl)
    await group.tap("Play this photo", by=world.bear)
    await group.wait(4)
    await group.solve()
    await group.tap("Play again", by=world.hare)
    await group.wait(2)
    assert shows(group, CAT) and (group.game.moves, group.deal.poster) == (0, world.owl.id)


async def test_a_stray_photo_asks_before_it_replaces_a_game(world, chat):
    await chat.start_game()
    game = chat.game
    world.telegram.send_photo(chat.user, chat.chat, CAT, "4")
    await chat.wait()
    assert chat.game == game
    assert len(world.rows(StoredPicture)) == 1
    question = chat.last
    for _ in range(2):
        chat.press("Play this photo")
    await chat.wait(3)
    assert shows(chat, CAT)
    assert chat.deal.size == 4
    assert (question.text, question.labels) == ("Playing that photo.", [])
    assert not any("couldn’t get" in message.text for message in chat.messages)


@pytest.mark.parametrize("way", ["send_photo", "send_file", "send_sticker"])
async def test_in_a_group_a_reply_scrambles_a_picture_that_its_poster_can_stop(world, group, way):
    posted = getattr(world.telegram, way)(world.bear, group.chat, CAT)
    await group.send("/newgame 4", by=world.owl, reply_to=posted)
    assert shows(group, CAT)
    assert "Its starter or an admin" in await group.send("/stop", by=world.hare)
    assert await group.send("/stop", by=world.bear) == "Game ended."


async def test_a_moving_sticker_is_refused(world, group):
    sticker = world.telegram.send_sticker(world.owl, group.chat, b"moving", "animated")
    assert "isn’t a picture" in await group.send("/newgame", reply_to=sticker)


async def test_in_a_group_only_a_requested_photo_starts_a_game_by_itself(world, group):
    telegram = world.telegram
    telegram.privacy_mode = False
    await group.send("/pictures")
    telegram.send_photo(world.owl, group.chat, DOG)
    telegram.send_photo(world.owl, group.chat, DOG, reply_to=group.last)
    await group.tap("Own photo")
    assert not world.rows(Game)
    telegram.privacy_mode = True
    telegram.send_photo(world.owl, group.chat, CAT, reply_to=group.last)
    await group.wait()
    assert shows(group, CAT)


async def test_the_bots_own_pictures_are_never_a_source(world, chat):
    await chat.start_game()
    await chat.send("/newgame", reply_to=chat.board)
    await chat.watch_shuffle()
    world.telegram.forward(chat.user, chat.chat, chat.board)
    await chat.wait(2)
    assert [deal.picture_name is None for deal in world.rows(Deal)] == [False, False]
    assert not [call for call in world.telegram.calls if call.method == "getFile"]


async def test_a_photo_stays_in_its_chat_and_that_chats_races(world, group):
    await group.send("/race", reply_to=world.telegram.send_photo(world.owl, group.chat, CAT))
    assert difference(group.last.file.data, CAT) < photos.TOLERANCE
    racer = await group.follow_link(by=world.bear)
    assert shows(racer, CAT)
    await racer.solve()
    await racer.tap("Next")
    assert racer.deal.picture_name is not None


@pytest.mark.slow
async def test_played_photos_are_limited_but_refused_ones_are_not_counted(world):
    chat = await newcomer(world)
    for _ in range(MOST_PHOTOS):
        await upload(chat, photos.Upload(b"words", "notes.txt", None))
        world.telegram.send_photo(chat.user, chat.chat, DOG, "/newgame")
        await chat.wait(3)
    assert len(world.rows(Game)) == MOST_PHOTOS
    await chat.send("/forgetme")
    await chat.tap("Delete")
    world.telegram.calls.clear()
    await upload(chat, photos.Upload(CAT, "cat.jpg", None))
    assert "a lot of photos" in chat.last.text
    assert "getFile" not in [call.method for call in world.telegram.calls]
    await asyncio.sleep(600)
    await upload(chat, photos.Upload(CAT, "cat.jpg", None))
    assert shows(chat, CAT)


async def test_a_download_outlasts_a_hiccup_and_a_restart(world, chat):
    world.telegram.inject(faults.BAD_GATEWAY, on="download", times=2)
    world.telegram.send_photo(chat.user, chat.chat, CAT)
    await until_quiet()
    await world.restart()
    await chat.wait(3)
    assert shows(chat, CAT)


@pytest.mark.parametrize(
    ("method", "fault"),
    [
        ("getFile", faults.FILE_UNAVAILABLE),
        ("getFile", faults.flooded(3)),
        ("download", faults.SILENT),
    ],
)
async def test_a_passing_fault_in_fetching_is_retried(world, chat, method, fault):
    injection = world.telegram.inject(fault, on=method)
    world.telegram.send_photo(chat.user, chat.chat, CAT)
    await asyncio.sleep(8)
    assert injection.hits
    assert shows(chat, CAT)


@pytest.mark.parametrize("method", ["getFile", "download"])
async def test_a_fetch_that_hangs_is_given_up_in_half_a_minute(world, chat, method):
    world.telegram.inject(faults.SILENT, on=method, times=math.inf)
    world.telegram.send_photo(chat.user, chat.chat, CAT)
    await asyncio.sleep(31)
    assert "send it again" in chat.last.text


async def test_a_long_job_keeps_a_short_lease_and_runs_once(world, chat):
    """The lease is how long the sender would wait after a crash."""
    with slow_jobs(60, only=is_decoding):
        world.telegram.send_photo(chat.user, chat.chat, CAT)
        for _ in range(8):
            await asyncio.sleep(7)
            (job,) = world.rows(Job, kind="photo")
            assert job.attempts == 1
            assert 0 < job.due_at - world.clock() <= 20_000
        await asyncio.sleep(6)
    assert shows(chat, CAT)


async def test_one_senders_slow_files_take_one_place_in_the_line(world, chat):
    mole, telegram = await newcomer(world), world.telegram
    with slow_jobs(LONGEST_DECODING_S, only=is_decoding):
        for _ in range(MOST_PHOTOS):
            telegram.send_photo(mole.user, mole.chat, DOG)
        await asyncio.sleep(0.5)
        telegram.send_photo(chat.user, chat.chat, CAT)
        await telegram.until(lambda: chat.boards, seconds=10)
    assert shows(chat, CAT)


@pytest.mark.slow
async def test_twenty_slow_uploads_delay_no_toast_and_are_fetched_a_few_at_a_time(world, chat):
    await chat.start_game()
    telegram, moles = world.telegram, [await newcomer(world) for _ in range(20)]
    with slow_jobs(2, only=is_decoding):
        for mole in moles:
            telegram.send_photo(mole.user, mole.chat, CAT)
        await asyncio.sleep(0.5)
        press = chat.press("⬇️")
        await until_quiet()
        assert press.answer.text == "9 ↓ · 1 move"
        assert sum(call.method == "download" for call in telegram.calls) == 3
        await asyncio.sleep(45)
    assert all(mole.boards for mole in moles)


async def test_a_photo_is_deleted_a_week_after_its_last_game(world, chat):
    world.telegram.send_photo(chat.user, chat.chat, CAT)
    await chat.watch_shuffle()
    stored = chat.deal.picture_hash
    await world.skip_days(20)
    await chat.solve()
    await world.skip_days(6.9)
    assert world.rows(StoredPicture, hash=stored)
    await world.skip_days(0.2)
    assert not world.rows(StoredPicture, hash=stored)


async def test_a_protected_photo_is_not_taken_out_by_a_race(world, group):
    photo = world.telegram.send_photo(world.owl, group.chat, CAT, has_protected_content=True)
    assert "doesn’t allow its photos to be saved" in await group.send("/race", reply_to=photo)


async def test_a_poster_who_stops_a_race_takes_their_photo_off_every_board(world, group):
    await group.send("/race", reply_to=world.telegram.send_photo(world.owl, group.chat, CAT))
    scoreboard, racer = group.last, await group.follow_link(by=world.bear)
    assert not world.rows(Player, telegram_id=world.owl.id)
    await group.send("/stop race", by=world.owl)
    await group.wait()
    assert scoreboard not in group.messages
    assert difference(group.last.file.data, CAT) > photos.TOLERANCE
    assert not shows(racer, CAT)
    assert racer.pictured == racer.position


async def test_a_large_file_is_decoded_or_refused_like_a_small_one(chat):
    large = photos.encode(Image.new("RGB", (2400, 1800), "teal"), "PNG", compress_level=1)
    await upload(chat, photos.Upload(large[: len(large) // 2], "cut.png", None))
    assert "damaged" in chat.last.text
    await upload(chat, photos.Upload(large, "whole.png", None))
    assert shows(chat, large)
