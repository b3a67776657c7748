"""One function for each thing a player does. Each takes a transaction and may refuse."""
