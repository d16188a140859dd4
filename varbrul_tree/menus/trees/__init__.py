"""The trees menu: its entries, their questions, and the runs that they start."""
