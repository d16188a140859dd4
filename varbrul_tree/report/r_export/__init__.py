"""A model as an R script with its data."""
