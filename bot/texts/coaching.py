"""The words of hints, of the coach's steps and of the lessons, for both front ends."""

from markupsafe import Markup

from bot.play import Hint
from bot.puzzle.coach import Step
from bot.puzzle.lessons import LessonName, Mistake
from bot.texts.language import N_, Language
from bot.texts.markup import dotted
from bot.texts.wording import ARROWS

LESSON_TITLES: dict[LessonName, str] = {
    "pocket": N_("The pocket"),
    "tile": N_("One tile"),
    "row": N_("Starting a row"),
    "last_two": N_("A row’s last two"),
    "trap": N_("The trap"),
    "columns": N_("The last two rows"),
    "whole_3": N_("A whole 3×3"),
    "whole_4": N_("A whole 4×4"),
}
# Each of these says what to do on a lesson's board.
LESSON_AIMS: dict[LessonName, str] = {
    "pocket": N_("Put 1 to 9 in order"),
    "tile": N_("Bring 1 to the top left"),
    "row": N_("Put 1 in place, and then 2"),
    "last_two": N_("Turn 3 and 4 in together"),
    "trap": N_("Mend a row that ends in 4 3"),
    "columns": N_("Solve two rows by columns, from the left"),
    "whole_3": N_("Park 9, solve the top row, then the columns"),
    "whole_4": N_("Park 16, solve two rows, then the columns"),
}


def hint(say: Language, given: Hint, shows_numbers: bool = True) -> Markup:
    """Put a hint's move into words: which tile, which way, and any count of the moves left.

    Without `shows_numbers`, only the direction is given. That is enough, since only one tile can
    move into the gap in that direction.
    """
    if shows_numbers:
        advice = say("💡 Move {tile} {arrow}", tile=given.tile, arrow=ARROWS[given.arrow])
    else:
        advice = say("💡 Move a tile {arrow} into the gap", arrow=ARROWS[given.arrow])
    if given.moves_left is None:
        return advice
    return dotted(advice, say.plural("{n} move to go", "{n} moves to go", given.moves_left))


def stage_name(say: Language, step: Step) -> Markup:
    """Return the heading of a step, such as "Row 2 · the last two tiles"."""
    row = say("Row {row}", row=step.task.line)
    column = say("Column {column}", column=step.task.line)
    match step.stage:
        case "pocket":
            return say("The pocket")
        case "row":
            return row
        case "last_two":
            return dotted(row, say("the last two tiles"))
        case "trap":
            return dotted(column if step.task.kind == "column" else row, say("the trap"))
        case "columns":
            return dotted(say("The last two rows"), column)
        case "final_turn":
            return say("The final turn")


def sentence(say: Language, step: Step) -> Markup:
    """Say what a step does, and why. Its tiles show their numbers even where numbers are off."""
    tiles = dict(zip(("first", "second", "third"), step.task.tiles, strict=False))
    return say(_template(step), tile=step.tile, **tiles)


def _template(step: Step) -> str:
    is_column = step.task.kind == "column"
    match step.reason:
        case "park":
            return N_("Slide {tile} down into the pocket, to make room.")
        case "place":
            return N_(
                "Bring {tile} to the marked cell: get the gap between the two, slide {tile} in, and"
                " repeat."
            )
        case "wait" if is_column:
            return N_(
                "{second} can’t get in once {first} is in place, so let {first} wait at the bottom."
            )
        case "wait":
            return N_(
                "{second} can’t get in once {first} is in place, so let {first} wait in the corner."
            )
        case "join" if is_column:
            return N_(
                "{first} waits at the bottom. Bring {second} to its right, and they will turn in"
                " together."
            )
        case "join":
            return N_(
                "{first} waits in the corner. Bring {second} just under it, and they will turn in"
                " together."
            )
        case "turn_in":
            return N_(
                "Lead the gap round {first} and {second} to the marked cell. Then slide in {first},"
                " and then {second}."
            )
        case "slip_in":
            return N_("{first} and {second} are lined up, so slide them round into place.")
        case "escape":
            return N_(
                "{first} and {second} are trapped in the wrong order. Take {second} to the marked"
                " cell, even if {first} moves."
            )
        case "circle":
            return N_(
                "Slide {first}, {second} and {third} round in a circle, until they are in order."
            )
        case "unpark":
            return N_("Slide {tile} back up, and you win!")
        case "quick_win":
            return N_("Nearly there: a few moves put every tile in place.")


def explanation(say: Language, mistake: Mistake) -> Markup:
    """Say why a move in a lesson was wrong."""
    texts = {
        "settled": N_("{tile} was already in place. Lead the gap round it, and not through it."),
        "parked": N_("{tile} stays in the pocket until all the others are in place."),
        "waiting": N_("{tile} was waiting there for its partner. Lead the gap round it."),
        "astray": N_(
            "That took {tile} the wrong way. First get the gap between it and where it’s going."
        ),
    }
    return say(texts[mistake.kind], tile=mistake.tile)
