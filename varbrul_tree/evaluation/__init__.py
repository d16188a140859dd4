"""Models judged on tokens that they have not seen, and compared across groups of speakers."""
