"""The utilities that every layer uses: the clock, logs, metrics, tasks and child processes."""
