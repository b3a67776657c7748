"""Drawing the still pictures of a game: the board, and the whole picture."""

from PIL import Image

from bot.pictures import artwork
from bot.pictures.encode import encode_png, filler, pad_jpeg
from bot.pictures.layout import Layout
from bot.pictures.picture import Picture, square_of
from bot.pictures.tiles import cut, positions_of
from bot.puzzle.board import Board


def draw_board(
    picture: Picture, board: Board, *, numbers: bool = True, marked: int | None = None
) -> bytes:
    """Draw a board as a PNG.

    `marked` is a tile to mark with a hint. It is ignored unless that tile can slide.
    """
    layout = Layout.of(board)
    tiles = cut(picture, layout, numbers)
    canvas = tiles.draw(positions_of(board, layout))
    if marked is not None:
        _mark(canvas, layout, board, marked)
    return encode_png(canvas, tiles.palette, comment=filler())


def draw_whole(picture: Picture) -> bytes:
    """Return the whole, uncut picture as a JPEG that is ready to upload."""
    return pad_jpeg(square_of(picture))


def _mark(canvas: Image.Image, layout: Layout, board: Board, tile: int) -> None:
    """Paste a hint's ring and arrow onto `tile`, if the tile can slide."""
    if path := board.path_of(tile):
        stamp = artwork.hint(layout, path[0])
        cell = layout.cells[board.cells.index(tile)]
        canvas.paste(stamp.ink, cell.grown(layout.tile_side).corner, stamp.mask)
