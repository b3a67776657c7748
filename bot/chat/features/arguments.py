"""The one reader of the words after a command: in any order, and in any of our languages."""

import re
from collections.abc import Collection, Iterator
from datetime import timedelta
from difflib import get_close_matches
from functools import cache
from itertools import islice
from typing import Any, Literal

from markupsafe import Markup

from bot.chat import buttons
from bot.chat.request import BadArguments, ChatRequest
from bot.pictures.numbers import NUMBERS
from bot.play import LONGEST_RACE_MINUTES, MOST_ROUNDS, calendar
from bot.puzzle.board import SIZES
from bot.puzzle.notation import BadBoard, Unsolvable, parse_board
from bot.texts import times, wording
from bot.texts.language import N_, Language, languages
from bot.texts.markup import clean, lines, quoted
from bot.texts.spellings import PUNCTUATION, any_of, fold, spellings

Field = Literal[
    "size",
    "level",
    "picture",
    "has_roster",
    "race_minutes",
    "period",
    "subject",
    "link",
    "position",
    "day",
    "rounds",
    "time",
    "delay",
    "zone",
    "is_on",
    "name",
]
Words = dict[str, Any]  # by field

# These are the names of GameOptions' fields.
OF_A_GAME: tuple[Field, ...] = ("size", "level", "picture", "has_roster", "position")
OF_A_RACE: tuple[Field, ...] = ("size", "level", "picture", "race_minutes")
OF_A_MATCH: tuple[Field, ...] = (*OF_A_RACE, "rounds", "time", "delay", "zone")

MOST_LETTERS = 200
MOST_PHRASES = 24
MOST_ATOMS, MOST_ATOMS_OF_A_NAME = 10, 40  # in one phrase
LIKENESS, LONGEST_TITLE = 0.85, 12  # for a misspelt one

# For each field, its values and the words for them. Of each list, the first is the one shown.
_WORDS: dict[Field, dict[Any, str]] = {
    "level": wording.LEVEL_WORDS,
    "picture": wording.TITLES,
    "has_roster": {True: wording.TURNS_WORDS},
    "period": {
        "today": N_("today, day"),
        "week": N_("week, weekly"),
        "month": N_("month, monthly"),
        "all": N_("all, all time"),
    },
    "subject": {"game": N_("game, puzzle, board"), "race": N_("race"), "match": N_("match")},
    "is_on": {True: N_("on, start"), False: N_("off, stop")},
    "day": {0: N_("today, day"), 1: N_("yesterday")},  # how many ago
}
_FILLERS = N_("the, a, my, this, for, on, with, and, please, pls")
_BY = N_("by")
_ROUNDS = N_("rounds, round")

# People leave out spaces, and Chinese has none, so a phrase may end after any of these.
_ATOM = re.compile(r"\d+|[^\W\d_\u2e80-\u9fff]+|\S")
# Eight digits or more, and between them only what `slidebot solve` takes for gaps and commas.
_POSITION = re.compile(r"[\[(_.*·-]*+ ?(?:\d(?:[\W_]|[xX](?![^\W\d_])){0,9}+){8,}")


def read(
    request: ChatRequest, command: str, text: str, fields: Collection[Field]
) -> tuple[Words, list[BadArguments]]:
    """What could be placed, and a refusal for each word that could not."""
    if "link" in fields and re.fullmatch(r"[\w-]+", text, re.ASCII):
        return {"link": text}, []
    if "name" in fields:  # free text, which the command's handler reads
        return ({"name": name} if (name := clean(text[:MOST_LETTERS])) else {}), []
    words, faults = _read_words(request, command, text, fields)
    if faults and "position" in fields and (run := _POSITION.search(text)):
        return _read_position(request, command, text, run, fields)
    return words, faults


def _read_position(
    request: ChatRequest, command: str, text: str, run: re.Match[str], fields: Collection[Field]
) -> tuple[Words, list[BadArguments]]:
    """The number at either end of the run may be no cell, but the name of a classic puzzle."""
    say, flaws = request.say, []
    cells = run[0].strip()
    for position in (cells, cells.split(None, 1)[-1], cells.rsplit(None, 1)[0]):
        try:
            board = parse_board(position)
        except BadBoard as flaw:
            flaws.append(flaw)
            continue
        words, faults = _read_words(request, command, text.replace(position, " ", 1), fields)
        if words.get("size", board.size) == board.size:
            return words | {"size": board.size, "position": str(board)}, faults
    if any(isinstance(flaw, Unsolvable) for flaw in flaws):
        why = say("That position can’t be solved. Swap any two tiles, and it can.")
    else:
        example = Markup("<code>1 2 3 / 4 5 6 / 7 _ 8</code>")
        why = say("I can’t read that position. Give each tile once: {example}", example=example)
        why = lines(why, str(flaws[0]) if flaws and say.code == "en" else None)
    return {}, [BadArguments(why, buttons.how_to_play(say))]


