"""The bot sends most messages silently, and reuses a message rather than posting it again."""

import asyncio

import pytest

from tests.support.boards import deal
from tests.support.world import NEAR_THE_END


def first_lines(calls):
    return [call.content.text.splitlines()[0] for call in calls]


async def test_answers_to_commands_and_a_shared_board_are_silent(world, group):
    await deal(group)
    await group.arrange(NEAR_THE_END)
    await group.solve()
    await group.tap("Replay")
    for command in ("/daily", "/top", "/help", "/stats", "/pictures", "/settings", "/race 99"):
        await group.send(command)
    assert len(group.posts) > 10 and group.ringing == []


async def test_a_race_rings_when_it_opens_and_never_again(world, group):
    await group.send("/race easy")
    owl = await group.follow_link(by=world.owl)
    await group.send("/board")
    world.telegram.delete(group.last)
    await owl.solve()
    await group.wait(2)
    await group.send("/stop race")
    assert len(group.posts) == 5 and first_lines(group.ringing) == ["🏁 Race · 3×3 · easy"]
    assert owl.ringing == []


async def test_a_match_rings_when_it_is_set_up_and_for_each_players_own_round(world, group):
    await group.send("/race 2 rounds easy in 3m")
    owl = await group.follow_link("Join", by=world.owl)
    await asyncio.sleep(180)
    for _ in range(2):
        await owl.solve()
        await asyncio.sleep(25)
    assert "The match is over" in group.last.text and "The match is over" in owl.last.text
    assert [line[:7] for line in first_lines(group.ringing)] == ["🏁 Match", "🏁 Get r"]
    assert [line[:9] for line in first_lines(owl.ringing)] == ["🏁 Get rea", *["🏁 0 moves"] * 2]


async def test_the_daily_post_and_a_reminder_ring_and_moving_the_post_does_not(world, group, chat):
    for room in (group, chat):
        await room.send("/daily 09:00")
    await world.skip_to("06-16 09:00")
    post = group.last
    for _ in range(21):
        world.telegram.send_text(world.owl, group.chat, "chatter")
    await group.send("/daily")
    assert post not in group.messages and group.last.text == post.text
    assert first_lines(group.ringing) == ["🧩 Daily puzzle, Jun 16"]
    assert first_lines(chat.ringing) == ["📅 Today’s puzzle is ready."]


async def test_three_members_who_ask_for_the_daily_get_one_card(world, group):
    for user in (world.fox, world.owl, world.bear):
        await group.send("/daily", by=user)
    await group.wait(2)
    card, pointer = group.messages[1:]
    assert [call.message for call in group.posts if call.message.file] == [card]
    assert len(group.posts) == 3
    assert pointer.reply_to is card and pointer.text == "👆 Here’s today’s puzzle."
    assert (await group.follow_link(by=world.bear, on=pointer)).boards
    await asyncio.sleep(330)
    assert group.messages[1:] == [card]


async def test_a_pinned_daily_post_is_pointed_to_from_however_far(world, group):
    world.telegram.promote_bot(world.fox, group.chat)
    await group.send("/daily 09:00")
    await world.skip_to("06-16 09:00")
    post = group.last
    for _ in range(50):
        world.telegram.send_text(world.owl, group.chat, "chatter")
    await group.send("/daily")
    assert group.chat.pinned == {post.id} and group.last.reply_to is post


async def test_a_card_that_was_deleted_comes_back_when_it_is_asked_for(world, group):
    await group.send("/daily")
    world.telegram.delete(group.last)
    await group.send("/daily", by=world.owl)
    await group.wait(2)
    assert sum(bool(message.file) for message in group.messages) == 1


async def test_a_races_result_stands_once_at_the_bottom(world, group):
    await group.send("/race easy")
    await (await group.follow_link(by=world.owl)).solve()
    await group.send("/help")
    await group.send("/stop race")
    await group.wait()
    assert [message for message in group.messages if "🥇 Owl" in message.text] == [group.last]
    assert group.last.file and group.last.labels == [["🔁 Rematch"]]


async def test_the_replay_and_the_solution_share_one_message(world, group):
    await deal(group)
    await group.arrange(NEAR_THE_END)
    for tile in (5, 5):
        await group.tap(tile)
    await group.solve()
    won = group.board
    await group.tap("Replay", on=won)
    shown, replay = group.last, group.last.file
    assert "further down" in await group.tap("Replay", on=won, by=world.bear)
    assert "further down" in await group.tap("Solution", on=won, by=world.owl)
    assert group.last is shown and shown.text.startswith("🎓 The best solution · 2 moves")
    assert shown.file.data != replay.data and shown.labels[0] == ["🎞 Replay", "✓ 🎓 Solution"]
    await group.tap("Replay", on=shown)
    assert shown.text.startswith("🎞 Replay · 4 moves")
    assert sum(call.method == "sendAnimation" for call in group.posts) == 1
    await asyncio.sleep(300)
    await group.tap("Solution", on=won)
    await group.wait()
    assert group.messages[-2:] == [won, group.last] and group.last is not shown


async def test_switching_between_the_two_has_a_limit(chat):
    await chat.start_game(position=NEAR_THE_END)
    await chat.send("8 9")
    presses = [chat.press(label, on=chat.board) for label in ("Replay", "Solution") * 6]
    await chat.wait(3)
    assert ["a lot of" in press.answer.text for press in presses[:11]] == [False] * 10 + [True]


async def test_a_daily_that_still_ranks_has_no_solution_to_switch_to(chat):
    await chat.send("/daily")
    await chat.solve()
    await chat.tap("Replay")
    assert chat.last.labels == [["🧩 Play again"]]


@pytest.mark.parametrize("closer", ["move", "/board"])
async def test_a_move_or_bringing_the_board_down_closes_the_menu(world, group, closer):
    await deal(group)
    await group.tap("⋯", by=world.owl)
    assert "↩️" not in group.board.labels[-2]
    if closer == "move":
        await group.tap("⬇️", by=world.bear)
    else:
        await group.send(closer, by=world.bear)
    assert group.board.labels[-2][:2] == ["↩️", "💡"]


async def test_a_confirmation_outlasts_another_players_move(world, group):
    await deal(group)
    await group.tap("⋯")
    await group.tap("🏳")
    await group.tap("⬇️", by=world.bear)
    await group.tap("Give up")
    assert group.game.status == "given_up"


async def test_a_pointer_that_is_not_tidied_away_loses_its_button_with_the_day(world, group):
    await group.send("/settings")
    await group.tap("Tidy: on")
    for _ in range(2):
        await group.send("/daily")
    pointer = group.last
    await world.skip_to("06-16 00:00")
    assert (pointer.text, pointer.labels) == ("🧩 Daily puzzle, Jun 15", [])


async def test_a_playback_that_was_deleted_can_be_had_again(world, chat):
    await chat.start_game(position=NEAR_THE_END)
    await chat.send("8 9")
    await chat.tap("Replay")
    world.telegram.delete(chat.last)
    for _ in range(2):
        await chat.tap("Replay")
    assert chat.last.text.startswith("🎞 Replay")
