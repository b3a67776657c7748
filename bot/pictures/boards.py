"""Drawing the still pictures of a game: the board, and the whole picture."""

from dataclasses import dataclass

from PIL import Image

from bot.pictures import artwork, stamps
from bot.pictures.encode import encode_png, filler, pad_jpeg
from bot.pictures.layout import Layout
from bot.pictures.picture import Picture, square_of
from bot.pictures.tiles import cut, positions_of
from bot.puzzle.board import Board


@dataclass(frozen=True)
class Marks:
    """What a hint draws on a board."""

    # The tile that can move this way gets an arrow.
    arrow: str
    ringed: int
    # The ringed tile is going to this cell.
    target: int | None = None
    # These tiles get their numbers, on a board that shows none.
    numbered: tuple[int, ...] = ()


def draw_board(
    picture: Picture,
    board: Board,
    *,
    numbers: bool = True,
    marks: Marks | None = None,
    hides_goal: bool = False,
) -> bytes:
    """Draw a board as a PNG. With `hides_goal`, a question mark covers the finished picture."""
    layout = Layout.of(board)
    tiles = cut(picture, layout, numbers)
    canvas = tiles.draw(positions_of(board, layout))
    if hides_goal:
        canvas.paste(artwork.veil(layout), layout.goal.corner)
    if marks:
        _mark(canvas, layout, board, marks)
    return encode_png(canvas, tiles.palette, comment=filler())


def draw_whole(picture: Picture) -> bytes:
    """Return the whole, uncut picture as a JPEG that is ready to upload."""
    return pad_jpeg(square_of(picture))


def _mark(canvas: Image.Image, layout: Layout, board: Board, marks: Marks) -> None:
    cell_of = board.cells.index
    placed = [(cell_of(tile), stamps.label(layout, tile)) for tile in marks.numbered]
    if marks.target is not None and marks.target != cell_of(marks.ringed):
        placed.append((marks.target, stamps.target(layout, marks.ringed)))
    placed.append((cell_of(marks.ringed), stamps.ring(layout)))
    placed.append((board.play(marks.arrow).gap, stamps.arrow(layout, marks.arrow)))
    for cell, stamp in placed:
        canvas.paste(stamp.ink, layout.cells[cell].grown(layout.tile_side // 2).corner, stamp.mask)
