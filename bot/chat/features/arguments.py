"""Parses the arguments of a chat command, given in any order and in any of the bot's languages.

A command lists the fields that it takes, and `read` gives each phrase of the text to the field that
understands it. So "hard 4 by 4 harbour" gives a level, a size and a picture.

The text can't simply be split at its spaces. A phrase may hold some ("4 by 4"), people leave them
out ("4x4hard"), and Chinese has none. So the text is cut into atoms, which are the smallest pieces
that a phrase can end after. `_phrases` takes the longest run of atoms that means something, and
goes on from its end. `_meaning` decides what a run means, and `_read_words` collects the results.

No word is ignored, apart from fillers such as "please". A word that is unknown, out of range or in
conflict with another becomes a fault, which is a refusal that names the word. A number that is left
over from a time becomes a fault too: see leftovers.py.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import fields as fields_of
from dataclasses import replace
from datetime import timedelta
from difflib import get_close_matches
from functools import cache, partial
from itertools import islice
from typing import Any, cast

from markupsafe import Markup

from bot.chat import buttons
from bot.chat.features import leftovers, schedule_words
from bot.chat.features.pasted import read_with_position
from bot.chat.features.words import Field, Meaning, Phrase, Words
from bot.chat.request import BadArguments, ChatRequest
from bot.pictures.numbers import NUMBERS
from bot.play import LONGEST_RACE_MINUTES, GameOptions, calendar
from bot.puzzle.board import SIZES
from bot.texts import times, weekdays, wording, zones
from bot.texts.language import N_, Language, languages
from bot.texts.markup import clean, lines, quoted
from bot.texts.spellings import PUNCTUATION, any_of, fold, spellings

# These are the fields that describe each thing that can be started.
OF_A_GAME: tuple[Field, ...] = ("size", "level", "picture", "has_roster", "position")
OF_A_RACE: tuple[Field, ...] = ("size", "level", "picture", "race_minutes")
OF_A_CARD: tuple[Field, ...] = ("size", "level", "picture", "card")
OF_A_MATCH: tuple[Field, ...] = (
    *OF_A_RACE,
    "rounds",
    "time",
    "delay",
    "zone",
    "weekdays",
    "days_ahead",
)

# A longer text is refused, which bounds the work of reading one.
MOST_LETTERS = 200
MOST_PHRASES = 24
# A phrase has at most this many atoms, unless it is a picture's name.
MOST_ATOMS = 14
MOST_ATOMS_OF_A_NAME = 40
# A word is taken for a misspelt title if it is at least this similar to one, and at most this long.
LIKENESS = 0.85
LONGEST_TITLE = 12
# The answer to an unknown word names at most this many pictures.
MOST_TITLES_LISTED = 12

# These fields have fixed values. Each value has a list of synonyms, of which the first is shown.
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
    "card": wording.CARD_WORDS,
    "is_on": {True: N_("on, start"), False: N_("off, stop")},
    "day": {0: N_("today, day"), 1: N_("yesterday")},
}
_FILLERS = N_("the, a, my, this, for, on, with, and, please, pls, game")
_BY = N_("by")

# An atom is a number, a run of letters, or any other single character, such as a Chinese one.
_ATOM = re.compile(r"\d+|[^\W\d_\u2e80-\u9fff]+|\S")


def read(
    request: ChatRequest, command: str, text: str, fields: Collection[Field]
) -> tuple[Words, list[BadArguments]]:
    """Parse the arguments of a chat command, and return their values and a list of errors.

    `fields` are the options that the command takes. The errors are called faults, and the caller
    decides whether one stops the command. `command` is the command's name, which a fault uses in
    its example.
    """
    if "link" in fields and re.fullmatch(r"[\w-]+", text, re.ASCII):
        return {"link": text}, []
    if "name" in fields:
        name = clean(text[:MOST_LETTERS])
        if not name:
            return {}, []
        return {"name": name}, []
    words, faults = _read_words(request, command, text, fields)
    # A pasted position, read as words, is a row of numbers that conflict or are no size.
    if faults and "position" in fields:
        read_rest = partial(_read_words, request, command, fields=fields)
        return read_with_position(request.say, text, read_rest) or (words, faults)
    return words, faults


def game_options(words: Words) -> GameOptions:
    """Build a game's options from a command's parsed arguments, ignoring any that don't apply."""
    names = {each.name for each in fields_of(GameOptions)}
    given: dict[str, Any] = {field: value for field, value in words.items() if field in names}
    return GameOptions(**given)


def names_a_grid(text: str) -> bool:
    """Tell whether a text contains a board size written as width by height, such as "4x4"."""
    return any(size[2] for size in _size_pattern().finditer(fold(text)))


