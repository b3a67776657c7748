"""The message that shows a game: its picture, caption and buttons, and what the buttons do."""
