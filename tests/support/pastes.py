"""The ways in which people and other programs write a board."""

import json
import re

import numpy as np


def _labels(rows, gap):
    return [[str(tile or gap) for tile in row] for row in rows]


def _flat(rows):
    return [tile for row in rows for tile in row]


def table(rows, gap, between, row_end="\n", width=0, edge=""):
    """Write rows of tiles with a separator between the cells, which are padded to `width`."""
    lines = (between.join(label.rjust(width) for label in row) for row in _labels(rows, gap))
    return row_end.join(edge + line + edge for line in lines)


def boxed(rows, bar, stroke, corners):
    """Draw a box around each cell. `corners` has the joints of the top, inner and bottom lines."""
    top, inner, bottom = (
        left + joint.join([stroke * 4] * len(rows)) + right for left, joint, right in corners
    )
    return "\n".join([top, table(rows, " ", bar, f"\n{inner}\n", 4, bar), bottom])


def markdown(rows):
    first, rest = table(rows, " ", " | ", edge="|").split("\n", 1)
    return "\n".join([first, "|:-:" * len(rows) + "|", rest])


def with_gap(rows, gap):
    return [[tile or gap for tile in row] for row in rows]


# Each function is given a square grid as rows of numbers, with 0 for the gap.
FORMS = {
    "Tatham": lambda rows: f"{len(rows)}x{len(rows)}:{table(rows, '0', ',', ',')}",
    "size above": lambda rows: f"{len(rows)}×{len(rows)}\n{table(rows, '_', ' ')}",
    "ASCII boxes": lambda rows: boxed(rows, "|", "-", ["+++"] * 3),
    "light boxes": lambda rows: boxed(rows, "│", "─", ["┌┬┐", "├┼┤", "└┴┘"]),
    "double boxes": lambda rows: boxed(rows, "║", "═", ["╔╦╗", "╠╬╣", "╚╩╝"]),
    "outer bars": lambda rows: table(rows, " ", " ", width=2, edge="|"),
    "inner bars": lambda rows: table(rows, " ", "|", "\n--+--+--\n", 2),
    "cells in brackets": lambda rows: "\n".join(
        "".join(f"[{label:>2}]" for label in row) for row in _labels(rows, " ")
    ),
    "Markdown": markdown,
    "code fence": lambda rows: f"```text\n{table(rows, '.', ' ', width=2)}\n```",
    "aligned": lambda rows: table(rows, " ", " ", width=2),
    "CSV": lambda rows: table(rows, "", ","),
    "flat CSV": lambda rows: table(rows, "", ",", ","),
    "tabs": lambda rows: table(rows, "", "\t"),
    "Cyrillic": lambda rows: table(rows, "х", " ", " / "),
    "minus one": lambda rows: str(with_gap(rows, -1)),
    "None": lambda rows: str(with_gap(rows, None)),
    "empty string": lambda rows: str(_labels(rows, "")),
    "flat strings": lambda rows: str(_flat(_labels(rows, " "))),
    "null": lambda rows: json.dumps(with_gap(rows, None)),
    "indented": lambda rows: json.dumps(with_gap(rows, None), indent=4),
    "indented strings": lambda rows: json.dumps(_labels(rows, ""), indent=2),
    "indented flat": lambda rows: json.dumps(_flat(rows), indent="\t"),
    "JSON object": lambda rows: json.dumps({"tiles": rows}, indent=2),
    "NumPy": lambda rows: repr(np.array(rows)),
    "flat NumPy": lambda rows: str(np.array(_flat(rows))),
    "NumPy's savetxt": lambda rows: "\n".join(" ".join(f"{n:.18e}" for n in row) for row in rows),
    "spare column": lambda rows: re.sub(r"(?m)^\d*,", r"\g<0>,", table(rows, "", ",")),
    "highest": lambda rows: table(rows, len(rows) ** 2, " ", " "),
    "highest in rows": lambda rows: table(rows, len(rows) ** 2, " "),
}


def grid_of(board):
    """Return the rows of a board, without its pocket."""
    size = board.size
    return [list(board.cells[start : start + size]) for start in range(0, size**2, size)]
