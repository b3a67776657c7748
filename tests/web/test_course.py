"""The coach, the lessons and the review's splits, as the app's server gives them."""

import asyncio

from bot.puzzle import lessons
from bot.puzzle.board import Board
from bot.puzzle.lessons import COURSE
from storage.schema import Assist, Game, Player, Total
from tests.support.world import TRAP


def way_through(name, number):
    steps = lessons.steps(COURSE[name], lessons.position(name, number))
    return "".join(step.path for step in steps)


async def test_whole_steps_lead_to_the_win_and_the_coach_outlasts_the_page(world, app, chat):
    await chat.start_game("4 easy", position=TRAP)
    page = await app.open(world.fox)
    step = (await page.ask("hint", is_sure=True))["step"]
    assert (step["stage"], step["tile"], step["named"]) == ("Row 1 · the trap", 4, [3, 4])
    assert (await app.open(world.fox)).game["is_coached"]
    await page.ask("do", verb="stop_coach")
    assert not (await app.open(world.fox)).game["is_coached"]
    while chat.game.status == "playing":
        await page.slide(*(await page.ask("hint"))["step"]["path"])
    assert chat.game.status == "won"


async def test_an_easy_games_hint_asks_first_if_it_would_cost_records(world, app, chat):
    await chat.start_game("easy")
    page = await app.open(world.fox)
    refused = await page.ask("hint")
    assert refused["refusal"] == "HintCosts" and not world.rows(Assist)
    assert refused["text"] == "With a hint, this puzzle sets no records."
    # After an undo, the game has no records to lose.
    await page.slide("D", "undo")
    assert (await page.ask("hint"))["step"]["path"] == "D"


async def test_a_page_that_only_keeps_up_the_coach_never_turns_it_on(world, app, chat, group):
    await chat.start_game("easy")
    await group.start_game("easy")
    page, coached = await app.open(world.fox), {"coached_game": chat.game.id}
    assert "step" not in await page.ask("hint", **coached)
    await page.ask("hint", is_sure=True)
    assert "step" in await page.ask("hint", **coached)
    await page.ask("open", target=f"g{group.game.id}")
    assert "step" not in await page.ask("hint", **coached)
    assert [assist.deal_id for assist in world.rows(Assist)] == [chat.deal.id]


async def test_a_contest_has_no_coach_and_a_groups_chat_is_not_shown_the_apps(world, app, group):
    daily = await app.open(world.fox, "daily", is_ready=True)
    assert (await daily.ask("hint", is_sure=True))["refusal"] == "NotInContests"
    await group.start_game("easy")
    page = await app.open(world.fox, group.game)
    assert (await page.ask("hint"))["step"]["path"] == "D" and not group.game.shows_hint


async def test_a_stuck_player_is_offered_the_coach_at_once(world, app, chat):
    await chat.start_game("4 easy", position=TRAP)
    page = await app.open(world.fox)
    await page.slide("R")
    await page.slide(*"LR" * 29)
    assert page.game["offers_coach_until"] is None
    await page.slide(*"LR")
    await asyncio.sleep(0.1)
    assert page.game["offers_coach_until"] == 61 + 8


async def test_only_a_fresh_position_solved_marks_a_lesson_and_nothing_is_posted(world, app, chat):
    for count, name in enumerate(COURSE):
        page = await app.open(world.fox, f"learn_{name}")
        view = page.latest["lesson"]
        assert "".join(step["path"] for step in view["steps"]) == way_through(name, 0)
        shown = await page.ask("lesson", name=name, position=0, path=way_through(name, 0))
        path = way_through(name, view["fresh"])
        nearly = await page.ask("lesson", name=name, position=view["fresh"], path=path[:-1])
        assert shown["step"] is None and nearly["step"]["path"] == path[-1]
        assert len(world.rows(Player)[0].lessons) == count
        for _ in range(2):
            await page.ask("lesson", name=name, position=view["fresh"], path=path)
        await page.close()
    listed = (await app.open(world.fox, "learn")).latest["course"]["lessons"]
    assert [each["is_done"] for each in listed] == [True] * 8
    assert (await app.open(world.fox, "gallery")).latest["home"]["lessons_done"] == 8
    assert not (chat.messages or world.rows(Game) or world.rows(Total))


async def test_the_first_lesson_is_six_moves_and_three_short_sentences(world, app):
    steps = (await app.open(world.fox, "learn_pocket")).latest["lesson"]["steps"]
    assert [len(step["path"]) for step in steps] == [1, 4, 1]
    assert all(len(step["text"].split()) <= 14 for step in steps)


async def test_a_wrong_move_is_explained_and_an_impossible_one_refused(world, app):
    page = await app.open(world.fox, "learn_trap")
    reply = await page.ask("lesson", name="trap", position=0, path="RDU")
    assert reply["mistake"]["at"] == 1 and reply["mistake"]["text"].startswith("2 was already")
    assert not (await page.ask("lesson", name="trap", position=0, path="RDU", judged=2))["mistake"]
    refused = await page.ask("lesson", name="trap", position=0, path="DD")
    assert refused["refusal"] == "NothingToSlide"


async def test_only_a_newcomer_is_offered_the_course_once_and_not_in_a_contest(world, app, chat):
    async def is_offered(user, target, **how):
        page = await app.sign_in(user)
        return (await page.ask("open", target=target, **how))["offers_course"]

    assert not await is_offered(world.owl, "daily", is_ready=True)
    assert [await is_offered(world.owl, "gallery") for _ in range(2)] == [True, False]
    await chat.start_game("easy")
    await chat.solve()
    assert not await is_offered(world.fox, "gallery")


async def test_a_review_times_each_row_and_names_the_lesson_that_would_help(world, app, chat):
    await chat.start_game("4 easy", position=TRAP)
    page = await app.open(world.fox)
    start = Board(4, tuple(page.game["cells"]))
    first_row = "RL" * 10 + way_through("trap", 0)
    rest = lessons.steps(COURSE["whole_4"], start.play(first_row))
    path = first_row + "".join(step.path for step in rest)
    for arrow in path:
        await page.slide(arrow)
        await asyncio.sleep(1)
    review = (await page.ask("review"))["review"]
    (moves, time), *others = review["splits"]
    assert moves == len(first_row) and moves - 1 <= time / 1000 < moves * 1.2
    assert len(others) == 2 and moves + sum(count for count, _ in others) == len(path)
    assert review["lesson"] == {"target": "learn_trap", "title": "The trap"}
