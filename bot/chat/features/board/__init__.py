"""A game as a message: its picture, caption and buttons, and what the buttons do."""
