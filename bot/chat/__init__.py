"""The chat front end, which handles Telegram's updates and sends the bot's messages."""
