"""Chats and players: their settings, their bars, and the deletion of their data."""
