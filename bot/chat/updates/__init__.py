"""The code that brings Telegram's updates to their handlers, and answers button presses."""
