"""Tests of a group's board in the app, which shares its game and turn queue with the chat."""

import asyncio
import math
from collections import Counter
from random import Random

import pytest

from bot.puzzle.board import Board
from storage.schema import Chat, Player, Seat, Slide
from tests.support import photos
from tests.support.telegram import faults
from tests.support.world import ARROW_KEYS, NEAR_THE_END


def names(page, part):
    """Return the names that a page lists as "here" or in its "queue"."""
    group = page.game["group"]
    return [group["names"][str(player)] for player in group[part]]


async def test_everyone_sees_who_is_here_and_each_slide_and_both_credit_the_win(world, app, group):
    await group.start_game(position=NEAR_THE_END)
    world.owl.first_name = "<b>Owl</b>"
    fox, owl, bear = [
        await app.open(user, group.game) for user in (world.fox, world.owl, world.bear)
    ]
    await bear.close()
    assert names(fox, "here") == ["Fox", "<b>Owl</b>"]
    await owl.slide("L")
    assert fox.game["revision"] == 1 and fox.game["group"]["mover"] == owl.opened["player"]
    await group.wait()
    assert group.pictured == group.position
    await group.tap(9, by=world.hare)
    for text in (group.board.text, " ".join(fox.game["result"]["notes"])):
        assert "<b>Owl</b>" in text and "Hare" in text


async def test_of_two_slides_at_once_one_counts_and_the_other_hears_whose_go(world, app, group):
    await group.start_game()
    fox, owl = await app.open(world.fox, group.game), await app.open(world.owl, group.game)
    await fox.slide("D")
    await fox.slide("R")
    reply = await owl.slide("D", seen=1)
    assert reply["revision"] == 1 and "Fox" in reply["wait"] and group.game.revision == 2
    assert names(owl, "queue") == ["Fox", "Owl"] and owl.game["group"]["slides_left"] == 3
    assert (await owl.ask("do", verb="pass"))["refusal"] == "NotYourTurn"
    await fox.ask("do", verb="pass")
    assert names(fox, "queue") == ["Owl", "Fox"] and fox.game["group"]["turn_ends_at"] is None
    await owl.ask("seen", revision=2)
    assert fox.game["group"]["turn_ends_at"] == pytest.approx(world.clock() + 15_000, abs=10)
    await owl.ask("do", verb="leave")
    assert names(fox, "queue") == ["Fox"]
    await owl.ask("do", verb="join")
    assert names(fox, "queue") == ["Fox", "Owl"]


@pytest.mark.slow
async def test_a_player_on_buttons_beside_three_quick_ones_makes_a_fifth_of_the_slides(
    world, app, group
):
    await group.start_game("4 hard")
    rng, game = Random(1), group.game

    def any_move(cells):
        board = Board(4, tuple(cells))
        return rng.choice([path for tile in range(1, 17) if len(path := board.path_of(tile)) == 1])

    async def in_the_app(user):
        page = await app.open(user, game)
        while True:
            await asyncio.sleep(rng.uniform(0.1, 0.3))
            queue = page.game["group"]["queue"]
            if page.opened["player"] not in queue[1:]:
                await page.slide(any_move(page.game["cells"]))

    async def on_buttons():
        """Play as Fox in the chat, tapping one arrow a second after each redraw of the board."""
        shown = None
        while True:
            await world.telegram.until(lambda: group.board.content is not shown)  # noqa: B023
            shown, cells = group.board.content, group.position.cells
            button = group.board.button(ARROW_KEYS[any_move(cells)])
            await asyncio.sleep(1)
            world.telegram.tap(world.fox, group.board, button)

    players = [on_buttons(), *map(in_the_app, (world.owl, world.bear, world.hare))]
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(asyncio.gather(*players), 120)
    made = Counter(slide.front_end for slide in world.rows(Slide))
    assert made["app"] > 50 and made["chat"] >= made.total() / 5


async def test_a_kicked_member_and_a_stranger_with_a_link_are_refused(world, app, group):
    await group.start_game()
    game = group.game
    owl = await app.open(world.owl, game)
    world.telegram.kick(world.fox, world.owl, group.chat)
    await asyncio.sleep(2)
    assert owl.is_closed and "group" in owl.latest["goodbye"]["text"]
    group.chat.outsiders[world.hare] = "left"
    for user in (world.owl, world.hare):
        page = await app.open(user, game)
        assert page.opened["refusal"] == "NotAMember" and "game" not in page.latest
        assert "refusal" in await page.ask("slides", game=game.id, seen=0, slides=["D"])
        assert (await app.picture(page, f"g{game.id}", group.deal.picture_hash))[0] == 403
    assert group.game.revision == 0 and not world.rows(Player, name="Hare")


