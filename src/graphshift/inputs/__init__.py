"""Readers of a user's own files. `opening.open_input` picks one by the file's content."""
