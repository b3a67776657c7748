"""The Bot API client, and the calls to Telegram that are not about a message."""
