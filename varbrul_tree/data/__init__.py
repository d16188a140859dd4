"""Reading, checking, adjusting and describing token tables."""
