"""The bot's translations, and the wording that the chat and the Mini App share."""
