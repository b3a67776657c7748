"""Keeps each player's progress through the course of lessons."""

from bot.play.act import Act
from bot.play.points import records
from bot.play.refusals import InvalidRequest
from bot.puzzle import lessons
from bot.puzzle.lessons import LessonName


def offer_course(act: Act) -> bool:
    """Tell whether to offer the actor the first lesson, and record that so it is not offered again.

    The lesson is offered only to a player who has neither won a game nor done a lesson.
    """
    player = act.known_player
    if player.was_offered_course:
        return False
    act.tx.change(player, was_offered_course=True)
    return not (player.lessons or records.has_won(act.tx, player.id))


def finish_lesson(act: Act, name: LessonName, position: int, path: str) -> None:
    """Record that the actor has done a lesson, or refuse unless the moves in `path` complete it.

    `position` is the number of the lesson's position that they played. Position 0 is refused,
    because it is played with help.
    """
    if not 0 < position < lessons.POSITIONS:
        raise InvalidRequest
    if not lessons.COURSE[name].is_done(lessons.position(name, position).play(path)):
        raise InvalidRequest
    player = act.known_player
    if name not in player.lessons:
        act.tx.change(player, lessons=[*player.lessons, name])
