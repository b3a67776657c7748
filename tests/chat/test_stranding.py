"""Players are told whatever happens to their race or match, and are offered what to do next."""

import asyncio

from storage.schema import Contest, Entrant
from tests.chat.test_matches import join, next_boards


def texts(room):
    return [message.text for message in room.messages]


async def test_a_player_who_is_dropped_is_told_and_can_join_again(world, group):
    await group.send("/race 3 rounds easy in 1m")
    owl, bear = await join(group, world.owl, world.bear)
    await next_boards(owl, bear)
    await owl.solve()
    await asyncio.sleep(31)
    assert bear.last.text == "💤 You made no move in a round, so you’re out of the match."
    assert not [text for text in texts(bear) if "You’re in" in text]
    await bear.follow_link("Join")
    assert bear.last.text.startswith("🏁 You’re in! Your board will come here.")
    await asyncio.sleep(20)
    assert bear.game.contest_id == world.rows(Contest, round=2)[0].id


async def test_entrants_are_told_when_the_host_of_a_private_match_is_forgotten(world, chat):
    await chat.send("/race 2 rounds in 10m")
    (owl,) = await join(chat, world.owl)
    await chat.send("/forgetme")
    await chat.tap("Delete")
    await asyncio.sleep(30)
    assert texts(owl) == ["The match has been called off."]


async def test_a_match_that_is_ended_in_a_break_has_one_ending(world, group):
    await group.send("/race 3 rounds easy in 1m")
    (owl,) = await join(group, world.owl)
    await next_boards(owl)
    await owl.solve()
    await group.send("/stop match")
    await group.wait(3)
    assert owl.last.text == group.last.text == "🏆 The match is over\n\n🥇 Owl · 0"
    assert "Owl won the match" in owl.board.text
    assert "called off" not in str(texts(owl) + texts(group))
    assert "🏁 Round 2 of 3 · 3×3 · easy\nNot played" in texts(group)


async def test_a_host_who_plays_gets_the_result_once(world, chat):
    await chat.send("/race 2 rounds easy in 1m")
    await join(chat, world.fox)
    await chat.send("/stop match")
    await chat.wait(3)
    assert texts(chat).count("The match has been called off.") == 1
    assert not [text for text in texts(chat) if "You’re in" in text]


async def test_leaving_can_be_undone_from_the_same_message(world, group):
    await group.send("/race 2 rounds easy in 1m")
    (owl,) = await join(group, world.owl)
    assert await owl.tap("Leave") == owl.last.text == "You’ve left the match."
    await owl.follow_link("Join")
    await owl.wait(2)
    assert len(owl.messages) == 1 and "You’re in" in owl.last.text
    assert [entrant.is_taking_part for entrant in world.rows(Entrant)] == [True]


async def test_a_groups_race_offers_a_rematch_while_all_its_racers_are_done(world, group):
    await group.send("/race easy")
    scoreboard = group.last
    owl = await group.follow_link(by=world.owl)
    await owl.solve()
    await group.wait()
    assert scoreboard.labels[-1] == ["🏆 End the race", "🔁 Rematch"]
    bear = await group.follow_link(by=world.bear)
    await group.wait()
    assert scoreboard.labels[-1] == ["End the race"]
    await bear.solve()
    await group.wait()
    assert "Only whoever started" in await group.tap("Rematch", by=world.owl)
    await group.tap("Rematch")
    await group.wait(2)
    assert [text[:8] for text in texts(group)[-2:]] == ["🏁 The ra", "🏁 Race ·"]
    assert [race.is_closed for race in world.rows(Contest)] == [True, False]


async def test_a_private_race_offers_its_podium_and_can_still_be_forwarded(world, chat):
    await chat.send("/race easy")
    scoreboard = chat.last
    owl = await chat.follow_link(by=world.owl)
    await owl.solve()
    assert chat.last.text == "Everyone who has joined is done."
    assert all("url" in button for row in scoreboard.content.keyboard for button in row)
    await chat.tap("End the race")
    await chat.wait(3)
    assert chat.last.text.startswith("🏁 The race is over") and "🥇 Owl" in chat.last.text
    assert "Everyone who has joined is done." not in texts(chat)


async def test_a_player_who_has_not_moved_is_warned_before_the_round_ends(world, group):
    await group.send("/race 2 rounds easy in 1m")
    owl, bear = await join(group, world.owl, world.bear)
    await next_boards(owl, bear)
    await asyncio.sleep(60)
    await owl.solve()
    assert bear.board.text.endswith("⏳ Move now, or the round ends")
    await asyncio.sleep(20)
    await bear.tap("⬇️")
    await asyncio.sleep(60)
    assert "⏳" not in bear.board.text and not world.rows(Contest)[0].is_closed


async def test_an_entrant_who_is_barred_is_told_and_one_who_is_struck_plays_on(world, group):
    await group.send("/race 2 rounds easy in 10m")
    owl, bear = await join(group, world.owl, world.bear)
    await group.send("/bar Owl")
    await group.send("/strike Bear")
    await group.agree()
    assert "barred" in owl.last.text and "You’re in" in bear.last.text
    assert [entrant.is_taking_part for entrant in world.rows(Entrant)] == [False, True]


async def test_a_double_tap_on_the_seat_button_joins_once(world, group):
    await group.start_game("turns")
    for expected in ("You’re in!", "You’ve left."):
        group.press("🙋", by=world.owl)
        assert (await group.tap("🙋", by=world.owl, pause=0.2)).startswith(expected)


async def test_a_latecomer_can_leave_in_the_next_break(world, group):
    await group.send("/race 3 rounds easy in 1m")
    await asyncio.sleep(65)
    owl = await group.follow_link(by=world.owl)
    await owl.solve()
    assert await owl.tap("Leave") == "You’ve left the match."
