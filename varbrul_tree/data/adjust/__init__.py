"""Changes to a token table. Each returns a new table, and an account of what it did."""
