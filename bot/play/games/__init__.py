"""The rules of a single game: starting and ending it, moves, turns, hints, reviews
and challenges.
"""
