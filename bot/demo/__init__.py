"""The local chat: a stand-in for the Bot API, and a messenger page in front of it."""

from bot.demo.server import LocalChat, serve

__all__ = ["LocalChat", "serve"]
