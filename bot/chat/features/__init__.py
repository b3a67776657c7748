"""One file for each thing that players see: its handlers, and the views of its messages."""
