"""Cuts the text of a pasted board into rows of cells, whichever program wrote it.

The text may be a list, a table or a drawn grid. `notation.py` decides whether the cells make a
board. Every function here takes time in proportion to the text's length.
"""

import re
import unicodedata
from itertools import pairwise

from bot.puzzle.board import SIZES

# Each of these characters stands for the gap. The letters are a Latin and a Cyrillic x.
_GAP_SIGNS = "_.*·•xXхХ×✕□■▫▪◻◼⬜⬛空–—-"
_GAP_WORDS = "none|null|nil|nan|undefined|blank|empty"
_GAP = re.compile(rf"(?i)[{_GAP_SIGNS}]|_+|--|\.\.|-1|{_GAP_WORDS}")
_SEPARATORS = r"""\s,、;|/\\\[\](){}"'`“”‘’"""
_WORD = re.compile(rf"[^{_SEPARATORS}]+")
# This matches cells that are written with no spaces, such as `7_8`, but not the single cell `7.0`.
_DIGIT_RUN = re.compile(r"(?!\d+\.0+$)[\d_.*·xXхХ]+")
# Rows are split at the first of these separators that leaves several cells in a row.
_ROW_ENDS = (r"[/\\]", r"[\])}]", r"[\r\n]", r"\|", ";")
# Two of the same separator in a row, as in `7,,8`, mark an empty cell. Two spaces don't.
_CELL_ENDS = "|\t;,"

# The upright lines of drawn boxes become bars, a digit's emoji becomes the digit, and Persian and
# Arabic digits and commas become plain ones.
_PLAIN = str.maketrans(
    dict.fromkeys("│┃║┆┊¦", "|")
    | dict.fromkeys("\ufe0f\u20e3")
    | dict(zip("۰۱۲۳۴۵۶۷۸۹٠١٢٣٤٥٦٧٨٩،", "0123456789" * 2 + ",", strict=True))
)
# This matches a border, which is a line such as `+--+--+` or `|:-:|:-:|`. It needs at least three
# line-drawing characters, so that a gap written as `--` is not taken for a border.
_STROKES = r"+=_\u2500-\u257f—-"
_BORDER = re.compile(rf"(?=(?:[^{_STROKES}]*+[{_STROKES}]){{3}})[\s|:.'/\\{_STROKES}]*")
# Programs write these around a board: a code block's language, NumPy's `array` and a key in JSON.
_WRAPPER = re.compile(r'```[a-z]++(?![^\r\n])|\b(?:np\.)?array(?=\()|"\w++" ?:(?=\s*+\[)')
# This matches a size before a board, such as `3x3:`. A size that is not square must be followed by
# a colon or a hash, since `7x8` can also be a row of cells with `x` as the gap.
_SIZE = re.compile(
    r"""[\s"'`]*+(\d{1,4}) ?[xXхХ×] ?(?=\1(?!\S)|\d++ ?[:#])(\d{1,4})(?!\d)(?: ?:)?"""
)
# `_FOREIGN` matches whatever can't be part of a board: a symbol, or a word that is neither a number
# nor a gap. It also matches valid cells, as group 1, so that the search steps over them whole.
_LETTER = r"[^\W\u2e80-\u9fff]"
_FOREIGN = re.compile(
    rf"(?i)((?:{_GAP_WORDS}|[\d_xх]++)(?!-?(?![\d_xх]){_LETTER})|\d++e\+)"
    rf"|(?:{_LETTER}++(?:-{_LETTER}++)*+|[^{_SEPARATORS}:#+=\u2500-\u257f{_GAP_SIGNS}])[,;:.]?"
)
# A text is taken for a board if it has at least this many digits. That is one fewer than the
# smallest board has.
_FEWEST_DIGITS = 7


def normalise(text: str) -> str:
    """Replace variants such as full-width digits with plain characters, and drop invisible ones."""
    text = unicodedata.normalize("NFKC", text).translate(_PLAIN)
    return "".join(char for char in text if unicodedata.category(char) != "Cf")


def is_gap(word: str) -> bool:
    """Tell whether the word in a cell stands for the gap, as `_`, `0`, `x` and `null` do."""
    return bool(_GAP.fullmatch(word) or re.fullmatch(r"0+(\.0*)?", word))


def find_board(text: str) -> tuple[int, int] | None:
    """Return where a board starts and ends among other words, or None if the text has no board.

    The text must be normalised. A stray word between two stretches of numbers is included in the
    span, so that the parser can name the word in its error.
    """
    masked = _WRAPPER.sub(lambda wrapper: " " * len(wrapper[0]), text)
    others = [each.span() for each in _FOREIGN.finditer(masked) if not each[1]]
    between = [(a[1], b[0]) for a, b in pairwise([(0, 0), *others, (len(text), len(text))])]
    numbers = {span: re.findall(r"\d+", masked[slice(*span)]) for span in between}
    digits = {span: len("".join(found)) for span, found in numbers.items()}
    spans = [span for span in between if len(numbers[span]) >= 3 or digits[span] > _FEWEST_DIGITS]
    if sum(digits[span] for span in spans) < _FEWEST_DIGITS:
        return None
    return spans[0][0], spans[-1][1]


def split_size(text: str) -> tuple[tuple[int, int] | None, str]:
    """Split off a size such as `3x3:` from the start of a board's text.

    Return the width and height, or None if no size is given, and the rest of the text.
    """
    if size := _SIZE.match(text):
        return (int(size[1]), int(size[2])), text[size.end() :]
    return None, text


