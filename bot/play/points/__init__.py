"""Scoring: the points that wins earn, the leaderboards, and each player's personal bests."""
