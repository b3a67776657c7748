"""The demo's local chat: a stand-in for Telegram's Bot API, with a messenger page to play in."""

from bot.demo.server import LocalChat, serve

__all__ = ["LocalChat", "serve"]
