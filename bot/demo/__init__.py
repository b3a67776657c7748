"""The demo's Telegram simulator: a local Bot API server, with a chat page to play in."""

from bot.demo.server import LocalChat, serve

__all__ = ["LocalChat", "serve"]
