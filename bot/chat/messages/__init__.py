"""The only code that sends, edits or deletes Telegram messages.

Its main class is `Painter`, which works through the outbox: the table of messages to be sent.
"""
