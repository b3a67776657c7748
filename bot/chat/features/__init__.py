"""The bot's chat features, each with its handlers and the messages that it shows."""
