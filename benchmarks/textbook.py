"""The "textbook" bot, a baseline that plays the same game as a tutorial would write it.

It uses python-telegram-bot's defaults, keeps boards in a dict, and resizes the picture once. Each
tap is answered first; then RGB tiles are pasted, a default PNG is saved and the edit is awaited. It
borrows only the rules and the geometry from slidebot, so that both draw the same board at the same
size.

    BOT_TOKEN=... BOT_API_URL=... python -m benchmarks.textbook PICTURE SIZE
"""

import os
import sys
from collections import defaultdict
from io import BytesIO
from itertools import accumulate
from pathlib import Path
from random import Random

from PIL import Image, ImageOps
from telegram import (
    InlineKeyboardButton,
    InlineKeyboardMarkup,
    InlineQueryResultArticle,
    InputMediaPhoto,
    InputTextMessageContent,
    Update,
)
from telegram.ext import (
    Application,
    CallbackQueryHandler,
    CommandHandler,
    InlineQueryHandler,
    MessageHandler,
    filters,
)

from bot.pictures.layout import Layout
from bot.puzzle.board import GAP, Board
from bot.puzzle.shuffles import Level, shuffle

ARROW_KEYS = {"L": "⬅️", "U": "⬆️", "D": "⬇️", "R": "➡️"}
KEYBOARD = InlineKeyboardMarkup.from_row(
    [InlineKeyboardButton(label, callback_data=arrow) for arrow, label in ARROW_KEYS.items()]
)


class Tiles:
    """The textbook bot's picture, cut into RGB tiles, from which it draws boards."""

    def __init__(self, file: bytes, size: int) -> None:
        self.layout = layout = Layout(size)
        self.cells = layout.cells
        picture = ImageOps.fit(Image.open(BytesIO(file)).convert("RGB"), (layout.grid.width,) * 2)
        self.goal = picture.resize((layout.goal.width,) * 2)
        margin = layout.grid.left
        boxes = [(a - margin, b - margin, c - margin, d - margin) for a, b, c, d in self.cells[:-1]]
        self.tiles = [picture.crop(box) for box in boxes]

    def draw(self, board: Board) -> Image.Image:
        canvas = Image.new("RGB", self.layout.canvas)
        canvas.paste(self.goal, self.layout.goal.corner)
        for tile, cell in zip(board.cells, self.cells, strict=True):
            if tile != GAP:
                canvas.paste(self.tiles[tile - 1], cell.corner)
        return canvas

    def png(self, board: Board) -> bytes:
        file = BytesIO()
        self.draw(board).save(file, "PNG")
        return file.getvalue()

    def gif(self, path: str) -> bytes:
        """Draw a GIF of `path` played from the solved board, with one frame for each move."""
        boards = accumulate(path, Board.play, initial=Board.solved(self.layout.size))
        first, *rest = map(self.draw, boards)
        file = BytesIO()
        first.save(file, "GIF", save_all=True, append_images=rest, duration=120)
        return file.getvalue()


class Textbook:
    """The textbook bot's handlers, with each chat's board and picture kept in memory."""

    def __init__(self, picture: bytes, size: int) -> None:
        self.size, usual = size, Tiles(picture, size)
        self.boards: dict[int, Board] = defaultdict(lambda: Board.solved(size))
        self.pictures: dict[int, Tiles] = defaultdict(lambda: usual)

    async def on_newgame(self, update: Update, _: object) -> None:
        assert update.message
        chat_id, dealt = update.message.chat_id, shuffle(self.size, Level.CLASSIC, Random())
        self.boards[chat_id] = dealt.board
        animation = self.pictures[chat_id].gif(dealt.path or "")
        await update.message.reply_animation(animation, filename="a.gif", reply_markup=KEYBOARD)

    async def on_file(self, update: Update, _: object) -> None:
        assert update.message and update.message.document
        file = await update.message.document.get_file()
        tiles = Tiles(bytes(await file.download_as_bytearray()), self.size)
        self.pictures[update.message.chat_id] = tiles
        board = self.boards[update.message.chat_id]
        await update.message.reply_photo(tiles.png(board), reply_markup=KEYBOARD)

    async def on_tap(self, update: Update, _: object) -> None:
        query, chat = update.callback_query, update.effective_chat
        assert query and query.data and chat
        board = self.boards[chat.id] = self.boards[chat.id].play(query.data)
        await query.answer("A move")
        media = InputMediaPhoto(self.pictures[chat.id].png(board))
        await query.edit_message_media(media, reply_markup=KEYBOARD)

    async def on_query(self, update: Update, _: object) -> None:
        assert update.inline_query
        content = InputTextMessageContent("A puzzle")
        results = [InlineQueryResultArticle(str(each), "Puzzle", content) for each in range(10)]
        await update.inline_query.answer(results, cache_time=0, is_personal=True)


def main(picture: Path, size: int) -> None:
    game, root = Textbook(picture.read_bytes(), size), os.environ["BOT_API_URL"]
    builder = Application.builder().token(os.environ["BOT_TOKEN"])
    application = builder.base_url(f"{root}/bot").base_file_url(f"{root}/file/bot").build()
    application.add_handler(CommandHandler("newgame", game.on_newgame))
    application.add_handler(MessageHandler(filters.Document.ALL, game.on_file))
    application.add_handler(CallbackQueryHandler(game.on_tap))
    application.add_handler(InlineQueryHandler(game.on_query))
    application.run_polling()


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
