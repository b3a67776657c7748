"""The puzzle itself: the board, its notation, shuffles and the solver.

The functions are pure. Those that need randomness take a generator as an argument.
"""
