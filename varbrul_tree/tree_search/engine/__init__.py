"""The one search, with what it is given (plans, rules, criteria) and what it finds."""
