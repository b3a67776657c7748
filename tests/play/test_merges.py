"""A supergroup that was used before we heard of its upgrade is merged with its old group."""

from bot import play
from storage.schema import Job, OwnPicture, StoredPicture
from tests.play.harness import CAT, DOG, GROUP, OTHER_GROUP


async def merge(engine):
    await engine.transact(lambda context: play.upgrade_group(context, GROUP, OTHER_GROUP))


async def test_a_picture_whose_name_is_taken_leaves_no_image_behind(engine, admin, db):
    await admin.add_picture("Pet", CAT)
    await admin.in_other_group.add_picture("Pet", DOG)
    await merge(engine)
    assert [picture.square for picture in db.rows(StoredPicture)] == [CAT]
    assert db.one(OwnPicture).chat_id == db.chat_id(OTHER_GROUP)


async def test_the_points_earned_in_the_supergroup_still_get_their_crownings(engine, admin, db):
    def crownings():
        return [db.one(Job, kind=kind) for kind in ("week_end", "month_end")]

    await admin.show_up()
    in_supergroup = admin.in_other_group
    await in_supergroup.win(await in_supergroup.start_near_the_end())
    due = [job.due_at for job in crownings()]
    await merge(engine)
    chat_id = db.chat_id(OTHER_GROUP)
    assert [(job.subject, job.due_at) for job in crownings()] == [(chat_id, at) for at in due]
