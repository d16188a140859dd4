"""The state of a piece of work, as a list of steps: the lab book, undo and projects."""
