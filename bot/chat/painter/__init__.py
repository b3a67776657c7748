"""The only code that sends, edits or deletes messages. It knows nothing of games."""