def _read_words(
    request: ChatRequest, command: str, text: str, fields: Collection[Field]
) -> tuple[Words, list[BadArguments]]:
    say, words, faults = request.say, Words(), list[BadArguments]()
    said: dict[str, str] = {}
    is_long = max(len(text), len(fold(text))) > MOST_LETTERS  # one sign can unfold into 18
    phrases = [] if is_long else list(islice(_phrases(request, text, fields), MOST_PHRASES + 1))
    if is_long or len(phrases) > MOST_PHRASES:
        too_long = say("That’s too long for a command.")
        return {}, [BadArguments(too_long, buttons.how_to_play(say))]
    for phrase, meaning in filter(None, phrases):
        if meaning is None:
            unknown = say("I don’t know “{word}”.", word=quoted(phrase))
            button = buttons.pictures(say) if "picture" in fields else buttons.how_to_play(say)
            choices = [] if faults else _list_choices(request, command, fields)  # only one is shown
            faults.append(BadArguments(lines(unknown, *choices), button))
        elif isinstance(meaning, Markup):
            faults.append(BadArguments(meaning, buttons.how_to_play(say)))
        elif words.setdefault(meaning[0], meaning[1]) != meaning[1]:
            first, second = quoted(said[meaning[0]]), quoted(phrase)
            which = say("“{first}” or “{second}”? Choose one.", first=first, second=second)
            faults.append(BadArguments(which, buttons.how_to_play(say)))
        else:
            said[meaning[0]] = phrase
    return words, faults


def names_a_grid(text: str) -> bool:
    return any(size[2] for size in _size_pattern().finditer(fold(text)))


Meaning = tuple[Field, Any] | Markup | None  # a value; or what is wrong with one; or unknown


def _phrases(
    request: ChatRequest, text: str, fields: Collection[Field]
) -> Iterator[tuple[str, Meaning] | None]:
    """At each point, the longest phrase that means something; or else the word that doesn't.

    None stands for a filler or a comma, so that it counts towards MOST_PHRASES.
    """
    at = 0
    while atoms := list(islice(_ATOM.finditer(text, at), MOST_ATOMS_OF_A_NAME)):
        start = atoms[0].start()
        for count, atom in reversed(list(enumerate(atoms, 1))):
            phrase, at = text[start : atom.end()], atom.end()
            if count > MOST_ATOMS and not (
                "picture" in fields and _picture_by_name(request, phrase)
            ):
                continue
            if (meaning := _meaning(request, phrase, fields)) is not None:
                yield phrase.strip(PUNCTUATION), meaning
                if meaning == ("picture", NUMBERS) and fold(phrase) in _classic_sizes():
                    yield phrase, ("size", _classic_sizes()[fold(phrase)])
                break
            if fold(phrase) in spellings(_FILLERS):
                yield None
                break
        else:
            if fold(phrase):
                word = next(each for each in re.finditer(r"[^\s,，]+", text) if each.end() > start)
                at = word.end()
                yield word[0], None
            else:
                yield None


def _meaning(request: ChatRequest, phrase: str, fields: Collection[Field]) -> Meaning:
    say, folded = request.say, fold(phrase)
    size = _size_pattern().fullmatch(folded) if "size" in fields else None
    minutes = times.read_minutes(folded) if "race_minutes" in fields else None
    if size and int(size[1]) == int(size[2] or size[1]) in SIZES:
        return "size", int(size[1])
    if minutes and minutes <= LONGEST_RACE_MINUTES:
        return "race_minutes", minutes
    for field in fields:
        if field != "picture" and folded in _vocabulary(field):
            return field, _vocabulary(field)[folded]
    if "picture" in fields and (name := _picture_meant(request, phrase)):
        return "picture", name
    if "day" in fields and (day := times.read_date(folded)):
        return "day", (calendar.day_of(request.now, request.zone) - day).days
    word = quoted(phrase.strip(PUNCTUATION))
    if meaning := _schedule_meaning(say, folded, word, fields):
        return meaning
    if size and not size[2] and "race_minutes" in fields:
        return say("“{word}” isn’t a size. For minutes, write {word}m.", word=word)
    if size:
        return say("“{word}” isn’t a size. Choose 3, 4, 5 or 6.", word=word)
    if minutes is not None:
        return say("A race can’t last “{word}”. Choose from 1m to 24h.", word=word)
    return None


