"""All Telegram code: updates in, messages out."""
