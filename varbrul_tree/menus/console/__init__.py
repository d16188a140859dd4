"""The screen, the keyboard and the questions. They know nothing of a session."""
