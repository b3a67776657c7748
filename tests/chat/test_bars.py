import asyncio
from argparse import Namespace

import pytest

from bot.base.setup import SetupError
from bot.cli import players
from storage.schema import Bar, Game, Player, Scoreboard
from tests.support.boards import open_topic
from tests.support.world import NEAR_THE_END

BARRED = "You’ve been barred, so you can’t do that."


@pytest.fixture
def slidebot(world, capsys, monkeypatch):
    """The operator's commands, beside the running bot and on its clock."""
    monkeypatch.setattr(players, "system_clock", world.clock)

    async def run(command, **options):
        await asyncio.to_thread(
            players.carry_out, world.settings, Namespace(command=command, yes=False, **options)
        )
        await asyncio.sleep(6)
        return capsys.readouterr().out.strip()

    return run


async def test_a_bar_holds_in_its_group_and_its_races_until_it_is_lifted(world, group):
    await group.start_game("turns", by=world.owl)
    await group.send("/race")
    owl = await group.follow_link(by=world.owl)
    remark = group.write("hello", by=world.owl)
    assert "Only admins" in await group.send("/bar", by=world.bear, reply_to=remark)
    assert (await group.send("/bar", reply_to=remark)).startswith("🚫 Owl is barred here.")
    panel = group.last
    assert not owl.boards and "Owl" not in group.board.text
    assert await group.tap("⬇️", by=world.owl) == BARRED
    assert await group.tap("Lift the bar", by=world.owl) == BARRED
    await group.send("/help", by=world.owl)
    assert group.last is panel
    await group.follow_link("own board", by=world.owl)
    assert owl.last.text == BARRED
    await owl.start_game()
    assert await owl.tap("⬇️") == "9 ↓ · 1 move"
    await group.tap("Lift the bar")
    assert panel.text.startswith("Owl can play here.")
    assert "You’re in" in await group.tap("🙋", by=world.owl)


async def test_a_bar_takes_a_place_that_was_won_in_a_race_still_running(world, group):
    await group.send("/race")
    for user in (world.owl, world.bear):
        await (await group.follow_link(by=user)).solve()
    assert "They lose their place" in await group.send("/bar Owl") and not world.rows(Bar)
    await group.agree()
    await group.send("/stop race")
    assert "🥇 Bear" in group.last.text and "Owl" not in group.last.text
    assert "Owl" not in await group.send("/top")


async def test_a_bar_outlasts_forgetme(world, group):
    await group.send("/top", by=world.owl)
    await group.send("/bar owl")
    owl = world.private(world.owl)
    assert "until the bar is lifted, even if you delete" in await owl.send("/privacy")
    await owl.send("/forgetme")
    await owl.tap("Delete")
    assert await group.tap("Play together", by=world.owl) == BARRED
    assert not world.rows(Player, telegram_id=world.owl.id)
    await group.send("/bar")
    assert group.last.labels == [[f"{world.owl.id} · 0"]]
    await group.send(f"/unbar {world.owl.id}")
    assert not world.rows(Bar)


async def test_a_name_that_is_not_one_members_is_asked_about(world):
    topic = open_topic(await world.group("forum"), "Games")
    twin = world.telegram.add_user("Owl")
    for user in (world.owl, twin):
        await topic.send("/help", by=user)
    assert "Nobody is barred" in await topic.send("/bar")
    assert "Nobody called “@mole”" in await topic.send("/bar @mole")
    assert await topic.send("/bar Fox") == "You can’t bar yourself."
    assert await topic.send("/bar Owl") == "Who do you mean?" and not world.rows(Bar)
    await topic.tap("Owl")
    await topic.tap("🚫 Bar")
    assert len(world.rows(Bar)) == 1


async def test_striking_takes_points_and_open_places_in_that_group_alone(world, group):
    other, owl = await world.group(), world.private(world.owl)
    for room in (group, other):
        await room.send("/daily", by=world.owl)
    daily = group.last
    await owl.send("/daily")
    await owl.solve()
    await group.send("/race")
    race = group.last
    await (await group.follow_link(by=world.owl)).solve()
    assert "Points here: 30" in await group.send("/unbar Owl")
    await group.tap("Strike")
    await group.agree()
    assert "are deleted" in group.last.text and "an admin removed this result" in owl.board.text
    assert "Owl" not in daily.text + race.text
    await world.skip_days(2)
    assert "No points yet" in await group.send("/top all")
    assert "🥇 Owl · 20" in await other.send("/top all")