def _read_words(
    request: ChatRequest, command: str, text: str, fields: Collection[Field]
) -> tuple[Words, list[BadArguments]]:
    """Parse a command's arguments, and return the values found and an error for each bad phrase."""
    say = request.say
    # The folded text is measured too, because folding can turn one character into 18.
    is_long = max(len(text), len(fold(text))) > MOST_LETTERS
    phrases = [] if is_long else list(islice(_phrases(request, text, fields), MOST_PHRASES + 1))
    if is_long or len(phrases) > MOST_PHRASES:
        too_long = say("That’s too long for a command.")
        return {}, [BadArguments(too_long, buttons.how_to_play(say))]
    found = [phrase for phrase in phrases if phrase]
    if "time" in fields:
        found = leftovers.join(request, command, text, found)
    values: dict[Field, Any] = {}
    typed_as: dict[Field, str] = {}
    faults: list[BadArguments] = []
    for each in found:
        phrase, meaning = text[each.start : each.end], each.meaning
        if meaning is None:
            unknown = say("I don’t know “{word}”.", word=quoted(phrase))
            button = buttons.pictures(say) if "picture" in fields else buttons.how_to_play(say)
            # Only the first fault is ever shown, so only that one needs the choices.
            choices = [] if faults else _list_choices(request, command, fields)
            if (
                "time" in values
                and "zone" in fields
                and "zone" not in values
                and phrase[0].isalpha()
            ):
                choices = [schedule_words.ask_for_zone(request, command, values["time"])]
            faults.append(BadArguments(lines(unknown, *choices), button))
        elif isinstance(meaning, Markup):
            faults.append(BadArguments(meaning, buttons.how_to_play(say)))
        else:
            field, value = meaning
            if field == "weekdays":
                values[field] = values.get(field, frozenset()) | value
            elif field in values and values[field] != value:
                first, second = quoted(typed_as[field]), quoted(phrase)
                which = say("“{first}” or “{second}”? Choose one.", first=first, second=second)
                faults.append(BadArguments(which, buttons.how_to_play(say)))
            else:
                values[field] = value
                typed_as[field] = phrase
    return cast(Words, values), faults


def _phrases(request: ChatRequest, text: str, fields: Collection[Field]) -> Iterator[Phrase | None]:
    """Split a command's arguments into phrases such as "4 by 4", and yield each with its meaning.

    The phrases are taken from left to right. A filler or a punctuation mark yields None, so that it
    too counts towards MOST_PHRASES.
    """
    at = 0
    while atoms := list(islice(_ATOM.finditer(text, at), MOST_ATOMS_OF_A_NAME)):
        start = atoms[0].start()
        typed, meaning = _longest_phrase(request, text, atoms, fields)
        at = start + len(typed)
        folded = fold(typed)
        if meaning is not None:
            core = typed.strip(PUNCTUATION) or typed
            is_signed = isinstance(meaning, tuple) and meaning[0] == "zone" and typed[0] == "-"
            first = start + typed.index(core)
            phrase = Phrase(start if is_signed else first, first + len(core), meaning)
            yield phrase
            # A name such as "15" or "15-puzzle" gives a size as well as the numbered tiles.
            if meaning == ("picture", NUMBERS) and folded in _classic_sizes():
                yield replace(phrase, meaning=("size", _classic_sizes()[folded]))
            if phrase.field == "weekdays" and weekdays.is_weekly(folded):
                yield replace(phrase, meaning=("is_weekly", True))
        elif not folded or folded in spellings(_FILLERS):
            yield None
        else:
            # The fault quotes the whole word as it was typed, and not just the unknown atom.
            word = next(each for each in re.finditer(r"[^\s,，]+", text) if each.end() > start)
            at = word.end()
            yield Phrase(word.start(), word.end(), None)


def _longest_phrase(
    request: ChatRequest, text: str, atoms: list[re.Match[str]], fields: Collection[Field]
) -> tuple[str, Meaning]:
    """Return the longest recognised phrase at the start of `atoms`, with its meaning.

    `atoms` are the tokens of `text` that are still to be parsed. A filler is recognised, and means
    None. If nothing is recognised, the result is the first atom and None.
    """
    for count in range(len(atoms), 0, -1):
        phrase = text[atoms[0].start() : atoms[count - 1].end()]
        if count > MOST_ATOMS and not ("picture" in fields and _picture_by_name(request, phrase)):
            continue
        if count < len(atoms) and _ends_too_soon(text, phrase, atoms[count - 1], atoms[count]):
            continue

        starts_a_word = not text[: atoms[0].start()][-1:].strip()
        meaning = _meaning(request, phrase, fields, starts_a_word)
        # A picture that is called "morning" must not turn "4 morning" into a time.
        is_time = isinstance(meaning, tuple) and meaning[0] == "time"
        if is_time and "picture" in fields and _is_named_picture(request, atoms[count - 1][0]):
            continue
        if meaning is not None or fold(phrase) in spellings(_FILLERS):
            return phrase, meaning
    return atoms[0][0], None


