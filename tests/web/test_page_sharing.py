"""The app's ways of sending a card, and its screen for a player's own photo, in Chromium."""

import pytest
from playwright.async_api import expect

from storage.schema import Card, StoredPicture, Upload
from tests.support.photos import colours_along, three_friends
from tests.support.processes import eventually

pytestmark = [pytest.mark.real_time, pytest.mark.slow, pytest.mark.sqlite_only]

PREPARED, QUERY, LINK = WAYS = (
    "web_app_send_prepared_message",
    "web_app_switch_inline_query",
    "web_app_open_tg_link",
)


async def send_race(site, **how):
    """Open home, make the three taps that send a race, and return the screen."""
    await site.start()
    screen = await site.open(site.world.fox, **how)
    await screen["with-friend"].click()
    await screen["answers"].get_by_role("button", name="Race").click()
    await screen.pick("Reef")
    return screen


async def has_tried(screen, *ways):
    """Wait until the page has tried these ways of sharing, and assert that it tried no others."""
    await screen.page.wait_for_function(
        "way => events.some(([type]) => type === way)", arg=ways[-1]
    )
    assert [kind for kind, _ in await screen.page.evaluate("events") if kind in WAYS] == list(ways)


async def test_a_way_that_fails_or_does_nothing_leads_to_the_next(site):
    screen = await send_race(site)
    await has_tried(screen, PREPARED)
    await screen.tell("prepared_message_failed", error="UNSUPPORTED")
    await has_tried(screen, PREPARED, QUERY)
    await screen.press("Try another way")
    await has_tried(screen, PREPARED, QUERY, LINK)
    (query,), (link,) = await screen.told(QUERY), await screen.told(LINK)
    assert link["path_full"].startswith("/share/url") and query["query"] in link["path_full"]


async def test_a_player_who_closes_the_list_of_chats_is_left_in_peace(site):
    screen = await send_race(site)
    await has_tried(screen, PREPARED)
    await screen.tell("prepared_message_failed", error="USER_DECLINED")
    await expect(screen["dialog"]).to_be_hidden()
    await has_tried(screen, PREPARED)


@pytest.mark.parametrize(
    ("version", "has_inline_mode", "way"),
    [("7.0", True, QUERY), ("6.2", True, LINK), ("8.0", False, LINK)],
)
async def test_an_old_client_or_a_bot_without_inline_mode_gets_a_way_that_works(
    site, version, has_inline_mode, way
):
    site.world.telegram.inline.is_on = has_inline_mode
    await has_tried(await send_race(site, version=version), way)


async def test_the_square_is_dragged_over_a_photo_and_that_part_is_played(site):
    await site.start()
    screen = await site.open(site.world.fox)
    await screen.pick_photo(three_friends())
    await screen.see("Drag the square")
    box = await screen["photo-frame"].bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    await screen.swipe((x, y), (x + box["width"] / 2 - 2, y))
    await screen.press("🧩 Play this photo")
    await screen.ready()
    assert [colours_along(each.square) for each in site.world.rows(StoredPicture)] == [[2, 2, 2]]


async def test_a_file_that_is_no_picture_is_refused_in_words(site):
    await site.start()
    screen = await site.open(site.world.fox)
    await screen.pick_photo(b"a shopping list")
    await screen.press("🧩 Play this photo")
    await screen.see("picture", "#toast")
    await expect(screen["photo"]).to_be_visible()


async def test_a_photo_that_the_server_has_dropped_can_still_be_sent(site):
    await site.start()
    screen = await site.open(site.world.fox)
    await screen.pick_photo(three_friends())
    await screen.press("Send as a surprise")
    await screen.press("Cancel")
    with site.world.database.transaction(writes=True) as tx:
        tx.remove(Upload, id=tx.find(Upload).id)
    await screen.press("Send as a surprise")
    await screen.press("🎁 Send my photo")
    await has_tried(screen, PREPARED)


async def test_a_surprise_is_made_only_after_the_warning_and_can_be_withdrawn(site):
    await site.start()
    screen = await site.open(site.world.fox)
    await screen.pick_photo(three_friends())
    await screen.press("Send as a surprise")
    await screen.see("can’t be recalled")
    assert not site.world.rows(Card)
    await screen.press("🎁 Send my photo")
    await has_tried(screen, PREPARED)
    await screen.tell("prepared_message_sent")
    await screen["photo"].locator(".back").click()
    await screen["with-friend"].click()
    for label in ("Cards I’ve sent", "🎁", "Withdraw"):
        await screen["answers"].get_by_role("button", name=label).first.click()
    await eventually(lambda: site.world.rows(Card, is_withdrawn=True))