def _schedule_meaning(say: Language, folded: str, word: str, fields: Collection[Field]) -> Meaning:
    if "rounds" in fields and (
        found := re.fullmatch(rf"(\d{{1,6}}) ?(?:{any_of(_ROUNDS)})", folded)
    ):
        if 1 <= int(found[1]) <= MOST_ROUNDS:
            return "rounds", int(found[1])
        return say(
            "A match can’t have “{word}”. Choose from 1 to {most}.", word=word, most=MOST_ROUNDS
        )
    if "time" in fields and (minute := times.read_time(folded)) is not None:
        if minute >= 0:
            return "time", minute
        return say("“{word}” isn’t a time. Write one like 18:30.", word=word)
    if "delay" in fields and (minutes := times.read_delay(folded)) is not None:
        if 1 <= minutes <= LONGEST_RACE_MINUTES:
            return "delay", minutes
        return say("A match can’t start “{word}”. Choose from 1m to 24h.", word=word)
    if "zone" in fields and (zone := times.read_zone(folded)):
        return "zone", zone
    return None


def _picture_by_name(request: ChatRequest, phrase: str) -> str | None:
    find = request.gallery.finder()
    return request.own_pictures.get(fold(phrase)) or find(phrase) or find(phrase.strip(PUNCTUATION))


def _picture_meant(request: ChatRequest, phrase: str) -> str | None:
    find, titles, folded = request.gallery.finder(), _vocabulary("picture"), fold(phrase)
    if name := _picture_by_name(request, phrase):
        return name
    is_word = folded not in titles and folded.isalpha() and len(folded) <= LONGEST_TITLE
    alike = (
        get_close_matches(folded, titles, 1, LIKENESS) if is_word else [folded] * (folded in titles)
    )
    # A title with more letters after it is not taken for a misspelling.
    title = titles[alike[0]] if alike and not folded[:-1].startswith(alike[0]) else ""
    return NUMBERS if title == NUMBERS or folded in _classic_sizes() else find(title)


def time_example(request: ChatRequest, command: str) -> Markup:
    say = request.say
    return say(
        "To set a time:\n<code>{command} 09:00 Berlin</code>", command=request.command(command)
    )


def _list_choices(
    request: ChatRequest, command: str, fields: Collection[Field]
) -> list[Markup | str]:
    say = request.say

    def shown(field: Field) -> list[str]:
        return [wording.synonyms(say, listed)[0] for listed in _WORDS.get(field, {}).values()]

    if "size" not in fields:
        day = calendar.day_of(request.now, request.zone) - timedelta(2)
        listed = [word for field in fields for word in shown(field)]
        choices = ", ".join(listed + [day.isoformat()] * ("day" in fields))
        return [
            *[say("Choose from: {choices}.", choices=choices)] * bool(choices),
            *[time_example(request, command)] * ("time" in fields),
        ]
    names = [*request.own_pictures.values(), *request.gallery.names()]
    titles = [wording.title(say, name, 24) for name in names[:12]] + ["…"] * (len(names) > 12)
    may_take_turns = "has_roster" in fields and request.chat.is_group
    return [
        "",
        say("<b>Sizes:</b> 3, 4, 5, 6"),
        say("<b>The classic puzzle:</b> 8, 15, 24, 35"),
        say("<b>Levels:</b> {levels}", levels=", ".join(shown("level"))),
        say("<b>Pictures:</b> {pictures}", pictures=Markup(", ").join(titles)),
        *[say("<b>Length:</b> 1m to 24h")] * ("race_minutes" in fields),
        *[say("<b>A match:</b> 3 rounds, and 18:00 or in 10m")] * ("rounds" in fields),
        *[say("<b>One at a time:</b> {word}", word=shown("has_roster")[0])] * may_take_turns,
        "",
        say(
            "For example: <code>{command} 4 {level}</code>",
            command=request.command(command),
            level=shown("level")[-1],
        ),
    ]


@cache
def _vocabulary(field: Field) -> dict[str, Any]:
    values = _WORDS.get(field, {}).items()
    return {word: value for value, listed in values for word in spellings(listed)}


@cache
def _classic_sizes() -> dict[str, int]:
    """By its number of tiles, and by its name in /stats."""
    own = (say.template("{tiles}-puzzle") for say in languages().values())
    forms = ["{tiles}", "{tiles} puzzle", *own]
    return {fold(form.format(tiles=size**2 - 1)): size for form in forms for size in SIZES}


@cache
def _size_pattern() -> re.Pattern[str]:
    # The second х is Cyrillic.
    return re.compile(rf"(\d{{1,4}})(?: ?(?:[xх×*✕✖]|{any_of(_BY)}) ?(\d{{1,4}}))?")
