"""Benchmarks of the bot's speed and memory, each beside a baseline from the same run.

docs/performance.md has the results.
"""
