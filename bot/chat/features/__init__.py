"""The chat's features. Each file has one feature's handlers and the views of its messages."""
