"""The local chat: a stand-in for the Bot API, and a messenger page in front of it."""