def rows_of(text: str) -> list[list[str]]:
    """Split a board's normalised text into rows of words. A flat list becomes one row.

    If the gap is an empty cell and the text shows which, the word `_` is put in its place.
    """
    lines = _row_texts(_without_decoration(text))
    rows = [_WORD.findall(line) for line in lines]
    words = [word for row in rows for word in row]
    if len(words) <= 4 and len("".join(words)) in (9, 10) and all(map(_DIGIT_RUN.fullmatch, words)):
        # This is a 3×3 board written with no spaces, such as `123/456/78_`.
        return [list(word) for word in words]
    if not words or any(map(is_gap, words)):
        return rows
    if len(rows) == 1 and len(words) > max(SIZES):
        index, column = 0, _empty_in_list(lines[0])
    elif (short := short_row(rows)) is not None:
        # The short row is compared with a full row to find its empty cell. The first row is never
        # used for that, since it may have lost its leading spaces.
        index, column = short, _empty_in_row(lines[short], lines[2 if short == 1 else 1])
    else:
        return rows
    if column is not None:
        rows[index].insert(column, "_")
    return rows


def words_of_line(line: str) -> list[str]:
    """Split one normalised line of input into a word for each cell.

    A row of three with no spaces, such as `7_8`, becomes three words. A border has none.
    """
    words = [word for row in rows_of(split_size(line)[1]) for word in row]
    is_run = len(words) == 1 and len(words[0]) == 3 and _DIGIT_RUN.fullmatch(words[0])
    return list(words[0]) if is_run else words


def short_row(rows: list[list[str]]) -> int | None:
    """Return the index of the one row that lacks one cell of a square grid, or else None."""
    width = max(map(len, rows))
    lengths = [len(row) for row in rows[:width]]
    is_one_short = width in SIZES and sorted(lengths) == [width - 1] + [width] * (width - 1)
    return lengths.index(width - 1) if is_one_short else None


def _without_decoration(text: str) -> str:
    """Remove a board's borders, and whatever a program has wrapped the board in."""
    lines = re.split(r"\r\n?|\n", _WRAPPER.sub(" ", text))
    text = "\n".join(line for line in lines if not _BORDER.fullmatch(line))
    # Some programs draw each cell in brackets of its own.
    return re.sub(r"\[ ++\]", "[_]", text)


def _row_texts(text: str) -> list[str]:
    """Split a board's text into the text of each row. A flat list stays whole."""
    for row_end in _ROW_ENDS:
        lines = [line for line in re.split(row_end, text) if _WORD.search(line)]
        lengths = [len(_WORD.findall(line)) for line in lines]
        if len(lines) > 1 and max(lengths) > 1:
            # NumPy wraps a long flat list over several lines.
            is_wrapped = row_end == r"[\r\n]" and text.count("[") == 1 and lengths[0] > max(SIZES)
            return [text] if is_wrapped else lines
    return [text]


def _filled_fields(line: str) -> list[bool] | None:
    """Split a row at its separator, such as a comma, and tell which fields hold a word.

    The result is None unless the same separator stands between all of the row's words.
    """
    inside_brackets = re.split(r"[\[({]", line)[-1]
    for separator in _CELL_ENDS:
        counts = [len(_WORD.findall(field)) for field in inside_brackets.split(separator)]
        if max(counts) == 1 and sum(counts) == len(_WORD.findall(line)):
            return [count == 1 for count in counts]
    return None


def _empty_in_list(line: str) -> int | None:
    """Return the index of the one empty cell in a flat list, or None if there is not just one."""
    filled = _filled_fields(line) or [True]
    cells = _trimmed(filled)
    # An empty field at either end may be just a stray separator. It counts as a cell only if the
    # list would otherwise be one cell short of a board.
    tiles = [size**2 - 1 for size in SIZES] + [size**2 for size in SIZES if not filled[0]]
    if all(cells) and len(cells) in tiles:
        cells = filled
    return cells.index(False) if cells.count(False) == 1 else None


def _empty_in_row(line: str, full_line: str) -> int | None:
    """Return the column of the empty cell in a grid's short row, or None if that is unclear."""
    filled, model = _filled_fields(line), _filled_fields(full_line)
    if filled is None or model is None:
        return _empty_by_alignment(line, full_line)
    if len(filled) == len(model):
        # An empty field is a cell only if a full row has a word there.
        cells = [has_word for has_word, is_cell in zip(filled, model, strict=True) if is_cell]
    else:
        cells = _trimmed(filled)
    return cells.index(False) if cells.count(False) == 1 else None


def _empty_by_alignment(line: str, full_line: str) -> int | None:
    """Return the column in which a short row has only spaces, or None if that is unclear.

    The row's words must line up exactly with a full row's, at their left or right ends. A row that
    just ends early is unclear, since copying often squeezes `7   8` into `7 8`.
    """
    columns = list(_WORD.finditer(full_line))
    for edge in (re.Match.start, re.Match.end):
        taken = set(map(edge, _WORD.finditer(line)))
        empty = [index for index, column in enumerate(columns) if edge(column) not in taken]
        if len(empty) == 1 and "  " in line and len(line) >= columns[empty[0]].end():
            return empty[0]
    return None


def _trimmed(filled: list[bool]) -> list[bool]:
    """Drop the empty fields from both ends of a row, which must have a filled one."""
    return filled[filled.index(True) : len(filled) - filled[::-1].index(True)]
