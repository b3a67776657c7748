"""The Bot API client, and the calls that are not about a message."""
