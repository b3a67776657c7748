"""Describes a player's personal bests, in the same words for the chat and the Mini App."""

from markupsafe import Markup

from bot.play import records
from bot.puzzle.board import SIZES
from bot.texts import wording
from bot.texts.language import Language
from storage.schema import Record


def heading(say: Language, record: Record) -> str:
    """Return the kind of board that a record is for, such as "4×4 hard"."""
    # In a classic puzzle's record, `size` holds the number of tiles.
    is_classic = record.size not in SIZES
    kind = say("{tiles}-puzzle", tiles=record.size) if is_classic else wording.grid(record.size)
    return f"{kind} {wording.level_name(say, record.level)}"


def solves(say: Language, count: int) -> Markup:
    return say.plural("{n} solve", "{n} solves", count)


def footnote(say: Language) -> Markup:
    return say("Records come from solo games with no hint or undo.")


def lines_of(say: Language, record: Record) -> list[Markup]:
    """Return a line for each best that a record holds. Times in the app come last."""
    found = []
    if record.best_moves is not None and record.best_moves_par is not None:
        if (excess := record.best_moves - record.best_moves_par) > 0:
            found.append(say("Closest to par: {moves} over", moves=wording.moves(say, excess)))
        else:
            found.append(say("⭐ Par reached"))
    in_app = _time_lines(say, record.app_best_time, record.app_recent_times)
    return [
        *found,
        *_time_lines(say, record.best_time, record.recent_times),
        *(Markup("📱 {}").format(line) for line in in_app),
    ]


def _time_lines(say: Language, best: int | None, recent: list[int]) -> list[Markup]:
    """Return the lines that give a best time and the recent averages, if there is a best time."""
    if best is None:
        return []
    averages = [
        say("Average of last {count}: {time}", count=count, time=say.duration(time))
        for count in (5, records.LONGEST_AVERAGE)
        if (time := records.average(recent, count)) is not None
    ]
    return [say("Fastest: {time}", time=say.duration(best)), *averages]
