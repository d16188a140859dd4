"""Conditional inference trees: the tree, the batch grower and forests."""
