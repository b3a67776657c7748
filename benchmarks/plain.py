"""The baseline for live play: a minimal server that checks a slide, commits it and sends it on.

It speaks just enough of the app's protocol, trusts whoever connects, and uses the bot's tables
through sqlite3.
"""

import json
import os
import sqlite3
import time
from collections import defaultdict

from aiohttp import web

from bot.puzzle.notation import read_board

database = sqlite3.connect("slidebot.db")
watchers: defaultdict[int, set[web.WebSocketResponse]] = defaultdict(set)


def frame(**message: object) -> str:
    """Encode a message as a frame of the app's protocol."""
    return json.dumps([0, 0, message])


def state(game_id: int) -> tuple[str, int]:
    """Return a game's stored board and revision."""
    found = database.execute("SELECT board, revision FROM games WHERE id = ?", [game_id])
    text, revision = found.fetchone()
    return text, revision


def slide(game_id: int, seen: int, paths: list[str]) -> str:
    """Store the slides that the game does not have yet, and return a frame with its new state."""
    text, revision = state(game_id)
    board = read_board(text)
    with database:
        for path in paths[revision - seen :]:
            board, revision = board.play(path), revision + 1
            database.execute(
                "INSERT INTO slides (game_id, revision, path, is_undo, previous, at)"
                " VALUES (?, ?, ?, 0, ?, ?)",
                [game_id, revision, path, revision - 1, int(time.time() * 1000)],
            )
        database.execute(
            "UPDATE games SET board = ?, revision = ? WHERE id = ?", [str(board), revision, game_id]
        )
    return frame(type="game", id=game_id, cells=board.cells, revision=revision)


async def serve(request: web.Request) -> web.WebSocketResponse:
    """Answer one socket's requests, and pass its slides on to the game's other sockets."""
    socket, game_id = web.WebSocketResponse(compress=False), 0
    await socket.prepare(request)
    async for message in socket:
        asked = json.loads(message.data)
        if asked["type"] == "slides":
            shown = slide(game_id, asked["seen"], asked["slides"])
            revision = asked["seen"] + len(asked["slides"])
            await socket.send_str(frame(type="reply", id=asked["id"], revision=revision))
            for other in watchers[game_id] - {socket}:
                await other.send_str(shown)
            continue
        await socket.send_str(frame(type="reply", id=asked["id"]))
        if asked["type"] == "open":
            watchers[game_id := int(asked["target"][1:])].add(socket)
            await socket.send_str(slide(game_id, state(game_id)[1], []))
    watchers[game_id].discard(socket)
    return socket


if __name__ == "__main__":
    database.execute("PRAGMA synchronous=FULL")
    application = web.Application()
    application.router.add_get("/app/socket", serve)
    web.run_app(application, host="127.0.0.1", port=int(os.environ["PORT"]))
