"""One game from its deal to its end: moves, turns, hints, reviews, challenges and viewers."""