def _ends_too_soon(text: str, phrase: str, last: re.Match[str], following: re.Match[str]) -> bool:
    """Tell whether a phrase that ends with the atom `last` would take part of the next phrase.

    That is so of the minus in "18:00 -5", of half the word for minutes in "6点5分钟", and of the
    word for the afternoon in "4 下午3点".
    """
    if re.match(r"\s-\d", text[last.start() - 1 : last.end() + 1]):
        return True
    if times.is_minutes_word(text[last.start() : following.end()]):
        return True
    return following[0].isdigit() and times.period_opens(fold(phrase), fold(text[last.end() :]))


def _meaning(
    request: ChatRequest, phrase: str, fields: Collection[Field], starts_a_word: bool
) -> Meaning:
    """Parse one phrase of a command into the option that it sets and that option's value.

    A bad value gives the text of an error instead, and an unknown phrase gives None. A size or a
    length that is out of range is complained of only after every other field has been tried, since
    "15" is no size but is the name of a puzzle.

    `starts_a_word` says that a space comes before the phrase. A dash or a dot at its start then
    belongs to its number.
    """
    say = request.say
    folded = fold(phrase)
    word = phrase.strip(PUNCTUATION)
    if "zone" in fields and starts_a_word and re.match(r"-\d", phrase):
        return schedule_words.zone_meaning(request, "-" + folded, "-" + word)
    if "race_minutes" in fields and starts_a_word and re.match(r"\.\d", phrase):
        return say("I can’t read all of “{word}”.", word=quoted("." + word))
    # Try the group's own pictures first. A picture's name may be a word that has gained a meaning
    # in a language which was added later.
    if "picture" in fields and (own := request.own_picture(phrase)):
        return "picture", own
    size = _size_pattern().fullmatch(folded) if "size" in fields else None
    minutes = times.read_minutes(folded) if "race_minutes" in fields else None
    if size:
        width = int(size[1])
        height = int(size[2]) if size[2] else width
        if width == height and width in SIZES:
            return "size", width
    if minutes and minutes <= LONGEST_RACE_MINUTES:
        return "race_minutes", minutes
    for field in fields:
        if field != "picture" and folded in _vocabulary(field):
            return field, _vocabulary(field)[folded]
    if "picture" in fields and (name := _picture_meant(request, phrase)):
        return "picture", name
    if "day" in fields and (day := times.read_date(folded)):
        return "day", (calendar.day_of(request.now, request.zone) - day).days
    # Refuse a bad length before trying to read a time of day, since Russian writes "2 days" and "2
    # in the afternoon" the same way.
    if minutes is not None:
        return say("A race can’t last “{word}”. Choose from 1m to 24h.", word=quoted(word))
    if meaning := schedule_words.meaning(request, folded, word, fields):
        return meaning
    if size and not size[2] and "race_minutes" in fields:
        return schedule_words.lone_number(request, int(size[1]))
    if size:
        return say("“{word}” isn’t a size. Choose 3, 4, 5 or 6.", word=quoted(word))
    return None


def _picture_by_name(request: ChatRequest, phrase: str) -> str | None:
    """Return the name of the picture that is called exactly `phrase`, or None if there is none.

    The group's own pictures are searched first, and then the gallery's files.
    """
    find = request.gallery.finder()
    return request.own_picture(phrase) or find(phrase) or find(phrase.strip(PUNCTUATION))


def _is_named_picture(request: ChatRequest, word: str) -> bool:
    """Tell whether a word of letters is exactly the name of a picture."""
    return word.isalpha() and _picture_by_name(request, word) is not None


def _picture_meant(request: ChatRequest, phrase: str) -> str | None:
    """Return the name of the picture that a typed phrase refers to, or None if there is none.

    The phrase may be a picture's name, a classic puzzle's name, or a bundled picture's title in any
    language. A bundled picture counts only if it is in the gallery.
    """
    if name := _picture_by_name(request, phrase):
        return name
    folded = fold(phrase)
    bundled = _bundled_by_title(folded)
    if bundled == NUMBERS or folded in _classic_sizes():
        return NUMBERS
    find = request.gallery.finder()
    return find(bundled) if bundled else None


