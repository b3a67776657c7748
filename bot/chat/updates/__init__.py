"""Updates in: from Telegram to a handler, and the toast that answers a press."""
