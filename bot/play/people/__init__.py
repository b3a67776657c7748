"""Manages chats and players: their settings, who is barred, and the deletion of their data."""