@pytest.mark.parametrize("words", ["", " Owl", " cheating"])
async def test_a_strike_shows_its_object_and_can_be_cancelled(world, group, words):
    await group.start_game(position=NEAR_THE_END)
    await group.solve(by=world.owl)
    remark = None if words == " Owl" else group.write("hello", by=world.owl)
    question = await group.send(f"/strike{words}", reply_to=remark)
    assert question.startswith("Delete the points and titles of Owl?\nPoints here: 10")
    assert await group.tap("Strike", by=world.bear) == "That button is for someone else."
    seen = group.button("Strike")
    assert await group.tap("Cancel") == "Cancelled."
    late = world.telegram.tap(world.fox, *seen)
    assert "Owl · 10" in await group.send("/top")
    assert late.answer.text == "That question has expired, or has been answered already."
    assert seen[0] not in group.messages


async def test_a_question_lapses_and_its_requesters_rights_are_checked_again(world, group):
    await group.start_game(position=NEAR_THE_END)
    await group.solve(by=world.owl)
    await group.send("/strike Owl")
    await world.restart(down_for=61)
    group.chat.admins[:] = [world.bear]
    assert "Only admins" in await group.tap("Strike")
    await asyncio.sleep(9 * 60)
    assert "Cancel" not in str([message.labels for message in group.messages])
    assert "Owl · 10" in await group.send("/top")


@pytest.mark.parametrize("words", ["spamming", "Owl", "owl, for spamming", "for a bear hunt"])
async def test_words_after_a_reply_do_not_hide_whom_it_points_at(world, group, words):
    await group.send("/top", by=world.bear)
    await group.send(f"/bar {words}", reply_to=group.write("hello", by=world.owl))
    assert [bar.user_id for bar in world.rows(Bar)] == [world.owl.id]


@pytest.mark.parametrize("words", ["Bear", "bear, for spamming", "@bear"])
async def test_a_reply_and_a_name_that_disagree_bar_nobody(world, group, words):
    for user in (world.owl, world.bear):
        await group.send("/top", by=user)
    remark = group.write("hello", by=world.owl)
    assert await group.send(f"/bar {words}", reply_to=remark) == "Who do you mean?"
    assert group.last.labels == [["Owl · 0"], ["Bear · 0"]] and not world.rows(Bar)


async def test_a_name_that_only_begins_like_the_writers_is_someone_elses(world, group):
    await group.send("/top", by=world.telegram.add_user("Owl Junior"))
    remark = group.write("hello", by=world.owl)
    assert await group.send("/bar Owl Junior", reply_to=remark) == "Who do you mean?"


async def test_a_reply_to_nobodys_message_is_not_taken_for_no_reply(world, group):
    await group.send("/top", by=world.owl)
    table = group.last
    for command in ("/bar", "/strike", "/bar spamming"):
        assert "I can’t tell who wrote that" in await group.send(command, reply_to=table)
    assert await group.send("/bar Owl", reply_to=table) == "Who do you mean?"
    assert not world.rows(Bar)


async def test_a_bar_ends_the_open_pages_that_it_covers(world, app, group, slidebot):
    await group.start_game()
    await group.send("/race")
    token = world.rows(Scoreboard)[0].token
    pages = [await app.open(world.owl, target) for target in (group.game, token, "gallery")]
    await group.send("/bar Owl")
    assert [page.goodbye for page in pages] == ["Barred", "Barred", None]
    assert (await app.open(world.owl, group.game)).opened["refusal"] == "Barred"
    await slidebot("bar", id=world.owl.id)
    assert pages[-1].goodbye == "Barred"


async def test_the_operator_finds_bars_strikes_and_counts(world, group, slidebot):
    await group.start_game(position=NEAR_THE_END)
    await group.solve(by=world.owl)
    await world.skip_days(1)
    owl, who = world.private(world.owl), f"{world.owl.id} (Owl)"
    await owl.start_game()
    assert [line.split() for line in (await slidebot("stats", days=3)).splitlines()[1:]] == [
        ["2026-06-14", "0", "0", "0"],
        ["2026-06-15", "2", "1", "1"],
        ["2026-06-16", "1", "1", "1"],
        ["On", "record", "2", "2", "2"],
    ]
    assert await slidebot("players", name="ow") == who
    assert await slidebot("bar", id=world.owl.id) == f"Barred {who}."
    assert await slidebot("players", name=None) == f"{who}: barred"
    assert await owl.tap("⬇️") == await group.tap("Next", by=world.owl) == BARRED
    assert "What I store" in await owl.send("/privacy")
    await slidebot("strike", id=world.owl.id)
    assert "No points yet" in await group.send("/top all")
    await slidebot("unbar", id=world.owl.id)
    await owl.tap("⬇️")
    assert world.rows(Game)[-1].moves == 1
    assert "no player has that id" in await slidebot("bar", id=1)
    with pytest.raises(SetupError, match="is not barred"):
        await slidebot("unbar", id=world.owl.id)
