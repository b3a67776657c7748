import asyncio
import math
from collections import Counter

import pytest

from storage.schema import Player, Seat, Slide
from tests.support.boards import deal, shuttle
from tests.support.telegram import faults


def line(world):
    names = {player.id: player.name for player in world.rows(Player)}
    return [names[seat.player_id] for seat in world.rows(Seat)]


@pytest.fixture
async def queued(world, group):
    """Fox has just moved. Owl and Bear pressed on the board as it was before."""
    await deal(group)
    key = group.button("⬇️")
    presses = [world.telegram.tap(user, *key) for user in (world.fox, world.owl, world.bear)]
    await asyncio.sleep(0.1)
    return [press.answer.text for press in presses]


async def test_a_press_on_a_board_that_is_gone_joins_the_queue(world, group, queued):
    assert "Fox" in queued[1] and "next" in queued[1]
    assert "Fox" in queued[2] and "2" in queued[2]
    assert (group.game.moves, line(world)) == (1, ["Fox", "Owl", "Bear"])


async def test_typing_ahead_does_not_reach_back_past_another_players_slide(world, group):
    await deal(group)
    first = group.board, group.board.button("⬆️")
    await group.tap("⬇️", by=world.owl)
    await group.tap("➡️")
    late = world.telegram.tap(world.fox, *first)
    await group.wait()
    assert "look again" in late.answer.text
    assert group.game.moves == 2


async def test_the_mover_gets_three_slides_and_goes_to_the_back(world, group, queued):
    presses = await shuttle(group, 4, every=0.1)
    assert "Owl" in presses[-1].answer.text
    assert (group.game.moves, line(world)) == (4, ["Owl", "Bear", "Fox"])


async def until_up(world, group, name):
    await world.telegram.until(lambda: f"👉 {name}" in group.board.text, seconds=60)


async def test_a_first_slide_has_fifteen_seconds_from_when_the_board_is_drawn(world, group, queued):
    world.telegram.inject(faults.flooded(30))
    await shuttle(group, 3, every=0.1)
    await until_up(world, group, "Owl")
    await asyncio.sleep(14.9)
    assert line(world) == ["Owl", "Bear", "Fox"]
    await asyncio.sleep(0.2)
    assert line(world) == ["Bear", "Fox"]


async def test_someone_who_was_moving_and_stops_is_waited_for_five_seconds(world, group, queued):
    await until_up(world, group, "Fox")
    await asyncio.sleep(4.9)
    assert line(world) == ["Fox", "Owl", "Bear"]
    await asyncio.sleep(0.2)
    assert line(world) == ["Owl", "Bear"]


async def test_a_newcomer_who_does_not_look_is_called_and_keeps_their_go(world, group, queued):
    await shuttle(group, 3, every=0.1)
    await until_up(world, group, "Owl")
    for _ in range(12):
        group.press("⬇️")
        await asyncio.sleep(1)
    (call,) = group.ringing
    assert call.message is group.last and group.last.text == "Owl, it’s your turn!"
    assert "2 slides left" in await group.tap("⬇️", by=world.owl)
    await group.wait()
    assert group.last is group.board


async def test_a_queue_that_has_walked_away_rings_once_and_is_told_of_it(world, group, queued):
    await shuttle(group, 3, every=0.1)
    await asyncio.sleep(70)
    assert line(world) == [] and [call.content.text[:3] for call in group.ringing] == ["Owl"]
    assert group.last.text == "⏭ Bear ran out of time, and was skipped."


async def test_at_a_standstill_whoever_taps_goes_ahead_and_the_holder_is_next(world, group, queued):
    group.press("⬆️", by=world.hare)
    await shuttle(group, 3, every=0.1)
    began = world.clock()
    while group.game.moves == 4:
        group.press("⬇️", on=group.board)
        await asyncio.sleep(1)
    assert 15 + 5 < (world.clock() - began) / 1000 < 27
    assert line(world) == ["Fox", "Bear", "Hare"]
    await until_up(world, group, "Bear")
    await asyncio.sleep(14)
    assert group.last.text == "Bear, it’s your turn!" and line(world)[0] == "Bear"


async def test_onlookers_who_tap_once_and_look_away_ring_the_group_once(world, group):
    await deal(group)
    for number in range(4):
        key = group.button("⬆️" if group.game.moves % 2 else "⬇️")
        for user in (world.fox, world.telegram.add_user(f"Mole {number}")):
            world.telegram.tap(user, *key)
        await asyncio.sleep(40)
    nudges = [call for call in group.posts if "your turn" in call.content.text]
    assert len(nudges) == 4 and group.ringing == nudges[:1]


async def test_nobody_loses_their_go_while_the_bot_cannot_hear_them(world, group, queued):
    await shuttle(group, 3, every=0.1)
    await world.telegram.until(lambda: "Owl" in group.board.text)
    deafness = world.telegram.inject(faults.BAD_GATEWAY, on="getUpdates", times=math.inf)
    await world.restart(down_for=1)
    group.press("⬇️", by=world.owl)
    await asyncio.sleep(17)
    assert line(world) == ["Owl", "Bear", "Fox"]
    deafness.stop()
    await world.telegram.until(lambda: group.game.moves == 5, seconds=30)


async def test_whoever_leaves_the_group_leaves_the_queue(world, group, queued):
    world.telegram.leave(world.owl, group.chat)
    await asyncio.sleep(0.1)
    assert line(world) == ["Fox", "Bear"]


async def test_only_the_same_tile_within_half_a_second_is_a_double_tap(chat):
    await deal(chat)
    moves = []
    for label, pause in [(9, 0.4), (9, 0.2), (9, 0.1), ("⬇️", 0.1), ("↩️", 0.1), ("↩️", 0.1)]:
        chat.press(label)
        await asyncio.sleep(pause)
        moves.append(chat.game.moves)
    assert moves == [1, 1, 2, 3, 2, 1]


@pytest.mark.slow
async def test_beside_a_fast_player_a_slow_one_makes_a_quarter_of_the_slides(world, group):
    async def play(user, every, choose):
        for _ in range(int(60 / every)):
            group.press(choose(), user)
            await asyncio.sleep(every)

    def always_possible():  # more than anyone could know, with the picture lagging
        return "⬆️" if group.position.cells[-1] else "⬇️"

    def as_pictured():
        return "⬆️" if "9" in group.board.labels[-2][-1] else "⬇️"

    await deal(group)
    await asyncio.gather(play(world.fox, 0.5, always_possible), play(world.owl, 4, as_pictured))
    slides = Counter(slide.player_id for slide in world.rows(Slide))
    (slow,) = world.rows(Player, name="Owl")
    assert slides[slow.id] >= slides.total() / 4 >= 4