def _bundled_by_title(folded: str) -> str | None:
    """Return the name of the built-in picture that has a given title, allowing for a small typo.

    The result is None if no title is close enough.
    """
    names: dict[str, str] = _vocabulary("picture")
    if folded in names:
        return names[folded]
    # A place's name is never taken for a misspelt title. For example, "Recife" is very like the
    # Spanish for "reef".
    if not folded.isalpha() or len(folded) > LONGEST_TITLE or zones.read_place(folded):
        return None
    alike = get_close_matches(folded, names, n=1, cutoff=LIKENESS)
    # A title with more letters after it is not taken for a misspelling.
    if not alike or folded[:-1].startswith(alike[0]):
        return None
    return names[alike[0]]


def _list_choices(
    request: ChatRequest, command: str, fields: Collection[Field]
) -> list[Markup | str]:
    """Return the lines that list a command's valid arguments, to show after an unknown word."""
    if "size" in fields:
        return _list_game_choices(request, command, fields)
    say = request.say
    choices = [word for field in fields for word in _shown_words(say, field)]
    if "day" in fields:
        example_day = calendar.day_of(request.now, request.zone) - timedelta(2)
        choices.append(example_day.isoformat())
    found: list[Markup | str] = []
    if choices:
        found.append(say("Choose from: {choices}.", choices=", ".join(choices)))
    if "time" in fields:
        found.append(schedule_words.time_example(request, command))
    if "weekdays" in fields:
        found.append(schedule_words.days_example(request))
    return found


def _list_game_choices(
    request: ChatRequest, command: str, fields: Collection[Field]
) -> list[Markup | str]:
    """Return the lines that list the sizes, levels, pictures and modes of /newgame or /race."""
    say = request.say
    levels = _shown_words(say, "level")
    names = [*request.own_pictures, *request.gallery.names()]
    # The list shows what a player can type, so a bundled picture appears by its title, and any
    # other picture by its name.
    titles = [
        wording.title(say, name) if name in wording.TITLES else quoted(name, 24)
        for name in names[:MOST_TITLES_LISTED]
    ]
    if len(names) > MOST_TITLES_LISTED:
        titles.append("…")
    found = [
        say("<b>Sizes:</b> 3, 4, 5, 6"),
        say("<b>The classic puzzle:</b> 8, 15, 24, 35"),
        say("<b>Levels:</b> {levels}", levels=", ".join(levels)),
        say("<b>Pictures:</b> {pictures}", pictures=Markup(", ").join(titles)),
    ]
    if "race_minutes" in fields:
        found.append(say("<b>Length:</b> 1m to 24h"))
    if "rounds" in fields:
        found.append(
            say("<b>For a match:</b> “3 rounds”, or a start such as “friday 18:00” or “in 10m”")
        )
    if "has_roster" in fields and request.chat.is_group:
        turns = _shown_words(say, "has_roster")[0]
        found.append(say("<b>One player at a time:</b> {word}", word=turns))
    example = say(
        "For example: <code>{command} 4 {level}</code>",
        command=request.command(command),
        level=levels[-1],
    )
    return ["", *found, "", example]


def _shown_words(say: Language, field: Field) -> list[str]:
    """Return the display names of a command option's values, such as the levels' names.

    The list is empty if the option has no fixed values.
    """
    return [wording.synonyms(say, listed)[0] for listed in _WORDS.get(field, {}).values()]


@cache
def _vocabulary(field: Field) -> dict[str, Any]:
    """Map each word that may be typed for one command option, such as the level, to its value.

    The words of every language are included.
    """
    values = _WORDS.get(field, {}).items()
    return {word: value for value, listed in values for word in spellings(listed)}


@cache
def _classic_sizes() -> dict[str, int]:
    """Map each name of a numbered puzzle, such as "15" for the 15-puzzle, to its board's size.

    The name that /stats shows, such as "15-puzzle", is included in every language.
    """
    own = (say.template("{tiles}-puzzle") for say in languages().values())
    forms = ["{tiles}", "{tiles} puzzle", *own]
    return {fold(form.format(tiles=size**2 - 1)): size for form in forms for size in SIZES}


@cache
def _size_pattern() -> re.Pattern[str]:
    """Return the regex for a board size such as "4", "4x4" or "4 by 4".

    Its two groups capture the width and the height.
    """
    # The second х is Cyrillic.
    return re.compile(rf"(\d{{1,4}})(?: ?(?:[xх×*✕✖]|{any_of(_BY)}) ?(\d{{1,4}}))?")
