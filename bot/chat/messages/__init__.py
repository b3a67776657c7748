"""The painter and its parts: the only code that sends, edits or deletes Telegram messages."""
