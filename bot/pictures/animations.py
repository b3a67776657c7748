"""Drawing shuffles, solutions and replays as animated GIFs."""

from threading import Lock

from cachetools import LRUCache, cached
from PIL import Image

from bot.pictures import motion
from bot.pictures.encode import Gif, pad_gif
from bot.pictures.layout import ANIMATION_SCALE, Layout
from bot.pictures.palette import in_palette
from bot.pictures.picture import MEGABYTE, Picture, open_square, square_of
from bot.pictures.tiles import TilePositions, TileSet, cut, positions_of
from bot.puzzle.board import Board

# An animation shows its first frame, then the motion for at most `_MOTION_MS`, and then its last
# frame for the rest of `ANIMATION_MS`.
ANIMATION_MS = 4000
_OPENING_MS = 400
_MOTION_MS = 2900
_LAST_FRAME_MS = 20
_SLOWEST_FRAME_MS = 40
_MOST_FRAMES = 96
_FRAMES_PER_MOVE = 8
# A GIF's final size is estimated after this many frames.
_FRAMES_TO_JUDGE = 10
# This leaves room for the closing frame within a million bytes.
_MOST_BYTES = 880_000
# A replay has no fixed length. If it has more moves than `_REPLAY_FRAMES`, it skips some.
_REPLAY_MOVE_MS = 450
_REPLAY_HOLD_MS = 1500
_REPLAY_FRAMES, _REPLAY_FRAMES_PER_MOVE = 600, 4


def animate_path(picture: Picture, start: Board, path: str, *, numbers: bool = True) -> bytes:
    """Draw a four-second GIF of the moves in `path` being played on the board `start`.

    A solved board at either end is shown as the whole picture.
    """
    return pad_gif(_animate(picture, start, path, numbers))


def animate_flight(picture: Picture, board: Board, *, numbers: bool = True) -> bytes:
    """Draw a GIF of a shuffle in which each tile flies straight to its cell on `board`.

    The GIF opens with the solved puzzle.
    """
    return pad_gif(_animate(picture, board, None, numbers))


def animate_replay(picture: Picture, start: Board, path: str, *, numbers: bool = True) -> bytes:
    """Draw a GIF that replays a game's moves, slowly enough to follow each one.

    Each tile glides, and then rests.
    """
    layout = Layout.of(start, ANIMATION_SCALE)
    tiles, moving = cut(picture, layout, numbers), motion.along(start, path, layout)
    positions = moving.positions(min(_REPLAY_FRAMES, _REPLAY_FRAMES_PER_MOVE * len(path)))
    steps = max(1, len(positions) // max(len(path), 1))
    rest = _REPLAY_MOVE_MS - (steps - 1) * _SLOWEST_FRAME_MS
    gif = Gif(_still(picture, tiles, start), tiles.palette, _REPLAY_HOLD_MS)
    for count, placed in enumerate(positions, 1):
        gif.add(tiles.draw(placed), _SLOWEST_FRAME_MS if count % steps else rest)
    return pad_gif(_close(gif, _still(picture, tiles, moving.end), _REPLAY_HOLD_MS))


@cached(LRUCache(6 * MEGABYTE, getsizeof=len), lock=Lock())
def _animate(picture: Picture, board: Board, path: str | None, numbers: bool) -> bytes:
    """Draw a GIF of the moves in `path` being played on `board`.

    If `path` is None, the tiles instead fly from their solved positions to their cells on `board`.
    If the file would be too large, it is drawn again with fewer frames. The result is cached,
    because everyone in a race is sent the same shuffle.
    """
    layout = Layout.of(board, ANIMATION_SCALE)
    tiles = cut(picture, layout, numbers)
    if path is None:
        moving, frames = motion.flight(board, layout), _MOST_FRAMES
    else:
        moving = motion.along(board, path, layout)
        frames = min(_MOST_FRAMES, _FRAMES_PER_MOVE * len(path))
    first, last = _still(picture, tiles, moving.start), _still(picture, tiles, moving.end)
    ms = min(_MOTION_MS, _SLOWEST_FRAME_MS * max(frames, 1))
    while True:
        positions = moving.positions(frames)
        gif = Gif(first, tiles.palette, _OPENING_MS)
        fitted = _add_frames(gif, tiles, positions, ms)
        if fitted == len(positions):
            break
        frames = fitted * 9 // 10
    return _close(gif, last, ANIMATION_MS - _OPENING_MS - ms)


def _close(gif: Gif, last: Image.Image, ms: int) -> bytes:
    """End a GIF by showing the image `last` for `ms` milliseconds, and return the finished file."""
    gif.add(last, ms - _LAST_FRAME_MS)
    # Telegram turns a GIF into a video, and converters may drop the time of the very last frame.
    gif.add(last, _LAST_FRAME_MS)
    return bytes(gif)


def _add_frames(gif: Gif, tiles: TileSet, positions: list[TilePositions], ms: int) -> int:
    """Add an animation's frames to a GIF, and return how many fit within the limit on file size.

    There is a frame for each of `positions`, and together they last `ms` milliseconds. If the GIF
    would grow too large, this stops early and returns an estimate below `len(positions)`.
    """
    # A GIF counts time in steps of 10 ms.
    ends = [ms // 10 * n // len(positions) * 10 for n in range(len(positions) + 1)]
    sizes = []
    for n, placed in enumerate(positions):
        gif.add(tiles.draw(placed), ends[n + 1] - ends[n])
        sizes.append(len(gif))
        if len(gif) > _MOST_BYTES:
            return n
        if n == _FRAMES_TO_JUDGE:
            # The estimate leaves out the first frame, which is large because it adds every seam.
            would_fit = n * (_MOST_BYTES - sizes[0]) // (sizes[n] - sizes[0])
            if would_fit < len(positions):
                return would_fit
    return len(positions)


def _still(picture: Picture, tiles: TileSet, board: Board) -> Image.Image:
    """Draw an animation frame that shows the board with no tile moving.

    A solved board with a pocket is drawn as the whole, uncut picture.
    """
    canvas, grid = tiles.draw(positions_of(board, tiles.layout)), tiles.layout.grid
    if board.is_solved and board.has_pocket:
        [whole] = in_palette(tiles.palette, open_square(square_of(picture), grid.width))
        canvas.paste(whole, grid.corner)
    return canvas