async def test_someone_who_leaves_unannounced_is_found_out_within_minutes(world, app, group):
    await group.start_game()
    fox, owl = await app.open(world.fox, group.game), await app.open(world.owl, group.game)
    group.chat.outsiders[world.owl] = "left"
    for _ in range(3):
        await owl.ask("again")
        await asyncio.sleep(47)
    assert owl.is_closed and names(fox, "here") == ["Fox"]


async def test_if_telegram_will_not_say_a_tap_under_the_board_proves_membership(world, app, group):
    await group.start_game()
    world.telegram.inject(faults.refused("CHAT_ADMIN_REQUIRED"), "getChatMember", times=math.inf)
    assert "any button under" in (await app.open(world.owl, group.game)).opened["text"]
    await group.tap("📱", by=world.owl)
    assert (await app.open(world.owl, group.game)).game["id"] == group.game.id


async def test_if_telegram_will_not_say_having_once_played_there_shows_no_new_photo(
    world, app, group
):
    await group.start_game()
    await group.tap("⬇️", by=world.owl)
    watching = await app.open(world.owl, group.game)
    # In a large group, Telegram does not tell the bot that someone was removed.
    group.chat.outsiders[world.owl] = "kicked"
    world.telegram.inject(faults.refused("CHAT_ADMIN_REQUIRED"), "getChatMember", times=math.inf)
    photo = world.telegram.send_photo(world.fox, group.chat, photos.square())
    await group.send("/newgame", reply_to=photo)
    game, page = group.game, await app.open(world.owl, group.game)
    assert page.opened["refusal"] == "MemberUnknown" and "game" not in page.latest
    assert (await app.picture(page, f"g{game.id}", group.deal.picture_hash))[0] == 403
    assert "refusal" in await page.ask("slides", game=game.id, seen=0, slides=["D"])
    assert (await watching.ask("again"))["refusal"] == "MemberUnknown"
    assert group.game.revision == 0


async def test_if_telegram_will_not_say_a_tap_is_proof_for_ten_minutes(world, app, group):
    await group.start_game()
    world.telegram.inject(faults.refused("CHAT_ADMIN_REQUIRED"), "getChatMember", times=math.inf)
    await group.tap("📱", by=world.owl)
    page = await app.open(world.owl, group.game)
    await asyncio.sleep(9 * 60)
    assert not page.is_closed
    await asyncio.sleep(4 * 60)
    assert page.goodbye == "MemberUnknown"


@pytest.mark.slow
async def test_someone_who_never_wrote_to_the_bot_plays_and_keeps_their_games(world, app, group):
    await group.start_game()
    await (await app.open(world.owl, group.game)).slide("D")
    page = await app.open(world.owl)
    await page.ask("start", picture="reef")
    await page.slide("D")
    await page.close()
    await world.skip_days(29)
    await asyncio.sleep(3700)
    assert group.game.revision == 1 and (await app.open(world.owl)).game["revision"] == 1
    assert not [call for call in world.telegram.writes() if call.chat is not group.chat]
    assert world.rows(Chat, telegram_id=world.owl.id)[0].removed_at is None


async def test_a_strangers_slides_cost_no_more_calls_than_taps_would(world, app, group):
    await group.start_game()
    group.chat.outsiders[world.hare] = "left"
    page, game_id = await app.sign_in(world.hare), group.game.id
    for _ in range(150):
        page.send("slides", game=game_id, seen=0, slides=["D"])
    await asyncio.sleep(9)
    assert 0 < sum(call.method == "getChatMember" for call in world.telegram.calls) <= 100


async def test_a_commenter_who_is_refused_the_app_keeps_their_seat(world, app, group):
    await group.start_game("turns")
    with world.database.transaction(writes=True) as tx:
        tx.change(tx.find(Chat), has_comments=True)
    group.chat.outsiders[world.hare] = "left"
    await group.tap("🙋", by=world.hare)
    assert (await app.open(world.hare, group.game)).opened["refusal"] == "NotAMember"
    assert len(world.rows(Seat)) == 2
