"""Cards, which are puzzles that a player sends into any chat, whether or not the bot is there."""
