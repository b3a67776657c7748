"""Messages out: the only code that sends, edits or deletes them."""
