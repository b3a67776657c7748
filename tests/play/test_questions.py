"""Who may answer a question, and when a question closes."""

import pytest

from bot import play
from bot.base.clock import MINUTE
from bot.play import refusals as no
from storage.schema import Bar, Question
from tests.play.harness import GROUP, OTHER_GROUP


@pytest.fixture
async def question(fox, db):
    """Provide Fox's question of whether to end their own race."""
    await fox(play.ask_to_end_race, (await fox.start_race()).id)
    return db.one(Question)


async def test_a_question_is_answered_by_its_requester_or_an_admin(question, admin, fox, owl):
    with pytest.raises(no.SomeoneElses):
        await owl(play.check_may_answer, question.id)
    for person in (fox, admin):
        assert await person(play.check_may_answer, question.id) == question


async def test_a_question_cannot_be_answered_from_another_chat(question, admin):
    with pytest.raises(no.QuestionOver):
        await admin.in_other_group(play.check_may_answer, question.id)


async def test_a_question_lapses_after_ten_minutes(question, fox, wait):
    await wait(10 * MINUTE - 1)
    await fox(play.check_may_answer, question.id)
    await wait(1)
    with pytest.raises(no.QuestionOver):
        await fox(play.check_may_answer, question.id)


async def test_a_new_question_replaces_only_its_requesters_own(question, admin, owl, db):
    await admin(play.ask_to_strike, owl.user_id)
    await admin(play.ask_to_bar, owl.user_id)
    assert [each.kind for each in db.rows(Question)] == ["end_race", "bar"]


async def test_closing_a_question_does_not_do_what_it_asks(admin, owl, db):
    await admin(play.ask_to_bar, owl.user_id)
    await admin(play.close_question, db.one(Question).id)
    assert (db.rows(Question), db.rows(Bar)) == ([], [])


async def test_only_someone_who_may_end_a_race_can_ask_to(question, owl):
    with pytest.raises(no.NotYourRace):
        await owl(play.ask_to_end_race, question.subject)


async def test_a_groups_upgrade_closes_its_questions(engine, question, db):
    await engine.transact(lambda context: play.upgrade_group(context, GROUP, OTHER_GROUP))
    assert db.rows(Question) == []
