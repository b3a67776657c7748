"""Sliding picture puzzles for Telegram."""
